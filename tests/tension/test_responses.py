"""Skin responses, against planted ones and NeuroKit2's example."""

import numpy as np
import pandas as pd
import pytest
from signals.waves import RATE, lab

from support.programs import shared_data


def skin(responses, level=5.0, rate=RATE, noise=0.001, drift=0.0, seconds=120):
    """Each (onset, size) rises for about 1.7 s and then fades."""
    time = np.arange(seconds * rate) / rate
    sc = level + drift * time + noise * np.random.default_rng(1).normal(size=len(time))
    for onset, size in responses:
        age = np.maximum(time - onset, 0)
        shape = (1 - np.exp(-((age / 0.9) ** 2))) * np.exp(-age / 5)
        sc += size * shape / shape.max()
    return pd.DataFrame({"time": time, "sc": sc})


@pytest.mark.parametrize("rate", [4, 32, 100])
def test_planted_responses_are_measured_and_reported_in_time(rate):
    planted = np.array([(10, 0.5), (40, 0.03), (70, 2.0), (105, 0.1)])
    found = lab("responses", skin(planted, rate=rate))
    assert found.onset.tolist() == pytest.approx(list(planted[:, 0]), abs=0.5)
    assert found.amplitude.tolist() == pytest.approx(planted[:, 1], rel=0.1)
    assert (found.reported - found.peak).between(0, 1).all()


def test_a_response_on_the_fall_of_another_is_measured_from_its_own_onset():
    found = lab("responses", skin([(10, 2.0), (16, 0.8)]))
    assert found.onset.tolist() == pytest.approx([10, 16], abs=0.35)
    assert 0.5 < found.amplitude[1] < 0.8


@pytest.mark.parametrize("options", [{"noise": 0.02}, {"drift": 0.01}, {"drift": -0.01}])
def test_noise_and_drift_are_no_responses(options):
    assert lab("responses", skin([], **options)).empty


def test_the_large_response_to_a_real_picture():
    found = lab("responses", shared_data("events/neurokit_pictures.csv"))
    caused = found[(found.onset - 129.84).between(1, 4)]
    assert caused.amplitude.sum() == pytest.approx(1.6, abs=0.15)


@pytest.mark.parametrize("name", ["physiokit_p11_easy", "physiokit_p21_hard", "wrist_s07"])
def test_real_responses_are_reported_within_a_second(name):
    found = lab("responses", shared_data(f"recordings/{name}.csv"))
    assert len(found) > 20 and (found.reported - found.peak).between(0, 1).all()
    assert (found.onset.to_numpy()[1:] >= found.peak.to_numpy()[:-1]).all()
