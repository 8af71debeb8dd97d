"""`affectlab epochs`, against planted reactions and SciPy."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support.programs import FULL, affectlab, affectlab_json, shared_data

RATE, SECONDS = 4, 400


def write_person(folder, name, seed, gain):
    """A hit raises heart rate by 6 * gain for 3 to 8 s, and the skin by 0.4 * gain after 2 s."""
    random, time = np.random.default_rng(seed), np.arange(SECONDS * RATE) / RATE
    times = 10 + np.cumsum(random.uniform(22, 36, 10)).round()
    events = pd.DataFrame({"time": times, "event": ["hit", "coin"] * 5})
    hr = 70 + np.cumsum(random.normal(0, 0.1, len(time)))
    sc = 5 + random.normal(0, 0.001, len(time))
    spontaneous = [] if gain else [(at, 0.3) for at in random.uniform(0, SECONDS, 20)]
    for start, size in [(at + 2, 0.4 * gain) for at in times[::2]] + spontaneous:
        age = np.maximum(time - start, 0)
        shape = (1 - np.exp(-((age / 0.9) ** 2))) * np.exp(-age / 5)
        sc += size * shape / max(shape.max(), 1e-9)
    for at in times[::2]:
        hr += 6 * gain * ((time >= at + 3) & (time <= at + 8))
    pd.DataFrame({"time": time, "hr": hr, "sc": sc}).to_csv(folder / f"{name}.csv", index=False)
    events.to_csv(folder / f"{name}.events.csv", index=False)
    return folder / f"{name}.csv"


def table(*arguments):
    return pd.read_csv(io.StringIO(affectlab("epochs", *arguments).stdout))


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    return [write_person(folder, f"p{i}", i, gain) for i, gain in enumerate([0.5, 0.8, 1.2, 1.5])]


def test_curves_have_the_planted_means_and_students_intervals(people, tmp_path):
    curves = table(*people, "--participants", tmp_path / "own.csv")
    curves = curves.set_index(["event", "signal", "timing", "time"]).sort_index()
    hit = curves.loc["hit", "hr", "real", 5]
    assert hit["mean"] == pytest.approx(6, abs=0.3) and hit.participants == 4
    own = pd.read_csv(tmp_path / "own.csv").query("event == 'hit' & signal == 'hr' & time == 5")
    interval = stats.t.interval(0.95, 3, own.real.mean(), stats.sem(own.real))
    assert [hit.low, hit.high] == pytest.approx(interval, rel=1e-4)
    assert curves.loc["hit", "sc", "real"]["mean"].max() == pytest.approx(0.4, abs=0.03)
    assert curves.loc["hit", "tension", "real", 5]["mean"] > 0.1
    assert curves.loc["hit", "hr", "shifted"]["mean"].abs().max() < 0.5
    assert curves.loc["coin", "hr", "real"]["mean"].abs().max() < 0.5


def test_each_event_has_its_amplitude_and_latency(people, tmp_path):
    found = affectlab_json("epochs", *people, "--responses", tmp_path / "each.csv")["events"]
    each = pd.read_csv(tmp_path / "each.csv")
    hits, coins = each[each.event == "hit"], each[each.event == "coin"]
    assert hits.amplitude.to_numpy() == pytest.approx(
        np.repeat([0.2, 0.32, 0.48, 0.6], 5), rel=0.05
    )
    assert hits.latency.to_numpy() == pytest.approx(2, abs=0.25)
    assert (coins.amplitude == 0).all() and coins.latency.isna().all()
    assert max(found["hit"]["p"].values()) <= 0.05 and found["coin"]["p"]["hr"] > 0.05
    assert found["hit"]["responded"]["shifted"]["mean"] < 0.1


def test_a_manifest_and_a_database_give_the_same(people, tmp_path):
    rows = [f"{'AABC'[i]},{path}" for i, path in enumerate(people)]
    (tmp_path / "m.csv").write_text("\n".join(["participant,recording", *rows]))
    for row in rows:
        name, path = row.split(",")
        affectlab("import", path, "--participant", name, "--database", tmp_path / "d.db")
    listed = table("--manifest", tmp_path / "m.csv", "--only", "h*")
    stored = table("--database", tmp_path / "d.db", "--ignore", "coin")
    assert set(listed.participants) == {3} and set(listed.event) == {"hit"}
    pd.testing.assert_frame_equal(listed, stored, atol=1e-4)


def test_real_pictures_and_a_name_that_stays_text(tmp_path):
    events = pd.read_csv(shared_data("events/neurokit_pictures.events.csv"))
    events.assign(event="<i>" + events.event).to_csv(tmp_path / "e.csv", index=False)
    options = ["--responses", tmp_path / "each.csv", "--report", tmp_path / "r.html"]
    recording = shared_data("events/neurokit_pictures.csv")
    curves = table(recording, "--events", tmp_path / "e.csv", *options)
    assert set(curves.signal) == {"sc", "tension"} and curves.low.isna().all()
    each = pd.read_csv(tmp_path / "each.csv").set_index("time")
    assert each.amplitude[129.84] == pytest.approx(1.6, abs=0.1) and each.amplitude[49.57] == 0
    assert "<i>" not in (tmp_path / "r.html").read_text()


@pytest.mark.plain
def test_events_that_do_nothing_are_seldom_a_finding(tmp_path):
    studies, found = 200 if FULL else 20, 0
    for study in range(studies):
        people = [write_person(tmp_path, f"p{i}", 100 + 3 * study + i, 0) for i in range(3)]
        events = affectlab_json("epochs", *people, "--seed", study)["events"].values()
        found += any(p <= 0.05 for event in events for p in event["p"].values())
    print(f"{found} of {studies} studies")
    assert found <= stats.binom.ppf(0.995, studies, 0.05)


@pytest.mark.parametrize(
    "events, complaint",
    [
        ("time,event\n", "no events"),
        ("time,event\n9e3,hit\n", "outside"),
        ("time,event\nx,a", ":2:"),
    ],
)
def test_unusable_events_are_refused_and_nothing_is_written(people, tmp_path, events, complaint):
    (tmp_path / "e.csv").write_text(events)
    options = ["--events", tmp_path / "e.csv", "--responses", tmp_path / "each.csv"]
    assert complaint in affectlab("epochs", people[0], *options, status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["e.csv"]
