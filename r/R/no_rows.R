# R's models, functions and calls carry their data with them. What a model of ours keeps of them must not.

# Where the usual packages keep their rows, or a figure for each.
row_parts <- c("model", "data", "x", "y", "fitted", "fitted.values", "residuals", "linear.predictors", "effects",
               "weights", "prior.weights", "offset", "na.action", "predictions", "predicted", "votes", "oob.times",
               "where", "decision.values")

# do.call puts the values themselves in a call.
call_without_values <- function(call) {
  if (is.name(call) || is.null(call) || (is.atomic(call) && length(call) == 1)) return(call)
  if (!is.call(call)) return(as.name("<value>"))
  if (identical(call[[1]], as.name("function"))) return(as.name("<value>"))
  as.call(lapply(as.list(unclass(call)), call_without_values))
}

# A copy whose environment has only what its code names. `copies` pairs each environment with its own copy.
function_without_rows <- function(closure, parts, copies) {
  home <- environment(closure)
  if (is.primitive(closure) || identical(home, topenv(home))) return(closure)
  known <- Position(function(pair) identical(pair$home, home), copies$pairs)
  copy <- if (is.na(known)) new.env(parent = topenv(home)) else copies$pairs[[known]]$copy
  if (is.na(known)) copies$pairs <- c(copies$pairs, list(list(home = home, copy = copy)))
  named <- unlist(lapply(c(list(body(closure)), formals(closure)), all.names))
  for (name in setdiff(named, c(names(formals(closure)), names(copy)))) {
    value <- tryCatch(local_value(name, home), error = function(error) NULL)
    if (is.null(value)) next
    assign(name, NULL, copy)
    assign(name, without_parts(value, parts, copies), copy)
  }
  closure <- utils::removeSource(closure)
  environment(closure) <- copy
  closure
}

local_value <- function(name, home) {
  top <- topenv(home)
  while (!identical(home, top)) {
    if (exists(name, home, inherits = FALSE)) return(get(name, home))
    home <- parent.env(home)
  }
}

without_parts <- function(object, parts, copies = new.env()) {
  if (is.function(object)) return(function_without_rows(object, parts, copies))
  if (inherits(object, "formula")) return(`environment<-`(object, topenv(environment(object) %||% globalenv())))
  if (is.call(object)) return(call_without_values(object))
  if (!is.list(object) || is.data.frame(object) || inherits(object, "accgen")) return(object)
  kept <- unclass(object)
  if (is.object(object)) kept[intersect(c(parts, if (inherits(object, "qr") && length(parts)) "qr"), names(kept))] <- NULL
  is_nested <- vapply(kept, is.recursive, NA) & !vapply(kept, is.environment, NA)
  kept[is_nested] <- lapply(kept[is_nested], without_parts, parts, copies)
  `oldClass<-`(kept, oldClass(object))
}

# Some models break ties at random.
with_same_seed <- function(value) {
  if (!exists(".Random.seed", globalenv())) stats::runif(1)
  seed <- globalenv()$.Random.seed
  on.exit(assign(".Random.seed", seed, globalenv()))
  value
}

# A part is dropped only if the source gives the same answers without it.
called_without_rows <- function(source, x) {
  x <- x[seq_len(min(nrow(x), 200)), , drop = FALSE]
  answers_from <- function(model) {
    source$model <- model
    tryCatch(with_same_seed(suppressWarnings(answers_of(source, x))), error = function(error) NULL)
  }
  answers <- answers_from(source$model)
  is_spare <- function(parts) isTRUE(all.equal(answers, answers_from(without_parts(source$model, parts))))
  if (!is_spare(character())) {
    warn("the model keeps all of ", source$name, ", which cannot predict without its environment. That may hold rows")
    return(source)
  }
  spare <- if (is_spare(row_parts)) row_parts else Filter(is_spare, row_parts)
  if (!is_spare(spare)) spare <- character()
  kept <- if (is.list(source$model)) unclass(source$model)[setdiff(row_parts, spare)] else setdiff(row_parts, spare)
  if (any(vapply(kept, NROW, 0) > is.list(source$model)) || inherits(source$model, c("svm", "accgen_svm"))) {
    warn("the model keeps parts of ", source$name, " that it needs to predict, and those may hold rows")
  }
  source$model <- without_parts(source$model, spare)
  source
}
