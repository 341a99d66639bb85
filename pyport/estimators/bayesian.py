"""The Gaussian Bayesian classifier: LDA, QDA and naive Bayes."""

from typing import Any, Self

from numpy.typing import ArrayLike

from pyport.checks import Floats, floats, one_of, real_number
from pyport.errors import InputError
from pyport.estimators.base import Classifier
from pyport.learners.gaussian import COVARIANCES, POOLINGS, fit_gaussian


class BayesianClassifier(Classifier):
    """A Gaussian for each of two or more classes, compared in log space.

    Parameters
    ----------
    covariance : "shared" (LDA), "per_class" (as MASS::qda) or "diagonal" (as e1071::naiveBayes)
    pooling : "notebook" or "unbiased" (as MASS::lda)
        How a shared covariance weighs the classes.
    priors : array of shape (classes,), optional
        By default, each class's share of the rows.
    shrinkage : "auto" or a number from 0 to 1
        How far each covariance moves towards the pooled within-class variances. "auto" is 0 if
        every covariance has full rank and two degrees of freedom a direction.

    Attributes
    ----------
    classes_, priors_ : arrays of shape (classes,)
    means_ : array of shape (classes, features)
    covariance_ : array of shape (features, features), (classes, features, features) or
        (classes, features), for the three kinds in turn; before shrinking.
    shrinkage_ : the amount used: a number if shared, else one for each class.
    coef_, intercept_ : the linear rule, if shared.
    """

    def __init__(
        self,
        *,
        covariance: str = "shared",
        pooling: str = "notebook",
        priors: ArrayLike | None = None,
        shrinkage: float | str = "auto",
    ) -> None:
        self.covariance = covariance
        self.pooling = pooling
        self.priors = priors
        self.shrinkage = shrinkage

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from X of shape (rows, features), reading it once and never copying it whole."""
        covariance = one_of("covariance", self.covariance, COVARIANCES)
        pooling = one_of("pooling", self.pooling, POOLINGS)
        shrinkage = (
            None if self.shrinkage == "auto" else real_number("shrinkage", self.shrinkage, 0, 1)
        )
        rows, codes = self._training_rows(X, y)
        fit = fit_gaussian(rows, codes, covariance, pooling, self._checked_priors(), shrinkage)

        shared = covariance == "shared"
        self.rule_, self.priors_, self.means_ = fit.rule, fit.priors, fit.means
        self.covariance_ = fit.covariances[0] if shared else fit.covariances
        self.shrinkage_ = float(fit.shrinkage[0]) if shared else fit.shrinkage
        return self

    def _checked_priors(self) -> Floats | None:
        if self.priors is None:
            return None
        priors = floats("priors", self.priors)
        if priors.shape != self.classes_.shape or not (
            priors.min() > 0 and abs(priors.sum() - 1) < 1e-5
        ):
            raise InputError(
                f"priors must be {len(self.classes_)} positive numbers that sum to 1, "
                f"not {self.priors}"
            )
        return priors / priors.sum()
