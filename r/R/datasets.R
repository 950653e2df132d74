# From frames and matrices to the library's datasets.

is_sparse <- function(x) methods::is(x, "sparseMatrix")

check_rows <- function(x, what) {
  if (!is.data.frame(x) && !is.matrix(x) && !methods::is(x, "Matrix")) {
    fail(what, " must be a data frame or a matrix, and is of the class ", class(x)[1])
  }
  if (nrow(x) == 0) fail(what, " has no rows")
  if (ncol(x) == 0) fail(what, " has no columns")
}

usual_names <- function(x) colnames(x) %||% paste0("x", seq_len(ncol(x)) - 1)

as_frame <- function(x) {
  if (is.data.frame(x)) return(as.data.frame(x))
  stats::setNames(as.data.frame(as.matrix(x)), usual_names(x))
}

cell_texts <- function(values) {
  if (inherits(values, "POSIXt")) return(format(values, "%Y-%m-%d %H:%M:%S"))
  if (!inherits(values, "difftime")) return(as.character(values))
  ifelse(is.na(values), NA, paste(exact_text(as.numeric(values, units = "secs")), "s"))
}

# As read_frame takes it.
sheet_column <- function(values, name) {
  if (is.numeric(values) || is.logical(values)) return(as.double(values))
  if (is.list(values) && !inherits(values, "POSIXlt")) fail("the column '", name, "' is a list")
  cells <- cell_texts(values)
  texts <- unique(cells[!is.na(cells)])
  list(texts, match(cells, texts, nomatch = 0L) - 1L, is.factor(values))
}

# A variable such as poly(x, 2) has several columns.
flat_columns <- function(variables) {
  parts <- Map(function(values, name) {
    if (NCOL(values) == 1) return(stats::setNames(list(values), name))
    columns <- lapply(seq_len(ncol(values)), function(column) values[, column])
    stats::setNames(columns, paste0(name, colnames(values) %||% seq_along(columns)))
  }, variables, names(variables))
  do.call(c, unname(parts))
}

# Numbers are values, and anything else is classes.
labels_of <- function(y, name) {
  if (NCOL(y) != 1 || is.list(y)) fail("the response must be one column of classes or numbers")
  if (is.numeric(y)) return(list(name = name, numbers = as.double(y), classes = NULL))
  y <- factor(y, exclude = NULL)
  list(name = name, numbers = as.double(y) - 1, classes = levels(y))
}

table_dataset <- function(variables, purpose, guide, labels, settings) {
  columns <- flat_columns(variables)
  if (!length(columns)) fail("there is no column to learn from")
  columns <- Map(sheet_column, columns, names(columns))
  with_options(settings, function(options) .Call(C_read_frame, columns, purpose, guide, labels, options))
}

array_dataset <- function(x, labels = NULL) {
  if (is_sparse(x)) {
    rows <- methods::as(methods::as(methods::as(x, "dMatrix"), "generalMatrix"), "RsparseMatrix")
    data <- .Call(C_read_sparse, rows@x, rows@j, rows@p, ncol(x))
  } else {
    x <- as.matrix(x)
    if (!is.numeric(x) && !is.logical(x)) fail("the matrix must have numbers; pass a data frame instead")
    storage.mode(x) <- "double"
    data <- .Call(C_read_dense, x)
  }
  if (!is.null(colnames(x))) .Call(C_name_columns, data, colnames(x))
  if (!is.null(labels)) .Call(C_set_labels, data, labels$numbers, labels$classes)
  data
}

set_keys <- function(data, keys) {
  for (key in names(Filter(length, keys))) {
    texts <- cell_texts(keys[[key]])
    .Call(C_set_key, data, key, replace(texts, is.na(texts), "?"))
  }
  data
}
