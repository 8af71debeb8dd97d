"""Study files and their schedules."""

from collections import Counter, defaultdict
from itertools import permutations

import pytest
from study.studies import ARMS, FIXED, QUESTIONS, study_text, write_study

from support.programs import affectlab, affectlab_json, affectlab_rows, shared_data


def pairs_of(study):
    rows = affectlab_rows("study", "schedule", study)
    return list(zip(rows[::2], rows[1::2], strict=True))


def test_the_papers_study_is_as_the_paper_describes():
    pairs = pairs_of("camera-paper")
    played = Counter((a["condition"], b["condition"]) for a, b in pairs)
    variants = {first for first, _ in played}
    assert len(variants) == 9 and len(pairs) == 144
    assert played == dict.fromkeys(permutations(variants, 2), 2)

    by_slot = defaultdict(set)
    for a, b in pairs:
        by_slot[a["slot"]].add((a["condition"], b["condition"]))
    assert len(by_slot) == 36
    for own in by_slot.values():
        assert len(own) == 4 and own == {(b, a) for a, b in own}

    low = [(it, other) for pair in pairs for it, other in (pair, pair[::-1])]
    low = [(it, other) for it, other in low if it["condition"] == "low-walls"]
    assert Counter(int(it["game"]) for it, _ in low) == dict.fromkeys(range(1, 9), 4)
    assert all(it["camera"] == other["condition"] for it, other in low)
    assert len(affectlab_json("study", "check", "camera-paper")["questions"]) == 7


def test_everyone_in_the_adapting_study_meets_every_pair_in_both_orders():
    summary = affectlab_json("study", "check", "adapting")
    assert summary["blinded"] and summary["balanced"]
    for games in summary["slots"]:
        own = sorted(zip(games[::2], games[1::2], strict=True))
        assert own == sorted(permutations(["adaptive", "fixed", "sham"], 2))


def test_an_unbalanced_number_of_participants_is_pointed_out(tmp_path):
    said = affectlab("study", "check", write_study(tmp_path, ARMS, participants=4, pairs=1)).stdout
    assert "NOT counterbalanced" in said and "multiple of 6" in said


def test_a_file_as_windows_saves_it_gives_the_same_schedule(tmp_path):
    clean = affectlab_json("study", "check", write_study(tmp_path))
    saved = tmp_path / "saved.txt"
    saved.write_bytes(study_text().title().replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert affectlab_json("study", "check", saved) == clean


@pytest.mark.parametrize("blank", ["\u00a0", "\u202f", "\u200f", "\u3000"])
def test_a_word_processors_blanks_are_spaces_except_inside_prose(tmp_path, blank):
    question = "[question fun]\ntext = Lequel\u00a0; A ou B\u202f?\n"
    path = write_study(tmp_path, FIXED, question)
    clean = affectlab_json("study", "check", path)
    lines = path.read_text().replace(" = ", f"{blank}={blank} ").splitlines()
    text = "".join(f"{blank}{line}{blank}\n" for line in lines)
    path.write_text(text.replace("condition ", f"condition{blank}"))
    assert affectlab_json("study", "check", path) == clean
    assert "Lequel\u00a0; A ou B\u202f?" in affectlab("study", "check", path).stdout


def test_a_name_after_a_no_break_space_loads():
    assert len(affectlab_rows("study", "schedule", shared_data("cases/nbsp.study"))) == 6 * 8


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (study_text(paly=3), "paly = 3", "did you mean 'play'"),
        (study_text(rest=5), "rest = 5", "10 s or more"),
        (study_text(play=0), "play = 0", "play"),
        (study_text(pairs=3, both_orders="yes"), "pairs = 3", "even"),
        (study_text(participants=10001), "participants = 10001", "10000"),
        (study_text(game="[1]"), "game = [1]", "JSON object"),
        (study_text().replace("pairs = 2\n", ""), "[study]", "pairs: is missing"),
        (study_text(FIXED + "[conditon x]\n"), "[conditon x]", "did you mean 'condition'"),
        (study_text(FIXED + "[condition NEAR]\n"), "[condition NEAR]", "already"),
        (study_text(FIXED + "[condition a b]\n"), "[condition a b]", "letters, digits"),
        (study_text(FIXED + "coherence = hi\n"), "coherence = hi", "low, high, home or a number"),
        (study_text(FIXED + "goal = fun max\n"), "goal = fun max", "camera = adaptive"),
        (study_text(ARMS + "height = 3\n"), "height = 3", "only a fixed camera"),
        (study_text(FIXED + "[condition s]\ncamera = sham\n"), "camera = sham", "adaptive"),
        (study_text(FIXED, "[question a]\ntext = Which was #1?\n"), "text = Which was #1?", "cut"),
        (study_text(FIXED + 'game = {"a": 1}\n', blinded="yes"), 'game = {"a": 1}', "blinded"),
        (study_text(FIXED, "[question q]\ntxet = Q\n"), "txet = Q", "did you mean 'text'"),
        (study_text(FIXED, QUESTIONS + "both = Égal\n"), "both = Égal", "UTF-8"),
        (study_text("[condition alone]\n"), None, "two [condition"),
        (study_text(FIXED, ""), None, "[question"),
        ("", None, "no [study]"),
    ],
    ids=lambda value: value if value and "\n" not in value else "",
)
def test_a_bad_file_is_refused_with_line_and_cause(tmp_path, text, line, cause):
    path = tmp_path / "bad.study"
    path.write_bytes(text.encode("latin-1"))
    error = affectlab("study", "check", path, status=1).stderr
    place = f"{path}:{text.splitlines().index(line) + 1}:" if line else f"{path}:"
    assert place in error and cause in error


def test_check_shows_a_question_as_participants_will_see_it(tmp_path):
    questions = "[question fun]\ntext = Which was no.#1?\nneither = None of them\n"
    shown = affectlab("study", "check", write_study(tmp_path, FIXED, questions)).stdout
    assert "fun: Which was no.#1? [Game A] [Game B] [Both equally] [None of them]\n" in shown
