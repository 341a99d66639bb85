# R's own classifiers, which the estimators are held to.

# Class probabilities for the test rows, with the classes in sorted order.
posteriors <- function(X, y, test) {
  y <- factor(y)
  colnames(X) <- colnames(test) <- paste0("x", seq_len(ncol(X)))
  list(
    shared = stats::predict(MASS::lda(X, y), test)$posterior,
    per_class = stats::predict(MASS::qda(X, y), test)$posterior,
    diagonal = stats::predict(e1071::naiveBayes(X, y), test, type = "raw")
  )
}

# The maximum-likelihood intercept and slopes for the log-odds of a true target.
glm_weights <- function(X, targets) {
  fit <- glm(targets ~ X, family = binomial, control = list(epsilon = 1e-14, maxit = 100))
  unname(coef(fit))
}
