# Runs the experiment one training size at a time, and returns what each stage computed.
# An engine is an environment of the notebook's functions: classifiers.R, or a user's copy.

# The top-level function definitions in some R code. Nothing else in it is run.
load_engine <- function(code) {
  calls <- function(expression, names) {
    is.call(expression) && is.name(expression[[1]]) && as.character(expression[[1]]) %in% names
  }
  engine <- new.env(parent = list2env(list(dmvnorm = mvtnorm::dmvnorm), parent = globalenv()))
  for (line in parse(text = code, keep.source = FALSE)) {
    if (calls(line, c("<-", "=", "<<-")) && is.name(line[[2]]) && calls(line[[3]], "function")) {
      engine[[as.character(line[[2]])]] <- eval(line[[3]], engine)
    }
  }
  engine
}

new_experiment <- function(engine, train, train_is_c0, test, test_is_c0, c0, c1, settings) {
  engine$c0 <- c0 # The notebook's bayesian reads the global c0.
  engine$c1 <- c1
  part <- function(X, is_c0) list(X = as.data.frame(scale(X)), y = ifelse(is_c0, c0, c1))
  c(settings, list(engine = engine, train = part(train, train_is_c0), test = part(test, test_is_c0)))
}

seeded_state <- function(seed, sample_kind) {
  sampler <- c(rejection = "Rejection", rounding = "Rounding")[[sample_kind]]
  suppressWarnings(set.seed(seed, "Mersenne-Twister", "Inversion", sampler))
  .Random.seed
}

first_rows <- function(part, size) {
  list(X = part$X[seq_len(size), , drop = FALSE], y = part$y[seq_len(size)])
}

fit_weights <- function(experiment, size, random_seed, tau_max = experiment$tau_max) {
  assign(".Random.seed", random_seed, globalenv())
  engine <- experiment$engine
  train <- first_rows(experiment$train, size)
  c(engine$logistic(train$X, train$y, size, engine$c0, experiment$epsilon, experiment$eta, tau_max))
}

# The stages that the engine's functions expose, going on from random_seed.
stages_at <- function(experiment, size, random_seed) {
  engine <- experiment$engine
  train <- first_rows(experiment$train, size)
  test <- experiment$test
  stages <- list()
  if (!is.null(engine$gaussian_stages)) {
    stages <- engine$gaussian_stages(train$X, train$y, test$X, engine$c0, engine$c1)
  }
  if (!is.null(engine$bayesian)) {
    stages$bayesian_error <- engine$bayesian(train$X, train$y, test$X, test$y, engine$c0, engine$c1)
  }
  if (!is.null(engine$logistic)) {
    stages$weights <- fit_weights(experiment, size, random_seed)
    stages$random_seed <- .Random.seed
    if (!is.null(engine$predict)) {
      predicted <- c(engine$predict(stages$weights, test$X, engine$c0, engine$c1))
      stages$logistic_c0 <- predicted == engine$c0
      stages$logistic_error <- sum(predicted != test$y) / length(test$y)
    }
  }
  stages
}
