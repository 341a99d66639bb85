# A perceptron on two simulated classes, with a bootstrap standard error for its accuracy.

simulate <- function(n) {
  sigma <- matrix(c(1, 0.6, 0.6, 2), 2)
  X <- rbind(mvtnorm::rmvnorm(n, c(0, 0), sigma), mvtnorm::rmvnorm(n, c(2, -1), sigma))
  list(X = floor(X * 1000) / 1000, y = rep(c(-1, 1), each = n)) # Measured to three decimals.
}

fit <- function(X, y, passes) {
  w <- rnorm(ncol(X), sd = 0.1)
  for (pass in seq_len(passes)) {
    for (i in sample(nrow(X))) {
      if (y[i] * sum(w * X[i, ]) <= 0) w <- w + 0.1 * y[i] * X[i, ]
    }
  }
  w
}

resample <- function(x) mean(sample(x, replace = TRUE))

boot_se <- function(x, B) sd(replicate(B, resample(x)))

study <- function(n = 60, B = 200) {
  data <- simulate(n)
  X <- cbind(1, data$X)
  train <- sample(nrow(X), 0.7 * nrow(X))
  w <- fit(X[train, ], data$y[train], passes = 5)
  right <- sign(drop(X[-train, ] %*% w)) == data$y[-train]
  list(weights = w, accuracy = mean(right), se = boot_se(right, B))
}
