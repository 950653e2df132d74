# A reader says how a model gets its dataset from the user's rows. It holds none of them.
#
#   variables    named expressions in the rows' columns; NULL to take the rows as they are
#   needs        the columns that those name
#   environment  where their functions are found: the global one or a package's, which saveRDS only names
#   called       the sources whose answers become further columns
#   width        of a matrix; NULL for a table

symbols_of <- function(names) stats::setNames(lapply(names, as.name), names)

table_reader <- function(variables, columns, environment = baseenv()) {
  needs <- intersect(unlist(lapply(variables, all.vars)), columns)
  list(variables = variables, needs = needs, environment = environment)
}

# Those of a model's terms, without its response and without any that were taken away.
terms_variables <- function(terms) {
  named <- as.list(attr(terms, "variables"))[-1]
  expressions <- as.list(attr(terms, "predvars") %||% attr(terms, "variables"))[-1]
  names(expressions) <- vapply(named, function(each) if (is.name(each)) as.character(each) else deparse1(each), "")
  if (length(attr(terms, "factors"))) expressions[rowSums(attr(terms, "factors")) > 0] else list()
}

variables_in <- function(reader, rows) {
  if (is.null(reader$variables)) return(Filter(Negate(is.list), as.list(rows)))
  lacking <- setdiff(reader$needs, names(rows))
  if (length(lacking)) fail("the data lacks the column '", lacking[1], "'")
  lapply(reader$variables, eval, rows, reader$environment)
}

# The sources may read columns, or expressions of them, that the user's own formula leaves out.
reader_with_sources <- function(reader, sources, x, response) {
  reader$called <- sources$called
  is_derived <- !vapply(sources$variables, is.name, NA)
  if (!is.null(reader$width) && (is_sparse(x) || !(any(is_derived) || anyNA(x)))) return(reader)
  columns <- setdiff(usual_names(x), response)
  own <- reader$variables %||% symbols_of(columns)
  is_at_hand <- vapply(sources$variables, function(each) all(all.vars(each) %in% columns), NA)
  further <- c(sources$variables[is_at_hand], symbols_of(columns[tolower(columns) %in% tolower(sources$columns)]))
  variables <- c(own, further)
  environment <- if (any(is_derived)) globalenv() else reader$environment %||% baseenv()
  c(table_reader(variables[!duplicated(names(variables))], columns, environment), list(called = sources$called))
}

matrix_in <- function(reader, x) {
  if (all(reader$columns %in% colnames(x)) && length(reader$columns)) x <- x[, reader$columns, drop = FALSE]
  if (ncol(x) != reader$width && !isTRUE(reader$takes_more && ncol(x) > reader$width)) {
    fail("the data has ", ncol(x), " columns, and the model has ", reader$width)
  }
  if (is.null(colnames(x))) colnames(x) <- reader$columns
  if (!length(reader$columns)) colnames(x) <- NULL
  if (is.data.frame(x)) as.matrix(x) else x
}

read_rows <- function(reader, x, purpose, guide, labels = NULL, settings = list()) {
  check_rows(x, "the data")
  if (is.null(reader$width)) {
    rows <- as_frame(x)
    variables <- c(variables_in(reader, rows), scores_of(reader$called, x))
    return(table_dataset(variables, purpose, guide, labels, settings))
  }
  x <- matrix_in(reader, x)
  scores <- scores_of(reader$called, x)
  if (length(scores)) colnames(x) <- usual_names(x)
  array_dataset(if (length(scores)) cbind(x, do.call(cbind, scores)) else x, labels)
}

reader_of_rows <- function(x) {
  check_rows(x, "x")
  if (anyDuplicated(colnames(x))) fail("two columns are named '", colnames(x)[anyDuplicated(colnames(x))], "'")
  if (is.data.frame(x)) table_reader(symbols_of(names(x)), names(x)) else list(width = ncol(x), columns = colnames(x))
}

# For a model from a file, whose table the library finds among any columns.
reader_of_handle <- function(handle) {
  if (length(part_of(handle, "column_roles"))) return(list())
  list(width = part_of(handle, "index_range")[2], takes_more = TRUE)
}
