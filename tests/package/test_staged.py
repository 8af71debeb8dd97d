"""`meson install` under DESTDIR: the programs, man pages and completion."""

import re
import shlex
from pathlib import Path

import pytest
from package.installing import check_links, check_main_job, commands_of, options_of, output, stage

from support.programs import BUILD, ROOT, build_option, need

pytestmark = pytest.mark.plain
PAGES = {"affectd": 8, "affectd.conf": 5, "affectctl": 1, "affectlab": 1}
BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return stage(tmp_path_factory.mktemp("staged"))


def test_a_staged_tree_does_the_main_job(prefix, tmp_path):
    check_main_job(prefix, tmp_path)


def test_the_installed_manuals_links_work(prefix):
    check_links(prefix)


def test_nothing_installed_holds_a_path_of_the_source_tree(prefix, tmp_path):
    """Apart from debugging information, and the liblsl that the builder named."""
    liblsl = f"{build_option('lsl_prefix')}/lib/liblsl.so.2".encode()
    contents = {}
    for path in filter(Path.is_file, prefix.rglob("*")):
        content = path.read_bytes()
        if content.startswith((b"\x7fELF", b"!<arch>")):
            output("strip", "--strip-debug", "-o", tmp_path / "stripped", path)
            content = (tmp_path / "stripped").read_bytes()
        contents[path.relative_to(prefix)] = content.replace(liblsl, b"")
    assert b"/etc/affectd/" in contents[Path("bin/affectd")]
    inside = re.compile(rb"(?<![\w./-])" + re.escape(bytes(ROOT)) + rb"(?![\w.-])")
    assert [path for path, content in contents.items() if inside.search(content)] == []


def test_installing_again_keeps_an_edited_config(tmp_path):
    stage(tmp_path)
    config = next(tmp_path.rglob("etc/affectd/affectd.conf"))
    assert config.read_text() == (ROOT / "conf/affectd.conf").read_text()
    config.write_text("; mine")
    stage(tmp_path)
    assert config.read_text() == "; mine"


def man_page(prefix, name):
    return (prefix / f"share/man/man{PAGES[name]}/{name}.{PAGES[name]}").read_text()


def entries(page):
    """The bold words that lead a line."""
    return set(re.findall(r"(?m)^\\fB([a-z]+)\\fR(?:$| [^(\n]*$)", page))


@pytest.mark.parametrize("program", ["affectctl", "affectlab"])
def test_the_man_page_has_each_command(prefix, program):
    listed = man_page(prefix, program).split(".SH COMMANDS")[1].split(".SH")[0]
    assert entries(listed) == set(commands_of(program)) != set()


def test_the_daemons_man_page_has_each_option(prefix):
    options = set(re.findall(r"--[a-z]+", output(BUILD / "affectd", "--help")))
    assert len(options) > 5
    assert options <= set(re.findall(r"--[a-z]+", man_page(prefix, "affectd").replace("\\-", "-")))


@pytest.mark.parametrize("name", PAGES)
def test_the_man_page_points_to_installed_pages(prefix, name):
    named = re.findall(r"([a-z-]+\.md)", man_page(prefix, name).replace("\\&", ""))
    assert named
    assert [page for page in named if not (prefix / "share/doc/affectd/docs" / page).exists()] == []


def completions(prefix, line):
    """What Tab offers at the end of the line, in a folder that has one file."""
    need(BASH_COMPLETION.exists(), "bash-completion")
    words = re.findall(r"=|[^= ]+", line) + [""] * line.endswith(" ")
    folder = prefix / "completing"
    folder.mkdir(exist_ok=True)
    (folder / "rest.csv").touch()
    script = f"""
        . {BASH_COMPLETION}
        . {prefix}/share/bash-completion/completions/{words[0]}
        PATH={prefix}/bin:$PATH COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        read -r _ _ function _ < <(complete -p {words[0]})
        $function {words[0]}
        echo "${{COMPREPLY[@]}}"
    """
    return set(output("bash", "-c", script, cwd=folder).split())


@pytest.mark.parametrize("program", ["affectctl", "affectlab"])
def test_completion_offers_each_command(prefix, program):
    assert completions(prefix, f"{program} ") == {*commands_of(program), "--help", "--version"}


@pytest.mark.parametrize("program", ["affectctl", "affectlab"])
def test_completion_offers_each_commands_options(prefix, program):
    for command in commands_of(program):
        assert completions(prefix, f"{program} {command} --") == options_of(program, command)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("affectd --c", "--config --check"),
        ("affectd --replay r", "rest.csv"),
        ("affectd --speed ", ""),
        ("affectctl se", "session"),
        ("affectctl session ", "start stop list amend exclude include"),
        ("affectctl study re", "redo replace"),
        ("affectctl status --st", "--strict --station"),
        ("affectctl status -c r", "rest.csv"),
        ("affectctl status --config=r", "rest.csv"),
        ("affectctl --json status --str", "--strict"),
        ("affectctl --json sta", "status"),
        ("affectctl --config r", "rest.csv"),
        ("affectctl status --station ", ""),
        ("affectlab study s", "schedule simulate set-point"),
        ("affectlab study c", "check circle"),
        ("affectlab features r", "rest.csv"),
        ("affectlab features --reasons r", "rest.csv"),
        ("affectlab train --database r", "rest.csv"),
    ],
)
def test_completion_follows_the_help(prefix, line, offered):
    assert completions(prefix, line) == set(offered.split())
