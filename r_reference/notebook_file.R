# Reading and running a user's notebook, so that errors and warnings name their place in it.

setting_names <- c("c0", "c1", "epsilon", "eta", "tau.max")
statements <- list() # Each has its `code`, its `cell`, its `srcref`, and its `place` for messages.
warnings_seen <- character()

# A cell has `lines`, a `name`, and `wanted` and `tolerant`, which are R code for its options.
parse_cells <- function(cells) {
  for (cell in cells) {
    file <- srcfilecopy(cell$name, cell$lines)
    file$from_notebook <- TRUE
    code <- tryCatch(
      parse(text = cell$lines, srcfile = file, keep.source = TRUE, encoding = "UTF-8"),
      error = function(error) stop("at ", conditionMessage(error), call. = FALSE)
    )
    for (i in seq_along(code)) {
      srcref <- attr(code, "srcref")[[i]]
      statement <- list(code = code[[i]], cell = cell, srcref = srcref, place = place_of(srcref))
      statements[[length(statements) + 1]] <<- statement
    }
  }
}

place_of <- function(srcref) {
  paste0(attr(srcref, "srcfile")$filename, ", line ", srcref[[1]])
}

# The innermost line of the notebook that is being run.
current_place <- function(outermost) {
  srcrefs <- lapply(sys.calls(), attr, "srcref")
  ours <- Filter(function(srcref) isTRUE(attr(srcref, "srcfile")$from_notebook), srcrefs)
  if (length(ours)) place_of(ours[[length(ours)]]) else outermost
}

describe <- function(condition, outermost) {
  call <- conditionCall(condition)
  # Where the notebook's code is in no function of its own, R names one of these tools.
  if (is_call_to(call, c("withVisible", "with_handlers"))) condition$call <- NULL
  paste0("at ", current_place(outermost), ": ", .pyport$condition_text(condition))
}

with_places <- function(place, code) {
  failure <- NULL
  tryCatch(
    withCallingHandlers(
      code,
      error = function(condition) failure <<- describe(condition, place),
      warning = function(condition) {
        if (getOption("warn") < 2) {
          warnings_seen <<- union(warnings_seen, describe(condition, place))
          tryInvokeRestart("muffleWarning")
        }
      }
    ),
    error = function(condition) stop(failure %||% describe(condition, place), call. = FALSE)
  )
}

chunk_option <- function(statement, name) {
  with_places(statement$place, {
    value <- eval(str2lang(statement$cell[[name]]), globalenv())
    if (is.logical(value)) isTRUE(value) else stop("eval and error must be TRUE or FALSE", call. = FALSE)
  })
}

# Unlike `eval`, `do.call` adds no frame to the global environment, so that `sys.nframe` and
# `return` behave as they do in a script.
run_statement <- function(statement) {
  # R's compiler keeps the line numbers within code only if the whole of it has one.
  block <- structure(call("{", statement$code), srcref = list(statement$srcref, statement$srcref))
  with_places(statement$place, {
    result <- do.call(withVisible, list(block), envir = globalenv())
    if (result$visible) do.call(print, list(result$value), quote = TRUE, envir = globalenv())
  })
}

is_call_to <- .pyport$is_call_to

assigns_variable <- function(code) .pyport$is_assignment(code) && is.name(code[[2]])

# Whether a statement only defines a function or a constant, or attaches a package that is there.
# The experiment's own settings are no such constants.
is_definition <- function(statement) {
  code <- statement$code
  if (is_call_to(code, c("library", "require")) && length(code) == 2) {
    return(nzchar(system.file(package = as.character(code[[2]])[[1]])))
  }
  if (!assigns_variable(code)) {
    return(FALSE)
  }
  is_constant <- all(all.names(code[[3]]) %in% c("+", "-", "*", "/", "^", "(", "c"))
  is_setting <- !is.na(names_for(as.character(code[[2]]), setting_names))
  is_call_to(code[[3]], "function") || (is_constant && !is_setting)
}

# Runs the definitions alone, and says whether they include a classifier.
define_functions <- function() {
  library(mvtnorm)
  for (statement in Filter(is_definition, statements)) {
    if (chunk_option(statement, "wanted")) run_statement(statement)
  }
  is_defined("logistic") || is_defined("bayesian")
}

stages_with_places <- function(size) with_places(paste("size", size), stages_at(size))

places_beyond_definitions <- function() places_of(!vapply(statements, is_definition, TRUE))

# The lines of each stretch of the chosen statements.
places_of <- function(chosen) {
  cells <- vapply(statements, function(statement) statement$cell$name, "")
  lengths <- rle(paste(cells, chosen))$lengths
  stretches <- split(statements[chosen], rep(seq_along(lengths), lengths)[chosen])
  lapply(unname(stretches), function(stretch) {
    lines <- range(unlist(lapply(stretch, function(statement) statement$srcref[c(1, 3)])))
    if (lines[[1]] == lines[[2]]) {
      return(stretch[[1]]$place)
    }
    sprintf("%s, lines %d to %d", stretch[[1]]$cell$name, lines[[1]], lines[[2]])
  })
}
