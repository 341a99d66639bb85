# Watching the calls to a function, without changing what they do. Part of `.pyport`.
#
# A wrapper would stand between the caller and the function, which parent.frame, match.call and
# UseMethod would notice. So the function's own body gains a step at each end. The first holds on
# to the arguments' promises, and the last reads those that the call has evaluated.

# A copy of `f` that reports its calls. `before_call` gets the frame. `on_call` gets a list of
# `f`, `frame`, `arguments`, `before` (the value of `before_call`), `returned` and `value`.
traced <- function(f, on_call, before_call = function(frame) NULL) {
  original <- f
  if (is.primitive(f)) f <- as_closure(f)
  changed_in_place <- assigned_into(body(f))
  asks_if_missing <- "missing" %in% all.names(body(f))
  under_way <- utils::hashtab("address")

  enter <- function() {
    frame <- parent.frame()
    held <- hold_arguments(names(formals(f)), frame, changed_in_place, asks_if_missing)
    utils::sethash(under_way, frame, list(held = held, before = before_call(frame)))
  }
  leave <- function() {
    frame <- parent.frame()
    entry <- utils::gethash(under_way, frame)
    if (!utils::remhash(under_way, frame)) {
      return()
    }
    value <- returnValue(under_way)
    returned <- !identical(value, under_way)
    on_call(list(
      f = original, frame = frame, arguments = used_arguments(entry$held, frame),
      before = entry$before, returned = returned, value = if (returned) value
    ))
  }
  # The function's own on.exit would cancel ours, so ours is added again after it.
  on_exit <- function(expr = NULL, add = FALSE, after = TRUE) {
    do.call(on.exit, list(substitute(expr), add, after), envir = parent.frame())
    do.call(on.exit, list(as.call(list(leave)), TRUE), envir = parent.frame())
  }

  code <- body(f)
  if ("on.exit" %in% all.names(code)) { # Only then, since it loses the code's line numbers.
    code <- do.call(substitute, list(code, list(on.exit = on_exit)))
  }
  steps <- call("{", as.call(list(on_exit)), as.call(list(enter)), code)
  if (!is.null(attr(f, "srcref"))) { # Or else the compiler would drop the inner line numbers too.
    attr(steps, "srcref") <- rep(list(attr(f, "srcref")), length(steps))
  }
  copy <- as.function(c(formals(f), steps), environment(f))
  attributes(copy) <- c(attributes(f), list(traced = TRUE))
  asS4(copy, isS4(f), complete = FALSE)
}

is_traced <- function(f) isTRUE(attr(f, "traced"))

# Only a primitive that takes plain values behaves the same inside a closure.
as_closure <- function(primitive) {
  takes_values <- typeof(primitive) == "builtin" && length(formals(args(primitive))) > 0
  if (!takes_values && !any(vapply(c(log, rep, round, signif), identical, NA, primitive))) {
    stop("it is part of R's language, and cannot be traced", call. = FALSE)
  }
  as.function(c(alist(... = ), as.call(list(primitive, quote(...)))))
}

# The variables that `code` assigns to a part of, as in x[1] <- 0.
assigned_into <- function(code) {
  if (!is.call(code)) {
    return(NULL)
  }
  own <- if (is_assignment(code) && is.call(code[[2]])) all.vars(code[[2]])[1]
  c(own, unlist(lapply(code, assigned_into)))
}

# The arguments of a call that has just begun: for each, its `promise` and whether it was `passed`.
hold_arguments <- function(names, frame, changed_in_place, asks_if_missing) {
  held <- list()
  for (name in names) {
    promise <- bindings(name, frame) # In a list, since a variable that held it would evaluate it.
    if (identical(promise[[1]], quote(expr = ))) next
    passed <- !do.call(missing, list(as.name(name)), envir = frame)
    if (name %in% changed_in_place && typeof(promise[[1]]) == "promise") {
      # R overwrites a value that only one promise holds, so a second is put around the first.
      # That also clears the mark of a default, so where missing() may ask, it goes unreported.
      if (!passed && asks_if_missing) next
      .Internal(delayedAssign(name, promise[[1]], frame, frame))
    }
    held[[name]] <- list(promise = promise, passed = passed)
  }
  held
}

# The values of the arguments that the call has used, by name.
used_arguments <- function(held, frame) {
  values <- list()
  for (name in names(held)) {
    promise <- held[[name]]$promise
    if (name == "...") {
      dots <- copy_of_dots(promise[[1]])
      for (i in Filter(function(i) is_used(dots[i], passed = TRUE), seq_along(dots))) {
        value <- do.call(...elt, list(i), envir = frame)
        values <- c(values, stats::setNames(list(value), names(dots)[i]))
      }
    } else if (is_used(promise, held[[name]]$passed)) {
      is_promise <- typeof(promise[[1]]) == "promise"
      values[name] <- if (is_promise) list(.Internal(eval(promise[[1]], frame, NULL))) else promise
    }
  }
  values
}

# Those of the variables in `frame` whose values can be read without evaluating anything.
known_values <- function(names, frame) {
  held <- hold_arguments(intersect(names, names(frame)), frame, NULL, asks_if_missing = FALSE)
  used_arguments(held, frame)
}

# R has no function that looks into a promise or into `...` without evaluating it. Their serialized
# form shows them, as the manual "R Internals" lays out: a header, and then each object's flags.
header_bytes <- 14
serialized <- function(object) {
  suppressWarnings(serialize(object, NULL, version = 2, refhook = function(environment) ""))
}

copy_of_dots <- function(dots) {
  bytes <- serialized(dots)
  bytes[header_bytes + 4] <- as.raw(2) # The type of a pairlist, which differs in nothing else.
  as.list(unserialize(bytes, refhook = function(name) emptyenv()))
}

is_used <- function(promise, passed) {
  # Compiled code passes a constant bare, and its use leaves no mark. So all constants count.
  code <- list(do.call(substitute, list(quote(x), list(x = promise[[1]]))))
  if (passed && !is.language(code[[1]])) {
    return(TRUE)
  }
  if (typeof(promise[[1]]) != "promise") {
    return(!identical(promise[[1]], quote(expr = ))) # An empty place in `...`.
  }
  # A promise that still waits has an environment as its tag, and the mark of an unbound value.
  bytes <- serialized(unname(promise))
  list_bytes <- 8
  flags <- readBin(bytes[header_bytes + list_bytes + 1:4], "integer", endian = "big")
  has_tag <- bitwAnd(flags, 2^10) != 0
  unbound <- as.raw(c(0, 0, 0, 252))
  !has_tag || length(grepRaw(unbound, bytes, fixed = TRUE)) == 0
}

# The arguments and value of each call that `code` makes to the function `name`.
trace_calls <- function(name, code) {
  home <- globalenv()
  calls <- list()
  entered <- 0
  count <- function(frame) entered <<- entered + 1
  keep <- function(call) {
    if (call$returned) calls[[call$before]] <<- call[c("arguments", "value")]
  }
  watch <- function(value) if (is.function(value)) traced(value, keep, count) else value

  # An active binding, so that a function which the code defines anew is watched too.
  own <- mget(intersect(name, names(home)), home)
  shown <- watch(get(name, home, mode = "function"))
  rm(list = names(own), envir = home)
  makeActiveBinding(name, env = home, function(value) {
    if (!missing(value)) {
      own[name] <<- list(value)
      shown <<- watch(value)
    }
    shown
  })
  on.exit(if (name %in% names(home) && bindingIsActive(name, home)) {
    rm(list = name, envir = home)
    list2env(own, home)
  })
  at_top_level(code)
  Filter(Negate(is.null), calls) # A call that stopped with an error has no value.
}
