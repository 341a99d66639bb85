# Drives the notebook's functions one training size at a time, and returns what each stage computed.
# The functions are global: those of classifiers.R, or a user's own.

# What the notebook calls its functions' arguments. Each is a role that a user's argument may play.
roles <- list(
  logistic = c("train.data", "train.label", "train.len", "c0", "epsilon", "eta", "tau.max"),
  predict = c("w", "X", "c0", "c1"),
  bayesian = c("train.data", "train.label", "test.data", "test.label", "c0", "c1")
)

experiment <- new.env()

# `train` and `test` are data frames with the label last, and `settings` is a list of c0, c1, eta,
# epsilon and tau.max. Returns the scaled features of both.
start_experiment <- function(train, test, settings) {
  scaled <- function(table) {
    label <- ncol(table)
    X <- as.data.frame(scale(table[-label]))
    list(X = setNames(X, make.names(names(train)[-label])), y = as.vector(table[[label]]))
  }
  experiment$train <- scaled(train)
  experiment$test <- scaled(test)
  experiment$settings <- settings
  list2env(settings, globalenv()) # The notebook's bayesian reads the global c0.
  lapply(mget(c("train", "test"), experiment), function(part) unname(as.matrix(part$X)))
}

# The stages that the functions expose, as doubles. The random stream goes on from the last size.
stages_at <- function(size) {
  values <- values_at(size)
  stages <- list()
  if (is_defined("logistic")) {
    experiment$stream_before <- globalenv()$.Random.seed
    weights <- call_function("logistic", values)
    stages$weights <- as.numeric(weights)
    stages$random_seed <- as_doubles(globalenv()$.Random.seed)
    if (is_defined("predict")) {
      predicted <- c(call_function("predict", c(values, list(w = weights, X = values$test.data))))
      stages$logistic_c0 <- as.numeric(predicted == values$c0)
      stages$logistic_error <- sum(predicted != values$test.label) / length(values$test.label)
    }
  }
  if (is_defined("gaussian_stages")) {
    inner <- call_function("gaussian_stages", values, setdiff(roles$bayesian, "test.label"))
    stages <- c(stages, lapply(inner, function(value) unname(value * 1)))
  }
  if (is_defined("bayesian")) {
    stages$bayesian_error <- as.numeric(call_function("bayesian", values))
  }
  stages
}

# The weights of the last size, had its fit been cut short.
weights_after <- function(updates, size) {
  values <- modifyList(values_at(size), list(tau.max = updates + 1))
  with_stream(experiment$stream_before, as.numeric(call_function("logistic", values)))
}

values_at <- function(size) {
  rows <- seq_len(size)
  c(experiment$settings, list(
    train.data = experiment$train$X[rows, , drop = FALSE], train.label = experiment$train$y[rows],
    train.len = size, test.data = experiment$test$X, test.label = experiment$test$y
  ))
}

is_defined <- function(name) exists(name, globalenv(), mode = "function", inherits = FALSE)

# Calls a function as the notebook does, but by name wherever its arguments have the roles' names.
call_function <- function(name, values, function_roles = roles[[name]]) {
  by_name <- names_for(function_roles, names(formals(get(name, globalenv()))))
  arguments <- setNames(lapply(function_roles, as.name), ifelse(is.na(by_name), "", by_name))
  eval(as.call(c(as.name(name), arguments)), values, globalenv())
}

# For each role, the one of `names` that spells it, or NA. Case, dots and underscores don't count.
names_for <- function(roles, names) {
  plain <- function(names) tolower(gsub("[._]", "", names))
  setNames(as.character(names)[match(plain(roles), plain(names))], roles)
}

# R takes one of the generator's words for NA.
as_doubles <- function(stream) replace(as.numeric(stream), is.na(stream), -2^31)

with_stream <- function(stream, code) {
  later <- globalenv()$.Random.seed
  on.exit(assign(".Random.seed", later, globalenv()))
  assign(".Random.seed", stream, globalenv())
  code
}
