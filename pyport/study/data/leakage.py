"""Finding a column that gives the class away: it restates the label, or it names subjects."""

import numpy as np
import pandas as pd
from scipy.special import gammaln

from pyport.checks import Bools, Floats, Ints
from pyport.errors import InputError
from pyport.schema import MISSING
from pyport.study.data.table import Table, as_argument

MANY_VALUES = 10  # With fewer, a column is more likely a factor than a list of subjects.

# Degrees of `agreement`. Even the first allows for a mistyped label in a few hundred.
ALWAYS, MOSTLY, OFTEN = 0.98, 0.85, 1 / 3

_SIGNIFICANCE = 0.01  # For all of a table's columns together.
_SAMPLE_ROWS = 2000
_COLUMNS_AT_ONCE = 1000


def check_for_leaks(
    table: Table, texts: dict[str, Ints], units: Ints | None, kept: list[str]
) -> None:
    """Raise InputError for the first leak among the features, and the columns of free `texts`.

    `units` numbers the rows that already count as one. The user has vouched for those `kept`.
    """
    suspects = {table.columns[j].name: table.values[j] for j in _uncleared_columns(table)}
    suspects |= {name: np.where(codes == MISSING, np.nan, codes) for name, codes in texts.items()}
    numbers = {column.name for column in table.columns if column.categories is None}
    least_evidence = np.log((len(table.columns) + len(texts)) / _SIGNIFICANCE)
    for name, cells in suspects.items():
        if name in kept:
            continue
        if _restates(cells, table.codes, name in numbers, least_evidence):
            word = as_argument(name)
            raise InputError(
                f"column {name!r} restates the label {table.schema.label!r}, since its value "
                f"gives the class away: use --drop {word} to leave it out, or --keep {word} if it "
                "will be known before the class is"
            )
        if _names_subjects(cells, table.codes, units, name in numbers, least_evidence):
            raise InputError(
                f"column {name!r} has many values, and the rows that share one tend to share their "
                f"class, so it either names subjects or gives the answer away: {remedies(name)}"
            )


def remedies(name: str) -> str:
    """The three ways to settle a column that may name subjects."""
    word = as_argument(name)
    return (
        f"use --group {word} to keep each value's rows on one side of every split, "
        f"--drop {word} to leave it out, or --keep {word} to use it as a feature"
    )


def agreement(values: Ints, codes: Ints) -> float:
    """How far rows of equal value share their class: 0 as by chance, and 1 always.

    This is Fleiss's kappa, with the rows of a value as its raters. Some value must repeat.
    """
    sizes = np.bincount(values)[values]
    cells = pd.factorize(values * (codes.max() + 1) + codes)[0]
    repeats = sizes > 1
    observed = np.mean((np.bincount(cells)[cells][repeats] - 1) / (sizes[repeats] - 1))
    by_chance = _chance_of_differing(codes)
    return 1 - (1 - observed) / by_chance if by_chance else 0.0


def _restates(cells: Floats, codes: Ints, is_number: bool, least_evidence: float) -> bool:
    """Whether the class follows from a few values, or from having the commonest value at all."""
    values = pd.factorize(cells, use_na_sentinel=False)[0]
    sizes = np.bincount(values)
    # Such as no wage for those out of work. Any of the values might have matched by luck.
    is_commonest = (values == sizes.argmax()).astype(np.int64)
    if _agrees(is_commonest, codes, ALWAYS, least_evidence + np.log(len(sizes) / 2)):
        return True
    is_known = ~np.isnan(cells)
    _, ranks = np.unique(cells[is_known], return_inverse=True)
    codes = codes[is_known]
    if is_number and (ranks.max() + 1 >= MANY_VALUES or _follows_order(ranks, codes)):
        return False  # It is a measurement.
    return not _has_many_repeats(ranks) and _agrees(ranks, codes, ALWAYS, least_evidence)


def _names_subjects(
    cells: Floats, codes: Ints, units: Ints | None, is_number: bool, least_evidence: float
) -> bool:
    """Whether many values repeat, look like names, and keep to their class.

    There are two signs of names. A column that shows both needs less agreement, as a state does
    whose law changed once in a panel.
    """
    if _has_fractions(cells):
        return False
    rows = np.flatnonzero(~np.isnan(cells))
    if units is not None:
        # A value that repeats only within a group, as a subject's age does, tells nothing.
        keys = pd.DataFrame({"cell": cells[rows], "unit": units[rows], "class": codes[rows]})
        rows = rows[~keys.duplicated()]
    _, values = np.unique(cells[rows], return_inverse=True)
    codes = codes[rows]
    if not _has_many_repeats(values):
        return False
    is_panel = _is_panel(values)
    is_measurement = is_number and _follows_order(values, codes)
    if is_measurement and not is_panel:
        return False
    degree = OFTEN if is_panel and not is_measurement else MOSTLY
    return _agrees(values, codes, degree, least_evidence)


def _has_many_repeats(values: Ints) -> bool:
    return bool(np.count_nonzero(np.bincount(values) > 1) >= MANY_VALUES)


def _is_panel(values: Ints) -> bool:
    """Whether each value's rows stand together, or most values have equally many rows."""
    sizes = np.bincount(values)
    runs = 1 + np.count_nonzero(np.diff(values))
    return runs == len(sizes) or np.bincount(sizes)[2:].max() > len(sizes) / 2


def _follows_order(ranks: Ints, codes: Ints) -> bool:
    """Whether neighbouring values tend to have the same class, as those of a measurement do."""
    counts = pd.Series(ranks * (codes.max() + 1) + codes).value_counts()
    values, classes = np.divmod(counts.index.to_numpy(), codes.max() + 1)
    _, firsts = np.unique(values, return_index=True)  # The counts come largest first.
    commonest = classes[firsts]
    changes = np.count_nonzero(np.diff(commonest))
    by_chance = (len(commonest) - 1) * _chance_of_differing(commonest)
    fewest = len(np.unique(commonest)) - 1
    return bool(changes < len(commonest) - 1 and changes <= max(fewest, by_chance / 2))


def _agrees(values: Ints, codes: Ints, degree: float, least_evidence: float) -> bool:
    """Whether most rows share their value, and then their class to this degree, beyond luck."""
    sizes = np.bincount(values)
    if sizes[sizes > 1].sum() < len(values) / 2 or agreement(values, codes) < degree:
        return False
    # The log Bayes factor of Dirichlet-distributed class shares for each value, against the same
    # shares for all. By Markov's inequality, luck exceeds log(1 / a) with a chance of at most a.
    shares = np.bincount(codes) / len(codes)
    cells, counts = np.unique(values * len(shares) + codes, return_counts=True)
    share = shares[cells % len(shares)]
    by_cell = gammaln(counts + share) - gammaln(share) - counts * np.log(share)
    return bool(by_cell.sum() - gammaln(sizes + 1).sum() > least_evidence)


def _chance_of_differing(codes: Ints) -> float:
    shares = np.bincount(codes) / len(codes)
    return float(1 - shares @ shares)


def _has_fractions(values: Floats) -> Bools:
    with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN.
        return np.any(np.floor(values) < values, axis=-1)


def _uncleared_columns(table: Table) -> list[int]:
    """The columns that a sample of rows cannot rule out. This only saves time."""
    rows = np.random.default_rng(0).choice(len(table), min(len(table), _SAMPLE_ROWS), replace=False)
    codes = table.codes[rows]
    uncleared = []
    for start in range(0, len(table.values), _COLUMNS_AT_ONCE):
        sample = table.values[start : start + _COLUMNS_AT_ONCE, rows]
        # A column of fractions can only leak through a value so common that neighbours share it.
        with np.errstate(invalid="ignore"):
            always_differs = (np.abs(np.diff(sample)) > 0).all(axis=1)
        discrete = np.flatnonzero(~(always_differs & _has_fractions(sample)))
        order = sample[discrete].argsort(axis=1)
        with np.errstate(invalid="ignore"):
            is_repeat = np.diff(np.take_along_axis(sample[discrete], order, axis=1)) == 0
        differing = (is_repeat & (np.diff(codes[order]) != 0)).sum(axis=1)
        of_a_leak = (1 - OFTEN) * _chance_of_differing(codes) * is_repeat.sum(axis=1)
        uncleared += (start + discrete[differing <= of_a_leak + 2 * np.sqrt(of_a_leak)]).tolist()
    return uncleared
