"""A saved model's numbers as tables, named and in the columns' own units."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from pyport.checks import Floats, Ints
from pyport.learners.estimates import Estimates, logistic_estimates
from pyport.learners.models import Fit
from pyport.study.model import Model
from pyport.study.problem import Problem, TrainingRows

INTERCEPT = "(intercept)"

# A few stray copies hardly move a standard error, and leave the table as glm gives it.
_FEW_COPIES = 0.1


def feature_names(model: Model) -> list[str]:
    """A name for each number, and for each category's 0/1 feature."""
    return [name for column in model.schema.columns for name in column.feature_names()]


def weight_table(model: Model) -> pd.DataFrame:
    """A linear model's weights, with a column for each score. Any other's class means."""
    weights = model.predictor.weights()
    if weights is None:
        return pd.DataFrame(model.predictor.class_means(), feature_names(model), model.classes)
    terms = [INTERCEPT, *feature_names(model)]
    if weights.shape[1] > 1:
        return pd.DataFrame(weights, terms, model.classes)
    event = model.positive_code
    return pd.DataFrame(weights if event == 1 else -weights, terms, [model.classes[event]])


def clusters(problem: Problem) -> Ints | None:
    """The groups that standard errors must count in place of rows, if there are any."""
    grouping, rows = problem.grouping, len(problem.table)
    if grouping.column is None and (grouping.count or rows) > (1 - _FEW_COPIES) * rows:
        return None
    return grouping.codes


def glm_table(model: Model, problem: Problem, training: TrainingRows, fit: Fit) -> pd.DataFrame:
    """Two-class logistic regression as R's glm reports it, with odds ratios and Wald intervals."""
    terms = logistic_estimates(training.set, fit)
    estimates = terms.estimates if model.positive_code == 1 else -terms.estimates
    groups = clusters(problem)
    if fit.penalised:  # A penalised estimate is not centred on the truth, so no test holds.
        std_errors = np.full(len(estimates), np.nan)
    elif groups is None:
        std_errors = terms.std_errors
    else:
        std_errors = _clustered_std_errors(terms, problem, training, fit, groups)

    statistics = np.abs(estimates) / std_errors
    if groups is None:
        p_values, quantile = 2 * ndtr(-statistics), ndtri(0.975)
    else:
        degrees_of_freedom = groups.max()  # One fewer than the groups.
        p_values = 2 * stdtr(degrees_of_freedom, -statistics)
        quantile = stdtrit(degrees_of_freedom, 0.975)

    names = feature_names(model)
    index = pd.Index([INTERCEPT, *(names[feature] for feature in terms.features)], name="term")
    with np.errstate(over="ignore"):
        columns = {
            "estimate": estimates,
            "std_error": std_errors,
            "p_value": p_values,
            "odds_ratio": np.exp(estimates),
            "low": np.exp(estimates - quantile * std_errors),
            "high": np.exp(estimates + quantile * std_errors),
        }
    return pd.DataFrame(columns, index)


def _clustered_std_errors(
    terms: Estimates, problem: Problem, training: TrainingRows, fit: Fit, groups: Ints
) -> Floats:
    """The sandwich estimate, with the small-sample factor that statsmodels and Stata use."""
    rows, group_count = len(groups), int(groups.max()) + 1
    residuals = training.set.codes - fit.rule.probabilities(training.set.design)[:, 1]
    values = training.pooling.apply(problem.table.values.copy())
    category_counts = training.pooling.category_counts
    widths = np.maximum(category_counts, 1)
    column_of_feature = np.repeat(np.arange(len(widths)), widths)
    first_feature = np.cumsum(widths) - widths

    # Each group's part in the gradient of the log-likelihood, a term at a time to save memory.
    gradients = [np.bincount(groups, residuals)]
    for feature in terms.features:
        column = column_of_feature[feature]
        cells = values[column]
        term = cells == feature - first_feature[column] if category_counts[column] else cells
        imputed = np.where(np.isnan(cells), fit.scaling.centres[feature], term)
        gradients.append(np.bincount(groups, imputed * residuals))

    is_fitted = ~np.isnan(terms.estimates)
    influences = terms.covariance[np.ix_(is_fitted, is_fitted)] @ np.array(gradients)[is_fitted]
    factor = group_count / (group_count - 1) * (rows - 1) / max(rows - is_fitted.sum(), 1)
    std_errors = np.full(len(is_fitted), np.nan)
    std_errors[is_fitted] = np.sqrt(factor * (influences**2).sum(axis=1))
    return std_errors
