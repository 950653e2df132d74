# Linear and logistic models, as the library's tables of terms.

terms_model <- function(name, lines, is_value) {
  with_options(list(type = if (is_value) "epsilon_svr" else "c_svc"),
               function(options) .Call(C_model_of_terms, name, lines, options))
}

load_terms <- function(path, is_value) {
  file <- file(path, encoding = "UTF-8-BOM")
  on.exit(close(file))
  lines <- readLines(file, warn = FALSE)
  marks <- c("\t", ";", ",")
  separator <- marks[which.max(vapply(marks, function(mark) sum(grepl(mark, lines, fixed = TRUE)), 0))]
  lines <- lapply(lines, function(line) {
    scan(text = line, what = "", sep = separator, quote = "\"", na.strings = character(), strip.white = TRUE,
         quiet = TRUE)
  })
  terms_model(basename(path), lines, is_value)
}

# R joins a factor's name to its level, and the library puts "=" between them.
library_terms <- function(terms, levels) {
  terms <- gsub("`", "", terms, fixed = TRUE)
  columns <- names(levels)
  for (column in columns[lengths(levels) > 0]) {
    own <- levels[[column]]
    places <- match(terms, paste0(column, own))
    is_own <- !is.na(places) & !terms %in% columns
    terms[is_own] <- if (is.logical(own)) column else paste0(column, "=", own[places[is_own]])
  }
  terms
}

# As in glm, the coefficients are for the second of two classes.
coefficients_model <- function(coefficients, name, levels, classes, is_value) {
  heading <- if (is_value) "slope" else if (length(classes) == 2) paste(classes[2], "against", classes[1]) else "b"
  numbers <- exact_text(replace(coefficients, is.na(coefficients), 0))
  lines <- Map(c, library_terms(names(coefficients), levels), numbers)
  terms_model(name, c(list(c("term", heading)), lines), is_value)
}

source_of_coefficients <- function(coefficients, name, x, y) {
  if (!all(nzchar(names(coefficients) %||% ""))) fail("each coefficient of ", name, " needs the name of its term")
  if (nlevels(y) > 2 && nlevels(droplevels(y)) > 2) fail("the coefficients of ", name, " are for two classes")
  levels <- if (is.data.frame(x)) lapply(x, function(column) if (is.logical(column)) TRUE else levels_of(column))
  list(handle = coefficients_model(coefficients, name, levels, two_classes(y), is.numeric(y)))
}

two_classes <- function(y) {
  if (length(levels_of(y)) > 2) levels_of(droplevels(as.factor(y))) else levels_of(y)
}

# Those of its response if that was a factor, unless the data has 0 and 1 for them. Else the data's.
binomial_classes <- function(model, y) {
  own <- levels(model$model[[1]])
  if (length(own) == 2 && !identical(levels(y), c("0", "1"))) own else two_classes(y)
}

has_plain_terms <- function(terms) {
  kinds <- attr(terms, "dataClasses")[names(terms_variables(terms))]
  length(kinds) > 0 && all(attr(terms, "order") == 1) && !any(grepl("=", names(kinds), fixed = TRUE)) &&
    all(kinds %in% c("numeric", "logical", "factor", "ordered", "character"))
}

# NULL if a table of terms cannot have its function.
source_of_regression <- function(model, name, y) {
  family <- stats::family(model)
  terms <- stats::terms(model)
  is_treatment <- vapply(model$contrasts, identical, NA, "contr.treatment")
  if (!family$link %in% c("identity", "logit") || !has_plain_terms(terms) || !all(is_treatment) ||
        !is.null(model$offset) || !attr(terms, "intercept")) {
    return(NULL)
  }
  kinds <- attr(terms, "dataClasses")
  levels <- stats::setNames(lapply(names(kinds), function(each) {
    if (kinds[[each]] == "logical") TRUE else model$xlevels[[each]]
  }), names(kinds))
  is_value <- family$link == "identity"
  list(handle = coefficients_model(stats::coef(model), name, levels, binomial_classes(model, y), is_value),
       variables = terms_variables(terms))
}
