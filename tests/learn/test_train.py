"""train and evaluate as commands: files in, files out, and awkward data."""

import json
import re
import signal
import subprocess
from html import unescape

import numpy as np
import pytest
from data.lab import add_session, query
from learn.studies import PAPER_PAIRS, Study, paper_sized, read_csv, write_csv

from support.programs import BUILD, affectlab, affectlab_json

QUICK = ["--permutations", 0]


@pytest.fixture
def study(tmp_path):
    drawn = Study.draw(tmp_path, 1, features=4)
    drawn.plant({"f0": 2, "height": 2})
    return drawn


def refusal(study, *flags, status=1):
    model = study.folder / "refused.json"
    done = affectlab("train", *study.files, "--out", model, *flags, status=status)
    assert not model.exists() and not done.stdout
    return done.stderr


def test_one_command_gives_every_model_and_the_report(tmp_path):
    files, page = paper_sized(tmp_path, 1), tmp_path / "report.html"
    small = ["--features", "f1*", "--runs", 3, "--population", 50, "--generations", 20]
    flags = ["--out", tmp_path / "models", "--report", page, "--permutations", 19, "--seed", 42]
    states = affectlab_json("train", *files, *small, *flags)["states"]
    assert {path.stem for path in (tmp_path / "models").iterdir()} == set(PAPER_PAIRS)
    for name, state in states.items():
        assert state["pairs"] == PAPER_PAIRS[name] == 112 - sum(state["left_out"].values())
        rows = state["performance"]
        assert list(rows) == ["P", "P_c", "P_p", "P_ps", "P_l", "P_r"]
        assert rows["P"] >= max(rows["P_c"], state["selection_accuracy"])
        assert set(state["selections"]) == {"nbest", "sfs", "pfs"}
    assert abs(np.mean([state["performance"]["P_r"] for state in states.values()]) - 0.5) < 0.06

    html = page.read_text()
    for part in ("Figure 6", "Figure 7", "Table 1", "Table 2", "Table 3", "Table 4", "seed 42"):
        assert part in html
    assert affectlab("--version").stdout.strip() in html and html.count("<svg") >= 18
    assert f"{100 * states['fun']['accuracy']:.1f}%" in html
    assert not re.search(r"\b(src|href)=.?http|\bnan\b", html)

    alone = affectlab_json("train", *files, *small, *QUICK, "--seed", 42, "--state", "fun")
    assert alone["weights"] == states["fun"]["weights"]
    refused = affectlab("train", *files, "--out", tmp_path / "one.json", status=1)
    assert "give --out a folder" in refused.stderr


def test_a_column_name_stays_text(study):
    study.columns["<script>x</script>"] = study.columns.pop("f0")
    study.write_objects()
    study.train("--report", study.folder / "r.html", "--runs", 1, "--generations", 2)
    html = (study.folder / "r.html").read_text()
    assert "<script>x" in unescape(html) and "<script>x" not in html


def test_evaluate_on_another_variant(tmp_path):
    """Behind low walls the same feature works the other way round."""
    study = Study.draw(tmp_path, 2, pairs_each=10, features=3)
    low = np.arange(600) % 10 >= 8
    first, _ = study.choose(np.where(low, -3, 3) * study.columns["f0"])
    study.write_objects(variant=np.where(low & (np.arange(600) % 2 == 0), "low-walls", "maze"))
    study.write_pairs(first)
    model, outputs = tmp_path / "m.json", tmp_path / "trained.csv"
    trained = study.train("--without-variant", "low-walls", "--out", model, "--outputs", outputs)
    flags = ["--variant", "low-walls", "--outputs", tmp_path / "again.csv"]
    result = affectlab_json(
        "evaluate", model, *study.files, *flags, "--report", tmp_path / "r.html"
    )

    assert (trained["pairs"], result["pairs"]) == (240, 60)
    assert read_csv(tmp_path / "again.csv") == read_csv(outputs)
    values = np.array([float(row["output"]) for row in read_csv(outputs)])
    right = (values[0::2] > values[1::2]) == first
    assert result["accuracy"] == pytest.approx(right[low[0::2]].mean())
    assert result["drop"] == pytest.approx(trained["accuracy"] - result["accuracy"])
    assert result["drop"] > 0.5 and "no better than chance" in result["warnings"][0]
    assert "Table 5" in (tmp_path / "r.html").read_text()


def test_evaluate_flags_other_ranges_and_absent_inputs(study):
    model = study.folder / "m.json"
    study.train("--out", model, "--range", "height=6:10")
    study.columns["f0"] *= 3
    study.write_objects()
    warnings = " ".join(affectlab_json("evaluate", "--model", model, *study.files)["warnings"])
    assert "outside the training range" in warnings and "6 to 10 in the model" in warnings
    done = affectlab("evaluate", model, *study.files, "--ignore", "f0", status=1)
    assert "needs 'f0'" in done.stderr


@pytest.mark.parametrize("learner", ["logistic", "evolve"])
def test_useless_features_are_named_and_change_nothing(study, learner):
    flags = ["--learner", learner, "--population", 50, "--generations", 10]
    clean = study.train(*flags)
    study.columns["flat"] = np.full(180, 3.0)
    study.columns["age"] = 20.0 + study.subjects
    study.columns["twin"] = 5 - 2 * study.columns["f0"]
    study.columns["empty"] = np.full(180, np.nan)
    study.write_objects()
    result = study.train(*flags)
    assert (result["weights"], result["accuracy"]) == (clean["weights"], clean["accuracy"])
    notes = " ".join(result["notes"])
    assert "pairs: flat, age" in notes and "twin (of f0)" in notes and "pairs: empty" in notes


def test_a_few_missing_values_cost_only_their_pairs(study):
    clean = study.train()
    study.columns["f0"][[3, 40, 41, 100]] = np.nan
    study.write_objects()
    result = study.train()
    assert result["weights"]["f0"] > 0 and abs(result["accuracy"] - clean["accuracy"]) < 0.06
    assert "f0 in 3" in result["notes"][0]


def test_a_camera_that_cannot_be_learned_is_warned_of(study):
    study.columns["distance"][:] = 0
    study.columns["coherence"] = study.columns["height"]
    study.write_objects()
    result = study.train()
    assert "distance" not in result["features"]
    assert "distance never differed" in result["warnings"][0]
    assert "height and coherence always changed together" in result["warnings"][1]


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_units_do_not_matter(study, scale):
    clean = study.train()
    study.columns["f0"] *= scale
    study.write_objects()
    assert study.train()["weights"] == pytest.approx(clean["weights"])


@pytest.mark.parametrize("people", [1, 2])
def test_one_or_two_participants(study, people):
    study.subjects %= people
    study.plant({"f0": 2})
    result = study.train(permutations=19)
    assert result["accuracy"] > 0.7 and result["p"] == 0.05
    assert any("one participant" in text for text in result["warnings"]) == (people == 1)


def test_one_participant_with_nothing_to_hold_out(study):
    chain = [["s0", f"t{i}", f"t{i + 1}"] for i in range(20)]
    write_csv(study.folder / "pairs.csv", ["subject", "preferred", "other"], chain)
    assert "nothing can be held out" in refusal(study)


def test_a_state_with_too_few_pairs_is_skipped(study):
    choices = {"fun": ["first", "second"] * 45, "boredom": ["first"] * 9 + ["neither"] * 81}
    files = ["--objects", study.files[1], "--answers", study.write_answers(choices)]
    result = affectlab_json("train", *files, *QUICK)
    assert list(result["states"]) == ["fun"] and "81 neither" in result["skipped"]["boredom"]
    assert "too few pairs: 9" in affectlab("train", *files, "--state", "boredom", status=1).stderr
    assert "did you mean 'fun'" in affectlab("train", *files, "--state", "fan", status=1).stderr


@pytest.mark.parametrize(
    ("file", "line", "message"),
    [
        ("pairs.csv", "s0,t0,t999", "pairs.csv:92: unknown id 't999'"),
        ("pairs.csv", "s0,t0,t0", "pairs.csv:92: 't0' is compared with itself"),
        ("pairs.csv", "s0,t0,", "pairs.csv:92:"),
        ("objects.csv", "t0,s0,3,7,0.1,1,1,1,1", "objects.csv:182: the id 't0' comes twice"),
        ("objects.csv", "x,s0,3,7,0.1,1,high,1,1", "objects.csv:182:"),
        ("objects.csv", "x,s0,3,7,0.1,1,1e200,1,1", "objects.csv:182: f1 is 1e+200"),
    ],
)
def test_a_bad_row_is_named(study, file, line, message):
    with open(study.folder / file, "a") as table:
        table.write(line + "\n")
    assert message in refusal(study)


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--select", "sffs"], 2, "did you mean 'sfs'"),
        (["--folds", 1], 2, "--folds must be from 2"),
        (["--permutations", -1], 2, "--permutations must be"),
        (["--range", "height=9:9"], 2, "LOW:HIGH"),
        (["--database", "x.db"], 2, "give --database, or"),
        (["--learner", "evolve", "--criterion", "likelihood"], 2, "needs --learner logistic"),
        (["--relative"], 1, "variant 'rest'"),
        (["--features", "hr_*"], 1, "matches no feature"),
        (["--ignore", "*"], 1, "no feature can be used"),
        (["--report", "/nonexistent/r.html"], 1, "No such file"),
    ],
)
def test_bad_options(study, flags, status, message):
    assert message in refusal(study, *flags, status=status)


@pytest.mark.parametrize("command", [["train", "--out"], ["stats", "--report"]])
def test_results_never_overwrite_the_data(study, command):
    done = affectlab(*command, study.folder / "pairs.csv", *study.files, status=1)
    assert "overwrite the data" in done.stderr


def test_a_spreadsheets_copy_gives_the_same_model(study):
    clean = study.train()
    for name in ("objects.csv", "pairs.csv"):
        header, *rows = (study.folder / name).read_text().splitlines()
        text = "\r\n".join(["My study", "", header.replace("id,subject", "ID,Subject"), *rows])
        (study.folder / name).write_text("\ufeff" + text.replace(",", ";").replace(".", ","))
    assert study.train()["weights"] == clean["weights"]


def test_remarks_and_a_row_of_totals_change_nothing(study):
    clean = study.train()
    with open(study.write_objects(remarks=["fine", ""] * 90), "a") as table:
        table.write("Total,,,765,1890,32,1,1,1,1\n")
    result = study.train()
    assert result["weights"] == clean["weights"] and "'remarks'" in result["data_notes"][0]
    study.write_objects(age=["unknown"] + [30] * 179)
    assert "objects.csv:2: 'unknown'" in refusal(study)


def test_a_long_run_shows_time_left_and_ctrl_c_keeps_the_old_model(study):
    model = study.folder / "m.json"
    study.train("--out", model)
    before, names = json.loads(model.read_text()), set(study.folder.iterdir())
    slow = ["--learner", "evolve", "--population", "50", "--permutations", "100000"]
    with subprocess.Popen(
        [BUILD / "affectlab", "train", *study.files, *slow, "--out", model],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        progress = process.stderr.readline()
        process.send_signal(signal.SIGINT)
    assert re.search(r"\d+% of the run done, about \d+:\d\d left", progress)
    assert process.returncode == -signal.SIGINT
    assert json.loads(model.read_text()) == before and set(study.folder.iterdir()) == names


@pytest.mark.parametrize("flag", ["--out", "--report", "--outputs"])
def test_results_never_overwrite_a_database(study, flag):
    database = study.folder / "other.db"
    add_session(database)
    assert "is a database" in affectlab("train", *study.files, flag, database, status=1).stderr
    assert "is a database" in affectlab("simulate", "--truth", database, status=1).stderr
    assert query(database, "SELECT count(*) FROM sessions") == [(1,)]
