"""The Gaussian Bayesian classifier: LDA, QDA and naive Bayes."""

from functools import cached_property
from typing import Self

from numpy.typing import ArrayLike

from pyport.checks import Floats, floats, one_of, real_number
from pyport.errors import InputError
from pyport.estimators.base import Classifier
from pyport.estimators.inputs import MatrixLike
from pyport.estimators.targets import LabelsLike
from pyport.learners.gaussian.discriminant import COVARIANCES, POOLINGS, fit_gaussian

_PRIORS_TOLERANCE = 1e-5  # On their sum, so that priors may be typed to a few digits.


class BayesianClassifier(Classifier):
    """A Gaussian for each of two or more classes, compared in log space.

    Parameters
    ----------
    covariance : "shared", "per_class" or "diagonal"
        One covariance for all classes (LDA), one for each (as MASS::qda), or only the variances
        of each (as e1071::naiveBayes).
    pooling : "notebook" or "unbiased"
        How a shared covariance weighs the classes: by their share of the rows, or by their degrees
        of freedom (as MASS::lda).
    priors : array of shape (classes,), optional
        The probability of each class before a row is seen. By default, its share of the rows.
    shrinkage : "auto" or float from 0 to 1
        How far each covariance moves towards the pooled within-class variances. "auto" is 0 if
        every covariance has full rank and two degrees of freedom for each direction. Otherwise it
        is directions / (directions + degrees of freedom).

    Attributes
    ----------
    classes_, priors_ : arrays of shape (classes,)
        The sorted labels, and the priors used.
    means_ : array of shape (classes, features)
        Each class's mean.
    shrinkage_ : float, or array of shape (classes,) unless the covariance is shared
        The amount used.
    coef_, intercept_ : arrays
        The linear rule, if the covariance is shared.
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

    def fit(self, X: MatrixLike, y: LabelsLike) -> Self:
        """Learn each class's Gaussian. A tall X is read once, and never copied whole.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Finite numbers.
        y : array of shape (rows,)
            Labels of two or more classes, of any one type.

        Returns
        -------
        BayesianClassifier
            This estimator.

        Raises
        ------
        InputError
            If the data or an option cannot be used, if a covariance is singular at the shrinkage
            given, or if the covariances are too large to invert.
        """
        covariance = one_of("covariance", self.covariance, COVARIANCES)
        pooling = one_of("pooling", self.pooling, POOLINGS)
        shrinkage = None
        if self.shrinkage != "auto":
            shrinkage = real_number("shrinkage", self.shrinkage, 0, 1)
        rows, codes = self._training_rows(X, y)
        fit = fit_gaussian(rows, codes, covariance, pooling, self._checked_priors(), shrinkage)

        self.__dict__.pop("covariance_", None)  # That of an earlier fit.
        self._fit = fit
        self._is_shared = covariance == "shared"
        self.rule_ = fit.rule
        self.priors_ = fit.priors
        self.means_ = fit.means
        self.shrinkage_ = float(fit.shrinkage[0]) if self._is_shared else fit.shrinkage
        return self

    @cached_property
    def covariance_(self) -> Floats:
        """The covariance before shrinking. For wide data it is computed when first asked for.

        Its shape is (features, features) if shared, (classes, features, features) if per class,
        and (classes, features) if diagonal.
        """
        covariances = self._fit.covariances()
        return covariances[0] if self._is_shared else covariances

    def _checked_priors(self) -> Floats | None:
        if self.priors is None:
            return None
        priors = floats("priors", self.priors)
        one_each = priors.shape == self.classes_.shape
        if one_each and priors.min() > 0 and abs(priors.sum() - 1) < _PRIORS_TOLERANCE:
            return priors / priors.sum()
        raise InputError(
            f"priors must be {len(self.classes_)} positive numbers that sum to 1, not {self.priors}"
        )
