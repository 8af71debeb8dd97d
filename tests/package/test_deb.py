"""The Debian packages, and a prefix of one's own, from a copy of the tree that is then deleted."""

import fcntl
import os
import re
import shutil

import pytest
from package.installing import check_links, check_main_job, output

from support.programs import BUILD, ROOT, need

pytestmark = [pytest.mark.plain, pytest.mark.timeout(900)]


def link_reusable_objects(folder):
    """Those of the tests' own build that cannot know its prefix."""
    for entry in output("ninja", "-C", BUILD, "-t", "deps").strip().split("\n\n"):
        name = entry.split(":")[0]
        if "build_facts.h" not in entry:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(BUILD / name)


def build(folder):
    source = folder / "affectd"
    left_out = shutil.ignore_patterns(
        ".*", "build", "build-*", "tests", "node_modules", "__pycache__"
    )
    shutil.copytree(ROOT, source, ignore=left_out)
    link_reusable_objects(folder / "objects")
    # bare-debian makes the real build.
    quick = {
        "CC": shutil.copy(ROOT / "tests/package/reusing-cc", folder),
        "REUSED_OBJECTS": folder / "objects",
        "PATH": "/usr/bin:/bin",
        "DEB_BUILD_OPTIONS": f"noopt nocheck noautodbgsym parallel={os.cpu_count()}",
        "DEB_CFLAGS_APPEND": "-g0",
        "DPKG_DEB_COMPRESSOR_LEVEL": "1",
    }
    output("dpkg-buildpackage", "-b", "--no-sign", cwd=source, env=quick)

    prefix = folder / "my_prefix"
    places = [f"--prefix={prefix}", "--sysconfdir=etc", "--libdir=lib64"]
    output("meson", "configure", source / "build-deb", *places, env=quick)
    output("meson", "install", "-C", source / "build-deb", env=quick)
    shutil.rmtree(source)

    for package in folder.glob("*.deb"):
        output("dpkg-deb", "--raw-extract", package, folder / package.name.split("_")[0])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Built once, by whichever of pytest's workers comes first."""
    need(shutil.which("dh") and shutil.which("dpkg-buildpackage"), "debhelper")
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "packages"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            build(folder)
    assert (folder / "affectd/DEBIAN").exists(), "the build failed in another test"
    return folder


def control_file(built, name):
    return (built / "affectd/DEBIAN" / name).read_text()


def test_lintian_finds_no_error_or_warning(built):
    need(shutil.which("lintian"), "lintian")
    assert output("lintian", "--fail-on", "error,warning", *built.glob("*.changes")) == ""


def test_the_package_does_the_main_job(built, tmp_path):
    check_main_job(built / "affectd/usr", tmp_path)


def test_the_packaged_manuals_links_work(built):
    check_links(built / "affectd/usr")


def test_the_packages_hold_all_that_is_installed(built):
    def names(root):
        files = (path for path in root.rglob("*") if not path.is_dir())
        return {path.name.removesuffix(".gz") for path in files}

    packages = [control.parent for control in built.glob("*/DEBIAN")]
    assert names(built / "my_prefix") - set().union(*map(names, packages)) == set()


def run_script(built, root, script, action):
    """Only the package's own part: debhelper's would act on this machine."""
    own = control_file(built, script).split("# Automatically added")[0]
    output("sh", "-c", own, script, action, env={"DPKG_ROOT": root, "PATH": "/usr/bin:/bin"})


def test_the_config_is_made_once_and_goes_only_with_a_purge(built, tmp_path):
    (tmp_path / "usr").symlink_to(built / "affectd/usr")
    config, database = tmp_path / "etc/affectd/affectd.conf", tmp_path / "var/lib/affectd/a.db"
    database.parent.mkdir(parents=True)
    database.touch()
    run_script(built, tmp_path, "postinst", "configure")
    assert config.read_text() == (ROOT / "conf/affectd.conf").read_text()
    config.write_text("; mine")
    run_script(built, tmp_path, "postrm", "remove")
    run_script(built, tmp_path, "postinst", "configure")
    assert config.read_text() == "; mine" and not (built / "affectd/DEBIAN/conffiles").exists()
    run_script(built, tmp_path, "postrm", "purge")
    assert not config.exists() and database.exists()


def test_any_prefix_does_the_main_job(built, tmp_path):
    prefix = built / "my_prefix"
    check_main_job(prefix, tmp_path)
    config = prefix / "etc/affectd/affectd.conf"
    assert output(prefix / "bin/affectd", "--check", env={}).startswith(f"{config}: ok")
    unit = (prefix / "lib/systemd/system/affectd.service").read_text()
    assert f"ExecStart={prefix}/bin/affectd --config {config}\n" in unit


def test_the_package_sets_up_the_service_and_leaves_the_data_alone(built):
    root = built / "affectd"
    assert (root / "lib/udev/rules.d/70-affectd.rules").exists()
    assert "=/usr/bin/affectd " in (root / "lib/systemd/system/affectd.service").read_text()
    assert re.search("systemd-sysusers.*systemd-tmpfiles", control_file(built, "postinst"), re.S)
    assert "stop 'affectd.service'" in control_file(built, "prerm")
    # dpkg removes only what it unpacked, and what these scripts remove.
    assert not (root / "var").exists()
    removal = control_file(built, "prerm") + control_file(built, "postrm")
    assert not re.search(r"\b(rmdir|deluser|userdel|systemd-tmpfiles)\b", removal)


def test_the_version_and_unlinked_dependencies_are_declared(built):
    fields = dict(re.findall(r"(?m)^([\w-]+): (.*)", control_file(built, "control")))
    assert output(BUILD / "affectd", "--version").split()[1] == fields["Version"]
    unlinked = {"libwebsockets-evlib-uv", "libjs-three", "libjs-dygraphs", "procps"}
    assert unlinked <= set(fields["Depends"].split(", "))


@pytest.mark.parametrize(("name", "folder"), [("affect", "clients/c"), ("affect-engine", "engine")])
def test_the_installed_c_example_links_with_its_packages(built, tmp_path, name, folder):
    for package in (f"lib{name}1", f"lib{name}-dev"):
        shutil.copytree(
            built / package / "usr", tmp_path / "usr", symlinks=True, dirs_exist_ok=True
        )
    readme = (built / "affectd/usr/share/affectd" / folder / "README.md").read_text()
    (tmp_path / "game.c").write_text(re.search("```c\n(.*?)```", readme, re.S)[1])
    found = next(tmp_path.rglob(f"{name}.pc"))
    flags = output(
        "pkg-config", "--cflags", "--libs", found, env={"PKG_CONFIG_SYSROOT_DIR": tmp_path}
    )
    output("cc", "game.c", *flags.split(), cwd=tmp_path)
    assert f"[lib{name}.so.1]" in output("readelf", "--dynamic", tmp_path / "a.out")


def test_the_package_asks_for_every_library_that_dev_installs():
    def libraries(text):
        return set(re.findall(r"[\w.-]+-dev\b", text))

    listed = re.search(r"BUILD_PACKAGES=\((.*?)\)", (ROOT / "dev").read_text(), re.S)[1]
    asked = (ROOT / "debian/control").read_text().split("\n\n")[0]
    assert libraries(asked) == libraries(listed) - {"libc6-dev", "libcmocka-dev"}
