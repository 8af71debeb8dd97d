"""Simulating a study, and comparing its conditions."""

import contextlib
import shutil
import sqlite3

import pytest
from scipy import stats
from study.studies import ARMS, FIXED, write_study

from support.programs import affectlab, affectlab_json

PEOPLE = 12


def sql(database, statement, *parameters):
    with contextlib.closing(sqlite3.connect(database)) as db, db:
        return db.execute(statement, parameters).fetchall()


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    study = write_study(folder, ARMS, participants=PEOPLE, pairs=6, both_orders="yes", play=3)
    affectlab("study", "simulate", study, "--database", folder / "study.db")
    return folder / "study.db"


@pytest.fixture
def database(simulated, tmp_path):
    return shutil.copy(simulated, tmp_path)


def plant(database, liking):
    """Everyone chooses the condition that `liking(slot)` lists first, or `both` if it has none."""
    rows = sql(
        database,
        "SELECT slot, first_condition, second_condition, session, second_trial FROM study_answers",
    )
    with contextlib.closing(sqlite3.connect(database)) as db, db:
        for slot, first, second, *key in rows:
            places = {first: "first", second: "second"}
            choice = next((places[it] for it in liking(slot) if it in places), "both")
            db.execute(
                "UPDATE answers SET choice = ? WHERE session = ? AND second_trial = ?",
                [choice, *key],
            )


def comparisons(analysis):
    return {(row["condition"], row["against"]): row for row in analysis["questions"]["fun"]}


def test_planted_answers_come_back_with_scipys_p(database):
    plant(database, lambda slot: ["adaptive"] if slot > 1 else ["sham", "fixed"])
    analysis = affectlab_json("study", "analyse", "--database", database)
    row = comparisons(analysis)["adaptive", "sham"]
    assert (row["won"], row["lost"], row["participants"]) == (22, 2, PEOPLE)
    assert row["share"] == pytest.approx(11 / 12)
    assert row["p"] == pytest.approx(stats.binomtest(11, 12).pvalue)
    assert row["p_holm"] == pytest.approx(3 * row["p"])
    # A participant's two answers agree, so they are worth no more than one.
    wilson = stats.binomtest(11, 12).proportion_ci(method="wilson")
    assert 0.5 < row["interval"][0] <= wilson.low
    assert analysis["benefit"] and analysis["simulated"] and analysis["pilots"] == 1


def test_beating_only_the_fixed_camera_is_no_benefit(database):
    plant(database, lambda slot: ["adaptive", "sham"][:: 1 if slot % 2 else -1])
    analysis = affectlab_json("study", "analyse", "--database", database)
    assert comparisons(analysis)["adaptive", "fixed"]["share"] == 1
    assert analysis["benefit"] is False


def test_hidden_enjoyment_has_students_interval_over_participants(database):
    means = sql(
        database,
        "SELECT avg(iif(first_condition = 'adaptive', 1, -1)"
        " * (a.data ->> '$.simulated.enjoyment' - b.data ->> '$.simulated.enjoyment'))"
        " FROM study_answers JOIN trials a ON a.session = first_session AND a.trial = first_trial"
        " JOIN trials b ON b.session = second_session AND b.trial = second_trial"
        " WHERE 'sham' NOT IN (first_condition, second_condition) GROUP BY slot",
    )
    expected = stats.ttest_1samp([mean for (mean,) in means], 0).confidence_interval()
    row = affectlab_json("study", "analyse", "--database", database)["hidden_enjoyment"][0]
    assert row["against"] == "fixed" and row["interval"] == pytest.approx(list(expected))


def test_excluded_sessions_and_spoiled_trials_are_left_out(database):
    sql(database, "UPDATE sessions SET excluded = 'asleep' WHERE session = 2")
    sql(database, "UPDATE trials SET status = 'spoiled' WHERE session = 3 AND trial = 1")
    analysis = affectlab_json("study", "analyse", "--database", database)
    assert sum(row["pairs"] for row in analysis["questions"]["fun"]) == 6 * (PEOPLE - 1) - 1
    assert analysis["spoiled_trials"] == 1
    assert "11 of the 12 planned" in analysis["warnings"][0]


def test_a_game_that_hardly_adapted_is_counted_even_among_many_that_did(database):
    shares = "UPDATE trials SET data = json_set(data, '$.adapting_share', iif(session = 2, ?, 1))"
    sql(database, shares, 1)
    before = affectlab_json("study", "analyse", "--database", database)
    sql(database, shares, 0.1)
    after = affectlab_json("study", "analyse", "--database", database)
    assert (before["unadapted_trials"], after["unadapted_trials"]) == (0, 4)
    assert after["adapting_share"] > 0.8 and len(after["warnings"]) == len(before["warnings"]) + 1


def test_every_output_says_that_it_is_simulated(database, tmp_path):
    said = affectlab(
        "study", "analyse", "--database", database, "--report", tmp_path / "report.html"
    ).stdout
    assert "SIMULATED" in said and "SIMULATED" in (tmp_path / "report.html").read_text()
    assert sql(database, "SELECT DISTINCT simulated FROM sessions") == [(1,)]


def test_each_sham_shows_another_participants_adaptive_game(database):
    shams = sql(
        database,
        "SELECT l.session != donor_session, donor.condition FROM study_log l"
        " JOIN trials own USING (session, trial) LEFT JOIN trials donor"
        " ON donor.session = donor_session AND donor.trial = donor_trial"
        " WHERE own.condition = 'sham'",
    )
    assert shams == [(1, "adaptive")] * 4 * PEOPLE


@pytest.mark.parametrize("seed", range(4))
def test_one_pilot_is_enough_whatever_the_schedule(tmp_path, seed):
    study = write_study(tmp_path, FIXED + ARMS, participants=1, pairs=1, play=1, seed=seed)
    done = affectlab_json("study", "simulate", study, "--database", tmp_path / "study.db")
    assert done["participants"] == 2


def test_merging_keeps_a_studys_answers_and_place(database, tmp_path):
    merged = tmp_path / "merged.db"
    other = write_study(tmp_path, name="other", participants=1, play=1)
    affectlab("study", "simulate", other, "--database", merged)
    affectlab("merge", database, "--database", merged)
    analysis = affectlab_json("study", "analyse", "--database", merged, "--study", "short")
    assert analysis == affectlab_json("study", "analyse", "--database", database)
    study = write_study(tmp_path, ARMS, participants=PEOPLE + 1, play=1)
    assert affectlab_json("study", "simulate", study, "--database", merged)["participants"] == 1


def test_simulated_players_stay_out_of_a_real_database(database):
    sql(database, "UPDATE sessions SET simulated = 0 WHERE session = 1")
    done = affectlab("study", "simulate", "adapting", "--database", database, status=1)
    assert "real sessions" in done.stderr


def test_an_option_of_another_action_is_refused(database):
    done = affectlab("study", "analyse", "--database", database, "--question", "calm", status=2)
    assert "--question does not apply" in done.stderr


def test_a_database_of_two_studies_needs_a_name(database, tmp_path):
    other = write_study(tmp_path, name="other", participants=1, play=1)
    affectlab("study", "simulate", other, "--database", database)
    assert "--study" in affectlab("study", "analyse", "--database", database, status=1).stderr
    analysis = affectlab_json("study", "analyse", "--database", database, "--study", "other")
    assert analysis["benefit"] is None
    assert analysis["questions"]["fun"][0]["interval"] == [None, None]
