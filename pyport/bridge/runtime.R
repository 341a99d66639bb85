# What the worker loads into R, as `.pyport`. sexp.R and tracing.R are its other parts.

condition_text <- function(condition) {
  text <- paste(conditionMessage(condition), collapse = "\n")
  call <- conditionCall(condition)
  from_top_level <- !is.call(call) || identical(call[[1]], quote(eval)) ||
    identical(call[[1]], withVisible)
  if (from_top_level) text else paste0("in ", deparse(call, nlines = 1), ": ", text)
}

# Bytes that are not UTF-8 are spelt out.
readable <- function(text) iconv(enc2utf8(as.character(text)), "UTF-8", "UTF-8", sub = "byte")

is_call_to <- function(code, names) {
  is.call(code) && is.name(code[[1]]) && as.character(code[[1]]) %in% names
}

is_assignment <- function(code) is_call_to(code, c("<-", "=", "<<-"))

# What `names` are bound to in `home`. An argument or a lent variable comes as its promise.
bindings <- function(names, home) .Internal(getVarsFromFrame(names, home, FALSE))

# Runs code as the console would. The variables are global until it ends or assigns to them.
# Each is lent as a promise, which any assignment replaces, even one of the same value.
run <- function(code, variables) {
  home <- globalenv()
  hidden <- mget(intersect(names(variables), names(home)), home)
  for (name in names(variables)) {
    eval(call("delayedAssign", name, call("quote", variables[[name]]), baseenv(), home))
  }
  on.exit(for (name in intersect(names(variables), names(home))) {
    if (typeof(bindings(name, home)[[1]]) == "promise") {
      rm(list = name, envir = home)
      list2env(hidden[names(hidden) == name], home)
    }
  })
  at_top_level(code)
}

# Unlike eval, do.call adds no frame for sys.nframe() to count or for return() to leave.
at_top_level <- function(code) {
  result <- list(value = NULL, visible = TRUE)
  for (statement in parse(text = code, keep.source = FALSE, encoding = "UTF-8")) {
    result <- do.call(withVisible, list(statement), envir = globalenv())
    if (is_assignment(statement)) result["value"] <- list(NULL)
  }
  result
}

evaluate <- function(code, names, values) {
  warnings <- character()
  note_warning <- function(condition) {
    if (getOption("warn") < 2) { # From 2 up, R makes it an error.
      warnings <<- union(warnings, condition_text(condition))
      tryInvokeRestart("muffleWarning")
    }
  }
  # Scripts pass a caught error on with message(e) or warning(e), and that does not stop R.
  on_error <- function(condition) {
    is_raised <- any(vapply(c(stop, .handleSimpleError), identical, NA, sys.function(-1)))
    passed_on_as <- if (is_raised) "" else computeRestarts()[[1]]$name
    switch(passed_on_as,
      muffleMessage = NULL,
      muffleWarning = note_warning(condition),
      invokeRestart("end_request", condition)
    )
  }
  failed <- function(condition) list(visible = FALSE, error = condition_text(condition))
  result <- tryCatch(
    withRestarts(
      withCallingHandlers(
        run(code, stats::setNames(values, names)),
        warning = note_warning, error = on_error
      ),
      end_request = failed
    ),
    stackOverflowError = failed # It leaves no room for on_error.
  )
  list(result$value, result$visible, readable(result$error), readable(warnings))
}

# Replaces a package's function there, and wherever it has been imported or attached.
replace_function <- function(package, name, replacement) {
  force(replacement) # It may be made from the original.
  original <- asNamespace(package)[[name]]
  imports <- lapply(loadedNamespaces(), function(loaded) parent.env(asNamespace(loaded)))
  for (home in c(asNamespace(package), imports, lapply(search(), as.environment))) {
    if (identical(home[[name]], original)) {
      unlockBinding(name, home)
      assign(name, replacement, home)
      lockBinding(name, home)
    }
  }
}

disarm_package_managers <- function() {
  for (name in c("install.packages", "update.packages", "remove.packages")) {
    skip <- eval(bquote(function(...) {
      warning(.(name), " was skipped, since the pinned R is never changed", call. = FALSE)
    }), baseenv())
    replace_function("utils", name, skip)
  }
}

# Calls set.seed. Given a sampler, it also chooses that and R's default generators. Its value is
# R's three kinds, if they were left alone and are not the default ones.
seed <- function(seed, sample_kind = NULL) {
  if (!is.null(sample_kind)) {
    sampler <- c(rejection = "Rejection", rounding = "Rounding")[[sample_kind]]
    return(suppressWarnings(set.seed(seed, "Mersenne-Twister", "Inversion", sampler)))
  }
  set.seed(seed)
  if (!identical(RNGkind(), c("Mersenne-Twister", "Inversion", "Rejection"))) RNGkind()
}

describe <- function() {
  paths <- list.files(.libPaths(), full.names = TRUE)
  paths <- file.path(paths[!duplicated(basename(paths))], "DESCRIPTION")
  fields <- lapply(paths[file.exists(paths)], read.dcf, c("Package", "Version", "Priority"))
  installed <- do.call(rbind, fields)
  added <- installed[!installed[, "Priority"] %in% "base", , drop = FALSE]
  list(
    version = as.character(getRversion()),
    platform = paste(R.version$arch, R.version$os),
    blas = basename(extSoftVersion()[["BLAS"]]),
    lapack = La_version(),
    packages = as.list(stats::setNames(added[, "Version"], added[, "Package"]))
  )
}

# What is done once, before any fork. `packages` are in lower case.
prepare <- function(pinned, packages, setup) {
  tools <- parent.env(environment())
  tools$is_pinned <- pinned
  if (pinned) disarm_package_managers()
  installed <- list.files(.libPaths())
  for (package in installed[tolower(installed) %in% packages]) {
    requireNamespace(package, quietly = TRUE) # If it fails, the code that needs it will say why.
  }
  busy <- c("evaluate", "run", "at_top_level", "is_assignment", "is_call_to", "readable", "bindings")
  for (name in busy) tools[[name]] <- compiler::cmpfun(tools[[name]]) # Or else each fork would.
  at_top_level(setup)
  unlink(tempdir(), recursive = TRUE) # So that each fork makes its own.
}

start <- function(folder) {
  tempdir(check = TRUE)
  if (is_pinned) { # Other installers, such as remotes, then write to a scratch library.
    scratch <- file.path(tempdir(), "library")
    dir.create(scratch)
    .libPaths(c(scratch, .Library), include.site = FALSE)
    Sys.setenv(R_LIBS = scratch)
  }
  setwd(folder)
  set.seed(0)
}

finish <- function() {
  try(grDevices::graphics.off())
  if (length(getAllConnections()) > 3) try(closeAllConnections()) # It collects garbage, slowly.
}

# A figure that is not saved goes nowhere, not to Rplots.pdf.
options(device = function(...) grDevices::pdf(NULL))
