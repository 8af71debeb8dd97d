"""Evolution beside NumPy, its gain from two cores, its growth with pairs, and whole studies."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from learn import evolution
from learn.studies import Study, paper_sized
from numpy.core._multiarray_umath import __cpu_dispatch__, __cpu_features__

from support.benchmarks import row
from support.programs import affectlab

PROBLEMS, RUNS = 8, 7
EVOLVE = ["--learner", "evolve"]
NO_TEST = ["--permutations", 0]


def race(folder):
    """Per contender: the mean of each problem's median CPU time, and the mean exact fitness."""
    times, fitness = {}, {}
    for problem in range(PROBLEMS):
        values = evolution.draw_pairs(problem, 60, 8)
        runs = {"numpy": []}
        for seed in range(RUNS):
            start = time.thread_time()
            weights = evolution.evolve_numpy(values, seed)
            runs["numpy"].append((time.thread_time() - start, weights))
        for vectors in evolution.VECTOR_SETS:
            if len(ours := evolution.evolve_ours(folder, values, RUNS, vectors)):
                runs[vectors] = [(run[0], run[2:]) for run in ours]
        for name, done in runs.items():
            times.setdefault(name, []).append(statistics.median(seconds for seconds, _ in done))
            fitness.setdefault(name, []).extend(evolution.exact_fitness(values, w) for _, w in done)
    return {name: (statistics.mean(times[name]), statistics.mean(fitness[name])) for name in times}


def against_numpy(folder):
    """In a new interpreter, since NumPy and OpenBLAS read these settings only as they load."""
    wider = [name for name in __cpu_dispatch__ if name.startswith("AVX512")]
    held = {
        "OPENBLAS_NUM_THREADS": "1",
        "OPENBLAS_CORETYPE": "Haswell",
        "NPY_DISABLE_CPU_FEATURES": " ".join(wider),
    }
    if not __cpu_features__.get("AVX2"):
        return row("Evolution, both held to AVX2", "this processor lacks it", "")
    output = subprocess.check_output([sys.executable, __file__, folder], env=os.environ | held)
    results = json.loads(output)
    (peer_s, peer_fitness), (seconds, fitness) = results.pop("numpy"), results.pop("avx2")
    others = "".join(f"; {name} {1e3 * result[0]:.1f} ms" for name, result in results.items())
    return row(
        "Evolution on one core, both held to AVX2: 1000 x 100, 60 pairs, 8 inputs",
        f"{1e3 * seconds:.1f} ms, {peer_s / seconds:.1f}x, fitness {fitness:.4f}" + others,
        f"NumPy {1e3 * peer_s:.1f} ms, fitness {peer_fitness:.4f}",
        "8x at equal fitness",
        peer_s / seconds >= 8 and fitness > peer_fitness - 0.001,
    )


def time_training(*flags):
    """Wall and CPU seconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    affectlab("train", *flags)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.monotonic() - start, sum(after[:2]) - sum(before[:2])


def two_cores(folder):
    study = Study.draw(folder, 1, features=12)
    study.plant({"f0": 2})
    flags = [*study.files, *EVOLVE, "--permutations", 9, "--threads"]
    one, two = (time_training(*flags, threads)[0] for threads in (1, 2))
    return row("Evolution on two cores", f"{two:.1f} s, {one / two:.2f}x", f"one: {one:.1f} s")


def growth(folder, learner, people, *flags, repeats=1):
    seconds = []
    for size in (people, 10 * people):
        study = Study.draw(folder, 1, people=size, features=5)
        study.plant({"f0": 1})
        common = [*study.files, "--learner", learner, "--select", "none", "--threads", 1]
        seconds.append(statistics.median(time_training(*common, *flags)[1] for _ in range(repeats)))
    return row(
        f"Ten times the pairs, {learner}",
        f"{30 * people} pairs: {seconds[1]:.2f} s, {seconds[1] / seconds[0]:.1f}x",
        f"{3 * people} pairs: {seconds[0]:.2f} s",
        "about 10x",
        seconds[1] / seconds[0] < 13,
    )


def whole_studies(folder):
    files = [*paper_sized(folder, 1), "--out", folder / "models"]
    default = time_training(*files, "--report", folder / "report.html")[0]
    logistic, evolved = (time_training(*files, *NO_TEST, *flags)[0] for flags in ([], EVOLVE))
    name = "Training seven states of the paper's size"
    return [
        row(f"{name}, by default, with the report", f"{default:.1f} s", "", "60 s", default < 60),
        row(f"{name}, no permutations", f"logistic {logistic:.2f} s", f"evolve {evolved:.0f} s"),
    ]


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        return [
            against_numpy(folder),
            two_cores(folder),
            growth(folder, "logistic", 400, *NO_TEST, repeats=7),
            growth(folder, "evolve", 40, *NO_TEST, "--runs", 2),
            *whole_studies(folder),
        ]


if __name__ == "__main__":
    print(json.dumps(race(Path(sys.argv[1])) if sys.argv[1:] else measure(), indent=2))
