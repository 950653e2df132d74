model_rows <- function(object, x, labels = NULL, settings = list()) {
  data <- read_rows(object$reader, x, "predicting", handle_of(object), settings = settings)
  if (!is.null(labels)) .Call(C_set_labels, data, labels$numbers, labels$classes)
  data
}

pair_names <- function(classes) {
  if (length(classes) < 2) character() else c(utils::combn(classes, 2, paste, collapse = "/"))
}

as_labels <- function(codes, facts, levels) {
  if (is_classifier(facts$type)) return(factor(facts$classes[match(codes, facts$codes)], levels))
  if (is_regression(facts$type)) codes else codes > 0
}

# A level that the model has never seen gets `absent`.
in_levels <- function(values, levels, absent) {
  whole <- matrix(absent, nrow(values), length(levels), dimnames = list(NULL, levels))
  whole[, colnames(values)] <- values
  whole
}

# Of two classes, the amounts are for the second level.
as_reasons <- function(answer, object, facts, handle, rows) {
  outputs <- if (is_classifier(facts$type)) length(facts$classes) else 1
  roles <- part_of(handle, "column_roles")
  columns <- c(facts$columns, character(answer$n_columns))[seq_len(answer$n_columns)]
  columns[!nzchar(columns)] <- paste0("x", which(!nzchar(columns)) - 1)
  amounts <- aperm(array(answer$amounts, c(outputs, answer$n_columns, rows)))
  order <- if (outputs > 1) match(intersect(object$levels, facts$classes), facts$classes) else 1
  order <- if (outputs == 2) order[2] else order
  kept <- if (length(roles)) which(roles < 2) else seq_along(columns)
  amounts <- amounts[, kept, order, drop = FALSE]
  dimnames(amounts) <- list(NULL, columns[kept], if (outputs > 1) facts$classes[order])
  if (outputs <= 2) amounts <- matrix(amounts, rows, dimnames = list(NULL, columns[kept]))
  structure(amounts, baseline = answer$baselines[order])
}

predict.accgen <- function(object, newdata,
                           type = c("response", "class", "prob", "decision", "interval", "set", "reasons", "novelty"),
                           level = 0.9, threshold = NULL, ...) {
  if (missing(newdata)) fail("the model holds no rows, so give newdata")
  type <- match.arg(type)
  handle <- handle_of(object)
  facts <- .Call(C_model_facts, handle)
  settings <- list(confidence = level, threshold = threshold_setting(threshold, object$levels), ...)
  data <- model_rows(object, newdata, settings = list(...))
  on.exit(.Call(C_release, data))
  rows <- nrow(newdata)
  with_options(settings, function(options) {
    answers <- function() .Call(C_predict, handle, data, type == "decision", type == "prob", options)
    classes <- if (facts$type == "one_class") c("TRUE", "FALSE") else facts$classes
    switch(
      type,
      response = ,
      class = as_labels(answers()$labels, facts, object$levels),
      prob = in_levels(by_rows(answers()$probabilities, rows, classes), object$levels %||% classes, 0),
      decision = by_rows(answers()$decisions, rows, pair_names(classes)),
      interval = cbind(fit = answers()$labels,
                       by_rows(.Call(C_predict_interval, handle, data, options), rows, c("lwr", "upr"))),
      set = in_levels(by_rows(.Call(C_predict_set, handle, data, options) > 0, rows, classes), object$levels, FALSE),
      reasons = as_reasons(.Call(C_contributions, handle, data, options), object, facts, handle, rows),
      novelty = .Call(C_novelty, handle, data, options)
    )
  })
}

# Unless it names a class, it is for the second level.
threshold_setting <- function(threshold, levels) {
  if (is.null(threshold) || !is.null(names(threshold)) || length(levels) != 2) return(threshold)
  stats::setNames(threshold, levels[2])
}
