# Runs a whole notebook and watches its calls, to learn its settings and see its stages.
# Only its final error table decides a pass; all else may be hidden from view.

own_functions <- c("logistic", "predict", "bayesian")
r_functions <- c("set.seed", "read.csv", "read.csv2", "read.table", "dmvnorm")
calls <- list() # In order, each with its `name`, `arguments`, `value` and `before`.

run_notebook <- function() {
  ending <- function(...) invokeRestart("end_notebook")
  attach(list(quit = ending, q = ending), name = "pyport:quit", warn.conflicts = FALSE)
  withRestarts(
    for (statement in statements) {
      for (name in c(own_functions, r_functions)) watch(name)
      run_statement(statement)
    },
    end_notebook = function() NULL
  )
  NULL
}

# Puts a watched function in the global environment. It is repeated before each statement, since
# the last may have defined the function, attached its package or cleared the workspace.
watch <- function(name) {
  home <- globalenv()
  if (exists(name, home, inherits = FALSE)) {
    original <- home[[name]]
    if (!is.function(original) || isTRUE(attr(original, "watched"))) {
      return()
    }
    target <- function() original
  } else if (name %in% r_functions && exists(name, home, mode = "function")) {
    target <- function() get(name, parent.env(home), mode = "function")
  } else {
    return()
  }
  before <- function() {
    caller <- parent.frame(2)
    list(
      calls = length(calls),
      random_seed = home$.Random.seed,
      globals = global_settings(),
      priors = c(caller$p0.hat, caller$p1.hat)
    )
  }
  keep <- function(call) {
    call$name <- name
    call$number <- length(calls) + 1
    call$random_seed <- if (name == "logistic") stream_state()
    calls[[call$number]] <<- call
  }
  assign(name, .pyport$watched(target, keep, before), home)
}

global_settings <- function() {
  names <- names(globalenv())
  found <- setNames(names[match(plain_name(setting_names), plain_name(names))], setting_names)
  Filter(is_single, lapply(found[!is.na(found)], get, globalenv()))
}

is_single <- function(value) is.atomic(value) && length(value) == 1 && !is.na(value)

is_table <- function(value) is.data.frame(value) || is.matrix(value)

calls_to <- function(names) Filter(function(call) call$name %in% names, calls)

last <- function(items) if (length(items)) items[[length(items)]]

# A call's arguments by role. Those with other names count by position, if the counts leave no doubt.
by_role <- function(call) {
  if (is.null(call)) {
    return(list())
  }
  arguments <- arguments_by_name(call$f, roles[[call$name]])
  others <- setdiff(names(formals(call$f)), arguments)
  if (length(others) == sum(is.na(arguments))) {
    arguments[is.na(arguments)] <- others
  }
  known <- arguments[arguments %in% names(call$arguments)]
  lapply(known, function(argument) call$arguments[[argument]])
}

size_of <- function(call) {
  values <- by_role(call)
  if (is_single(values$train.len)) {
    return(as.numeric(values$train.len))
  }
  if (is_table(values$train.data)) nrow(values$train.data) else NA_real_
}

# The notebook's `Error`, or else the one table with a column for each classifier.
error_table <- function() {
  home <- globalenv()
  table <- as_error_table(home$Error, by_position = TRUE)
  if (!is.null(table)) {
    return(table)
  }
  tables <- unique(Filter(Negate(is.null), lapply(mget(names(home), home), as_error_table)))
  if (length(tables) == 1) tables[[1]]
}

as_error_table <- function(value, by_position = FALSE) {
  if (!is_table(value) || ncol(value) != 3) {
    return(NULL)
  }
  bayesian <- grep("bayes", colnames(value), ignore.case = TRUE)
  logistic <- grep("logi", colnames(value), ignore.case = TRUE)
  columns <- c(setdiff(1:3, c(bayesian, logistic)), bayesian, logistic)
  if (length(bayesian) != 1 || length(logistic) != 1 || length(columns) != 3) {
    columns <- if (by_position) 1:3
  }
  table <- as.matrix(as.data.frame(value)[columns])
  if (!is.numeric(table) || is.null(columns)) {
    return(NULL)
  }
  table <- unname(table[rowSums(!is.na(table)) > 0, , drop = FALSE]) # Rows that it never filled.
  if (nrow(table)) table * 1
}

# For each size, the last call at that size which a later row has not taken.
calls_for <- function(name, sizes) {
  candidates <- calls_to(name)
  candidate_sizes <- vapply(candidates, size_of, 0)
  chosen <- vector("list", length(sizes))
  for (i in rev(seq_along(sizes))) {
    k <- last(which(candidate_sizes == sizes[[i]]))
    if (!is.null(k)) {
      chosen[[i]] <- candidates[[k]]
      candidate_sizes[[k]] <- NA
    }
  }
  chosen
}

# The error table, in the order in which it was computed, and the settings behind it.
# `passed` are settings that the notebook was seen to use, and `guessed` are less certain.
outcome <- function() {
  table <- error_table()
  if (is.null(table)) {
    return(NULL)
  }
  fits <- calls_for("logistic", table[, 1])
  if (all(lengths(fits) > 0)) {
    in_order <- order(vapply(fits, `[[`, 0, "number"))
    table <- table[in_order, , drop = FALSE]
    fits <- fits[in_order]
  }
  experiment$fits <- fits
  experiment$classifications <- calls_for("bayesian", table[, 1])

  fit <- fits[[1]]
  classification <- experiment$classifications[[1]]
  first <- if (is.null(fit)) classification else fit
  passed <- c(by_role(fit), by_role(prediction_from(fit)), by_role(classification))
  passed <- Filter(is_single, passed[intersect(setting_names, names(passed))])
  guessed <- if (is.null(first)) global_settings() else first$before$globals
  if (!is.null(fit)) {
    read_as_global <- plain_name(names(guessed)) %in% plain_name(all.names(body(fit$f)))
    passed <- c(passed, guessed[read_as_global & !names(guessed) %in% names(passed)])
  }

  seedings <- calls_to("set.seed")
  if (!is.null(first)) {
    seedings <- Filter(function(call) call$number < first$number, seedings)
  }
  passed$seed <- last(seedings)$arguments$seed
  guessed$label <- label_column(by_role(first))
  state <- if (is.null(first)) globalenv()$.Random.seed else first$before$random_seed
  rounding <- isTRUE(state[1] < 10000) # The ten thousands of this code name the sampler.
  plain <- function(settings) lapply(Filter(is_single, settings), as.vector)
  list(table = table, passed = plain(passed), guessed = plain(guessed), rounding = rounding)
}

prediction_from <- function(fit) {
  if (!is.null(fit)) {
    later <- Filter(function(call) call$number > fit$number, calls_to("predict"))
    Find(function(call) identical(by_role(call)$w, fit$value), later)
  }
}

tables_read <- function() {
  Filter(function(call) is.data.frame(call$value), calls_to(c("read.csv", "read.csv2", "read.table")))
}

label_column <- function(values) {
  for (call in tables_read()) {
    labels <- as.vector(values$train.label)
    is_label <- function(column) identical(as.vector(head(column, length(labels))), labels)
    found <- setdiff(names(Filter(is_label, call$value)), colnames(values$train.data))
    if (length(labels) && length(found) == 1) {
      return(found)
    }
  }
}

# The notebook's reading of a file that has one of these names, or the reason why there is none.
part_read <- function(names, features, label, rows) {
  names_it <- function(call) is_single(call$arguments$file) && basename(call$arguments$file) %in% names
  call <- last(Filter(names_it, tables_read()))
  if (is.null(call)) {
    return("the notebook was not seen to read it")
  }
  part_of(call$value, features, label, rows)
}

# The stages that were seen at the i-th size.
stages_seen <- function(i, features, test_rows, c0) {
  fit <- experiment$fits[[i]]
  classification <- experiment$classifications[[i]]
  prediction <- prediction_from(fit)
  numbers <- function(tables) {
    matrices <- lapply(Filter(is_table, tables), function(table) unname(as.matrix(table)))
    unique(Filter(is.numeric, matrices))
  }
  stages <- list(
    train_scaled = numbers(list(by_role(fit)$train.data, by_role(classification)$train.data)),
    test_scaled = numbers(list(by_role(classification)$test.data))
  )
  stages$random_seed <- fit$random_seed
  experiment$refit <- NULL
  if (is.numeric(fit$value) && length(fit$value) == features + 1) {
    stages$weights <- as.numeric(fit$value)
    experiment$refit <- shortened(fit)
    experiment$random_seed <- fit$before$random_seed
  }
  if (length(prediction$value) == test_rows && is.atomic(prediction$value)) {
    stages$test_scaled <- unique(c(stages$test_scaled, numbers(list(by_role(prediction)$X))))
    stages$logistic_c0 <- as.numeric(as.vector(prediction$value) == c0)
  }
  c(stages, gaussians_seen(classification))
}

# A function that repeats a call to logistic with another tau.max, if it is an argument or a global.
shortened <- function(fit) {
  argument <- arguments_by_name(fit$f, "tau.max")
  if (is.na(argument)) {
    argument <- names(formals(fit$f))[match("tau.max", roles$logistic)]
  }
  is_argument <- "tau.max" %in% names(by_role(fit))
  if (!is_argument && !"tau.max" %in% all.names(body(fit$f))) {
    return(NULL)
  }
  function(tau_max) {
    f <- fit$f
    environment(f) <- list2env(list(tau.max = tau_max), parent = environment(f))
    if (is_argument) fit$arguments[[argument]] <- tau_max
    suppressWarnings(do.call(f, fit$arguments))
  }
}

# What a call to bayesian passed to dmvnorm for the test rows, in the order of the calls.
gaussians_seen <- function(classification) {
  test <- by_role(classification)$test.data
  inside <- function(call) {
    call$number > classification$before$calls && call$number < classification$number &&
      identical(call$arguments$x, test) && !isTRUE(call$arguments$log)
  }
  densities <- if (!is.null(test)) tail(Filter(inside, calls_to("dmvnorm")), 2)
  if (length(densities) != 2) {
    return(list())
  }
  rows <- function(get) unname(do.call(rbind, lapply(densities, function(call) as.numeric(get(call)))))
  stages <- list(densities = rows(function(call) call$value))
  stages$means <- rows(function(call) call$arguments$mean)
  sigmas <- unique(lapply(densities, function(call) unname(as.matrix(call$arguments$sigma))))
  stages$covariance <- do.call(rbind, sigmas) * 1
  priors <- densities[[1]]$before$priors
  if (is.numeric(priors) && length(priors) == 2) stages$priors <- unname(priors)
  stages
}
