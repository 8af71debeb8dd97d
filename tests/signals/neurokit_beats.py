"""neurokit_beats.py RECORDINGS OUT METHOD...: NeuroKit2's beats in each pulse that has an ECG.

It sees each recording whole. It times a beat to a whole sample, so its peaks are also written to
METHOD+upsampled, moved to the nearest top of the cleaned wave at 16 times the rate.
"""

import sys
from pathlib import Path

import neurokit2 as nk
import numpy as np
from scipy import interpolate

RATE = 32


def write(folder, name, times):
    folder.mkdir(exist_ok=True)
    np.savetxt(folder / name, times, header="time", comments="")


def main(recordings, out, *methods):
    for reference in Path(recordings).glob("*.beats.csv"):
        name = reference.name.replace(".beats", "")
        table = np.genfromtxt(reference.with_name(name), delimiter=",", names=True)
        table = table[np.isfinite(table["bvp"])]
        time = np.arange(table["time"][0], table["time"][-1], 1 / RATE)
        clean = nk.ppg_clean(np.interp(time, table["time"], table["bvp"]), sampling_rate=RATE)
        fine = interpolate.CubicSpline(time, clean)
        for method in methods:
            peaks = time[nk.ppg_findpeaks(clean, sampling_rate=RATE, method=method)["PPG_Peaks"]]
            near = peaks[:, None] + np.arange(-16, 17) / (16 * RATE)
            write(Path(out, method), name, peaks)
            write(
                Path(out, method + "+upsampled"), name, near[range(len(near)), fine(near).argmax(1)]
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
