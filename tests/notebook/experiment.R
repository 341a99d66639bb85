# The notebook's experiment on classifiers.R, keeping what every stage computes.

stages <- function(train, test, sizes, c0, c1, eta, epsilon, tau_max) {
  label <- ncol(train)
  X <- unname(scale(train[-label])[, , drop = FALSE])
  test_X <- unname(scale(test[-label])[, , drop = FALSE])
  test_y <- as.vector(test[[label]])

  at_size <- function(size) {
    rows <- X[seq_len(size), , drop = FALSE]
    y <- as.vector(train[[label]])[seq_len(size)]
    weights <- logistic(rows, y, size, c0, epsilon, eta, tau_max)
    predicted <- predict(weights, test_X, c0, c1)
    gaussian <- gaussian_stages(rows, y, test_X, c0, c1)
    list(
      weights = weights,
      random_seed = as.numeric(head(.Random.seed, 6)), # These words tell two states apart.
      logistic_c0 = predicted == c0,
      logistic_error = sum(predicted != test_y) / length(test_y),
      priors = gaussian$priors,
      means = gaussian$means,
      covariance = gaussian$covariance,
      densities = gaussian$densities,
      bayesian_c0 = as.numeric(gaussian$bayesian_c0),
      bayesian_error = as.numeric(bayesian(rows, y, test_X, test_y, c0, c1))
    )
  }
  list(train = X, test = test_X, steps = lapply(sizes, at_size))
}

# Gaussian classes for signs of 1 and -1, labelled c0 and c1, to three decimals.
blobs <- function(signs, features, gap, c0, c1) {
  direction <- seq(1, 0.5, length.out = features)
  noise <- matrix(rnorm(length(signs) * features), ncol = features)
  data.frame(round(noise + gap * outer(signs, direction), 3), y = ifelse(signs == 1, c0, c1))
}
