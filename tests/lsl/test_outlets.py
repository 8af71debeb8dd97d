"""The outlets, as another LSL program receives them."""

import json
import socket
from xml.etree import ElementTree

import numpy as np
import pytest
from lsl.island import Peer
from study.studies import ARMS, StudyRequests, stations, write_study

from support.daemon import SIM_STATION, Daemon
from support.programs import ROOT, wait_for
from support.sensor import Iom

KINDS = ("signals", "estimates", "camera", "markers")
STATES = {
    "fun",
    "challenge",
    "boredom",
    "frustration",
    "excitement",
    "anxiety",
    "relaxation",
    "tension",
}


class Recording:
    def __init__(self, peer, kind):
        self.peer, self.name, self.rows = peer, f"affectd-p1-{kind}", []
        self.info = ElementTree.fromstring(peer.listen(self.name))
        self.labels = self.channels("label")

    def channels(self, field):
        return [it.findtext(field) for it in self.info.iterfind("desc/channels/channel")]

    def until(self, condition):
        def met():
            self.rows += self.peer.pull(self.name)
            return self.rows and condition(self.rows)

        wait_for(met, f"samples of {self.name}")
        return self.rows

    def count(self, more):
        """That many samples, none of which had arrived before this call."""
        self.rows += self.peer.pull(self.name)
        start = len(self.rows)
        return np.array(self.until(lambda rows: len(rows) >= start + more)[start:])

    def marker(self, text):
        rows = self.until(lambda rows: text in [row[1] for row in rows])
        return next(stamp for stamp, said in rows if said == text)


def test_streams_describe_themselves_and_carry_what_is_stored(network, tmp_path):
    config = SIM_STATION + "head_start = 40\nwindow = 10\nlsl_outlets = all\n"
    with Daemon(tmp_path, config) as daemon, Peer(clock_ahead=5000) as peer:
        signals, estimates, camera, markers = (Recording(peer, kind) for kind in KINDS)
        assert peer.correction(signals.name) == pytest.approx(5000, abs=0.01)
        assert all(it["heard"] for it in daemon.station()["lsl"]["outlets"].values())
        wait_for(lambda: daemon.station()["heart_rate"])
        sent = signals.count(70)
        felt, shown = (
            np.array(it.until(lambda rows: rows[-1][0] >= sent[-1, 0]))
            for it in (estimates, camera)
        )
        felt, shown = (rows[np.isin(rows[:, 0], sent[:, 0])] for rows in (felt, shown))

    assert [it.info.findtext("nominal_srate")[:2] for it in (signals, markers)] == ["32", "0."]
    assert [markers.info.findtext(it) for it in ("type", "channel_format")] == ["Markers", "string"]
    assert signals.info.findtext("source_id") == f"affectd-p1-signals@{socket.gethostname()}"
    assert signals.info.findtext("desc/acquisition/simulated") == "yes"
    assert signals.labels == ["bvp", "sc", "emg_smile", "emg_frown", "heart_rate", "quality"]
    assert (signals.channels("type")[1], signals.channels("unit")[1]) == ("EDA", "microsiemens")
    assert camera.labels == ["distance", "height", "coherence", "state"]
    assert set(estimates.labels[::3]) == STATES and len(estimates.labels) == felt.shape[1] - 1

    samples = np.array(daemon.query("SELECT time, bvp, sc FROM samples"))
    first = samples[np.abs(samples[:, 1:] - sent[0, 1:3]).sum(axis=1).argmin(), 0]

    def compare(rows, columns, sql, least):
        stored = {round(time * 32): values for time, *values in daemon.query(sql)}
        ticks = np.arange(len(sent)) + first * 32
        pairs = [(row[columns], stored.get(round(k))) for row, k in zip(rows, ticks, strict=True)]
        ours, theirs = zip(*(pair for pair in pairs if pair[1]), strict=True)
        assert len(ours) >= least and np.allclose(ours, theirs, rtol=1e-4, atol=1e-4)

    compare(sent, [1, 2], "SELECT time, bvp, sc FROM samples", 70)
    compare(shown, [1, 2, 3], "SELECT time, distance, height, coherence FROM camera", 8)
    fun = estimates.labels.index("fun") + 1
    assert estimates.labels[fun : fun + 2] == ["fun_body_part", "fun_camera_part"]
    sql = "SELECT time, value, body_part, camera_part FROM estimates WHERE state = 'fun'"
    compare(felt, [fun, fun + 1, fun + 2], sql, 2)
    assert np.isnan(sent[:, 3:5]).all() and 40 < sent[-1, 5] < 140 and 0 < sent[-1, 6] <= 1
    assert shown[-1, 4] == 1


@pytest.mark.threads
def test_stamps_tie_a_recording_to_its_session_through_a_restart(peer, tmp_path):
    with Iom() as iom, Daemon(tmp_path, iom.station() + "lsl_outlets = markers signals") as daemon:
        iom.start()
        wait_for(lambda: daemon.station()["samples"])
        markers, signals = Recording(peer, "markers"), Recording(peer, "signals")
        daemon.control("session_start", participant="P07", notes="private")
        daemon.game("trial_start", name="warm-up", condition="secret")
        at = daemon.game("clock")["clock"]
        wait_for(lambda: daemon.station()["samples"] > 8)
        daemon.game("event", name="zombie_hit", value=0.5, at=at, data={"note": "private"})
        sent = signals.count(32)[-16:]
        daemon.control("mark", name="Zoë sneezed")
        daemon.stop()
        markers.marker("session_end=2")
        assert [text for _, text in markers.rows] == [
            "session_end=1",
            "session_start=2",
            "trial_start=1",
            "zombie_hit=0.5",
            "Zoë sneezed",
            "trial_end=1",
            "session_end=2",
        ]
        ((origin, start),) = daemon.query(
            "SELECT clock_origin, start_time FROM sessions JOIN trials USING (session)"
        )
        assert markers.marker("session_start=2") == pytest.approx(origin, abs=1e-4)
        assert markers.marker("trial_start=1") == pytest.approx(origin + start, abs=1e-4)
        assert markers.marker("zombie_hit=0.5") == pytest.approx(at, abs=1e-4)
        time, pulse = np.array(daemon.query("SELECT time, bvp FROM samples WHERE session = 2")).T
        sent = sent[np.isfinite(sent[:, 1])]
        error = np.abs(np.interp(sent[:, 0] - origin, time, pulse) - sent[:, 1])
        assert np.median(error) < 5  # the pulse moves about 1.5 counts a millisecond

        daemon.start()
        wait_for(lambda: daemon.station()["lsl"]["outlets"]["markers"]["heard"], "the recovery")
        daemon.game("event", name="again")
        markers.marker("again")


def test_other_models_are_another_stream_and_the_rest_stay_open(peer, tmp_path):
    with Daemon(tmp_path, SIM_STATION + "lsl_outlets = signals estimates\n") as daemon:
        signals, before = Recording(peer, "signals"), Recording(peer, "estimates")
        signals.count(2)
        models = f"models = {ROOT / 'conf/models/fun.json'}\n"
        daemon.configure(SIM_STATION + "lsl_outlets = signals estimates\n" + models)
        daemon.control("reload")
        wait_for(lambda: peer.names() == [before.name, signals.name])
        after = Recording(peer, "estimates")
        assert after.labels == ["fun", "fun_body_part", "fun_camera_part"]
        assert after.info.findtext("source_id") != before.info.findtext("source_id")
        signals.count(2)
    stored = np.array(daemon.query("SELECT bvp FROM samples ORDER BY time"))[:, 0]
    heard = np.array(signals.rows)[:, 1]
    first = np.abs(stored - heard[0]).argmin()
    assert np.allclose(stored[first : first + len(heard)], heard, atol=1e-5)


def test_declared_controls_are_another_camera_stream(peer, tmp_path):
    config = SIM_STATION + "goal = tension hold 0.5\nlsl_outlets = camera\n"
    with Daemon(tmp_path, config) as daemon:
        before = Recording(peer, "camera").info.findtext("source_id")
        with daemon.subscribe() as messages:
            daemon.game("controls", controls={"fog": {}, "height": {}})
            daemon.game("fixed", camera={"fog": 0.25, "height": 7})
            messages.next(where=lambda message: message["state"] == "fixed")
        wait_for(lambda: peer.names() == ["affectd-p1-camera"])
        camera = Recording(peer, "camera")
        assert camera.labels == ["fog", "height", "state"]
        assert camera.info.findtext("source_id") != before
        assert list(camera.count(2)[-1, 1:]) == [0.25, 7, 3]


def test_a_blinded_trial_shows_its_arm_in_no_stream(peer, tmp_path):
    write_study(tmp_path, ARMS, pairs=3, participants=3, blinded="yes", play=3000)
    more = "lsl_outlets = all\npublish_estimates = yes\nwindow = 10\n"
    with Daemon(tmp_path, stations(more=more)) as daemon:
        signals, estimates, camera, markers = (Recording(peer, kind) for kind in KINDS)
        requests = StudyRequests(daemon)
        requests.operate("start", participant="pilot")
        while requests.step()["kind"] != "play":
            requests.advance()
        wait_for(lambda: daemon.station()["estimates"]["fun"]["value"] is not None)

        def hidden(recording):
            return np.isnan(recording.count(64)[:, 1:]).all()

        assert not hidden(camera) and not hidden(estimates)
        requests.begin()
        for recording in (camera, estimates):
            recording.until(lambda rows: np.isnan(rows[-1][1:]).all())
        starts = [len(it.rows) - 1 for it in (camera, estimates)]
        assert not hidden(signals) and daemon.station()["lsl"]["withheld"]
        for _ in range(3):
            requests.advance() if not requests.step()["running"] else requests.done()
            assert hidden(camera) and hidden(estimates)
        for recording, start in zip((camera, estimates), starts, strict=True):
            assert np.isnan(np.array(recording.rows[start:])[:, 1:]).all()
        markers.marker("trial_end=2")
        told = json.dumps(markers.rows) + "".join(camera.info.itertext())
        assert not any(word in told for word in ("adaptive", "fixed", "sham", "pilot"))

        requests.finish()
        camera.until(lambda rows: not np.isnan(rows[-1][1:]).any())
