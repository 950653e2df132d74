# print, summary and plot.

say <- function(texts) {
  for (text in stats::na.omit(unlist(texts))) cat(strwrap(text), sep = "\n")
}

print_filled <- function(table, digits) {
  table <- table[vapply(table, function(column) !all(is.na(column)), NA)]
  if (length(table)) print(table, digits = digits, row.names = FALSE)
}

describe_model <- function(object, report) {
  figures <- attr(report, "summary")
  kind <- if (is_classifier(object$type)) paste("the classes", toString(object$levels, width = 200)) else "a value"
  behind <- figures$rows_behind
  if (!is.null(object$call)) cat("Call: ", deparse1(object$call, "\n"), "\n", sep = "")
  say(paste0("A model of ", if (object$type == "one_class") "one class" else kind, ", with ", figures$vectors,
             " vectors", if (isTRUE(behind > 0)) paste0(" and ", round(behind), " rows behind it"), "."))
  say(paste0(ifelse(report$used > 0, "Used ", "Skipped "), report$source, ": ", report$reason, recycle0 = TRUE))
  say(figures[c("changes", "needs", "caution")])
}

print.accgen <- function(x, ...) {
  describe_model(x, report_of(.Call(C_explain, handle_of(x))))
  invisible(x)
}

summary.accgen <- function(object, ...) {
  handle <- handle_of(object)
  classes <- intersect(object$levels, .Call(C_model_facts, handle)$classes)
  settings <- list(positive = if (length(classes) == 2) classes[2], ...)
  report <- report_of(with_options(settings, function(options) .Call(C_effects, handle, options)))
  parts <- attr(report, "parts")
  structure(list(model = object, sources = report, effects = parts$effects, curves = parts$curves),
            class = "summary.accgen")
}

print.summary.accgen <- function(x, digits = 3, ...) {
  describe_model(x$model, x$sources)
  say(attr(x$sources, "summary")[c("sharing", "no_effects")])
  if (NROW(x$effects)) cat("\n")
  print_filled(x$effects[setdiff(names(x$effects), "points")], digits)
  invisible(x)
}

plot_curve <- function(curve, label) {
  effects <- as.matrix(curve[intersect(c("effect", "old_effect"), names(curve))])
  is_category <- all(is.na(curve$value))
  graphics::matplot(if (is_category) seq_len(nrow(curve)) else curve$value, effects, type = if (is_category) "p" else "l",
                    lty = 1:2, pch = c(19, 1), col = c("black", "grey50"), xlab = curve$column[1], ylab = label,
                    xaxt = if (is_category) "n" else "s")
  if (is_category) graphics::axis(1, seq_len(nrow(curve)), curve$category)
}

plot.accgen <- function(x, columns = NULL, ...) {
  shown <- summary(x)
  if (!NROW(shown$curves)) fail(attr(shown$sources, "summary")$no_effects %||% "the model has no effects to show")
  columns <- columns %||% utils::head(unique(shown$curves$column), 6)
  unknown <- setdiff(columns, shown$curves$column)
  if (length(unknown)) fail("the model has no curve for the column '", unknown[1], "'")
  before <- graphics::par(mfrow = rev(grDevices::n2mfrow(length(columns))), mar = c(4, 4, 1, 1))
  on.exit(graphics::par(before))
  for (column in columns) {
    class <- shown$effects$class[match(column, shown$effects$column)]
    plot_curve(shown$curves[shown$curves$column == column, ],
               if (is_classifier(x$type)) paste("Log odds of", class) else "Effect")
  }
  invisible(shown$curves)
}

print.accgen_report <- function(x, digits = 3, ...) {
  table <- as.data.frame(x)
  print_filled(if (is.null(table[["skipped"]])) table else table[is.na(table$skipped), ], digits)
  say(attr(x, "summary")$verdict)
  invisible(x)
}
