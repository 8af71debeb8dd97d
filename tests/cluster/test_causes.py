"""Reactions are the events' own, and nothing is found where there is nothing."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cluster.planted import Setting, cluster, plant, write_table
from support.programs import FULL, shared_data


def test_a_skin_response_is_measured_from_its_own_onset(tmp_path):
    files = [shared_data(f"events/neurokit_pictures{ending}.csv") for ending in ("", ".events")]
    write_table(tmp_path / "manifest.csv", "player,recording,events", [(n, *files) for n in "ab"])
    cluster(tmp_path, "--reactions", tmp_path / "r.csv", "--threshold", 0, "--bootstrap", 0)
    change = pd.read_csv(tmp_path / "r.csv").query("player == 'a'").set_index("time").change
    assert change[129.84] > 0.3 and change[10.24] > 0.3
    assert change[49.57] == change[92.24] == 0


def test_real_events_do_better_than_shifted_ones(tmp_path):
    _, means = plant(tmp_path, 1, Setting("bump", (8,), events=3, reactions=20, trial_sd=0.05))
    shifted = cluster(tmp_path, "--bootstrap", 0)["shifted"]
    assert shifted["real_events_do_better"] and shifted["p"] == 0.01 and shifted["ratio"] > 2
    strongest = np.abs(means[0, :, 0]).argmax()
    changes = shifted["events"][f"e{strongest:02}"]["arousal"]
    assert changes["real"] == pytest.approx(means[0, strongest, 0], abs=0.1)
    assert abs(changes["shifted"]) < 0.5 * abs(changes["real"])


def null_study(folder, seed):
    """One kind of player, with events at times of their own and attributes that mean nothing."""
    truth, _ = plant(folder, seed, Setting("crowded", (12,), events=4, reactions=24))
    random = np.random.default_rng(seed + 1)
    for name in truth:
        end = pd.read_csv(folder / f"{name}.csv").time.iloc[-1]
        events = zip(random.uniform(0, end, 24), random.choice(list("abcd"), 24), strict=True)
        write_table(folder / f"{name}.events.csv", "time,event", events)
    rows = [(name, random.normal(), random.choice(list("xy"))) for name in truth]
    attributes = write_table(folder / "attributes.csv", "player,age,hand", rows)
    found = cluster(folder, "--seed", seed, "--bootstrap", 0)
    cut = cluster(folder, "--bootstrap", 0, "--clusters", 2, "--attributes", attributes)
    return {
        "shifted": found["shifted"]["real_events_do_better"],
        "clusters": found["clear"],
        "attributes": any(test["p_holm"] <= 0.05 for test in cut["attributes"].values()),
        "held out": cut["held_out"]["excess_interval"]["pooled"][0] > 0,
    }


@pytest.mark.plain
def test_p_values_hold_where_there_is_nothing(tmp_path):
    studies = 200 if FULL else 12
    findings = pd.DataFrame([null_study(tmp_path, 1000 + 2 * i) for i in range(studies)]).sum()
    print(f"Findings in {studies} studies:", findings.to_dict())
    assert (findings <= stats.binom.ppf(0.995, studies, 0.05)).all()
