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
        pyport.train(frame, group="animal", holdout=0.5).intervals.eval("high - low")["error"]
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
    assert (result.problem.grouping.columns, result.problem.grouping.count) == (["patient_id"], 40)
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
        assert grouping(frame, label="y", **answer).columns == ["patient_id"]


def test_a_row_with_no_group_stands_alone():
    frame = subjects(features=2).astype({"animal": float})
    frame.loc[:4, "animal"] = np.nan
    found = pyport.train(frame, group="animal")
    assert found.problem.grouping.count == 44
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


@pytest.mark.parametrize(
    "restate",
    [
        lambda is_event: 1 - is_event,
        lambda is_event: is_event.map({0: "alive", 1: "dead"}),
        lambda is_event: is_event + 2 * (is_event.index % 3),
        lambda is_event: is_event.where(is_event.index % 7 > 0),
        lambda is_event: is_event * (1.5 + is_event.index / 7),
        lambda is_event: (1.5 + is_event.index.to_series() / 7).where(is_event == 1),
    ],
    ids=["opposite", "words", "codes", "gaps", "zero for one class", "empty for one class"],
)
@pytest.mark.parametrize("rows", [30, 3000])
def test_a_column_that_restates_the_label_stops(restate, rows):
    frame = table(rows, 2, labels=(0, 1))
    frame.insert(0, "state", restate(frame["y"]))
    with pytest.raises(InputError, match=r"'state' restates the label 'y'.*--drop state"):
        pyport.train(frame)
    assert pyport.train(frame, drop="state").model.schema.names == ["x1", "x2"]
    assert "state" in pyport.train(frame, keep="state").model.schema.names


@pytest.mark.parametrize("values", [4, 60, 300])
def test_a_measurement_that_separates_the_classes_is_a_feature(values):
    weight = np.random.default_rng(0).integers(values, size=900)
    frame = table(900, 1).assign(weight=weight, y=weight >= values / 2)
    assert pyport.train(frame, "y").scores.loc["lda", "auc"] > 0.99


def test_stray_values_do_not_hide_a_restated_label():
    frame = table(100, 1, labels=("no", "yes"))
    frame.insert(0, "fate", [*"abcdefghijkl", *["home", "died", "ward", "gone"] * 22])
    with pytest.raises(InputError, match="'fate' restates"):
        pyport.train(frame)


def test_a_strong_predictor_is_a_feature():
    frame = table(400, 1, labels=(0, 1))
    frame.insert(0, "test", frame["y"] ^ (frame.index % 25 == 0))
    assert "test" in pyport.train(frame).model.schema.names


def test_among_many_columns_one_may_match_a_few_labels_by_luck():
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(12, 3000)))
    frame["y"] = frame[7]
    assert grouping(frame).codes is None


@pytest.mark.parametrize("changing", [6, 25])
@pytest.mark.parametrize("order", ["state", "year", "x1"])
def test_a_panel_whose_states_rarely_change_class_stops(changing, order):
    rng = np.random.default_rng(0)
    state, year = np.divmod(np.arange(50 * 20), 20)
    passed = np.r_[rng.integers(3, 17, changing), rng.choice([0, 20], 50 - changing)]
    frame = table(1000, 2).assign(state=[f"S{k}" for k in state], year=year)
    frame = frame.assign(y=year >= rng.permutation(passed)[state]).sort_values(order)
    with pytest.raises(InputError, match="--group state"):
        pyport.train(frame, "y")
    assert grouping(frame, label="y", group="state").count == 50


def test_several_columns_name_a_subject_together(pyport_command):
    frame = subjects(60, features=2)
    frame["centre"], frame["id"] = np.divmod(frame.pop("animal"), 20)
    assert grouping(frame, label="y", group="id").count == 20
    assert grouping(frame, label="y", group=["centre", "id"]).count == 60
    frame.to_csv("a.csv", index=False)
    printed = pyport_command("train", "a.csv", "--group", "centre,id").stdout
    assert "go by 'centre', 'id': 60 groups" in printed

    options = {"group": ["centre", "id"], "sizes": [100], **QUICK}
    assert pyport.compare(frame[:200], "y", test=frame[200:], **options).test_rows == 100
    with pytest.raises(InputError, match="row 1 of the test data names a group"):
        pyport.compare(frame[:200], "y", test=frame[195:], **options)


def test_oversampling_is_found_beside_rows_that_are_equal_by_chance():
    frame = table(200, 3)
    twin = frame[:1].assign(y=1)
    assert grouping(pd.concat([frame, twin, *[frame[frame["y"] == 1]] * 3])).count == 200


def test_one_large_set_of_equal_rows_is_split():
    frame = table(300, 3)
    frame.loc[:199] = 0, 0, 0, 1
    assert grouping(frame).codes is None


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
        (
            "as.data.frame(Titanic)[rep(1:32, c(Titanic)), -5]",
            "Survived",
        ),
        ("mtcars", "am"),
        ("warpbreaks", "wool"),
        ("penguins", "species"),
        ("MASS::OME[-1]", "Noise"),
        ("MASS::Pima.te", "type"),
        ("MASS::quine", "Eth"),
        ("MASS::shuttle", "use"),
    ],
)
def test_ordinary_tables_raise_no_alarm(R, data, label):
    assert grouping(R(data).reset_index(drop=True), label=label).codes is None


@pytest.mark.live_r
@pytest.mark.parametrize(("data", "label"), [("iris", "Species"), ("MASS::biopsy[-1]", "class")])
def test_keeping_natural_repeats_together_costs_little(R, data, label):
    frame = R(data).reset_index(drop=True)
    assert grouping(frame, label=label).count == len(frame.drop_duplicates())
    by_row = held_out_error(frame.assign(row=frame.index), label=label, group="row")
    assert held_out_error(frame, label=label) == pytest.approx(by_row, abs=0.02)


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
