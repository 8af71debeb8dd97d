"""The service's group may read, operate and install models without root, and nobody else may.

The ids belong to no account, and the folders are the test's own, with the installed rules' modes.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from package.installing import output, stage

from support.daemon import Daemon
from support.programs import BUILD, ROOT, need, need_root, wait_for

pytestmark = pytest.mark.plain
SERVICE_ID = 61001
UNIT = (ROOT / "systemd/affectd.service.in").read_text()
COUNT = "SELECT count(*) FROM samples"


def as_user(number, groups="--clear-groups"):
    return ["setpriv", f"--reuid={number}", f"--regid={number}", groups]


SERVICE = as_user(SERVICE_ID)
MEMBER = as_user(61002, f"--groups={SERVICE_ID}")
OUTSIDER = as_user(61003)


def unit_setting(key):
    return re.search(f"(?m)^{key}=(.*)", UNIT)[1]


class Lab:
    def __init__(self, root):
        root.chmod(0o755)
        self.root, self.prefix = root, stage(root)
        self.affectctl, self.affectlab = (
            self.prefix / "bin/affectctl",
            self.prefix / "bin/affectlab",
        )
        self.models = root / "var/lib/affectd/models"
        rules = (self.prefix / "lib/tmpfiles.d/affectd.conf").read_text()
        folders = re.findall(r"(?m)^d /(\S+) (\d+) affectd affectd$", rules)
        for name, mode in [*folders, ("run/affectd", unit_setting("RuntimeDirectoryMode"))]:
            (root / name).mkdir(parents=True)
            os.chown(root / name, SERVICE_ID, SERVICE_ID)
            (root / name).chmod(int(mode, 8))

        masked = ["sh", "-c", f'umask {unit_setting("UMask")} && exec "$@"', "-"]
        self.daemon = Daemon(
            root,
            program=[*SERVICE, *masked, self.prefix / "bin/affectd"],
            database=root / "var/lib/affectd/sessions.db",
            control=f"ipc://{root}/run/affectd/control.sock",
            monitor=f"ipc://{root}/run/affectd/monitor.sock",
        )
        self.database = self.daemon.database

        self.new_model = root / "flow.json"
        model = json.loads((ROOT / "conf/models/fun.json").read_text())
        self.new_model.write_text(json.dumps(model | {"state": "flow"}))

    def control(self, *arguments):
        return [self.affectctl, *arguments, "--config", self.daemon.config]

    def wait_for_samples(self):
        wait_for(lambda: int(output(*MEMBER, "sqlite3", self.database, COUNT)))

    def check_who_reads(self):
        assert int(output(*MEMBER, "sqlite3", self.database, COUNT)) > 0
        export = [self.affectlab, "export", "--database", self.database, "--session", 1]
        assert len(output(*MEMBER, *export).splitlines()) > 1
        assert "readonly" in refusal(*MEMBER, "sqlite3", self.database, "DELETE FROM events")
        assert "Permission denied" in refusal(*OUTSIDER, *export)
        assert "Permission denied" in refusal(*OUTSIDER, "ls", self.database.parent)


def refusal(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode != 0, done.stdout
    return done.stdout + done.stderr


@pytest.fixture
def lab():
    need_root("acting as other users")
    need(shutil.which("sqlite3"), "sqlite3")
    mask = os.umask(0o022)
    # Other users cannot enter pytest's own folders.
    with tempfile.TemporaryDirectory(dir="/tmp") as root:
        yield Lab(Path(root))
    os.umask(mask)


def test_the_group_reads_the_database_running_stopped_and_crashed(lab):
    with lab.daemon:
        lab.wait_for_samples()
        lab.check_who_reads()
    lab.check_who_reads()
    lab.daemon.start()
    wait_for(lambda: int(output(*MEMBER, "sqlite3", lab.database, f"{COUNT} WHERE session = 2")))
    lab.daemon.kill()
    lab.check_who_reads()


def test_the_group_reads_after_a_crash_that_cut_the_log_short(lab):
    with lab.daemon:
        lab.wait_for_samples()
    sessions = [*MEMBER, lab.affectlab, "sessions", "--database", lab.database, "--json"]
    lab.daemon.start().control("mark", name="last")
    lab.daemon.kill()
    log, index = (Path(f"{lab.database}{suffix}") for suffix in ("-wal", "-shm"))
    index.rename(lab.root / "index")
    assert "start affectd" in refusal(*sessions)
    (lab.root / "index").rename(index)
    os.truncate(log, 32)  # its header is synced before its first page is written
    assert json.loads(output(*sessions))["sessions"][0]["status"] == "closed"
    log.unlink()
    assert json.loads(output(*sessions))["sessions"][0]["status"] == "closed"


@pytest.mark.parametrize("keeper", [SERVICE, []], ids=["service", "root"])
def test_the_group_still_reads_after_a_participant_is_forgotten(lab, keeper):
    with lab.daemon:
        lab.wait_for_samples()
        lab.daemon.control("session_amend", session=1, participant="KEPT")
        output(*MEMBER, *lab.control("session", "start", "WITHDRAWN"))
    output(*keeper, lab.affectlab, "forget", "-d", lab.database, "-p", "WITHDRAWN", "--yes")
    assert not any(b"WITHDRAWN" in file.read_bytes() for file in lab.database.parent.glob("*.db*"))
    lab.check_who_reads()
    with lab.daemon:
        lab.check_who_reads()


def test_only_the_group_operates(lab):
    with lab.daemon:
        lab.wait_for_samples()
        assert "recording session 1" in output(*MEMBER, *lab.control("status"))
        output(*MEMBER, *lab.control("mark", "by-member"))
        assert "group" in refusal(*OUTSIDER, *lab.control("mark", "by-outsider"))
        assert "group" in refusal(*OUTSIDER, *lab.control("watch", "--seconds", 1))
        assert lab.daemon.query("SELECT name FROM events WHERE name LIKE 'by-%'") == [
            ("by-member",)
        ]
        token = lab.database.parent / "operator.token"
        assert output(*MEMBER, "cat", token).strip() == lab.daemon.operator_token()
        assert "Permission denied" in refusal(*OUTSIDER, "cat", token)


def test_only_the_group_installs_a_model(lab):
    install = ["install", "-m", "640", lab.new_model, lab.models]
    with lab.daemon:
        assert "Permission denied" in refusal(*OUTSIDER, *install)
        output(*MEMBER, *install)
        lab.daemon.configure(f"[station p1]\ndriver = sim\nmodels = default, {lab.models}\n")
        output(*MEMBER, *lab.control("reload"))
        assert "flow" in output(*MEMBER, *lab.control("goal", "flow", "max"))


def test_the_services_config_need_not_name_the_groups_models(lab):
    """The service's own paths are the test's folders, in a mount namespace."""
    need(subprocess.run(["unshare", "--mount", "true"]).returncode == 0, "a mount namespace")
    config = Path(re.search(r"--config (\S+)", (BUILD / "systemd/affectd.service").read_text())[1])
    staged = lab.root / config.relative_to("/")
    staged.write_text("[station p1]\ndriver = sim\ngoal = flow max\n")
    covered = next(folder for folder in config.parents if folder.exists())
    script = f"""
        mount -t overlay overlay -o lowerdir={lab.root}{covered}:{covered} {covered}
        mount --bind {lab.root}/var/lib /var/lib
        exec "$@"
    """
    check = ["unshare", "--mount", "sh", "-ec", script, "-", *SERVICE]
    check += [lab.prefix / "bin/affectd", "--check"]
    assert "flow" in refusal(*check)
    output(*MEMBER, "cp", lab.new_model, lab.models)
    assert "ok" in output(*check)
    shutil.copy(staged, lab.root / "other.conf")
    assert "flow" in refusal(*check, "--config", lab.root / "other.conf")
