# Options, conditions and models, as the library has them.

fail <- function(...) {
  stop(errorCondition(paste0(...), class = "accgen_error"))
}

warn <- function(...) {
  warning(warningCondition(paste0(...), class = "accgen_warning"))
}

# The compiled code calls this once the library has returned.
raise_failure <- function(message, is_interrupt) {
  if (!is_interrupt) fail(message)
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}

`%||%` <- function(value, fallback) if (is.null(value)) fallback else value

exact_text <- function(values) {
  if (is.logical(values)) values <- as.integer(values)
  if (is.numeric(values)) sprintf("%.17g", as.double(values)) else as.character(values)
}

# The values that one option is set to in turn.
option_texts <- function(value) {
  texts <- exact_text(value)
  if (!is.null(names(value))) return(paste0(names(value), "=", texts))
  if (is.numeric(value)) paste(texts, collapse = ",") else texts
}

usual_threads <- function() {
  is_limited <- !tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false")
  getOption("accgen.threads", if (is_limited) 2 else 0)
}

# Gives `action` the settings as the library's options, and passes on what the library says.
with_options <- function(settings, action) {
  if (length(settings) && !all(nzchar(names(settings) %||% ""))) fail("each further argument needs a name")
  is_verbose <- isTRUE(settings[["verbose"]])
  settings[["verbose"]] <- NULL
  texts <- lapply(Filter(length, c(list(threads = usual_threads()), settings)), option_texts)
  options <- .Call(C_options_new, rep(chartr(".", "_", names(texts)), lengths(texts)), unlist(texts))
  on.exit(.Call(C_release, options))
  result <- action(options)
  for (event in rev(as.list(.Call(C_options_events, options)))) {
    if (names(event) == "warning") warn(event) else if (is_verbose) message(event)
  }
  result
}

# A pointer does not last through saveRDS, so a model keeps its file too.
kept_model <- function(handle) {
  list(handle = handle, file = .Call(C_model_bytes, handle))
}

handle_of <- function(object) {
  if (typeof(object$handle) != "externalptr") fail("the model is damaged")
  if (!.Call(C_is_open, object$handle)) {
    with_options(list(), function(options) .Call(C_model_open, object$handle, object$file, options))
  }
  object$handle
}

part_of <- function(handle, name) .Call(C_model_part, handle, name)

is_classifier <- function(type) endsWith(type, "svc")

is_regression <- function(type) endsWith(type, "svr")

# The roles 0 and 1 are numbers and categories, and 2 is the label.
input_columns <- function(names, roles) names[seq_along(roles)][roles < 2]

by_rows <- function(numbers, rows, columns) {
  matrix(numbers, rows, length(columns), byrow = TRUE, dimnames = list(NULL, columns))
}
