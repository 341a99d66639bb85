# Runs a whole notebook, and keeps a record of what it does. seen.R reads the record.

calls <- list() # The watched calls, in the order in which they ended.
draws <- list() # For each statement that drew random numbers, what it left behind.
interruptions <- list() # The errors that were caught, and a quit that fails or comes early.
seeding <- list() # The last `seed` that was set, and the `stream` that it gave.
running <- 0 # The number of the statement.
workspace <- NULL # The frame of the outermost function that this statement was seen to be in.

# Returns the places that a call to quit left out.
run_notebook <- function() {
  watch_r()
  until_quit <- function(code) withRestarts(code, quit_notebook = function() NULL)
  until_quit(for (number in seq_along(statements)) {
    running <<- number
    statements[[number]]$code <<- with_watched_definitions(statements[[number]]$code)
    if (chunk_option(statements[[number]], "wanted")) watch_statement(statements[[number]])
  })
  until_quit(if (is_defined(".Last")) run_statement(list(code = quote(.Last()), place = "its end")))
  places_of(seq_along(statements) > running)
}

watch_statement <- function(statement) {
  for (name in Filter(is_defined, names(roles))) { # The last statement may have sourced it.
    assign(name, watched(name, globalenv()[[name]]), globalenv())
  }
  workspace <<- NULL
  stream_before <- stream()
  on.exit(if (!identical(stream(), stream_before) && !identical(stream(), seeding$stream)) {
    variables <- c(values_in(workspace, setting_names), values_in(globalenv(), setting_names))
    draws[[length(draws) + 1]] <<- list(
      statement = running, stream = stream(), seeded = seeded(), workspace = workspace, variables = variables
    )
  })
  if (!chunk_option(statement, "tolerant")) {
    return(run_statement(statement))
  }
  tryCatch(run_statement(statement), error = function(error) {
    warnings_seen <<- union(warnings_seen, conditionMessage(error))
    interrupted(paste("went on after an error", conditionMessage(error)), may_be_in_loop = TRUE)
  })
}

# R's own functions are replaced where they live, so that `base::set.seed` is seen too.
watch_r <- function() {
  replace_function <- .pyport$replace_function
  note_seed <- function(call) seeding <<- list(seed = call$arguments$seed, stream = stream())
  replace_function("base", "set.seed", .pyport$traced(set.seed, note_seed))
  replace_function("utils", "read.table", watched("read.table", utils::read.table))
  if (requireNamespace("mvtnorm", quietly = TRUE)) {
    replace_function("mvtnorm", "dmvnorm", watched("dmvnorm", mvtnorm::dmvnorm))
  }
  replace_function("base", "try", catcher(try))
  replace_function("base", "tryCatch", catcher(tryCatch, handlers_exit = TRUE))
  replace_function("base", "withCallingHandlers", catcher(withCallingHandlers))
  replace_function("base", "quit", quit_notebook)
  replace_function("base", "q", quit_notebook)
  replace_function("base", "body", unwatched_body)
  replace_function("utils", "View", function(...) invisible()) # There is no screen to show it on.
}

# Calls ----

watched <- function(name, f) {
  force(name)
  if (.pyport$is_traced(f)) {
    return(f)
  }
  on_entry <- function(frame) {
    is_local <- function(other) is_users(other) && !identical(other, globalenv())
    workspace <<- Find(is_local, sys.frames())
    list(calls = length(calls), stream = stream(), seeded = seeded(), site = site())
  }
  on_exit <- function(call) {
    number <- length(calls) + 1
    details <- list(name = name, number = number, statement = running, stream = stream())
    if (name == "dmvnorm") details$priors <- priors_in_sight()
    calls[[number]] <<- c(call[c("f", "arguments", "value", "before")], details)
  }
  structure(.pyport$traced(f, on_exit, on_entry), unwatched = f)
}

# A notebook that edits a function must get the code that it wrote. R's compiler must not.
unwatched_body <- function(fun = sys.function(sys.parent())) {
  r_body(if (is_users(parent.frame())) attr(fun, "unwatched") %||% fun else fun)
}
r_body <- body

# The classifiers are watched from their definition on, even where that is inside a function.
with_watched_definitions <- function(code) {
  for (i in seq_along(code)) {
    if (is.call(code) && is.call(code[[i]])) code[[i]] <- with_watched_definitions(code[[i]])
  }
  if (assigns_variable(code) && is_call_to(code[[3]], "function") && deparse(code[[2]]) %in% names(roles)) {
    code[[3]] <- as.call(list(watched, deparse(code[[2]]), code[[3]]))
  }
  code
}

stream <- function() globalenv()$.Random.seed

seeded <- function() {
  seed <- if (is_single(seeding$seed)) as.integer(seeding$seed)
  c(list(sample.kind = tolower(RNGkind()[[3]])), seed = seed)
}

is_single <- function(value) is.atomic(value) && length(value) == 1 && !is.na(value)

is_users <- function(frame) identical(topenv(frame), globalenv())

# A number for the place in the code from which a call is made, which is the same all round a loop.
sites <- character()
site <- function() {
  words <- lapply(sys.calls(), function(call) c(all.names(call), attr(call, "srcref")[1:2]))
  path <- paste(c(running, unlist(words)), collapse = " ")
  sites <<- union(sites, path)
  match(path, sites)
}

priors_in_sight <- function() {
  has_priors <- function(frame) all(c("p0.hat", "p1.hat") %in% names(frame))
  unlist(values_in(Find(has_priors, sys.frames(), right = TRUE), c("p0.hat", "p1.hat")))
}

# The variables that spell these names. To evaluate one that R has not could change the program.
values_in <- function(frame, names) {
  spellings <- na.omit(names_for(names, names(frame)))
  values <- .pyport$known_values(spellings, frame)
  setNames(values, names(spellings)[match(names(values), spellings)])
}

# Interruptions ----

# Wraps a function that can catch errors, since a handler outside it would never hear of them.
# What a package raises and catches within itself, as dmvnorm does, is its own affair.
catcher <- function(original, handlers_exit = FALSE) {
  force(original)
  function(expr, ...) {
    frame <- sys.nframe()
    caller <- parent.frame()
    progress <- list(stream(), length(calls))
    note <- function(condition) {
      cuts_short <- inherits(condition, c("error", if (handlers_exit) ...names()))
      if (cuts_short && any(vapply(c(caller, sys.frames()[-seq_len(frame)]), is_users, TRUE))) {
        kind <- if (inherits(condition, "error")) "an error" else "being cut short"
        text <- paste("went on after", kind, describe(condition, statements[[running]]$place))
        interrupted(text, !runs_once(frame) || !identical(progress, list(stream(), length(calls))))
      }
    }
    overflow <- function(error) { # R leaves a full stack before it calls any handler.
      note(error)
      stop(error)
    }
    original(try_catch(with_handlers(expr, condition = note), stackOverflowError = overflow), ...)
  }
}
try_catch <- tryCatch
with_handlers <- withCallingHandlers

quit_notebook <- function(save = "default", status = 0, runLast = TRUE) {
  place <- current_place(statements[[running]]$place)
  text <- sprintf("quit with status %s at %s", toString(status), place)
  failed <- !isTRUE(status == 0)
  may_be_in_loop <- !runs_once(sys.nframe())
  if (failed || may_be_in_loop || running < length(statements)) interrupted(text, may_be_in_loop, failed)
  invokeRestart("quit_notebook")
}

interrupted <- function(text, may_be_in_loop, failed = FALSE) {
  event <- list(text = text, statement = running, may_be_in_loop = may_be_in_loop, failed = failed)
  interruptions[[length(interruptions) + 1]] <<- event
}

# Whether the call in this frame, and each that led to it, is seen to stand outside any loop.
runs_once <- function(frame) {
  parent <- sys.parents()[[frame]]
  is_top <- parent == 0 || parent >= frame
  code <- if (is_top) statements[[running]]$code else body(sys.function(parent))
  looped <- is_looped(sys.call(frame), code)
  length(looped) > 0 && !any(looped) && (is_top || runs_once(parent))
}

# For each place where `call` stands in `code`, whether that is within a loop.
is_looped <- function(call, code) {
  if (!is.call(code)) {
    return(logical())
  }
  if (identical(all.names(code), all.names(call))) {
    return(FALSE)
  }
  within <- unlist(lapply(as.list(code), function(part) is_looped(call, part)))
  within | is_call_to(code, c("for", "while", "repeat"))
}
