# adapt and suggest.

# The labels are `y`, or else the first source's response where the data has it. The rows that have one are read again.
unlabelled_problem <- function(data, sources, written_y, caller, settings) {
  check_rows(data, "data")
  is_frame <- is.data.frame(data)
  response <- if (is.null(written_y)) first_response(Filter(is.list, sources)) else written_y
  if (is.character(response)) response <- as.name(response)
  is_column <- is_frame && !is.null(response) && all(all.vars(response) %in% names(data))
  y <- if (is_column || !is.null(written_y)) eval(response, if (is_frame) data, caller)
  if (!is.null(y) && NROW(y) != nrow(data)) fail("the data has ", nrow(data), " rows, and y has ", NROW(y))
  y <- response_for(y, sources)
  if (all(is.na(y)) && !is.factor(y)) y <- NULL
  x <- if (is_column) data[setdiff(names(data), all.vars(response))] else data
  opened <- open_sources(sources, x, y, FALSE)
  reader <- reader_with_sources(reader_of_rows(x), opened, x, NULL)
  if (is.numeric(y)) settings <- c(list(type = "epsilon_svr"), settings)
  rows <- read_rows(reader, x, "unlabelled", opened$handle, settings = settings)
  known <- which(!is.na(y))
  labelled <- if (length(known)) {
    read_rows(reader, x[known, , drop = FALSE], "testing", rows, labels_of(y[known], "label"), settings)
  }
  list(x = x, y = y, response = if (is.name(response)) response, reader = reader, sources = opened$handle, data = rows,
       labelled = labelled, settings = settings)
}

accgen_adapt <- function(data, from, y = NULL, ...) {
  sources <- listed_sources(from, substitute(from))
  problem <- unlabelled_problem(data, sources, substitute(y), parent.frame(), list(...))
  handle <- with_options(problem$settings,
                         function(options) .Call(C_adapt, problem$data, problem$sources, problem$labelled, options))
  first <- sources[[1]]
  levels <- levels_of(problem$y)
  if (!length(levels) && inherits(first, "accgen")) levels <- first$levels
  new_model(handle, needed_reader(problem$reader, handle, problem$x), problem$response, levels)
}

accgen_suggest <- function(data, count, from = NULL, y = NULL, ...) {
  if (!is.numeric(count) || length(count) != 1 || !isTRUE(count >= 1)) fail("count must be a whole number from 1")
  problem <- unlabelled_problem(data, listed_sources(from, substitute(from)), substitute(y), parent.frame(), list(...))
  rows <- with_options(problem$settings, function(options) {
    .Call(C_suggest, problem$data, problem$sources, problem$labelled, count, options)
  })
  if (is.data.frame(data)) data.frame(row = rows, data[rows, , drop = FALSE], check.names = FALSE) else data.frame(row = rows)
}
