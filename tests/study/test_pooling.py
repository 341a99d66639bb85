import numpy as np
import pytest

import pyport
from pyport.errors import InputError
from pyport.schema import Column, Schema
from pyport.study.data.pooling import pool
from pyport.study.data.table import Table
from tests.support import table

NAN = np.nan


def _towns(codes):
    schema = Schema("y", [0, 1], [Column("town", list("abcde"))])
    return Table(schema, np.array([codes], float), np.zeros(len(codes), int))


@pytest.mark.parametrize(
    ("counts", "recoded"),
    [
        ([4, 500, 0, 5, 3], [2, 0, 2, 1, 2, 2]),
        ([4, 10, 2, 1, 1], [0, 1, 2, 3, 3, 3]),
        ([4, 500, 0, 5, 6], [0, 1, NAN, 3, 4, NAN]),
    ],
)
def test_the_codes_of_rare_absent_and_new_categories(counts, recoded):
    training = _towns(np.repeat(np.arange(5), counts))
    _, new = pool(training, _towns([0, 1, 2, 3, 4, 5, NAN]))
    np.testing.assert_array_equal(new.values, [[*recoded, NAN]])


def test_a_saved_model_sends_new_values_to_the_pool(tmp_path):
    frame = table(100, 1).assign(side=["l", "l", "r", "r"] * 25)
    frame["town"] = ["Ayr"] * 47 + ["Ely"] * 47 + list("abcdef")
    result = pyport.train(frame, "y", "logistic")
    assert result.coefficients.index[-2:].tolist() == ["town=Ely", "town=(rare)"]
    assert "Pooled 6 rare categories of 'town'" in result.remarks[-1]

    result.model.save(tmp_path / "model.json")
    model, row = pyport.load_model(tmp_path / "model.json"), frame[:1]
    rare, new, common = (model.predict_proba(row.assign(town=t)) for t in ("a", "Rye", "Ayr"))
    assert rare.tolist() == new.tolist() != common.tolist()
    with pytest.raises(InputError, match="training never saw"):
        model.predict(row.assign(side="up"))


def test_a_test_file_is_pooled_as_the_saved_model_would_pool_it():
    frame = table(100, 1).assign(town=["Ayr"] * 47 + ["Ely"] * 47 + list("aaaaef"))
    test = table(40, 1, seed=1).assign(town=["Ayr", "e", "Rye", "a"] * 10)
    scores = pyport.compare(frame, "y", test=test, models="lda", sizes=[100], repeats=2).scores
    probabilities = pyport.train(frame, "y").model.predict_proba(test)
    log_loss = -np.log(probabilities[np.arange(40), np.arange(40) % 2]).mean()
    assert scores.loc["lda", "log_loss"] == pytest.approx(log_loss)
