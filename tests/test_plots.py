import pandas as pd

from pyport import plots


def test_no_point_of_the_error_curve_is_clipped():
    errors = pd.DataFrame(
        {"Train.len": [5, 10], "Bayesian": [0.9, None], "Logistic Regression": [0, 0.4]}
    )
    [axes] = plots.error_curve(errors).axes
    low, high = axes.get_ylim()
    assert low <= 0 < 0.9 < high
    assert [line.get_ydata()[0] for line in axes.lines] == [0.9, 0]


def test_model_names_stay_text():
    names = ["_hidden", r"$\broken{$", "搏"]
    curve = pd.DataFrame({"size": 10, "model": names, "error": 0.2, "low": 0.1, "high": 0.3})
    figure = plots.learning_curves(curve)
    assert plots.image_bytes(figure, "png").startswith(b"\x89PNG")
    assert [text.get_text() for text in figure.legends[0].get_texts()] == names
