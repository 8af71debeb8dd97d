"""What the drivers say to devices, and what a probe makes of the answers."""

import concurrent.futures
import json
import os
import re
import select
import termios
import time

import pytest
from devices.rig import Emulator, Pty, try_port
from devices.streams import bitalino_frame, shimmer_packet

from support.programs import affectlab

SHIMMER_OPENING = [
    ("20", "00f7985abc04bcc2 ff"),
    ("3f", "ff8a7101 ff2503"),
    ("2e", "ff2f 0300 0000 10 00"),
    ("a300", "ff"),
]
SHIMMER_AS_WANTED = "ff 02 0001 00000009 02 01 121c"
SHIMMER_AT_32_HZ = "ff 02 0004 00000009 02 01 121c"
SHIMMER_STREAM = [
    ("07", "ff" + b"".join(shimmer_packet(index, 2000, 5) for index in range(9)).hex()),
    ("20", ""),
]


def converse(driver, script, **keys):
    """Plays the device's part: each command must be the next in the script."""
    with Pty() as pty, concurrent.futures.ThreadPoolExecutor() as pool:
        probe = pool.submit(try_port, driver, pty.node, json.dumps(keys))
        for command, reply in script:
            assert select.select([pty.master], [], [], 30)[0]
            assert os.read(pty.master, len(command) // 2).hex() == command
            pty.write(bytes.fromhex(reply))
        return probe.result()


def test_bitalino_is_told_what_the_makers_library_tells_it():
    frames = b"".join(bitalino_frame(index, 512, 5) for index in range(9))
    version = b"\x13\x37BITalino_v5.2\n"
    script = [("ff", ""), ("07", version.hex()), ("83", ""), ("15", frames.hex()), ("00", "")]
    assert converse("bitalino", script)["samples"] == 9


def test_a_shimmer_that_is_set_up_has_nothing_written_to_its_flash():
    script = [*SHIMMER_OPENING, ("01", SHIMMER_AS_WANTED), *SHIMMER_STREAM]
    assert converse("shimmer", script)["samples"] == 9


def test_a_shimmer_is_sent_only_what_differs():
    setting = [("01", SHIMMER_AT_32_HZ), ("050001", "ff"), ("01", SHIMMER_AS_WANTED)]
    assert converse("shimmer", [*SHIMMER_OPENING, *setting, *SHIMMER_STREAM])["samples"] == 9


def test_old_shimmer_firmware_is_not_sent_a_newer_command():
    opening = [*SHIMMER_OPENING[:2], ("2e", "ff2f 0300 0000 0b 00"), ("01", SHIMMER_AS_WANTED)]
    assert converse("shimmer", [*opening, *SHIMMER_STREAM])["samples"] == 9


@pytest.mark.parametrize(
    ("driver", "script", "reason"),
    [
        ("bitalino", [("ff", ""), ("07", b"BITalino_v3.1\n".hex())], "older than"),
        ("shimmer", [("20", ""), ("3f", "ff250a")], "not a Shimmer3"),
        ("shimmer", [("20", "fe"), ("3f", "fe")] * 2, "SD card"),
        ("shimmer", [*SHIMMER_OPENING, ("01", SHIMMER_AS_WANTED), ("07", "fe")] * 2, "SD card"),
        ("shimmer", [*SHIMMER_OPENING[:2], ("2e", "ff2f 0100 0000 08 00")], "LogAndStream"),
        (
            "shimmer",
            [
                *SHIMMER_OPENING,
                ("01", SHIMMER_AT_32_HZ),
                ("050001", "ff"),
                ("01", SHIMMER_AT_32_HZ),
            ],
            "did not take its settings",
        ),
    ],
)
def test_a_device_that_will_not_do_is_refused_with_the_reason(driver, script, reason):
    result = converse(driver, script)
    assert result["verdict"] == "refused"
    assert reason in result["problem"]


def test_a_probe_tells_a_wrong_baud_rate_from_silence(tmp_path):
    with Emulator(tmp_path / "port", "--baud", 9600) as device, Pty() as silent:
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            probes = pool.map(lambda port: try_port("iom", port), [device.link, silent.node])
            assert [probe["verdict"] for probe in probes] == ["garbled", "silent"]


@pytest.mark.parametrize(
    ("driver", "question", "answer"),
    [
        ("bitalino", b"\x07", b"BITalino"),
        ("shimmer", b"\x3f", b"\xff\x25"),
        ("lines", b"", rb"\d+,\d+,\d"),
    ],
)
def test_emulators_enforce_the_baud_rate(tmp_path, driver, question, answer):
    def ask(port, speed, seconds):
        line = termios.tcgetattr(port)
        line[4] = line[5] = speed
        termios.tcsetattr(port, termios.TCSAFLUSH, line)
        os.write(port, question)
        heard, deadline = b"", time.monotonic() + seconds
        while not re.search(answer, heard) and (left := deadline - time.monotonic()) > 0:
            heard += os.read(port, 256) if select.select([port], [], [], left)[0] else b""
        return bool(re.search(answer, heard))

    with Emulator(tmp_path / "port", "--driver", driver) as device:
        port = os.open(device.link, os.O_RDWR | os.O_NOCTTY)
        assert not ask(port, termios.B9600, 1.2 if driver == "lines" else 0.3)
        assert ask(port, termios.B115200, 30)
        os.close(port)


@pytest.mark.plain
def test_a_guess_finds_the_driver_and_the_baud_rate(tmp_path):
    sensors = [("bitalino", 115200), ("iom", 9600), ("lines", 57600), ("shimmer", 115200)]

    def guess(sensor):
        driver, baud = sensor
        with Emulator(
            tmp_path / driver, "--driver", driver, "--baud", baud, "--speed", 4
        ) as device:
            found = try_port("guess", device.link)
        return found["driver"], found["baud"]

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(guess, sensors)) == sensors


def test_a_probe_names_whoever_has_the_port():
    with Pty() as pty:
        assert try_port("holder", pty.node)["pid"] == os.getpid()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--driver", "shimer"], "did you mean 'shimmer'"),
        (["--driver", "bitalino", "--rate", "32"], "the host sets the rate"),
        (["--baud", "12345"], "standard rate"),
        (["--speed", "0"], "--speed"),
    ],
)
def test_emulate_refuses_what_it_cannot_do(options, complaint):
    assert complaint in affectlab("emulate", *options, status=2).stderr


def test_emulate_never_replaces_a_file_by_its_link(tmp_path):
    (tmp_path / "notes").write_text("kept")
    assert "not a link" in affectlab("emulate", "--link", tmp_path / "notes", status=1).stderr
    assert (tmp_path / "notes").read_text() == "kept"
