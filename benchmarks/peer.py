"""What compare, train and predict do, as a pandas and scikit-learn user would script it.

Wherever the script cannot do the same work, it does less. Its SGD stops when scikit-learn's does,
it has no intervals, and on a wide table it has no QDA, which would take seconds for each fit.
"""

import sys

import joblib
import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedShuffleSplit, learning_curve, train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def _pipeline(model: BaseEstimator) -> Pipeline:
    return make_pipeline(SimpleImputer(), StandardScaler(), model)


def _lda(*, is_wide: bool) -> BaseEstimator:
    """With the faster solver for the shape."""
    return LinearDiscriminantAnalysis(solver="svd" if is_wide else "lsqr")


def _models(*, is_wide: bool) -> dict[str, BaseEstimator]:
    from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
    from sklearn.dummy import DummyClassifier
    from sklearn.linear_model import LogisticRegression, SGDClassifier
    from sklearn.naive_bayes import GaussianNB

    models = {
        "lda": _lda(is_wide=is_wide),
        "naive-bayes": GaussianNB(),
        "sgd": SGDClassifier("log_loss"),
        "logistic": LogisticRegression(),
        "majority": DummyClassifier(),
    }
    if not is_wide:
        models["qda"] = QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.1)
        models["logistic"] = LogisticRegression(C=np.inf, tol=1e-8, max_iter=10_000)
    return models


def curves(
    frame: pd.DataFrame, names: list[str], sizes: list[int], repeats: int, jobs: int
) -> list[np.ndarray]:
    X, y = frame.drop(columns="y").to_numpy(), pd.factorize(frame["y"])[0]
    models = _models(is_wide=X.shape[1] > len(X))
    scores = []
    for size in sizes:  # One call a size, since each size is scored on all the other rows.
        splits = list(StratifiedShuffleSplit(repeats, train_size=size, random_state=1).split(X, y))
        for name in filter(models.__contains__, names):
            model = _pipeline(models[name])
            curve = learning_curve(model, X, y, train_sizes=[size], cv=splits, n_jobs=jobs)
            scores.append(curve[2])
    return scores


def compare(path: str, names: str, sizes: str, repeats: str, jobs: str) -> None:
    size_list = [int(size) for size in sizes.split(",")]
    print(curves(pd.read_csv(path), names.split(","), size_list, int(repeats), int(jobs)))


def train(path: str, save: str) -> None:
    X = pd.read_csv(path)
    y = X.pop("y")
    X_seen, X_new, y_seen, y_new = train_test_split(X, y, test_size=0.2, stratify=y)
    texts = X.select_dtypes(exclude="number").columns.tolist()
    if texts:  # scikit-learn's LDA takes no sparse matrix, and its logistic regression does.
        from sklearn.compose import make_column_transformer
        from sklearn.linear_model import LogisticRegression

        encoder = make_column_transformer((OneHotEncoder(), texts), remainder=StandardScaler())
        model = make_pipeline(encoder, LogisticRegression())
    else:
        model = _pipeline(_lda(is_wide=X.shape[1] > len(X)))

    model.fit(X_seen, y_seen)
    probabilities = model.predict_proba(X_new)
    predicted = model.classes_[probabilities.argmax(axis=1)]
    print(model.score(X_seen, y_seen), metrics.confusion_matrix(y_new, predicted))
    print(metrics.roc_auc_score(y_new, probabilities[:, 1]), metrics.log_loss(y_new, probabilities))
    joblib.dump(model.fit(X, y), save)


def predict(saved: str, path: str, out: str) -> None:
    model = joblib.load(saved)
    labels = model.predict(pd.read_csv(path)[model.feature_names_in_])
    pd.DataFrame({"prediction": labels}).to_csv(out, index=False)


if __name__ == "__main__":
    {"compare": compare, "train": train, "predict": predict}[sys.argv[1]](*sys.argv[2:])
