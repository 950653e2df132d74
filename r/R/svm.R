# The exact SVM, with the arguments, defaults and parts of e1071's.

accgen_svm <- function(x, ...) UseMethod("accgen_svm")

svm_design <- function(terms, frame) {
  attr(terms, "intercept") <- 0
  stats::model.matrix(terms, frame)
}

accgen_svm.formula <- function(formula, data = NULL, ..., subset, na.action = stats::na.omit, scale = TRUE) {
  call <- match.call()
  framing <- call[c(1, match(c("formula", "data", "subset"), names(call), 0))]
  framing[[1]] <- quote(stats::model.frame)
  framing$na.action <- na.action
  if (is.matrix(data)) framing$data <- as.data.frame(data)
  frame <- eval(framing, parent.frame())
  terms <- attr(frame, "terms")
  x <- svm_design(terms, frame)
  is_factor <- gsub("`", "", attr(terms, "term.labels"), fixed = TRUE) %in% names(attr(x, "contrasts"))
  if (length(scale) == 1) scale <- rep(scale, length(is_factor))
  is_scaled <- !attr(x, "assign") %in% c(which(is_factor), which(!scale))
  model <- accgen_svm.default(x, stats::model.response(frame), scale = is_scaled, ..., na.action = na.action)
  model$terms <- without_parts(terms, character())
  model$xlevels <- stats::.getXlevels(terms, frame)
  model$na.action <- attr(frame, "na.action")
  model$call <- svm_call(call)
  model
}

svm_call <- function(call) {
  call[[1]] <- as.name("accgen_svm")
  call_without_values(call)
}

choice_of <- function(given, choices, what) {
  place <- pmatch(given, names(choices))
  if (length(place) != 1 || is.na(place)) fail(what, " must be one of ", toString(names(choices)))
  place - 1
}

svm_matrix <- function(x) {
  if (is.null(dim(x))) x <- as.matrix(x)
  check_rows(x, "x")
  if (is_sparse(x)) x else as.matrix(x)
}

# The rows that `na_action` keeps.
complete_rows <- function(x, y, na_action) {
  if (is_sparse(x) || !(anyNA(x) || anyNA(y))) return(seq_len(nrow(x)))
  rows <- data.frame(position = seq_len(nrow(x)), gaps = rowSums(x), y = y %||% 0)
  match.fun(na_action)(rows)$position
}

svm_scales <- function(x, y, scale) {
  scaled <- rep_len(scale & !is_sparse(x), ncol(x))
  if (!any(scaled)) return(list(scaled = scaled))
  if (!is.numeric(x)) fail("x must have numbers; give factors through a formula")
  moments <- function(values) attributes(base::scale(values))[c("scaled:center", "scaled:scale")]
  of_x <- moments(x[, scaled, drop = FALSE])
  if (all(of_x[[2]] > 0)) return(list(scaled = scaled, x.scale = of_x, y.scale = if (is.numeric(y)) moments(y)))
  warn("the column '", usual_names(x)[scaled][!of_x[[2]] > 0][1], "' is constant, so no column is scaled")
  list(scaled = scaled & FALSE)
}

scaled_rows <- function(model, x) {
  if (any(model$scaled)) {
    x <- as.matrix(x)
    x[, model$scaled] <- base::scale(x[, model$scaled, drop = FALSE], model$x.scale[[1]], model$x.scale[[2]])
  }
  x
}

svm_labels <- function(model, y) {
  type <- svm_types[[model$type + 1]]
  if (type == "one_class") return(NULL)
  if (is.null(y)) fail("this type of SVM needs y")
  if (is_classifier(type)) return(list(numbers = match(y, unique(y)) - 1, classes = as.character(unique(y))))
  if (!is.numeric(y)) fail("a regression needs numbers as y")
  list(numbers = as.double((y - (model$y.scale[[1]] %||% 0)) / (model$y.scale[[2]] %||% 1)))
}

accgen_svm.default <- function(x, y = NULL, scale = TRUE, type = NULL, kernel = "radial", degree = 3,
                               gamma = 1 / NCOL(x), coef0 = 0, cost = 1, nu = 0.5, class.weights = NULL,
                               cachesize = 100, tolerance = 0.001, epsilon = 0.1, shrinking = TRUE, cross = 0,
                               probability = FALSE, fitted = TRUE, ..., subset, na.action = stats::na.omit) {
  x <- svm_matrix(x)
  if (!is.null(y) && NROW(y) != nrow(x)) fail("x has ", nrow(x), " rows, and y has ", NROW(y))
  rows <- if (missing(subset)) seq_len(nrow(x)) else seq_len(nrow(x))[subset]
  rows <- rows[complete_rows(x[rows, , drop = FALSE], y[rows], na.action)]
  x <- svm_matrix(x[rows, , drop = FALSE])
  y <- y[rows]
  type <- choice_of(type %||% if (is.null(y)) "one" else if (is.numeric(y)) "eps" else "C", svm_types, "type")
  if (type < 2 && !is.null(y)) y <- as.factor(y)
  model <- c(list(call = svm_call(match.call()), type = type, kernel = choice_of(kernel, svm_kernels, "kernel"),
                  cost = cost, degree = degree, gamma = gamma, coef0 = coef0, nu = nu, epsilon = epsilon,
                  sparse = is_sparse(x), levels = levels(y), compprob = probability),
             svm_scales(x, if (type > 2) y, scale))
  if (identical(class.weights, "inverse")) class.weights <- 1 / table(droplevels(y))
  settings <- list(method = "none", type = svm_types[[type + 1]], kernel = svm_kernels[[model$kernel + 1]],
                   degree = degree, gamma = gamma, coef0 = coef0, cost = cost, nu = nu, epsilon = epsilon,
                   weight = c(class.weights), cache = cachesize, tolerance = tolerance, shrinking = shrinking,
                   probability = probability, ...)
  fit_svm(model, x, y, settings, cross, fitted)
}

fit_svm <- function(model, x, y, settings, cross, wants_fitted) {
  scaled <- scaled_rows(model, x)
  labels <- svm_labels(model, y)
  data <- array_dataset(`colnames<-`(scaled, NULL), labels)
  on.exit(.Call(C_release, data))
  handle <- with_options(settings, function(options) .Call(C_train, data, NULL, options))
  facts <- .Call(C_model_facts, handle)
  index <- as.integer(part_of(handle, "rows") + 1)
  parts <- list(nclasses = length(facts$classes), tot.nSV = length(index), nSV = part_of(handle, "class_sizes"),
                labels = match(facts$classes, model$levels), SV = scaled[index, , drop = FALSE], index = index,
                rho = part_of(handle, "rho"), coefs = matrix(part_of(handle, "coefficients"), length(index), byrow = TRUE))
  model <- structure(c(model, parts, kept_model(handle)), class = "accgen_svm")
  if (cross > 0) {
    held_out <- with_options(settings, function(options) .Call(C_cross_validate, data, cross, options))
    held_out <- svm_answers(model, facts, held_out)
    if (model$type > 2) model$tot.MSE <- mean((held_out - y)^2)
    if (model$type <= 2) model$tot.accuracy <- 100 * mean(held_out == (y %||% TRUE))
  }
  if (wants_fitted) {
    fitted <- predict(model, x, decision.values = TRUE)
    model$decision.values <- attr(fitted, "decision.values")
    model$fitted <- `attr<-`(fitted, "decision.values", NULL)
    if (model$type > 2) model$residuals <- y - model$fitted
  }
  model
}

svm_answers <- function(model, facts, labels) {
  answers <- as_labels(labels, facts, model$levels)
  if (is.null(model$y.scale)) answers else answers * model$y.scale[[2]] + model$y.scale[[1]]
}

svm_newdata <- function(object, newdata) {
  if (is.null(object$terms)) return(svm_matrix(if (is.null(dim(newdata)) && ncol(object$SV) > 1) t(newdata) else newdata))
  check_rows(newdata, "newdata")
  terms <- stats::delete.response(object$terms)
  svm_design(terms, stats::model.frame(terms, as_frame(newdata), na.action = stats::na.pass, xlev = object$xlevels))
}

predict.accgen_svm <- function(object, newdata, decision.values = FALSE, probability = FALSE, ...,
                               na.action = stats::na.omit) {
  if (missing(newdata)) return(stats::fitted(object))
  x <- svm_newdata(object, newdata)
  if (ncol(x) != ncol(object$SV)) fail("the data has ", ncol(x), " columns, and the model has ", ncol(object$SV))
  names <- rownames(x) %||% as.character(seq_len(nrow(x)))
  rows <- complete_rows(x, NULL, na.action)
  data <- array_dataset(`colnames<-`(scaled_rows(object, x[rows, , drop = FALSE]), NULL))
  on.exit(.Call(C_release, data))
  handle <- handle_of(object)
  facts <- .Call(C_model_facts, handle)
  answers <- with_options(list(), function(options) {
    .Call(C_predict, handle, data, decision.values, probability && object$type < 2, options)
  })
  named <- function(numbers, columns) {
    if (!is.null(numbers)) `rownames<-`(by_rows(numbers, length(rows), columns), names[rows])
  }
  result <- stats::setNames(svm_answers(object, facts, answers$labels), names[rows])
  if (identical(match.fun(na.action), stats::na.exclude)) result <- stats::setNames(result[match(seq_along(names), rows)], names)
  structure(result, decision.values = named(answers$decisions, pair_names(facts$classes)),
            probabilities = named(answers$probabilities, facts$classes))
}

# In the data's own units and columns.
handle_of_svm <- function(model) {
  if (!inherits(model, c("accgen_svm", "svm"))) fail("the model must be one of accgen's, or an SVM of e1071's")
  if (inherits(model, "accgen_svm") && is.null(model$terms) && !any(model$scaled)) return(handle_of(model))
  if (isTRUE(model$compprob)) warn("the file gives the SVM's labels and decision values, and not its probabilities")
  source_of_svm(model, NULL)$handle %||% fail("no model file can have this SVM's terms; use saveRDS")
}

print.accgen_svm <- function(x, ...) {
  cat("Call: ", deparse1(x$call, "\n"), "\n", sep = "")
  say(paste0("An exact SVM for ", names(svm_types)[x$type + 1], ", with the ", names(svm_kernels)[x$kernel + 1],
             " kernel and ", x$tot.nSV, " support vectors."))
  if (!is.null(x$tot.accuracy)) say(sprintf("Cross-validated accuracy: %.1f%%", x$tot.accuracy))
  if (!is.null(x$tot.MSE)) say(sprintf("Cross-validated mean squared error: %.4g", x$tot.MSE))
  invisible(x)
}

summary.accgen_svm <- function(object, ...) object
