# Reading and running a user's notebook, so that errors and warnings name their place in it.

statements <- list() # Each has its `code`, its `cell`, its `lines`, and its `place` for messages.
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
      lines <- srcref[c(1, 3)] # The first and the last.
      statement <- list(code = code[i], cell = cell, lines = lines, place = place_of(srcref))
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

with_places <- function(place, code, tolerant = FALSE) {
  describe <- function(condition) {
    paste0("at ", current_place(place), ": ", .pyport$condition_text(condition))
  }
  failure <- NULL
  value <- tryCatch(
    withCallingHandlers(
      code,
      error = function(condition) failure <<- describe(condition),
      warning = function(condition) {
        if (getOption("warn") < 2) {
          warnings_seen <<- union(warnings_seen, describe(condition))
          tryInvokeRestart("muffleWarning")
        }
      }
    ),
    error = function(condition) {
      failure <- if (is.null(failure)) describe(condition) else failure
      if (!tolerant) stop(failure, call. = FALSE)
      warnings_seen <<- union(warnings_seen, failure)
    }
  )
  invisible(value)
}

run_statement <- function(statement) {
  option <- function(name) {
    with_places(statement$place, {
      value <- eval(str2lang(statement$cell[[name]]), globalenv())
      if (is.logical(value)) isTRUE(value) else stop("eval and error must be TRUE or FALSE", call. = FALSE)
    })
  }
  if (option("wanted")) {
    with_places(statement$place, tolerant = option("tolerant"), {
      result <- withVisible(eval(statement$code, globalenv()))
      if (result$visible) print(result$value)
    })
  }
}

is_call_to <- function(code, names) {
  is.call(code) && is.name(code[[1]]) && as.character(code[[1]]) %in% names
}

# Whether a statement only defines a function or a constant, or attaches a package that is there.
# The experiment's own settings are no such constants.
is_definition <- function(statement) {
  code <- statement$code[[1]]
  if (is_call_to(code, c("library", "require")) && length(code) == 2) {
    return(nzchar(system.file(package = as.character(code[[2]])[[1]])))
  }
  if (!is_call_to(code, c("<-", "=", "<<-")) || !is.name(code[[2]])) {
    return(FALSE)
  }
  is_constant <- all(all.names(code[[3]]) %in% c("+", "-", "*", "/", "^", "(", "c"))
  is_setting <- plain_name(as.character(code[[2]])) %in% plain_name(setting_names)
  is_call_to(code[[3]], "function") || (is_constant && !is_setting)
}

# The lines of each stretch of other statements.
places_beyond_definitions <- function() {
  defines <- vapply(statements, is_definition, TRUE)
  cells <- vapply(statements, function(statement) statement$cell$name, "")
  lengths <- rle(paste(cells, defines))$lengths
  stretches <- split(statements[!defines], rep(seq_along(lengths), lengths)[!defines])
  lapply(unname(stretches), function(stretch) {
    lines <- range(unlist(lapply(stretch, `[[`, "lines")))
    if (lines[[1]] == lines[[2]]) {
      return(stretch[[1]]$place)
    }
    sprintf("%s, lines %d to %d", stretch[[1]]$cell$name, lines[[1]], lines[[2]])
  })
}

# What the notebook calls its functions' arguments. Each is a role that a user's argument may play.
roles <- list(
  logistic = c("train.data", "train.label", "train.len", "c0", "epsilon", "eta", "tau.max"),
  predict = c("w", "X", "c0", "c1"),
  bayesian = c("train.data", "train.label", "test.data", "test.label", "c0", "c1")
)
setting_names <- c("c0", "c1", "epsilon", "eta", "tau.max")

plain_name <- function(names) tolower(gsub("[._]", "", names))

# For each role, the argument of `f` that has its name, or NA.
arguments_by_name <- function(f, roles) {
  arguments <- as.character(names(formals(f)))
  setNames(arguments[match(plain_name(roles), plain_name(arguments))], roles)
}
