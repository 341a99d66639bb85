# The notebook's two classifiers in plain R, with its function names and its quirks.
# Unlike the notebook, these also take one feature or one row.

# The probability of c1 for each row of X. The first weight is the intercept.
sigmoid <- function(w, X) {
  scores <- drop(w %*% rbind(1, t(X)))
  1 / (1 + exp(-scores))
}

predict <- function(w, X, c0, c1) {
  ifelse(sigmoid(w, X) > 0.5, c1, c0)
}

# The targets are 0 or 1 but meet the label c0, so this sums absolute errors only if c0 is 1.
cost <- function(w, X, targets, c0) {
  sum(abs(sigmoid(w, X) - (targets == c0)))
}

logistic <- function(features, labels, rows, c0, epsilon, eta, tau_max) {
  X <- unname(as.matrix(features))
  targets <- as.numeric(labels != c0)
  w <- runif(ncol(X) + 1)
  updates_left <- tau_max - 1

  repeat {
    shuffle <- sample.int(rows)
    X <- X[shuffle, , drop = FALSE]
    targets <- targets[shuffle]
    for (row in seq_len(rows)) {
      if (updates_left == 0 || cost(w, X, targets, c0) <= epsilon) {
        return(w)
      }
      x <- X[row, , drop = FALSE]
      w <- w - eta * (sigmoid(w, x) - targets[row]) * c(1, x)
      eta <- 0.999 * eta
      updates_left <- updates_left - 1
    }
  }
}

# Everything that the Bayesian classifier computes, for c0 and then for c1.
gaussian_stages <- function(features, labels, test_features, c0, c1) {
  X <- unname(as.matrix(features))
  classes <- lapply(c(c0, c1), function(label) X[labels == label, , drop = FALSE])
  counts <- vapply(classes, nrow, 0L)
  priors <- counts / nrow(X)
  means <- lapply(classes, colMeans)

  # A class of fewer than two rows has no covariance, and its weight goes unused.
  terms <- lapply(which(counts > 1), function(k) priors[k] * var(classes[[k]]))
  covariance <- if (length(terms)) Reduce(`+`, terms) else matrix(NA_real_, ncol(X), ncol(X))

  test <- unname(as.matrix(test_features))
  densities <- lapply(means, function(mean) mvtnorm::dmvnorm(test, mean, covariance))
  list(
    priors = priors,
    means = do.call(rbind, means),
    covariance = covariance,
    densities = do.call(rbind, densities),
    bayesian_c0 = priors[1] * densities[[1]] > priors[2] * densities[[2]]
  )
}

bayesian <- function(features, labels, test_features, test_labels, c0, c1) {
  chose_c0 <- gaussian_stages(features, labels, test_features, c0, c1)$bayesian_c0
  sum(ifelse(chose_c0, c0, c1) != test_labels) / length(test_labels)
}
