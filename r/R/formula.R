# From a formula, or from x and y, to a problem: the rows, their reader, and a value of each further kind for each row.

# Variables outside `data` join it, or if they are constants the formula, since their environment is not kept.
self_contained <- function(formula, data) {
  if (is.null(data)) data <- stats::get_all_vars(formula)
  check_rows(data, "data")
  data <- as_frame(data)
  home <- environment(formula)
  for (name in setdiff(all.vars(formula), c(".", names(data)))) {
    value <- get0(name, home)
    if (is.null(value) || is.function(value)) fail("the data lacks the column '", name, "'")
    if (is.data.frame(value)) fail("give '", name, "' as data, and name its columns in the formula")
    if (NROW(value) == nrow(data)) {
      data[[name]] <- value
    } else {
      formula <- stats::as.formula(do.call(substitute, list(formula, stats::setNames(list(value), name))), home)
    }
  }
  list(formula = formula, data = data)
}

# An argument such as `weights` may be a column's name, with or without quotation marks, or any expression.
value_per_row <- function(expression, data, environment) {
  value <- eval(expression, data, environment)
  if (is.character(value) && length(value) == 1 && value %in% names(data)) data[[value]] else value
}

# `further` has the unevaluated weights, group and time.
formula_problem <- function(formula, data, subset, further, na_action, caller) {
  if (length(formula) != 3) fail("the formula needs a response, as in y ~ .")
  given <- self_contained(formula, data)
  data <- given$data
  values <- lapply(further, value_per_row, data, caller)
  keys <- setdiff(unlist(lapply(Filter(Negate(is.call), further), as.character)), all.vars(formula))
  terms <- stats::terms(given$formula, data = data[setdiff(names(data), keys)])
  if (!is.null(attr(terms, "offset"))) fail("an offset cannot be used; give the model that it comes from as 'from'")
  arguments <- list(terms, data, subset = eval(subset, data, caller), na.action = na_action,
                    position = seq_len(nrow(data)))
  frame <- do.call(stats::model.frame, arguments)
  terms <- attr(frame, "terms")
  response <- attr(terms, "variables")[[2]]
  problem <- list(x = data, y = rep(NA, nrow(data)), further = values, response = response,
                  reader = table_reader(terms_variables(terms), names(data), topenv(environment(formula))))
  problem <- some_rows(problem, frame[["(position)"]])
  problem$y <- frame[[1]]
  problem
}

xy_problem <- function(x, y, subset, further, na_action) {
  if (is.null(y)) fail("give the response as y")
  problem <- list(x = x, y = y, further = further, reader = reader_of_rows(x))
  if (NROW(y) != nrow(x)) fail("x has ", nrow(x), " rows, and y has ", NROW(y))
  rows <- seq_len(nrow(x))[subset %||% TRUE]
  if (!is_sparse(x) && anyNA(x)) {
    rows <- match.fun(na_action)(data.frame(position = rows, as_frame(x)[rows, , drop = FALSE]))[[1]]
  }
  some_rows(problem, rows)
}

some_rows <- function(problem, rows) {
  rows <- rows[!is.na(rows)]
  for (name in names(Filter(length, problem$further))) {
    if (length(problem$further[[name]]) != nrow(problem$x)) fail("'", name, "' needs a value for each row")
  }
  if (identical(rows, seq_len(nrow(problem$x)))) return(problem)
  problem$x <- problem$x[rows, , drop = FALSE]
  problem$y <- if (NCOL(problem$y) == 1) problem$y[rows] else problem$y
  problem$further <- lapply(problem$further, `[`, rows)
  problem
}

labelled_rows <- function(problem) {
  if (NCOL(problem$y) != 1) fail("the response must be one column of classes or numbers")
  is_labelled <- !is.na(problem$y)
  if (!any(is_labelled)) fail("the data has no row with a label")
  if (!all(is_labelled)) warn(sum(!is_labelled), " rows have no label, and are left out")
  some_rows(problem, which(is_labelled))
}

levels_of <- function(y) if (is.numeric(y)) NULL else levels(as.factor(y))

# The sources and the dataset, and the settings that they are for.
open_problem <- function(problem, from, trust, settings, purpose) {
  problem <- labelled_rows(problem)
  problem$y <- response_for(problem$y, from)
  problem$labels <- labels_of(problem$y, if (is.null(problem$response)) "label" else deparse1(problem$response))
  problem$sources <- open_sources(from, problem$x, problem$y, trust)
  problem$reader <- reader_with_sources(problem$reader, problem$sources, problem$x, all.vars(problem$response))
  problem$settings <- c(list(type = if (is.numeric(problem$y)) "epsilon_svr" else "c_svc"), settings)
  problem$data <- read_rows(problem$reader, problem$x, purpose, problem$sources$handle, problem$labels,
                            problem$settings)
  weights <- problem$further$weights
  if (!is.null(weights)) .Call(C_set_weights, problem$data, as.double(weights))
  set_keys(problem$data, problem$further[c("group", "time")])
  problem
}
