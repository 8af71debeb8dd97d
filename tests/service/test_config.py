"""The config file and the command line."""

import re

import pytest

from support.daemon import SIM_STATION, Daemon
from support.programs import BUILD, ROOT, run


def check(folder, text, status):
    path = folder / "lab.conf"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return run("affectd", "--config", path, "--check", status=status)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("[daemon]\ndatabse = x.db\n" + SIM_STATION, 2, "did you mean 'database'"),
        ("[station p1]\ndriver = iom\nprot = /dev/null\n", 3, "did you mean 'port'"),
        ("[station p1]\ndriver = oim\nport = /dev/null\n", 2, "'iom'"),
        ("[station p1]\ndrivr = sim\n", 2, "did you mean 'driver'"),
        ("[staton p1]\ndriver = sim\n", 1, "did you mean 'station'"),
        ("[station P 1]\ndriver = sim\n", 1, "a-z"),
        (SIM_STATION + SIM_STATION, 3, "also on line 1"),
        (SIM_STATION + "goal = fnu hold 0.7\n", 3, "'fun'"),
        (SIM_STATION + "gaol = fun max\n", 3, "did you mean 'goal'"),
        (SIM_STATION + "record = automatic\n", 3, "did you mean"),
        (SIM_STATION + "driver = iom\n", 3, "already set on line 2"),
        (SIM_STATION + "just words\n", 3, "key = value"),
        (SIM_STATION + "just words\ndriver = iom\n", 3, "key = value"),
        (SIM_STATION + f"goal = {' ' * 4000}fnu max # why\n", 3, "'fun'"),
        (SIM_STATION + f"goal = {'x' * 4096}\n", 3, "4096"),
        ("driver = sim\n", 1, "[section]"),
        ("[daemon]\n", 1, "no [station"),
        ("[daemon]\ncamera = tcp://127.0.0.1:70000\n" + SIM_STATION, 2, "65535"),
        ("[daemon]\ncamera = ws://127.0.0.1:7420\n" + SIM_STATION, 2, "tcp://HOST:PORT"),
        ("[daemon]\ngame = tcp://127.0.0.1:7420\n" + SIM_STATION, 2, "same address as 'camera'"),
        (f"[daemon]\ncontrol = ipc:///{'x' * 107}\n" + SIM_STATION, 2, "107 bytes"),
        ("[daemon]\ngame = tcp://0.0.0.0:7421\n" + SIM_STATION, 2, "token"),
        ("[daemon]\ntoken = short\n" + SIM_STATION, 2, "8 to 128"),
        ("[daemon]\nqueue_minutes = 1,5\n" + SIM_STATION, 2, "with a point"),
        ("[station a]\ndriver = iom\nport = /x\n[station b]\ndriver = iom\nport = /x\n", 6, "too"),
        (SIM_STATION.encode("utf-16"), 1, "UTF-8"),
    ],
)
def test_a_bad_config_is_refused_with_file_line_and_cause(tmp_path, text, line, cause):
    errors = check(tmp_path, text, status=1).stderr
    assert f"lab.conf:{line}: " in errors and cause in errors


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SIM_STATION,
        SIM_STATION.replace("\n", "\r\n"),
        "# A title\n\n  [Station p1]  ; the left seat\n\tDriver=SIM # no sensor\n\n",
        '[DAEMON]\ncamera = "TCP://localhost:7420"\nweb = Off\n' + SIM_STATION,
    ],
)
def test_a_config_as_people_save_it_is_accepted(tmp_path, text):
    assert "ok, 1 station" in check(tmp_path, text, status=0).stdout


def test_checking_touches_nothing_and_warns_of_the_network(tmp_path):
    done = check(tmp_path, "[daemon]\ncamera = tcp://0.0.0.0:7420\n" + SIM_STATION, status=0)
    assert "open to the network" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["lab.conf"]


def test_every_key_that_the_shipped_config_shows_is_valid(tmp_path):
    shipped = (ROOT / "conf/affectd.conf").read_text()
    uncommented, count = re.subn(r"(?m)^; (\w+ = )", r"\1", shipped)
    assert count > 10
    check(tmp_path, shipped, status=0)
    assert "kinds.json: No such file" in check(tmp_path, uncommented, status=1).stderr
    check(tmp_path, uncommented.replace("clusters = kinds.json", ""), status=0)


@pytest.mark.parametrize(
    "arguments", [["--nonsense"], ["stray"], ["--demo", "--config", "x"], ["--speed", "2"]]
)
def test_misuse_exits_2(arguments):
    assert "--help" in run("affectd", *arguments, status=2).stderr


def test_sockets_lie_beside_the_database_and_are_private(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s")
    with Daemon(folder, monitor=None, control=None) as daemon:
        daemon.keys["control"] = f"ipc://{folder}/control.sock"
        assert daemon.station()["source"]["driver"] == "sim"
        for name in ("control.sock", "monitor.sock", "sessions.db", "operator.token"):
            assert (folder / name).stat().st_mode & 0o007 == 0
    assert not (folder / "control.sock").exists()


def test_a_deep_folder_still_gets_its_sockets(tmp_path):
    folder = tmp_path / ("deep" * 30)
    folder.mkdir()
    with Daemon(folder, monitor=None, control=None) as daemon:
        done = run("affectctl", "--config", daemon.config, "status", status=None)
    assert "p1" in done.stdout


def refusal_to_start(daemon):
    return run("affectd", "--config", daemon.config, status=1, timeout=60).stderr


def test_a_file_in_a_sockets_place_is_left_alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s")
    (folder / "control.sock").write_text("notes")
    assert "other than a socket" in refusal_to_start(Daemon(folder, control=None))
    assert (folder / "control.sock").read_text() == "notes"


def test_a_second_daemon_is_refused_the_database_and_the_ports(tmp_path):
    (tmp_path / "second").mkdir()
    with Daemon(tmp_path) as first:
        same_database = Daemon(tmp_path / "second", database=first.database)
        assert "in use by another affectd" in refusal_to_start(same_database)
        same_port = Daemon(tmp_path / "second", camera=first.keys["camera"])
        assert "in use by another program" in refusal_to_start(same_port)
        assert same_port.query("SELECT count(*) FROM sessions") == [(0,)]
        assert first.station()["recording"]


def test_the_gateway_is_not_for_running_by_hand():
    assert (BUILD / "affectd-gateway").exists()
    assert "started by affectd" in run("affectd-gateway", status=2).stderr
