# What `from` may be. A source becomes a list with some of:
#
#   handle, path  a model of the library's, or where its files are
#   variables     the expressions that give its columns
#   called        the models whose answers it needs
#   is_scored     it is only the last of those

# `expression` is what the user wrote for it.
listed_sources <- function(from, expression) {
  is_several <- (is.list(from) && !is.object(from)) || (is.character(from) && length(from) > 1)
  sources <- if (is_several) as.list(from) else if (!is.null(from)) list(from) else list()
  written <- if (!is_several) list(expression) else if (is.call(expression) && expression[[1]] == "list") expression[-1]
  names <- vapply(seq_along(sources), function(i) {
    own <- names(sources)[i] %||% ""
    if (nzchar(own)) own else if (is.name(written[[i]])) as.character(written[[i]]) else paste("source", i)
  }, "")
  stats::setNames(sources, make.unique(names))
}

source_of <- function(model, name, x, y) {
  if (is.character(model)) return(source_of_path(model, y))
  if (inherits(model, "accgen")) {
    return(list(handle = handle_of(model), variables = model$reader$variables, called = model$reader$called))
  }
  if (is.numeric(model)) return(source_of_coefficients(model, name, x, y))
  if (inherits(model, c("accgen_svm", "svm"))) {
    copy <- source_of_svm(model, x)
  } else {
    copy <- if (class(model)[1] %in% c("lm", "glm")) source_of_regression(model, name, y)
  }
  copy %||% list(called = list(called_source(model, name, x, y)), is_scored = TRUE)
}

# NA where it does not show that.
predicts_classes <- function(model) {
  if (is.character(model) && !dir.exists(model) && !.Call(C_is_table_of_terms, existing(model))) model <- accgen_load(model)
  if (inherits(model, "accgen")) return(is_classifier(model$type))
  if (inherits(model, c("accgen_svm", "svm"))) return(model$type < 2)
  if (is_binomial(model)) TRUE else if (inherits(model, "lm")) FALSE else NA
}

# Whole numbers are classes for a classifier, and 0 and 1 for any source that is not plainly a regression.
response_for <- function(y, sources) {
  if (!is.numeric(y) || !length(sources) || any(y != round(y), na.rm = TRUE) || all(is.na(y))) return(y)
  kinds <- vapply(sources, predicts_classes, NA)
  is_binary <- all(y %in% c(0, 1, NA))
  if (any(kinds, na.rm = TRUE) || (is_binary && all(is.na(kinds)))) factor(y, if (is_binary) 0:1 else sort(unique(y))) else y
}

check_path <- function(path) {
  if (!is.character(path) || length(path) != 1) fail("a path must be one text")
}

existing <- function(path) {
  check_path(path)
  if (!file.exists(path)) fail("there is no file '", path, "'")
  normalizePath(path)
}

source_of_path <- function(path, y) {
  if (.Call(C_is_table_of_terms, existing(path))) list(handle = load_terms(path, is.numeric(y))) else list(path = path)
}

# Scores come last, so that the models' columns can be listed.
open_sources <- function(sources, x, y, trust) {
  handle <- .Call(C_sources_new)
  called <- variables <- scored <- list()
  for (name in names(sources)) {
    source <- source_of(sources[[name]], name, x, y)
    if (isTRUE(source$is_scored)) {
      scored <- c(scored, source$called)
      next
    }
    if (is.null(source$path)) {
      .Call(C_sources_add, handle, source$handle, name, trust)
    } else {
      with_options(list(), function(options) .Call(C_sources_load, handle, existing(source$path), trust, options))
    }
    variables <- c(variables, source$variables)
    called <- joined_called(called, source$called)
  }
  columns <- unlist(lapply(.Call(C_sources_columns, handle), function(each) input_columns(each$names, each$roles)))
  for (source in scored) {
    while (source$name %in% names(called)) source$name <- paste0(source$name, "'")
    called[[source$name]] <- source
    .Call(C_sources_add, handle, score_headings(source), source$name, trust)
  }
  list(handle = handle, variables = variables, columns = columns, called = called)
}

joined_called <- function(called, further) {
  for (source in further) {
    known <- called[[source$name]]
    if (!is.null(known) && !identical(known, source, ignore.environment = TRUE)) {
      fail("two sources each need another model that is named '", source$name, "'; give those different names")
    }
    called[[source$name]] <- source
  }
  called
}
