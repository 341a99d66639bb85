# Drives the notebook's functions one training size at a time, and returns what each stage computed.
# The functions are those of classifiers.R, or a user's own.

experiment <- new.env()

define_functions <- function() {
  library(mvtnorm)
  for (statement in Filter(is_definition, statements)) run_statement(statement)
  as.list(Filter(is_defined, names(roles)))
}

is_defined <- function(name) exists(name, globalenv(), mode = "function", inherits = FALSE)

# R's own reading of a file, or the reason why that is not a table like the port's.
read_part <- function(path, options, features, label, rows) {
  table <- tryCatch(
    suppressWarnings(do.call(read.csv, c(list(path, check.names = FALSE), options))),
    error = conditionMessage
  )
  if (is.character(table)) {
    return(sprintf("read.csv stops (%s)", table))
  }
  part_of(table, features, label, rows)
}

part_of <- function(table, features, label, rows) {
  columns <- match(c(features, label), trimws(names(table)))
  columns[is.na(columns)] <- match(make.names(c(features, label)), names(table))[is.na(columns)]
  if (anyNA(columns)) {
    return("read.csv finds other columns")
  }
  if (nrow(table) != rows) {
    return(sprintf("read.csv finds %d rows, not %d", nrow(table), rows))
  }
  X <- table[columns[seq_along(features)]]
  if (!all(vapply(X, function(column) is.numeric(column) || is.logical(column), TRUE))) {
    return("read.csv takes some numbers for text")
  }
  list(X = unname(as.matrix(X)) * 1, y = as.vector(table[[columns[[length(columns)]]]]))
}

# `train` and `test` each hold unscaled features X and labels y.
start_experiment <- function(train, test, features, settings) {
  scaled <- function(part) {
    list(X = setNames(as.data.frame(scale(part$X)), make.names(features)), y = part$y)
  }
  experiment$train <- scaled(train)
  experiment$test <- scaled(test)
  experiment$settings <- settings
  list2env(settings, globalenv()) # The notebook's bayesian reads the global c0.
  lapply(mget(c("train", "test"), experiment), function(part) unname(as.matrix(part$X)))
}

# Calls a function as the notebook does, but by name wherever its arguments have the roles' names.
call_function <- function(name, values, function_roles = roles[[name]]) {
  by_name <- arguments_by_name(get(name, globalenv()), function_roles)
  arguments <- setNames(lapply(function_roles, as.name), ifelse(is.na(by_name), "", by_name))
  place <- sprintf("the call to %s for size %d", name, values$train.len)
  with_places(place, eval(as.call(c(as.name(name), arguments)), values, globalenv()))
}

values_at <- function(size) {
  rows <- seq_len(size)
  c(experiment$settings, list(
    train.data = experiment$train$X[rows, , drop = FALSE], train.label = experiment$train$y[rows],
    train.len = size, test.data = experiment$test$X, test.label = experiment$test$y
  ))
}

# The stages that the functions expose. The random stream goes on from the last size.
stages_at <- function(size) {
  values <- values_at(size)
  stages <- list()
  if (is_defined("logistic")) {
    random_seed <- globalenv()$.Random.seed
    experiment$refit <- function(tau_max) {
      call_function("logistic", modifyList(values, list(tau.max = tau_max)))
    }
    experiment$random_seed <- random_seed
    weights <- call_function("logistic", values)
    stages$weights <- as.numeric(weights)
    stages$random_seed <- stream_state()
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

# As doubles, since R takes one of the generator's words for NA.
stream_state <- function() {
  state <- as.numeric(globalenv()$.Random.seed)
  replace(state, is.na(state), -2^31)
}

# The last size's weights, had its fit been cut short. NULL if it cannot be.
weights_after <- function(updates) {
  if (is.null(experiment$refit)) {
    return(NULL)
  }
  later <- globalenv()$.Random.seed
  on.exit(assign(".Random.seed", later, globalenv()))
  assign(".Random.seed", experiment$random_seed, globalenv())
  as.numeric(experiment$refit(updates + 1))
}
