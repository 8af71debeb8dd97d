"""A researcher's first hour on real recordings, and how each command grows with its job."""

import json
import tempfile
from pathlib import Path

from support.benchmarks import cost_of, repeated, row
from support.programs import BUILD, shared_data


def lab(*arguments):
    return cost_of(BUILD / "affectlab", *arguments)


def import_people(folder, count):
    paths = sorted(shared_data("periods").glob("predict_s??.csv"))[:count]
    lines = [f"{path.stem},{path},{path.with_suffix('.periods.csv')}" for path in paths]
    manifest, database = folder / f"{count}.csv", folder / f"{count}.db"
    manifest.write_text("\n".join(["participant,recording,trials", *lines]))
    return lab("import", "--manifest", manifest, "--database", database), database


def first_hour(folder):
    (few, _), (all_of_them, database) = (import_people(folder, count) for count in (3, 24))
    yield row(
        "Importing 24 people's 22 hours",
        f"{all_of_them.wall_s:.0f} s, {all_of_them.megabytes:.0f} MB",
        f"3 people: {few.megabytes:.0f} MB",
        "30 s, in no more memory",
        all_of_them.wall_s < 30 and all_of_them.megabytes < few.megabytes + 2,
    )
    trained = lab("train", "--database", database, "--state", "arousal", "--json")
    accuracy = json.loads(trained.output)["accuracy"]
    ours = f"{trained.wall_s:.0f} s, nested accuracy {accuracy:.1%}"
    yield row("Training arousal on them", ours, "", "80%", accuracy >= 0.8)


def costs_at(folder, hours):
    """By command, on a recording with a trial each five minutes and an event each minute."""
    folder.mkdir()
    recording = folder / "player.csv"
    repeated(shared_data("recordings/physiokit_p21_easy.csv"), recording, hours)
    events = [f"{second},hit" for second in range(30, hours * 3600, 60)]
    (folder / "player.events.csv").write_text("\n".join(["time,event", *events]))
    trials = [f"{300 * i},{300 * i + 290},{'ab'[i % 2]}" for i in range(12 * hours)]
    (folder / "trials.csv").write_text("\n".join(["start,end,label", *trials]))
    data, probes = ("--database", folder / "data.db"), ("--database", folder / "probes.db")
    costs = {name: lab(name, recording) for name in ("features", "responses", "epochs")}
    for person in "ABC":
        options = ("--trials", folder / "trials.csv", "--participant", person, "--again")
        costs["import"] = lab("import", recording, *data, *options)
    costs["compare"] = lab("compare", *data)
    costs["report"] = lab("report", *data, "--session", 1, "--out", folder / "report.html")
    costs["simulate"] = lab("simulate", "--seconds", hours * 3600, "--learn", *probes)
    costs["effects"] = lab("effects", *probes)
    return costs


def growth(folder):
    short, long = (costs_at(folder / f"{hours} hours", hours) for hours in (1, 10))
    for name, cost in long.items():
        # GNU time counts hundredths of a second.
        times = cost.cpu_s / max(short[name].cpu_s, 0.05)
        yield row(
            f"`{name}` on ten hours",
            f"{cost.cpu_s:.1f} s, {cost.megabytes:.0f} MB",
            f"one hour: {short[name].cpu_s:.2f} s, {short[name].megabytes:.0f} MB",
            "about ten times at most",
            times < 14 and cost.megabytes < 10 * short[name].megabytes,
        )


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        return [*first_hour(Path(scratch)), *growth(Path(scratch))]
