# An SVM of e1071's, or one of ours with the same parts, as a model of the library's in the data's own units.

svm_types <- c("C-classification" = "c_svc", "nu-classification" = "nu_svc", "one-classification" = "one_class",
               "eps-regression" = "epsilon_svr", "nu-regression" = "nu_svr")
svm_kernels <- c(linear = "linear", polynomial = "polynomial", radial = "rbf", sigmoid = "sigmoid")

support_vectors <- function(model) {
  vectors <- model$SV
  if (!isS4(vectors) || is_sparse(vectors)) return(vectors)
  Matrix::sparseMatrix(j = vectors@ja, p = vectors@ia - 1L, x = vectors@ra, dims = vectors@dimension)
}

svm_scaling <- function(model, width) {
  scaling <- list(centres = numeric(width), spreads = rep(1, width))
  if (any(model$scaled)) {
    scaling$centres[model$scaled] <- model$x.scale[["scaled:center"]]
    scaling$spreads[model$scaled] <- model$x.scale[["scaled:scale"]]
  }
  scaling
}

# For each feature of the library's table: its column and category, and its place in the SVM's matrix. A category
# that has no place there is a baseline. NULL if the matrix is not made of such columns.
svm_features <- function(model, headings, x) {
  variables <- terms_variables(model$terms)
  kinds <- attr(model$terms, "dataClasses")
  headings <- gsub("`", "", headings, fixed = TRUE)
  features <- do.call(rbind, lapply(names(variables), function(column) {
    if (kinds[[column]] %in% c("numeric", "logical")) {
      heading <- paste0(column, if (kinds[[column]] == "logical") "TRUE")
      return(data.frame(column, category = "", place = match(make.names(heading), headings)))
    }
    own <- model$xlevels[[column]] %||% levels_of(tryCatch(eval(variables[[column]], as_frame(x)), error = function(e) 0))
    own <- sort(enc2utf8(as.character(own)), method = "radix")
    if (length(own)) data.frame(column, category = own, place = match(make.names(paste0(column, own)), headings))
  }))
  if (identical(sort(features$place), seq_along(headings))) features
}

table_of_vectors <- function(vectors, scaling, features, labels) {
  is_baseline <- is.na(features$place)
  vectors <- unname(vectors)[, features$place, drop = FALSE]
  for (column in unique(features$column[is_baseline])) {
    own <- features$column == column
    vectors[, own & is_baseline] <- (1 - rowSums(vectors[, own & !is_baseline, drop = FALSE])) / sum(own & is_baseline)
  }
  data <- array_dataset(vectors, labels)
  columns <- unique(features$column)
  widths <- vapply(columns, function(column) sum(features$column == column & nzchar(features$category)), 0)
  .Call(C_declare_columns, data, columns, widths, features$category, colMeans(vectors))
  list(data = data, centres = replace(scaling$centres[features$place], is_baseline, 0),
       spreads = replace(scaling$spreads[features$place], is_baseline, Inf))
}

svm_expansion <- function(model, x) {
  vectors <- support_vectors(model)
  scaling <- svm_scaling(model, ncol(vectors))
  if (any(model$scaled)) vectors <- t(t(vectors) * scaling$spreads + scaling$centres)
  labels <- if (is_classifier(svm_types[[model$type + 1]])) {
    list(numbers = rep(seq_along(model$nSV), model$nSV) - 1, classes = model$levels[model$labels])
  }
  if (is.null(model$terms)) return(c(list(data = array_dataset(vectors, labels)), if (any(model$scaled)) scaling))
  features <- if (has_plain_terms(model$terms)) svm_features(model, make.names(colnames(vectors)), x)
  if (!is.null(features)) table_of_vectors(vectors, scaling, features, labels)
}

# NULL if no model of the library's can have its function.
source_of_svm <- function(model, x) {
  pairs <- choose(model$nclasses, 2)
  if (NROW(model$coefs) != nrow(model$SV) || NCOL(model$coefs) != model$nclasses - 1 || length(model$rho) != pairs) {
    fail("the SVM is damaged: its coefficients do not match its vectors")
  }
  expansion <- svm_expansion(model, x)
  if (is.null(expansion)) return(NULL)
  spread <- model$y.scale[["scaled:scale"]] %||% 1
  rho <- as.double(model$rho * spread - (model$y.scale[["scaled:center"]] %||% 0))
  settings <- list(type = svm_types[[model$type + 1]], kernel = svm_kernels[[model$kernel + 1]], degree = model$degree,
                   gamma = model$gamma, coef0 = model$coef0)
  handle <- with_options(settings, function(options) {
    .Call(C_model_of_vectors, expansion$data, as.double(t(model$coefs) * spread), rho, expansion$centres,
          expansion$spreads, options)
  })
  list(handle = handle, variables = if (!is.null(model$terms)) terms_variables(model$terms))
}
