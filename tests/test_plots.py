import pandas as pd
import pytest

from pyport import plots


def test_no_point_of_the_error_curve_is_clipped():
    errors = pd.DataFrame(
        {"Train.len": [5, 10], "Bayesian": [0.9, None], "Logistic Regression": [0, 0.4]}
    )
    [axes] = plots.error_curve(errors).axes
    low, high = axes.get_ylim()
    assert low <= 0 < 0.9 < high
    assert [line.get_ydata()[0] for line in axes.lines] == [0.9, 0]


def _curve(names, sizes):
    rows = [
        (size, name, 0.5 - place / 10, 0.1, 0.6)
        for size in sizes
        for place, name in enumerate(names)
    ]
    return pd.DataFrame(rows, columns=["size", "model", "error", "low", "high"])


def test_each_model_has_its_band_to_itself_and_the_best_is_listed_first():
    *panels, ranking = plots.learning_curves(_curve("abcde", [10, 20]), "error", 20, 0.5).axes
    assert [(axes.get_title("left"), len(axes.collections)) for axes in panels] == [
        (name, 1) for name in "abcde"
    ]
    assert [label.get_text() for label in ranking.get_yticklabels()] == list("edcba")


@pytest.mark.parametrize("sizes", [[10], [10, 20]])
def test_model_names_stay_text(sizes):
    names = ["_hidden", r"$\broken{$", "搏"]
    figure = plots.learning_curves(_curve(names, sizes), "error", 10, 0.5)
    assert plots.image_bytes(figure, "png").startswith(b"\x89PNG")
    assert [label.get_text() for label in figure.axes[-1].get_yticklabels()] == names[::-1]
