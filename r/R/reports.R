# assess, check and compare.

report_of <- function(handle, page = NULL) {
  on.exit(.Call(C_release, handle))
  content <- .Call(C_report_content, handle)
  if (!is.null(page)) writeBin(.Call(C_report_page, handle), page)
  structure(list2DF(content$rows), summary = content$summary, parts = lapply(content$parts, list2DF),
            class = c("accgen_report", "data.frame"))
}

# predict gives them with the names of rows, and coefficients have those of terms.
are_scores <- function(model, x) {
  (is.numeric(model) || is.data.frame(model)) && NROW(model) == nrow(x) && !any(names(model) %in% colnames(x)) &&
    !"(Intercept)" %in% names(model)
}

# As in glm, one column of probabilities is for the second level.
model_of_scores <- function(source, x, y, labels) {
  if (!length(source$classes) && length(two_classes(y)) == 2 && all(abs(answers_of(source, x) - 0.5) <= 0.5)) {
    source$classes <- two_classes(y)
  }
  data <- array_dataset(do.call(cbind, scores_of(list(source), x)), labels)
  sources <- .Call(C_sources_add, .Call(C_sources_new), score_headings(source), source$name, FALSE)
  is_value <- if (is.null(labels)) !length(source$classes) else is.null(labels$classes)
  handle <- with_options(list(type = if (is_value) "epsilon_svr" else "c_svc"),
                         function(options) .Call(C_model_of_scores, sources, data, options))
  list(handle = handle, data = data, called = list(source))
}

# Any kind of source as a model of the library's, with the rows as it reads them.
judged_model <- function(model, name, x, y, labels) {
  if (is.character(model)) model <- accgen_load(model, is.numeric(y))
  if (are_scores(model, x)) {
    scores <- model
    model <- function(rows) scores
  }
  if (!inherits(model, "accgen")) {
    source <- source_of(model, name, x, y)
    if (isTRUE(source$is_scored)) return(model_of_scores(source$called[[1]], x, y, labels))
    reader <- reader_of_handle(source$handle)
    if (length(source$variables)) reader <- table_reader(source$variables, colnames(x), globalenv())
    model <- new_model(source$handle, reader)
  }
  list(handle = handle_of(model), data = model_rows(model, x, labels), model = model)
}

response_of <- function(model) {
  if (is.character(model)) model <- accgen_load(model)
  if (inherits(model, "accgen")) return(model$response)
  if (is.list(model) && isTRUE(attr(model[["terms"]], "response") == 1)) model[["terms"]][[2]]
}

first_response <- function(models) Find(Negate(is.null), lapply(models, response_of))

response_in <- function(response, x) {
  if (is.null(response) || !all(all.vars(response) %in% colnames(x))) fail("give the true labels as y")
  eval(response, as_frame(x), globalenv())
}

accgen_assess <- function(model, data, y = NULL, ..., by = NULL, group = NULL, positive = NULL, threshold = NULL,
                          level = NULL, page = NULL) {
  models <- listed_sources(model, substitute(model))
  if (!length(models)) fail("there is no model to assess")
  check_rows(data, "data")
  written <- list(y = substitute(y), by = substitute(by), group = substitute(group))
  values <- lapply(written, value_per_row, if (is.data.frame(data)) data, parent.frame())
  y <- values$y %||% response_in(first_response(models), data)
  if (NROW(y) != nrow(data)) fail("the data has ", nrow(data), " rows, and y has ", NROW(y))
  y <- response_for(y, models)
  models <- lapply(models, function(each) if (are_scores(each, data)) as.matrix(each)[!is.na(y), , drop = FALSE] else each)
  rows <- labelled_rows(list(x = data, y = y, further = values[c("by", "group")]))
  judged <- Map(judged_model, models, names(models), list(rows$x), list(rows$y), list(labels_of(rows$y, "label")))
  datasets <- lapply(judged, function(each) set_keys(each$data, rows$further))
  events <- two_classes(rows$y)
  positive <- positive %||% if (length(events) == 2) events[2]
  settings <- list(positive = as.character(positive), confidence = level,
                   threshold = threshold_setting(threshold, c("", positive)), ...)
  report_of(with_options(settings, function(options) {
    .Call(C_assess, lapply(judged, `[[`, "handle"), datasets, options)
  }), page)
}

plain_rows <- function(x, called = list()) {
  reader <- c(if (is.data.frame(x)) list() else reader_of_rows(x), list(called = called))
  read_rows(reader, x, "plain", NULL)
}

accgen_check <- function(model, data, reference = NULL, ..., page = NULL) {
  check_rows(data, "data")
  judged <- if (!is.null(model)) judged_model(model, "the model", data, NULL, NULL)
  earlier <- NULL
  if (!is.null(reference) && is.null(judged$model)) {
    judged$data <- plain_rows(data, judged$called)
    earlier <- plain_rows(reference, judged$called)
  } else if (!is.null(reference)) {
    earlier <- model_rows(judged$model, reference)
  }
  if (is.null(judged)) fail("give a model, or earlier rows as the reference")
  report_of(with_options(list(...), function(options) .Call(C_check, judged$handle, earlier, judged$data, options)), page)
}

accgen_compare <- function(x, ...) UseMethod("accgen_compare")

accgen_compare.formula <- function(formula, data, from, ..., test = NULL, folds = 5, subset = NULL, weights = NULL,
                                   na.action = stats::na.pass, group = NULL, time = NULL, trust = FALSE, page = NULL) {
  further <- list(weights = substitute(weights), group = substitute(group), time = substitute(time))
  problem <- formula_problem(formula, data, substitute(subset), further, na.action, parent.frame())
  if (!is.null(test)) test <- list(x = test, y = response_in(problem$response, test))
  compare(problem, listed_sources(from, substitute(from)), trust, test, folds, list(...), page)
}

accgen_compare.default <- function(x, y, from, ..., x_test = NULL, y_test = NULL, folds = 5, weights = NULL,
                                   group = NULL, time = NULL, trust = FALSE, page = NULL) {
  problem <- xy_problem(x, y, NULL, list(weights = weights, group = group, time = time), stats::na.pass)
  test <- if (!is.null(x_test)) list(x = x_test, y = y_test)
  compare(problem, listed_sources(from, substitute(from)), trust, test, folds, list(...), page)
}

compare <- function(problem, sources, trust, test, folds, settings, page) {
  problem <- open_problem(problem, sources, trust, settings, "comparing")
  if (!is.null(test)) {
    test <- labelled_rows(test)
    labels <- labels_of(if (is.numeric(problem$y)) test$y else factor(test$y), problem$labels$name)
    test <- read_rows(problem$reader, test$x, "testing", problem$data, labels, problem$settings)
  }
  report_of(with_options(problem$settings, function(options) {
    .Call(C_compare, problem$data, problem$sources$handle, test, folds, options)
  }), page)
}
