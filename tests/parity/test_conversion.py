import numpy as np


def test_an_integer_na_arrives_as_missing(R):
    np.testing.assert_array_equal(R("c(3L, NA, 8L)"), [3, np.nan, 8])
    np.testing.assert_array_equal(R("c(TRUE, NA, FALSE)"), [1, np.nan, 0])
    assert R("c('a', NA, 'NA')").tolist() == ["a", None, "NA"]


def test_a_factor_arrives_as_its_labels(R):
    assert R("factor(c(1, -1, 1))").tolist() == [1, -1, 1]
    assert R("factor(c('b', 'a'))").tolist() == ["b", "a"]


def test_a_one_dimensional_array_is_a_vector(R):
    assert R("is.vector(x)", x=np.ones(3)).all()


def test_a_matrix_keeps_its_layout(R):
    X = np.arange(6.0).reshape(2, 3)
    assert R("X[1, ]", X=X).tolist() == [0, 1, 2]
    assert R("X", X=X).tolist() == X.tolist()


def test_text_stays_text(R):
    text = "\"); stop('ran'); (\"é搏\\"
    assert R("x", x=text).tolist() == [text]
