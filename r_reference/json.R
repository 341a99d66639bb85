# JSON with a line for each vector or matrix row. Seventeen digits fix a double to the bit.
# NA and the infinities are written as Python's json module reads them.

to_json <- function(x, indent = "") {
  inner <- paste0(indent, " ")
  block <- function(open, items, close) {
    paste0(open, "\n", paste0(inner, items, collapse = ",\n"), "\n", indent, close)
  }
  if (is.list(x)) {
    items <- vapply(x, to_json, "", inner)
    if (is.null(names(x))) block("[", items, "]") else block("{", paste0('"', names(x), '": ', items), "}")
  } else if (is.matrix(x)) {
    block("[", apply(x, 1, json_array), "]")
  } else if (length(x) == 1) {
    json_values(x)
  } else {
    json_array(x)
  }
}

json_array <- function(x) paste0("[", paste(json_values(x), collapse = ", "), "]")

json_values <- function(x) {
  if (is.character(x)) {
    return(paste0('"', x, '"'))
  }
  ifelse(is.na(x), "NaN", sub("Inf", "Infinity", sprintf("%.17g", as.numeric(x))))
}
