"""`affectlab cluster`: its inputs, outputs and refusals."""

import contextlib
import csv
import html
import json
import math
import shutil
import sqlite3

import numpy as np
import pytest
from scipy import stats

from cluster.planted import Setting, cluster, plant, rand_index, write_player, write_table
from cluster.raw import plant_raw
from support.programs import affectlab, affectlab_json

SMALL = Setting("pull", (5, 4, 3), events=6, reactions=30, kind_sd=0.25, trial_sd=0.08)
QUICK = ("--bootstrap", 20)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    truth, means = plant(folder, 1, SMALL)
    return folder, truth, means, cluster(folder, "--out", folder / "kinds.json", *QUICK)


@pytest.fixture
def folder(planted, tmp_path):
    return shutil.copytree(planted[0], tmp_path / "copy")


def rewrite(path, change):
    header, *rows = (line.split(",") for line in path.read_text().splitlines())
    header, rows = change(header, rows)
    write_table(path, ",".join(header), rows)


def recordings(folder):
    return sorted(folder.glob("p??.csv"))


def test_results_have_the_promised_shape(planted):
    folder, truth, _, result = planted
    assert result["clusters"] == 3 and result["clear"] and rand_index(truth, result) == 1
    for player in result["players"].values():
        inverse = 1 / np.array(player["distances"])
        assert player["membership"] == pytest.approx(inverse**4 / sum(inverse**4))
        assert player["paper_membership"] == pytest.approx(inverse / sum(inverse))
        assert player["cluster"] == np.argmax(player["membership"])
    saved = json.loads((folder / "kinds.json").read_text())
    assert saved["sizes"] == [5, 4, 3] and saved["players"].keys() == truth.keys()
    page = (folder / "kinds.html").read_text()
    assert all(f"Figure {number}" in page for number in range(2, 7))
    assert "3 clear clusters" in affectlab("cluster", "--manifest", folder / "manifest.csv").stdout


@pytest.mark.threads
def test_results_do_not_depend_on_the_threads(planted):
    one, three = (cluster(planted[0], "--threads", count, *QUICK) for count in (1, 3))
    assert one == three
    assert one["tree"] != cluster(planted[0], "--seed", 2, *QUICK)["tree"]


@pytest.mark.parametrize("count", [1, 2, 5, 12])
def test_the_count_can_be_overridden(planted, count):
    result = cluster(planted[0], "--clusters", count, *QUICK)
    assert {player["cluster"] for player in result["players"].values()} == set(range(count))
    assert result["knee"]["count"] == 3 and "as asked" in result["verdict"]


def test_new_players_are_placed_without_reclustering(folder, planted):
    _, truth, _, whole = planted
    again = cluster(folder, "--using", folder / "kinds.json")
    for name, player in whole["players"].items():
        assert again["players"][name]["membership"] == pytest.approx(player["membership"])

    rewrite(folder / "manifest.csv", lambda header, rows: (header, rows[2:]))
    rest = cluster(folder, "--out", folder / "rest.json", "--clusters", 3, *QUICK)
    shutil.copy(planted[0] / "manifest.csv", folder)
    placed = cluster(folder, "--using", folder / "rest.json", "--report", folder / "new.html")
    assert "p00" not in rest["players"] and rand_index(truth, placed) == 1


def test_what_if_plays_the_planted_reactions(planted):
    folder, truth, means, result = planted
    options = ["--using", folder / "kinds.json", "--what-if", "e01,e02,e01", "--from", "0,0"]
    carried = affectlab_json("cluster", *options)["what_if"]["clusters"]
    rested = affectlab_json("cluster", *options, "--recovery", 1)["what_if"]["clusters"]
    for name, kind in truth.items():
        number = result["players"][name]["cluster"]
        first, second, _ = carried[number]
        assert list(first["mean"].values()) == pytest.approx(means[kind, 1], abs=0.15)
        assert first["low"]["arousal"] < first["mean"]["arousal"] < first["high"]["arousal"]
        assert second["prior"] == pytest.approx(first["mean"], abs=1e-5)
        assert len(first["probabilities"]) == 25 and sum(first["probabilities"]) == pytest.approx(1)
        assert rested[number][2]["mean"] == pytest.approx(first["mean"], abs=0.03)


def test_attributes_are_set_against_the_clusters(folder, planted):
    _, truth, _, _ = planted
    ages = dict(zip(truth, np.random.default_rng(2).normal(30, 5, 12).round(1), strict=True))
    rewrite(
        folder / "manifest.csv",
        lambda header, rows: (
            [*header, "<b>type</b>"],
            [[*row, ["casual", "keen", "<script>"][truth[row[0]]]] for row in rows],
        ),
    )
    file = write_table(folder / "ages.csv", "player,age", ages.items())
    found = cluster(folder, "--attributes", file, "--report", folder / "r.html", *QUICK)
    kind, age = found["attributes"].values()
    assert kind["counts"]["keen"] == [0, 4, 0] and kind["p_holm"] < 0.01
    groups = [[ages[name] for name in truth if truth[name] == k] for k in range(3)]
    assert age["means"] == pytest.approx([np.mean(group) for group in groups])
    assert age["p"] == pytest.approx(stats.f_oneway(*groups).pvalue, abs=0.08)
    page = (folder / "r.html").read_text()
    assert "<script>" not in page and "<b>type" not in page and "<script>" in html.unescape(page)


def test_slips_in_names_and_attributes_are_pointed_out(folder, planted):
    truth = planted[1]
    rows = [(name, "Keen" if i % 2 else "keen", 20 + i) for i, name in enumerate(truth)]
    rows[0] = ("p00", "keen", "about 20")
    file = write_table(folder / "more.csv", "player,type,age", [*rows, ("p99", "casual", 30)])
    events = folder / "p01.events.csv"
    events.write_text(events.read_text().replace("e02", "E02"))
    options = ["cluster", "--manifest", folder / "manifest.csv", "--attributes", file, *QUICK]
    done = affectlab(*options, "--json")
    found = json.loads(done.stdout)
    assert "more.csv:14: no player is called 'p99'" in done.stderr
    assert found["attributes"]["type"]["counts"] == {"keen": [5, 4, 3]}
    assert "'e02' and 'E02' count as two events." in found["cautions"]
    assert any("holds 'about 20'" in caution for caution in found["cautions"])
    write_table(file, "player,age", [("1", 20)])
    assert "no player is called '1'" in affectlab(*options, status=1).stderr


def test_events_are_chosen_by_patterns(folder):
    options = ["--events", "e0[0-3]", "--ignore", "*1,typo", "--out", folder / "some.json"]
    done = affectlab("cluster", "--manifest", folder / "manifest.csv", *options, *QUICK)
    assert list(json.loads((folder / "some.json").read_text())["events"]) == ["e00", "e02", "e03"]
    assert done.stderr.count("warning") == 1 and "--ignore: no player met 'typo'" in done.stderr


def test_any_waveform_in_any_units_will_do(folder, planted):
    for path in recordings(folder):
        rewrite(
            path,
            lambda _, rows: (
                ["time", "pupil_mm", "grip", "still"],
                [(t, 500 + 100 * float(a), v, 0) for t, a, v in rows],
            ),
        )
    result = cluster(folder, "--out", folder / "other.json", *QUICK)
    assert result["dimensions"] == ["pupil_mm", "grip", "still"]
    assert rand_index(planted[1], result) == 1
    assert cluster(folder, "--dimensions", "grip", *QUICK)["dimensions"] == ["grip"]


def test_dropped_events_are_counted_and_silent_players_named(folder, planted):
    time = np.arange(200.0)
    wave = np.where((time > 50) & (time < 70), np.nan, 0.3 * (time >= 182))
    cues = {-5: "e00", 20: "e00", 55: "e00", 100.3: "e00", 100.5: "e01", 180: "unique"}
    extra = write_player(
        folder, "odd", SMALL.dimensions, time, np.column_stack([wave, wave]), cues, cues.values()
    )
    rewrite(folder / "manifest.csv", lambda header, rows: (header, [*rows, extra]))
    result = cluster(folder, "--report", folder / "r.html", *QUICK)
    more = {key: count - planted[3]["dropped"][key] for key, count in result["dropped"].items()}
    assert more == dict(
        outside_recording=1, below_threshold=1, no_signal=1, crowded=2, rare_event=1
    )
    assert result["players"]["odd"]["membership"] == pytest.approx([5 / 12, 4 / 12, 3 / 12])
    assert any("without a usable reaction" in caution for caution in result["cautions"])
    assert cluster(folder, "--ignore", "unique", *QUICK)["dropped"]["rare_event"] == 0


def test_heart_rate_and_skin_give_arousal_and_a_labelled_proxy(folder):
    for path in recordings(folder):
        rewrite(
            path,
            lambda _, rows: (
                ["time", "hr", "sc"],
                [(t, 80 + 20 * float(v), 5 * math.exp(float(a))) for t, a, v in rows],
            ),
        )
    ratings = write_table(folder / "ratings.csv", "start,end,arousal", [])
    time, _, skin = np.loadtxt(folder / "p00.csv", delimiter=",", skiprows=1).T
    starts = np.arange(10, 400, 14)
    levels = [skin[(time > start + 3) & (time < start + 8)].mean() for start in starts]
    write_table(
        ratings,
        "start,end,arousal",
        [(s + 7.4, s + 8, (level - 10) / 10) for s, level in zip(starts, levels, strict=True)],
    )
    rewrite(
        folder / "manifest.csv",
        lambda header, rows: ([*header, "ratings"], [[*rows[0], ratings.name], *rows[1:]]),
    )
    plain = cluster(folder, *QUICK)
    assert plain["dimensions"] == ["arousal"] and not plain["valence_is_proxy"]
    assert plain["players"]["p00"]["calibration"]["sc"] == pytest.approx(
        {"low": 0, "high": 20, "source": "ratings"}, abs=0.5
    )
    assert plain["players"]["p01"]["calibration"]["sc"]["source"] == "range"

    outputs = ["--report", folder / "r.html", "--reactions", folder / "r.csv"]
    assert cluster(folder, "--dimensions", "arousal,valence", *outputs, *QUICK)["valence_is_proxy"]
    with (folder / "r.csv").open() as file:
        names = {row["dimension"] for row in csv.DictReader(file)}
    assert names == {"arousal", "valence (heart-rate proxy)"}
    assert "valence (heart-rate proxy)" in (folder / "r.html").read_text()


def test_databases_give_what_a_manifest_gives(tmp_path):
    truth = plant_raw(tmp_path, 2, Setting(sizes=(2, 2), events=2, reactions=5), muscles=False)
    databases = [tmp_path / "a.db", tmp_path / "b.db"]
    for index, name in enumerate(truth):
        options = ["--participant", name, "--events", tmp_path / f"{name}.events.csv"]
        affectlab("import", tmp_path / f"{name}.csv", "--database", databases[index // 2], *options)
    expected = cluster(tmp_path, "--clusters", 2, "--out", tmp_path / "k.json", *QUICK)
    found = affectlab_json("cluster", *databases, "-d", databases[0], "--clusters", 2, *QUICK)
    assert found["players"].keys() == truth.keys()
    for name, player in expected["players"].items():
        assert found["players"][name]["membership"] == pytest.approx(player["membership"])
    assert "too few to tell" in found["verdict"]
    assert "no clear clusters" in cluster(tmp_path, "--using", tmp_path / "k.json")["verdict"]

    with contextlib.closing(sqlite3.connect(databases[0])) as database, database:
        database.execute("UPDATE sessions SET excluded = 'asleep' WHERE session = 1")
    assert "p00" not in affectlab_json("cluster", *databases, *QUICK)["players"]
    refused = affectlab("cluster", *databases, "--out", databases[1], status=1)
    assert "will not be overwritten" in refused.stderr


@pytest.mark.parametrize(
    "name, text, complaint",
    [
        ("manifest.csv", "player,recording\n", "'events'"),
        ("manifest.csv", "player,recording,events\n", "no players"),
        ("manifest.csv", "player,recording,events\na,gone.csv,x\n", "manifest.csv:2: "),
        ("manifest.csv", "player,recording,events\n" + "a,p00.csv,x\n" * 2, "repeats line 2"),
        ("manifest.csv", "player,recording,events\na,p00.csv,p00.events.csv\n", "no two players"),
        ("p03.csv", "time,arousal,valence\n1,0,0\n0,0,0\n", "p03.csv:3: time must rise"),
        ("p03.csv", "time,arousal,valence\n1,high,0\n", "p03.csv:2: "),
        ("p03.csv", "time,arousal,valence\n", "no samples"),
        ("p03.csv", "time,grip\n1,2\n", "p03.csv:1: "),
        ("p03.events.csv", "time,event\nsoon,hit\n", "p03.events.csv:2: "),
        ("p03.events.csv", "time,event\n" + "".join(f"{i},n{i}\n" for i in range(501)), "over 500"),
    ],
    ids=range(11),
)
def test_bad_input_is_refused_and_the_old_file_kept(folder, name, text, complaint):
    (folder / name).write_text(text)
    before = (folder / "kinds.json").read_text()
    options = ["--manifest", folder / "manifest.csv", "--out", folder / "kinds.json"]
    assert complaint in affectlab("cluster", *options, status=1).stderr
    assert (folder / "kinds.json").read_text() == before


@pytest.mark.parametrize(
    "options, status, complaint",
    [
        (["--exponent", 0], 2, "--exponent must be"),
        (["--linkage", "wart"], 2, "did you mean 'ward'"),
        (["--from", "0,0"], 2, "need --what-if"),
        (["--using", "kinds.json", "--clusters", 2], 2, "makes no new clusters"),
        (["--clusters", 13], 1, "cannot make 13"),
        (["--what-if", "e1"], 1, "did you mean 'e01'"),
        (["--what-if", "e01", "--from", "0"], 1, "each dimension"),
        (["--using", "manifest.csv"], 1, "manifest.csv:1"),
    ],
)
def test_bad_options_are_refused(planted, options, status, complaint):
    arguments = ["cluster", "--manifest", "manifest.csv", *QUICK, *options]
    assert complaint in affectlab(*arguments, status=status, cwd=planted[0]).stderr


def test_a_damaged_cluster_file_names_the_place(folder):
    saved = json.loads((folder / "kinds.json").read_text())
    saved["events"]["e02"][1]["clusters"][2]["noise_sd"] = -1
    (folder / "kinds.json").write_text(json.dumps(saved))
    done = affectlab("cluster", "--using", folder / "kinds.json", "--what-if", "e01", status=1)
    assert "kinds.json: event 'e02', valence: cluster 2: 'noise_sd' must be" in done.stderr


def test_results_are_written_through_links(planted, tmp_path):
    for name in ("kinds.json", "kinds.html"):
        (tmp_path / f"real-{name}").write_text("old")
        (tmp_path / name).symlink_to(f"real-{name}")
    options = ["--out", tmp_path / "kinds.json", "--report", tmp_path / "kinds.html"]
    cluster(planted[0], *options, *QUICK)
    assert all("3 clear clusters" in path.read_text() for path in tmp_path.glob("real-*"))
