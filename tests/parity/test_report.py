import numpy as np
import pytest

from pyport.parity.report import Report


@pytest.mark.parametrize(
    ("r", "verdict", "ulps"),
    [
        ([1, 2, np.nan, np.inf], "identical", 0),
        ([1, np.nextafter(2, 3), np.nan, np.inf], "within rounding", 1),
        ([1, 2 + 2**-36, np.nan, np.inf], "different", 2**15),
        ([1, np.nan, np.nan, np.inf], "different", np.inf),
        ([1, np.inf, np.nan, np.inf], "different", np.inf),
    ],
)
def test_verdicts(r, verdict, ulps):
    report = Report("R")
    report.compare("weights", r, [1, 2, np.nan, np.inf], lambda i: {"quantity": "w", "row": i + 1})
    [stage] = report.stages
    assert (stage.values, stage.verdict, stage.ulps) == (4, verdict, ulps)
    assert report.passed == (verdict != "different")
    assert (stage.first and stage.first.row) == (None if verdict == "identical" else 2)


@pytest.mark.parametrize(
    ("r", "port", "verdict"),
    [
        (1e-13, 1e-200, "different"),
        (1e-200, 1.000001e-200, "different"),
        (1e-200, 0, "different"),
        (1e-200, 1.00000000001e-200, "within rounding"),
        (5e-324, 1e-323, "within rounding"),
    ],
)
def test_each_density_is_judged_against_its_own_size(r, port, verdict):
    report = Report("R")
    report.compare("densities", [0.3, r], [0.3, port], lambda _: {"quantity": "density"})
    assert report.stages[0].verdict == verdict


def test_another_number_of_values_is_a_difference():
    report = Report("R")
    report.compare("weights", [1], [1, 1, 1], lambda _: {"quantity": "w", "size": 5})
    assert str(report.first_difference) == "weights, size 5, number of values: R has 1, the port 3"


def test_the_first_real_difference_is_kept():
    report = Report("R")
    for size, r in enumerate([np.nextafter(1, 2), 1.5, 3, 1]):
        report.compare("weights", r, 1, lambda _, size=size: {"quantity": "w", "size": size})
    assert str(report.first_difference) == "weights, size 1, w: R has 1.5, the port 1.0"
    assert (report.stages[0].absolute, report.stages[0].verdict) == (2, "different")
