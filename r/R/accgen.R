# Training, and what a model shows of itself.

# Any of these asks for the exact SVM.
svm_arguments <- c("kernel", "type", "degree", "gamma", "coef0", "cost", "nu", "epsilon", "class.weights", "cross")

accgen <- function(x, ...) UseMethod("accgen")

asks_for_svm <- function(call) {
  any(names(call) %in% svm_arguments) && !any(names(call) %in% c("from", "method"))
}

as_svm_call <- function(call) {
  if (!is.null(call$weights)) fail("the exact SVM takes class.weights, and no weights of rows")
  call[[1]] <- quote(accgen::accgen_svm)
  call
}

accgen.formula <- function(formula, data = NULL, from = NULL, ..., subset = NULL, weights = NULL,
                           na.action = stats::na.pass, group = NULL, time = NULL, trust = FALSE) {
  call <- match.call()
  if (asks_for_svm(call)) return(eval(as_svm_call(call), parent.frame()))
  further <- list(weights = substitute(weights), group = substitute(group), time = substitute(time))
  problem <- formula_problem(formula, data, substitute(subset), further, na.action, parent.frame())
  train(problem, listed_sources(from, substitute(from)), trust, list(...), call)
}

accgen.default <- function(x, y = NULL, from = NULL, ..., subset = NULL, weights = NULL, na.action = stats::na.pass,
                           group = NULL, time = NULL, trust = FALSE) {
  call <- match.call()
  if (asks_for_svm(call)) return(eval(as_svm_call(call), parent.frame()))
  problem <- xy_problem(x, y, subset, list(weights = weights, group = group, time = time), na.action)
  train(problem, listed_sources(from, substitute(from)), trust, list(...), call)
}

train <- function(problem, sources, trust, settings, call) {
  problem <- open_problem(problem, sources, trust, c(list(method = "auto"), settings), "training")
  on.exit(.Call(C_release, problem$data))
  handle <- with_options(problem$settings,
                         function(options) .Call(C_train, problem$data, problem$sources$handle, options))
  call[[1]] <- as.name("accgen")
  new_model(handle, needed_reader(problem$reader, handle, problem$x), problem$response, levels_of(problem$y), call)
}

# A source that was passed over need not be called again.
needed_reader <- function(reader, handle, x) {
  scored <- .Call(C_model_facts, handle)$columns[part_of(handle, "score_columns") + 1]
  called <- Filter(function(source) any(score_headings(source) %in% scored), reader$called)
  reader$called <- lapply(called, called_without_rows, if (is.null(reader$width)) x else matrix_in(reader, x))
  reader
}

new_model <- function(handle, reader, response = NULL, levels = NULL, call = NULL) {
  facts <- .Call(C_model_facts, handle)
  levels <- if (is_classifier(facts$type)) union(levels, sort(facts$classes))
  own <- list(type = facts$type, levels = levels, reader = reader, response = response, call = call_without_values(call))
  structure(c(kept_model(handle), own), class = "accgen")
}

accgen_load <- function(path, regression = FALSE) {
  handle <- if (.Call(C_is_table_of_terms, existing(path))) {
    load_terms(path, regression)
  } else {
    with_options(list(), function(options) .Call(C_model_load, existing(path), options))
  }
  label <- .Call(C_model_facts, handle)$columns[part_of(handle, "column_roles") == 2]
  new_model(handle, reader_of_handle(handle), if (length(label) && nzchar(label[1])) as.name(label[1]))
}

accgen_save <- function(model, path) {
  check_path(path)
  handle <- if (inherits(model, "accgen")) handle_of(model) else handle_of_svm(model)
  with_options(list(), function(options) .Call(C_model_save, handle, path.expand(path), options))
  invisible(path)
}

update.accgen <- function(object, formula., ..., newdata = NULL, evaluate = TRUE) {
  written <- match.call(expand.dots = FALSE)
  if (!missing(formula.) && is.data.frame(formula.)) written[c("newdata", "formula.")] <- list(written$formula., NULL)
  call <- if (is.null(written$newdata)) object$call else later_call(object, written$object, written$newdata)
  if (is.null(call)) fail("this model has no call to repeat; give its new rows as newdata")
  if (!is.null(written$formula.)) call$formula <- stats::update.formula(call_terms(object), formula.)
  call[names(written$...)] <- written$...
  if ("<value>" %in% all.names(call)) fail("the model's call had values in it, which were not kept; give them again")
  call[[1]] <- quote(accgen::accgen)
  if (evaluate) eval(call, parent.frame()) else call
}

# With each variable spelt out, so that a dot takes in no further column.
call_terms <- function(object) {
  if (is.null(object$response)) fail("this model has no formula; use accgen(x, y, from = model)")
  names <- names(object$reader$variables)
  variables <- lapply(names, function(name) if (name %in% object$reader$needs) as.name(name) else str2lang(name))
  right <- if (length(variables)) Reduce(function(a, b) call("+", a, b), variables) else as.name(".")
  stats::as.formula(call("~", object$response, right), object$reader$environment %||% globalenv())
}

later_call <- function(object, written_object, written_data) {
  kept <- as.list(object$call)[intersect(names(object$call), c("na.action", "group", "time"))]
  as.call(c(list(as.name("accgen"), formula = call_terms(object), data = written_data, from = written_object), kept))
}
