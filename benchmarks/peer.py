"""What compare, train and predict do, as a pandas and scikit-learn user would script it."""

import sys
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedShuffleSplit, learning_curve, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def _pipeline(model: Any) -> Any:
    return make_pipeline(SimpleImputer(), StandardScaler(), model)


def curves(
    frame: pd.DataFrame, names: list[str], sizes: list[int], repeats: int, jobs: int
) -> list[Any]:
    from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
    from sklearn.dummy import DummyClassifier
    from sklearn.linear_model import LogisticRegression, SGDClassifier
    from sklearn.naive_bayes import GaussianNB

    X, y = frame.drop(columns="y").to_numpy(), pd.factorize(frame["y"])[0]
    scores = []
    for size in sizes:  # One call a size, since each size is scored on all the other rows.
        models = {
            "lda": LinearDiscriminantAnalysis(solver="lsqr"),
            "qda": QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.1),
            "naive-bayes": GaussianNB(),
            "sgd": SGDClassifier("log_loss", penalty=None, max_iter=max(999 // size, 1), tol=None),
            "logistic": LogisticRegression(C=np.inf, tol=1e-8, max_iter=10_000),
            "majority": DummyClassifier(),
        }
        splits = list(StratifiedShuffleSplit(repeats, train_size=size, random_state=1).split(X, y))
        for name in names:
            model = _pipeline(models[name])
            scores.append(
                learning_curve(model, X, y, train_sizes=[size], cv=splits, n_jobs=jobs)[2]
            )
    return scores


def compare(path: str, names: str, sizes: str, repeats: str) -> None:
    print(
        curves(
            pd.read_csv(path), names.split(","), list(map(int, sizes.split(","))), int(repeats), 1
        )
    )


def train(path: str, save: str) -> None:
    X = pd.read_csv(path)
    y = X.pop("y")
    X_seen, X_new, y_seen, y_new = train_test_split(X, y, test_size=0.2, stratify=y)
    model = _pipeline(LinearDiscriminantAnalysis(solver="lsqr")).fit(X_seen, y_seen)
    print(model.score(X_seen, y_seen), model.score(X_new, y_new))
    joblib.dump(model.fit(X, y), save)


def predict(saved: str, path: str, out: str) -> None:
    model = joblib.load(saved)
    labels = model.predict(pd.read_csv(path)[model.feature_names_in_])
    pd.DataFrame({"prediction": labels}).to_csv(out, index=False)


if __name__ == "__main__":
    {"compare": compare, "train": train, "predict": predict}[sys.argv[1]](*sys.argv[2:])
