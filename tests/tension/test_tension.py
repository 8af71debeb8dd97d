"""The shipped tension model, on simulated bodies with a planted truth and on real people."""

import json

import numpy as np
import pandas as pd
import pytest
from signals.waves import beat_times, during, lab, person
from tension import fit

from support.programs import shared_data


def tension(recording):
    table = lab("run", recording, "--models", fit.MODEL, "--goal", "none", "--explain")
    return table[["time", "tension_body"]].rename(columns={"tension_body": "sum"})


def watch(seconds, bpm):
    time = np.arange(seconds)
    return pd.DataFrame({"time": time, "hr": [bpm(now) for now in time]})


def at(table, time):
    return table["sum"][table.time.searchsorted(time)]


def calm(seconds, **options):
    body = person(seconds, **options)
    return body.assign(sc=5 + 0.02 * np.sin(body.time / 9))


def strap(beats):
    return pd.DataFrame({"time": beats[1:], "rr": 1000 * np.diff(beats)})


@pytest.mark.parametrize("signals", ["bvp sc", "bvp", "sc", "rr", "hr"])
def test_any_one_signal_gives_rest_within_seconds(signals):
    others = {"rr": strap(beat_times(120, 70)), "hr": watch(120, lambda now: 70 + now % 2)}
    found = tension(others[signals] if signals in others else calm(120)[["time", *signals.split()]])
    known = found.dropna()
    assert known.time.iloc[0] < (10 if signals in ("bvp", "rr") else 2)
    assert len(known) == len(found[found.time >= known.time.iloc[0]])
    assert known["sum"].abs().max() < 0.25 and known["sum"].diff().abs().max() < 0.04
    assert (known["sum"].diff() != 0).sum() > 3.5 * (known.time.iloc[-1] - known.time.iloc[0])


def test_a_fright_shows_within_three_seconds():
    def rise(time, start, rise_s, fade_s):
        return np.clip((time - start) / rise_s, 0, 1) * np.exp(
            -np.maximum(time - start - rise_s, 0) / fade_s
        )

    frightened = calm(130, bpm=lambda now: 70 * (1 + 0.15 * rise(now, 100, 1.5, 15)))
    frightened["sc"] *= 1 + 0.1 * rise(frightened.time, 101.5, 1, 8)
    found, usual = tension(frightened), tension(calm(130))
    assert at(found, 99.9) == pytest.approx(at(usual, 99.9), abs=1e-3)
    assert at(found, 103) - at(usual, 103) > 0.15
    assert at(found, 106) - at(usual, 106) > 0.8


def test_a_long_plateau_is_not_forgotten():
    found = tension(watch(1500, lambda now: 75 + 10 * (now > 120)))
    assert at(found, 200) == pytest.approx(1, abs=0.1)
    assert at(found, 120 + 20 * 60) > 0.65


def test_an_excited_first_minute_is_not_kept():
    found = tension(watch(3600, lambda now: 70 + 30 * (now < 60)))
    assert at(found, 900) > -0.9 and at(found, 3590) > -0.45


@pytest.mark.parametrize("lost", ["bvp", "sc"])
def test_a_signal_comes_and_goes_without_a_jump(lost):
    body = person(300, bpm=lambda now: 70 + 15 * (now > 60))
    body.loc[(body.time < 30) | body.time.between(120, 200), lost] = np.nan
    found = during(tension(body), 12, 300)
    assert found["sum"].notna().all() and found["sum"].diff().abs().max() < 0.15
    assert np.ptp(during(found, 119, 126)["sum"]) < 0.25


def test_refitted_electrodes_are_no_arousal():
    body = calm(200)[["time", "sc"]]
    body["sc"] *= np.select([body.time < 100, body.time < 110], [1, 0.001], 1.6)
    found = tension(body)
    assert during(found, 101, 110)["sum"].isna().all()
    assert during(found, 115, 200)["sum"].abs().max() < 0.25


def test_without_a_sound_signal_it_is_missing_with_a_reason():
    body = calm(60)
    body.loc[body.time > 30, ["bvp", "sc"]] = [2000, 0.001]
    table = lab("run", body, "--goal", "tension hold 0.6", "--explain")
    late = during(table, 35, 60)
    assert (
        late.tension.isna().all() and late.reason.notna().all() and set(late.state) == {"holding"}
    )
    assert set(during(table, 2, 30).state) == {"adapting"}


@pytest.mark.plain
def test_the_shipped_weights_and_scores_are_those_of_the_fit():
    shared_data("periods")
    model, people = json.loads(fit.MODEL.read_text()), fit.read_people()
    shipped = np.array([item["weight"] for item in model["inputs"]])
    assert fit.fit(people) == pytest.approx(shipped, abs=0.1)
    stated = model["provenance"]["auc"]["each_person_left_out"]
    assert fit.by_set(people, [shipped] * len(people)) == pytest.approx(stated, abs=0.01)
