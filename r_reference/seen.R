# What a notebook was seen to do, from the record that watch.R kept.

outcome <- function() {
  workspaces <- c(globalenv(), unlist(lapply(draws, `[[`, "workspace")))
  tables <- lapply(workspaces, function(frame) error_table(.pyport$known_values(ls(frame), frame)))
  list(
    table = Find(Negate(is.null), tables),
    calls = lapply(calls_to(names(roles)), function(call) {
      list(
        name = call$name, number = call$number, statement = call$statement, site = call$before$site,
        size = size_of(call), fit = fit_behind(call)$number
      )
    }),
    draws = lapply(draws, function(draw) list(statement = draw$statement, stream = as_doubles(draw$stream))),
    naming_statements = as.list(which(vapply(statements, names_a_classifier, TRUE))),
    interruptions = interruptions
  )
}

names_a_classifier <- function(statement) any(c("logistic", "bayesian") %in% all.names(statement$code))

calls_to <- function(names) Filter(function(call) call$name %in% names, calls)

# The argument that plays each role. Other names count by position, if the counts leave no doubt.
argument_names <- function(call, by_position = TRUE) {
  arguments <- names_for(roles[[call$name]], names(formals(call$f)))
  others <- setdiff(names(formals(call$f)), arguments)
  if (by_position && length(others) == sum(is.na(arguments))) arguments[is.na(arguments)] <- others
  arguments[arguments %in% names(call$arguments)]
}

by_role <- function(call, by_position = TRUE) {
  lapply(argument_names(call, by_position), function(name) call$arguments[[name]])
}

size_of <- function(call) {
  values <- by_role(fit_behind(call) %||% call)
  if (is_single(values$train.len) && is.numeric(values$train.len)) {
    return(as.vector(values$train.len))
  }
  if (is_table(values$train.data)) nrow(values$train.data)
}

# The call to logistic that gave a call to predict its weights.
fit_behind <- function(call) {
  if (call$name == "predict") {
    w <- by_role(call)$w
    gave_w <- function(fit) fit$name == "logistic" && identical(fit$value, w)
    Find(gave_w, calls[seq_len(call$number)], right = TRUE)
  }
}

# The settings behind a statement that drew random numbers, and behind calls to the classifiers.
# Those `passed` by name are certain. The others are `guessed`, from positions and from variables.
settings_seen <- function(statement, numbers, columns) {
  draw <- Find(function(draw) draw$statement == statement, draws)
  seen <- calls[unlist(numbers)]
  arguments <- function(by_position) unlist(lapply(seen, by_role, by_position), recursive = FALSE)
  settings <- function(values) {
    values <- Filter(is_single, values[intersect(setting_names, names(values))])
    lapply(values, as.vector)
  }
  fit <- Find(function(call) call$name == "logistic", seen)
  guessed <- settings(c(arguments(by_position = TRUE), draw$variables))
  label <- intersect(label_column(arguments(by_position = TRUE)), columns)
  list(
    passed = c(settings(arguments(by_position = FALSE)), fit$before$seeded %||% draw$seeded),
    guessed = c(guessed, label = label)
  )
}

tables_read <- function() Filter(function(call) is.data.frame(call$value), calls_to("read.table"))

label_column <- function(values) {
  labels <- as.vector(values$train.label)
  is_label <- function(column) identical(as.vector(head(column, length(labels))), labels)
  for (call in tables_read()) {
    found <- setdiff(names(Filter(is_label, call$value)), colnames(values$train.data))
    if (length(labels) && length(found) == 1) {
      return(found)
    }
  }
}

# The notebook's reading of a file that has one of these names, as `columns_of` gives it.
columns_read <- function(names, columns, rows) {
  reads_it <- function(call) is.character(call$arguments$file) && basename(call$arguments$file) %in% names
  readings <- lapply(Filter(reads_it, tables_read()), function(call) columns_of(call$value, columns, rows))
  Find(is.data.frame, readings) %||% c(readings, "the notebook was not seen to read it")[[1]]
}

# What a call was given and what it computed, under the names that `stages_at` uses.
stages_seen <- function(number, c0) {
  call <- calls[[number]]
  values <- by_role(call)
  numbers <- function(value) if (is.numeric(value)) as.numeric(value)
  rows <- function(table) {
    if (is_table(table) && is.numeric(as.matrix(table))) matrix(as.numeric(as.matrix(table)), nrow(table))
  }
  stages <- switch(call$name,
    logistic = list(
      train = rows(values$train.data),
      random_seed = as_doubles(call$stream)[1:626], # Another generator differs in the first word.
      weights = numbers(call$value)
    ),
    predict = list(
      test = rows(values$X), logistic_c0 = if (is.atomic(call$value)) as.numeric(as.vector(call$value) == c0)
    ),
    bayesian = c(
      list(train = rows(values$train.data), test = rows(values$test.data)),
      list(bayesian_error = numbers(call$value)),
      gaussians_seen(call, values$test.data)
    )
  )
  Filter(length, stages)
}

# What a call to bayesian passed to dmvnorm for the test rows, if that was one pair of Gaussians.
gaussians_seen <- function(bayesian, test) {
  within <- tail(calls[seq_len(bayesian$number)], bayesian$number - bayesian$before$calls)
  on_test_rows <- function(call) {
    call$name == "dmvnorm" && is_table(test) && !isTRUE(call$arguments$log) &&
      identical(unname(as.matrix(call$arguments$x %||% NA)), unname(as.matrix(test)))
  }
  pair <- Filter(on_test_rows, within)
  pair <- pair[!duplicated(lapply(pair, function(call) call$arguments[c("mean", "sigma")]))]
  if (length(pair) != 2) {
    return(list())
  }
  rows <- function(get) unname(do.call(rbind, lapply(pair, function(call) as.numeric(get(call)))))
  sigmas <- rows(function(call) call$arguments$sigma)
  list(
    priors = if (is.numeric(pair[[1]]$priors)) as.numeric(pair[[1]]$priors),
    means = rows(function(call) call$arguments$mean),
    covariance = if (identical(sigmas[1, ], sigmas[2, ])) matrix(sigmas[1, ], sqrt(ncol(sigmas))),
    densities = rows(function(call) call$value)
  )
}

# The weights of a call to logistic, had it been cut short. Its tau.max is an argument or a variable.
weights_seen_after <- function(updates, number) {
  fit <- calls[[number]]
  f <- fit$f
  limit <- list(tau.max = updates + 1)
  environment(f) <- list2env(limit, parent = environment(f))
  arguments <- fit$arguments
  arguments[na.omit(argument_names(fit)["tau.max"])] <- limit
  with_stream(fit$before$stream, as.numeric(suppressWarnings(do.call(f, arguments))))
}
