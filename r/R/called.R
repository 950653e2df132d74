# Sources that cannot be copied. They are called, and their answers become further columns.

# What the methods of predict call their probabilities, and then their plain answers.
prediction_types <- c("prob", "response", "fitted", NA)

raw_answers <- function(source, x) {
  if (is.function(source$model)) return(source$model(x))
  if (nzchar(source$package)) loadNamespace(source$package)
  answers <- if (is.na(source$type)) predict(source$model, x) else predict(source$model, x, type = source$type)
  if (is.list(answers) && !is.data.frame(answers)) answers[["predictions"]] %||% answers[["posterior"]] else answers
}

# One column of scores, or one of probabilities for each of the source's classes.
answer_matrix <- function(answers, classes) {
  if (is.factor(answers) || is.character(answers) || is.logical(answers)) {
    classes <- classes %||% levels_of(answers)
    return(matrix(outer(as.character(answers), classes, `==`) + 0, ncol = length(classes), dimnames = list(NULL, classes)))
  }
  answers <- as.matrix(answers)
  if (!is.numeric(answers)) stop("its answers are neither numbers nor classes")
  if (ncol(answers) == 1 && length(classes) == 2) return(`colnames<-`(cbind(1 - answers, answers), classes))
  if (ncol(answers) > 1 && (is.null(colnames(answers)) || any(abs(rowSums(answers) - 1) > 1e-3, na.rm = TRUE))) {
    stop("it gives several columns, which are not the probabilities of named classes")
  }
  if (ncol(answers) > 1 && length(classes)) answers[, classes, drop = FALSE] else answers
}

answers_of <- function(source, x) {
  answers <- tryCatch(answer_matrix(raw_answers(source, x), source$classes), error = function(error) {
    fail(source$name, " cannot predict these rows: ", conditionMessage(error))
  })
  if (nrow(answers) != nrow(x) || anyNA(answers)) {
    fail(source$name, " does not give an answer for each row, as happens where they have gaps")
  }
  answers
}

score_headings <- function(source) {
  if (length(source$classes)) paste0(source$name, ":P(", source$classes, ")") else source$name
}

scores_of <- function(called, x) {
  flat_columns(do.call(c, lapply(unname(called), function(source) {
    stats::setNames(as.list(as.data.frame(answers_of(source, x))), score_headings(source))
  })))
}

package_of_predict <- function(model) {
  for (kind in class(model)) {
    method <- utils::getS3method("predict", kind, optional = TRUE)
    if (!is.null(method)) return(if (isNamespace(environment(method))) environmentName(environment(method)) else "")
  }
  ""
}

is_binomial <- function(model) {
  inherits(model, "lrm") || (inherits(model, "glm") && isTRUE(model$family$family %in% c("binomial", "quasibinomial")))
}

called_source <- function(model, name, x, y) {
  source <- list(name = name, model = model, package = package_of_predict(model),
                 classes = if (is_binomial(model)) binomial_classes(model, y))
  if (!is.function(model) && !is.object(model)) fail(name, " is no model, function, path or vector of coefficients")
  for (type in if (is.function(model)) NA else prediction_types) {
    source$type <- type
    answers <- tryCatch(suppressWarnings(raw_answers(source, x)), error = identity)
    if (!inherits(answers, "error") && !is.null(answers)) break
  }
  if (is.character(answers) || is.logical(answers)) source$classes <- union(levels_of(y), as.character(answers))
  answers <- answers_of(source, x)
  if (ncol(answers) > 1) source$classes <- colnames(answers)
  source
}
