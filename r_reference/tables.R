# Finding the data and the error rates among R's tables.

is_table <- function(value) is.data.frame(value) || is.matrix(value)

# R's own reading of a file, as `columns_of` gives it.
read_columns <- function(path, options, columns, rows) {
  table <- tryCatch(
    suppressWarnings(do.call(read.csv, c(list(path, check.names = FALSE), options))),
    error = conditionMessage
  )
  if (is.character(table)) sprintf("read.csv stops (%s)", table) else columns_of(table, columns, rows)
}

# The features and then the label, or the reason why the table is not like the port's.
columns_of <- function(table, columns, rows) {
  found <- match(columns, trimws(names(table)))
  found[is.na(found)] <- match(make.names(columns), names(table))[is.na(found)]
  if (anyNA(found)) {
    return("read.csv finds other columns")
  }
  if (nrow(table) != rows) {
    return(sprintf("read.csv finds %d rows, not %d", nrow(table), rows))
  }
  features <- table[head(found, -1)]
  if (!all(vapply(features, function(column) is.numeric(column) || is.logical(column), TRUE))) {
    return("read.csv takes some numbers for text")
  }
  label <- as.vector(table[[tail(found, 1)]])
  setNames(list2DF(c(lapply(features, as.numeric), list(label))), columns)
}

# The table `Error` among these values, or else the only one that names both classifiers.
error_table <- function(values) {
  if (is_table(values[["Error"]])) {
    return(error_columns(values[["Error"]]))
  }
  tables <- lapply(Filter(is_table, values), error_columns)
  tables <- unique(Filter(function(table) length(table) && !table$by_position, tables))
  if (length(tables) == 1) tables[[1]]
}

# The sizes, the Bayesian errors and the logistic errors. Each is the column with the notebook's own
# name, or else the first whose name suggests it, or else the first that is left.
error_columns <- function(table) {
  columns <- Filter(Negate(is.null), lapply(as.data.frame(table), as_numbers))
  suggests <- function(pattern) grepl(pattern, names(columns), ignore.case = TRUE)
  bayesian <- suggests("bayes|[lg]da|gauss|generative|discriminant")
  logistic <- suggests("logi|regress|logreg|glm|sgd|^lr")
  neither <- !bayesian & !logistic
  size <- neither & suggests("len|size|^n$")

  found <- match(c("Train.len", "Bayesian", "Logistic.Regression"), make.names(names(columns)))
  suggested <- c(which(size)[1], which(bayesian & !logistic)[1], which(logistic & !bayesian)[1])
  found[is.na(found)] <- suggested[is.na(found)]
  by_position <- is.na(found)
  found[by_position] <- setdiff(which(neither), found)[seq_len(sum(by_position))]
  if (!anyNA(found)) {
    values <- unname(do.call(cbind, columns[found]))
    list(values = values, names = as.list(names(columns)[found]), by_position = any(by_position[-1]))
  }
}

# Text and factors count if they spell numbers, as sizes may that are made ready for a plot.
as_numbers <- function(column) {
  if (is.atomic(column) && is.null(dim(column))) {
    numbers <- suppressWarnings(as.numeric(as.vector(column)))
    if (all(is.na(numbers) == is.na(column))) numbers
  }
}
