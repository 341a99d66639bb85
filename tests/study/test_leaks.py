import numpy as np
import pandas as pd
import pytest

import pyport
from pyport.errors import InputError
from tests.support import table

QUICK = {"models": ["lda"], "repeats": 10}


def subjects(count=40, visits=5, features=30, jitter=0.05):
    """Noise, in which a model can do well only by recognising a subject."""
    frame = table(count, features, gap=0).loc[np.arange(count).repeat(visits)]
    frame.iloc[:, :-1] += np.random.default_rng(1).normal(0, jitter, (len(frame), features))
    return frame.rename_axis("animal").reset_index()


def held_out_error(frame, **options):
    result = pyport.compare(frame, sizes=[len(frame) * 4 // 5], **QUICK, **options)
    return result.scores.loc["lda", "error"]


def grouping(frame, **options):
    return pyport.train(frame, model="majority", **options).problem.grouping


def test_a_group_stays_on_one_side_in_both_functions():
    assert held_out_error(subjects(), drop="animal") < 0.15
    assert held_out_error(subjects(), group="animal") > 0.35
    result = pyport.train(subjects(), group="animal", holdout=0.5)
    assert result.holdout_rows == 100
    assert result.scores.loc["lda", "error"] > 0.3
    assert "animal" not in result.weights.index


def test_intervals_count_subjects():
    once = table(60, 2).rename_axis("animal").reset_index()
    tenfold = once.loc[once.index.repeat(10)]
    widths = [
        pyport.compare(frame, group="animal", sizes=[len(frame) // 2], **QUICK)
        .curve.eval("high - low")
        .item()
        for frame in (once, tenfold)
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.2)
    widths = [
        pyport.train(frame, group="animal", holdout=0).intervals.eval("high - low")["error"]
        for frame in (once, tenfold)
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.2)


def test_grouped_results_do_not_depend_on_the_order_of_the_rows():
    frame = subjects(features=2).round()
    first, second = (
        pyport.compare(rows, group="animal", sizes=[100], **QUICK).curve
        for rows in (frame, frame.sample(frac=1, random_state=0))
    )
    assert first.equals(second)


def test_a_repeating_identifier_is_the_group():
    frame = subjects().rename(columns={"animal": "patient_id"})
    frame.insert(0, "row_id", range(200))
    result = pyport.train(frame)
    assert (result.problem.grouping.column, result.problem.grouping.count) == ("patient_id", 40)
    assert any("Took 'patient_id' as the group" in remark for remark in result.remarks)
    assert "patient_id" not in result.weights.index
    assert "patient_id" in pyport.train(frame, keep="patient_id").weights.index


def test_an_unclear_identifier_stops_until_the_user_says():
    frame = table(60, 2).assign(site_id=np.arange(60) % 3)
    with pytest.raises(InputError, match="only 3 values: use --group site_id"):
        pyport.train(frame, "y")
    frame["patient_id"] = np.arange(60) // 2
    with pytest.raises(InputError, match="'site_id', 'patient_id' are named like identifiers"):
        pyport.train(frame, "y")
    for answer in ({"group": "patient_id"}, {"drop": "site_id"}, {"keep": "site_id"}):
        assert grouping(frame, label="y", **answer).column == "patient_id"


def test_a_row_with_no_group_stands_alone():
    frame = subjects(features=2).astype({"animal": float})
    frame.loc[:4, "animal"] = np.nan
    found = grouping(frame, group="animal")
    assert found.count == 44
    assert "empty in 5 rows" in found.remarks[0]


@pytest.mark.parametrize("spell", [int, "rat {}".format])
@pytest.mark.parametrize("visits", [2, 5])
def test_a_column_that_goes_with_the_class_stops(spell, visits):
    frame = subjects(visits=visits, features=2)
    frame["animal"] = frame["animal"].map(spell)
    for function in (pyport.train, pyport.compare):
        with pytest.raises(InputError, match=r"--group animal .*--drop animal .*--keep animal"):
            function(frame)
    assert grouping(frame, keep="animal").codes is None


def test_one_mistyped_label_does_not_hide_the_subjects():
    frame = subjects(features=2)
    frame.loc[0, "y"] *= -1
    with pytest.raises(InputError, match="names subjects"):
        pyport.train(frame)


def test_with_groups_only_values_shared_between_groups_tell():
    frame = subjects(features=2)
    frame.insert(1, "age", 20 + frame["animal"])
    assert grouping(frame, group="animal").count == 40
    frame["age"] %= 10
    with pytest.raises(InputError, match="column 'age'"):
        grouping(frame, group="animal")


def test_a_rare_class_keeps_values_pure_by_luck():
    frame = table(400, 1).assign(age=np.arange(400) // 2, y=(np.arange(400) < 2).astype(int))
    assert grouping(frame, label="y").codes is None


def test_copies_stay_on_one_side():
    copies = subjects(jitter=0).drop(columns="animal")
    assert held_out_error(copies) > 0.35
    assert grouping(copies).count == 40


def test_an_oversampled_class_is_found():
    frame = table(100, 3).round(1)
    assert grouping(pd.concat([frame, frame[frame["y"] == 1][:10]])).count == 100


@pytest.mark.parametrize("seed", range(5))
def test_rows_of_a_few_related_categories_repeat_naturally(seed):
    rng = np.random.default_rng(seed)
    trait = rng.normal(size=600)
    answers = (trait[:, None] + rng.normal(size=(600, 4))).round().clip(-2, 2)
    frame = pd.DataFrame(answers).assign(high=answers[:, 0] > 0, y=trait + rng.normal(size=600) > 0)
    assert grouping(frame).codes is None
    assert grouping(pd.get_dummies(frame, columns=[1, 2]), label="y").codes is None


def test_many_answers_that_go_together_do_not_make_copies():
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(3000, 5)).repeat(2, axis=1)
    answers = pd.DataFrame(traits + 0.1 * rng.normal(size=(3000, 10)) > 1)
    assert grouping(answers.assign(y=rng.integers(2, size=3000))).codes is None


def test_columns_that_restate_others_do_not_make_copies():
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(rng.poisson(0.5, size=(1000, 4)))
    frame = pd.concat([answers, (10 - answers).add_prefix("reversed")], axis=1)
    assert grouping(frame.assign(y=rng.integers(2, size=1000))).codes is None


@pytest.mark.live_r
@pytest.mark.parametrize(
    ("data", "label"),
    [
        ("iris[1:100, ]", "Species"),
        ("iris[51:150, ]", "Species"),
        (
            "as.data.frame(Titanic)[rep(1:32, c(Titanic)), -5]",
            "Survived",
        ),
        ("mtcars", "am"),
        ("warpbreaks", "wool"),
        ("penguins", "species"),
        ("MASS::biopsy[-1]", "class"),
        ("MASS::OME[-1]", "Noise"),
        ("MASS::Pima.te", "type"),
        ("MASS::quine", "Eth"),
        ("MASS::shuttle", "use"),
    ],
)
def test_ordinary_tables_raise_no_alarm(R, data, label):
    assert grouping(R(data).reset_index(drop=True), label=label).codes is None


@pytest.mark.live_r
def test_chicks_are_scored_as_new_chicks(R):
    chicks = R("as.data.frame(ChickWeight)")
    with pytest.raises(InputError, match="--group Chick"):
        pyport.train(chicks, "Diet")
    assert 0.5 < held_out_error(chicks, label="Diet", group="Chick") < 0.7


def test_a_test_file_holds_new_groups_and_its_interval_counts_them():
    frame = subjects(60, features=2)
    train, test = frame[:200], frame[200:]
    options = {"group": "animal", "sizes": [200], **QUICK}
    with pytest.raises(InputError, match="names a group that is in the training data"):
        pyport.compare(train, test=frame[195:], **options)
    by_group, by_row = (
        pyport.compare(train, test=rows, **options).curve.eval("high - low").item()
        for rows in (test, test.drop(columns="animal"))
    )
    assert by_group > 2 * by_row


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "site"}, "fewer than two groups"),
        ({"group": "animal", "keep": "animal"}, "both --group and --keep"),
    ],
)
def test_an_impossible_group(options, message):
    with pytest.raises(InputError, match=message):
        pyport.train(subjects(features=2).assign(site="a"), "y", **options)
