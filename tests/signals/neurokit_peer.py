"""usage: neurokit_peer.py JOB FILE...    Prints, as JSON, what NeuroKit2 makes of each file."""

import json
import statistics
import sys
import time
import warnings
from typing import Any

import neurokit2 as nk
import numpy as np
import pandas as pd

RATE = 32
WINDOW = 90 * RATE


def pulse_peaks(bvp: Any) -> Any:
    return nk.ppg_findpeaks(nk.ppg_clean(bvp, sampling_rate=RATE), sampling_rate=RATE)["PPG_Peaks"]


def describe(*signals: Any) -> list[tuple[float, ...]]:
    return [(x.mean(), x.std(), x.min(), x.max()) for x in signals]


def window(path: str) -> float:
    """Processor seconds for the last 90 s. It has less to do than the engine: no spectrum, no skin
    responses and no model."""
    _, bvp, sc = pd.read_csv(path).to_numpy()[-WINDOW:].T

    def timed() -> float:
        start = time.process_time()
        peaks = pulse_peaks(bvp)
        nk.hrv_time(peaks, sampling_rate=RATE)
        describe(nk.signal_rate(peaks, sampling_rate=RATE, desired_length=len(bvp)), bvp, sc)
        return time.process_time() - start

    return statistics.median(timed() for _ in range(40))


def whole(path: str) -> float:
    """Processor seconds from the file to beats, responses and the features of each 90 s."""
    start = time.process_time()
    table = pd.read_csv(path)
    bvp, sc = table.bvp.to_numpy(), table.sc.to_numpy()
    pulse, found = nk.ppg_process(bvp, sampling_rate=RATE)
    skin, _ = nk.eda_process(sc, sampling_rate=RATE)
    peaks = found["PPG_Peaks"]
    for first in range(0, len(table) - WINDOW + 1, WINDOW):
        part = slice(first, first + WINDOW)
        inside = peaks[(peaks >= first) & (peaks < first + WINDOW)] - first
        nk.hrv_time(inside, sampling_rate=RATE)
        nk.hrv_frequency(inside, sampling_rate=RATE)
        describe(pulse.PPG_Rate[part], bvp[part], sc[part], skin.EDA_Tonic[part])
        describe(skin.SCR_Amplitude[part], skin.SCR_Peaks[part])
    return time.process_time() - start


def skin(path: str) -> dict[str, Any]:
    """Its responses, and its tonic level in each 90 s."""
    table = pd.read_csv(path)
    signals, found = nk.eda_process(table.sc.to_numpy(), sampling_rate=RATE)
    return {
        "peak": table.time.to_numpy()[found["SCR_Peaks"]].tolist(),
        "amplitude": np.nan_to_num(found["SCR_Amplitude"]).tolist(),
        "tonic": signals.EDA_Tonic.groupby(signals.index // WINDOW).mean().tolist(),
    }


def variability(path: str) -> dict[str, float]:
    """From a file of `time,rr`."""
    table = pd.read_csv(path)
    intervals = {"RRI": table.rr.to_numpy(), "RRI_Time": table.time.to_numpy()}
    plot, bands = nk.hrv_nonlinear(intervals).iloc[0], nk.hrv_frequency(intervals).iloc[0]
    return {"rr_sd1": plot.HRV_SD1, "rr_sd2": plot.HRV_SD2, "rr_lf_hf": bands.HRV_LFHF}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    job = {job.__name__: job for job in (window, whole, skin, variability)}[sys.argv[1]]
    print(json.dumps({"version": nk.__version__, "results": [job(path) for path in sys.argv[2:]]}))
