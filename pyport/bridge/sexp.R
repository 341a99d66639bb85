# The steps of sexp.py that R does best. An object that may be code comes in a list of one, the
# box, since rpy2 would evaluate it if it were passed bare. Part of `.pyport`.

type <- function(box) if (isS4(box[[1]])) "S4" else typeof(box[[1]])

# NULL unless every string is UTF-8, or is marked as Latin-1.
as_utf8 <- function(text) {
  attributes(text) <- NULL
  is_latin1 <- Encoding(text) == "latin1"
  text[is_latin1] <- enc2utf8(text[is_latin1])
  if (!all(validUTF8(text))) {
    return(NULL)
  }
  Encoding(text) <- "UTF-8"
  text
}

# Whether the class's own as.double() gives the stored numbers. The method of integer64 is in a
# package that need not be loaded, so that class is also known by name.
stores_its_values <- function(x) {
  values <- tryCatch(
    suppressWarnings(do.call(as.double, list(x), envir = globalenv())), # Where methods are seen.
    error = function(e) NULL
  )
  identical(as.vector(unclass(values)), as.double(unclass(x))) && !inherits(x, "integer64")
}

# The vector with no attributes, and each complex number as two doubles.
flat <- function(x) {
  attributes(x) <- NULL
  if (is.complex(x)) c(rbind(Re(x), Im(x))) else x
}

from_pairs <- function(x) {
  pairs <- matrix(x, nrow = 2)
  complex(real = pairs[1, ], imaginary = pairs[2, ])
}

# The environments that mean the same in every R.
fixed_environments <- list(R_GlobalEnv = globalenv(), R_EmptyEnv = emptyenv(), base = baseenv())

# One text from which `from_text` makes the same call, name or environment, if there is one.
as_text <- function(box) {
  if (is.environment(box[[1]])) {
    return(names(Filter(function(home) identical(home, box[[1]]), fixed_environments)))
  }
  tryCatch(
    {
      code <- box[[1]]
      attributes(code) <- NULL
      text <- deparse(code, width.cutoff = 500, backtick = TRUE, nlines = 1)
      text[validUTF8(text) && identical(str2lang(text), code)]
    },
    error = function(e) character()
  )
}

# The code is parsed, and never run.
from_text <- function(text, type) {
  if (type == "environment") fixed_environments[[text]] else str2lang(text)
}

with_attributes <- function(box, names, values) {
  names(values) <- names
  rows <- values[["row.names"]]
  if (identical(rows, seq_along(rows))) { # Stored as numbers, they would not count as automatic.
    values[["row.names"]] <- .set_row_names(length(rows))
  }
  `attributes<-`(box[[1]], values)
}
