"""scikit-learn classifiers: R's answer where the notebook is sound, and a sound one elsewhere."""

from pyport.estimators.batch import BatchLogisticRegression
from pyport.estimators.bayesian import BayesianClassifier
from pyport.estimators.sgd import SGDLogisticRegression

__all__ = ["BatchLogisticRegression", "BayesianClassifier", "SGDLogisticRegression"]
