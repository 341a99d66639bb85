"""Anil Gurbuz's R notebook in Python, line for line, with R's numbers to the last bit.

    python notebook_port.py train.csv test.csv

Each file has a header, numeric features, and a last column of labels 1 and -1. Only the figure and
the notebook's unused values are left out. `pyport.notebook` gives the same numbers far sooner.
"""

import math
import sys

import numpy as np

from pyport import rbase


# Cell 1: each table is scaled by its own statistics.
def read(path):
    cells = np.loadtxt(path, str, delimiter=",", skiprows=1, quotechar='"')
    table = rbase.as_numeric(cells.ravel()).reshape(cells.shape)
    return rbase.scale(table[:, :-1]), table[:, -1]


# Cell 2
def predict(w, X, c0, c1):
    sig = sigmoid(w, X)
    return np.where(sig > 0.5, c1, c0)


def cost(w, X, T, c0):
    sig = sigmoid(w, X)
    return rbase.sum(np.where(np.equal(T, c0), 1 - sig, sig))


def sigmoid(w, x):
    [scores] = rbase.matmul(-w, np.column_stack([np.ones(len(x)), x]).T)
    return 1.0 / (1.0 + np.array([exp(score) for score in scores.tolist()]))


def exp(x):
    """The C library's, as in R. NumPy's differs from it in the last bit on some processors."""
    try:
        return math.exp(x)
    except OverflowError:
        return math.inf


# Cell 3
def bayesian(train_data, train_label, test_data, test_label, c0, c1):
    p0_hat = np.sum(train_label == c0) / len(train_data)
    p1_hat = np.sum(train_label == c1) / len(train_data)

    mu0_hat = rbase.col_means(train_data[train_label == c0])
    mu1_hat = rbase.col_means(train_data[train_label == c1])

    sigma0_hat = rbase.var(train_data[train_label == c0])
    sigma1_hat = rbase.var(train_data[train_label == c1])

    # The covariance of fewer than two rows is NA.
    if np.isnan(sigma0_hat).any():
        sigma_hat = p1_hat * sigma1_hat
    elif np.isnan(sigma1_hat).any():
        sigma_hat = p0_hat * sigma0_hat
    else:
        sigma_hat = p0_hat * sigma0_hat + p1_hat * sigma1_hat

    posterior0 = p0_hat * rbase.dmvnorm(test_data, mu0_hat, sigma_hat)
    posterior1 = p1_hat * rbase.dmvnorm(test_data, mu1_hat, sigma_hat)
    if np.isnan([posterior0, posterior1]).any():  # R compares NA to give NA, and NumPy False.
        return math.nan
    test_predict = np.where(posterior0 > posterior1, c0, c1)
    return np.sum(test_label != test_predict) / len(test_data)


# Cell 4
def logistic(train_data, train_label, train_len, c0, epsilon, eta, tau_max, rng):
    tau = 1
    terminate = False

    X = train_data
    T = np.where(train_label == c0, 0, 1)
    w = rng.runif(X.shape[1] + 1)

    while not terminate:
        terminate = tau >= tau_max or cost(w, X, T, c0) <= epsilon

        train_index = rng.sample(train_len) - 1  # R counts from 1.
        X = X[train_index]
        T = T[train_index]

        for i in range(train_len):
            if tau >= tau_max or cost(w, X, T, c0) <= epsilon:
                terminate = True
                break
            Y = sigmoid(w, X)
            w = w - eta * (Y[i] - T[i]) * np.append(1, X[i])
            tau = tau + 1
            eta = eta * 0.999
    return w


# Cell 5
def experiment(train, test, seed=1, sizes=range(5, 501, 5), tau_max=1000, eta=0.01, epsilon=0.01):
    """The table `Error`, as rows of a size and its two error rates, and each size's weights."""
    rng = rbase.RandomStream(seed)  # set.seed(seed)
    train_data, train_label = read(train)
    test_data, test_label = read(test)
    c0 = 1
    c1 = -1

    Error, weights = [], []
    for train_len in sizes:
        data, label = train_data[:train_len], train_label[:train_len]
        logistic_w = logistic(data, label, train_len, c0, epsilon, eta, tau_max, rng)
        logistic_prediction = predict(logistic_w, test_data, c0, c1)
        logistic_error = np.sum(logistic_prediction != test_label) / len(test_label)
        bayesian_error = bayesian(data, label, test_data, test_label, c0, c1)
        Error.append([train_len, bayesian_error, logistic_error])
        weights.append(logistic_w)
    return np.array(Error), np.array(weights)


if __name__ == "__main__":
    Error, _ = experiment(*sys.argv[1:3])
    print("Train.len,Bayesian,Logistic Regression")
    for train_len, bayesian_error, logistic_error in Error:
        print(f"{train_len:.0f},{bayesian_error},{logistic_error}")
