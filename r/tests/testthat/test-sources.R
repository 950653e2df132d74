theirs <- for_classes(3, 1500)
later <- for_classes(5, 600, shift = 0.5)
draws <- lapply(11:16, for_classes, 20, shift = 0.5)
few <- draws[[1]]
over_draws <- function(score) mean(vapply(draws, score, 0))
alone <- over_draws(function(rows) brier(accgen(outcome ~ ., rows), later))

chances_of_copy <- function(source, rows) {
  judged <- accgen:::judged_model(source, "source", rows, rows$outcome, NULL)
  predict(judged$model, rows, type = if (is.null(rows$outcome)) "response" else "prob")
}

test_that("the copy of a glm, an lm or their coefficients answers as they do", {
  logistic <- glm(outcome ~ age + log(dose) + ward + smokes, binomial, theirs)
  expect_equal(chances_of_copy(logistic, later)[, "ill"], unname(predict(logistic, later, type = "response")))
  plain <- glm(outcome ~ ., binomial, theirs)
  expect_equal(chances_of_copy(coef(plain), later)[, "ill"], unname(predict(plain, later, type = "response")))
  values <- for_values(1, 100)
  linear <- lm(stay ~ age + I(age^2) + ward, values)
  expect_equal(chances_of_copy(linear, values), unname(predict(linear, values)))
})

test_that("the copy of an SVM of e1071's answers as it does", {
  skip_if_not_installed("e1071")
  rows <- theirs[1:200, ]
  for (svm in list(e1071::svm(outcome ~ age + log(dose) + ward + smokes, rows), e1071::svm(Species ~ ., iris),
                   e1071::svm(age ~ ward + dose + outcome, rows))) {
    data <- if (svm$nclasses == 3) iris else later
    copy <- accgen:::judged_model(svm, "svm", data, NULL, NULL)$model
    expect_equal(as.vector(predict(copy, data)), as.vector(predict(svm, data)), tolerance = 1e-6)
  }
})

sources <- function() {
  path <- tempfile(fileext = ".csv")
  writeLines(c("term;P(ill)", "intercept;-4", "age;0,06", "dose;0,8", "ward=east;1", "smokes;1"), path)
  own <- accgen(outcome ~ ., theirs[1:600, ])
  product <- glm(outcome ~ age * ward + log(dose) + smokes, binomial, theirs)
  list(own = own, file = accgen_save(own, tempfile()), table = path, product = product,
       glm = glm(outcome ~ age + log(dose) + ward + smokes, binomial, theirs),
       built = do.call(glm, list(outcome ~ ., binomial("probit"), theirs)),
       vector = c("(Intercept)" = -4, age = 0.06, dose = 0.8, wardeast = 1, smokesTRUE = 1),
       score = function(rows) 6 * rows$age + 100 * log(rows$dose) + 100 * rows$smokes,
       closure = function(rows) predict(product, rows, type = "response"),
       svm = e1071::svm(outcome ~ age + dose + ward + smokes, theirs),
       ranger = ranger::ranger(outcome ~ ., theirs, num.trees = 50, probability = TRUE, min.node.size = 40, num.threads = 1))
}

test_that("every kind of source helps, lasts through saveRDS, and leaves no row there", {
  skip_if_not_installed("e1071")
  skip_if_not_installed("ranger")
  all <- sources()
  for (name in names(all)) {
    fit <- local({
      their_rows <- theirs
      own_rows <- few
      do.call(accgen, list(outcome ~ ., own_rows, from = all[[name]]))
    })
    expect_lt(over_draws(function(rows) brier(accgen(outcome ~ ., rows, from = all[[name]]), later)), alone, label = name)
    expect_equal(brier(through_a_file(fit), later), brier(fit, later), label = name)
    expect_equal(numbers_in(fit, c(few$age, few$dose, theirs$age[1:100])), 0, label = name)
  }
  expect_equal(numbers_in(all$glm, theirs$age[1:20]), 20)
  expect_gt(numbers_in(accgen(outcome ~ ., few, method = "none", blend = 0)$file, few$age), 0)
})

test_that("a chain goes on calling its first source, and reads what only a source needs", {
  score <- function(rows) 0.06 * rows$age + log(rows$dose)
  first <- accgen(outcome ~ ward, few, from = score)
  second <- update(first, newdata = draws[[2]])
  expect_lt(brier(through_a_file(second), later), brier(accgen(outcome ~ ward, few), later) - 0.02)
  expect_error(predict(second, later["ward"]), "score", class = "accgen_error")
  copied <- accgen(outcome ~ ward, few, from = glm(outcome ~ age + log(dose), binomial, theirs))
  expect_error(predict(copied, later[-1]), "lacks the column 'age'")
})

test_that("a source that needs its rows says so", {
  nearest <- structure(list(x = theirs$age[1:50], y = theirs$outcome[1:50] == "ill"), class = "nearest_ages")
  registerS3method("predict", "nearest_ages", function(object, newdata, ...) {
    vapply(newdata$age, function(age) mean(object$y[order(abs(object$x - age))[1:15]]), 0)
  })
  expect_warning(accgen(outcome ~ ., few, from = nearest, trust = TRUE), "may hold rows", class = "accgen_warning")
})

test_that("a matrix takes a called source", {
  skip_if_not_installed("glmnet")
  design <- function(rows) model.matrix(outcome ~ ., rows)[, -1]
  lasso <- glmnet::cv.glmnet(design(theirs), theirs$outcome, family = "binomial", nfolds = 3)
  expect_lt(over_draws(function(rows) {
    fit <- accgen(design(rows), rows$outcome, from = lasso)
    mean((predict(fit, design(later), type = "prob")[, "ill"] - (later$outcome == "ill"))^2)
  }), alone)
})

test_that("0 and 1 are a logistic source's classes", {
  coded <- function(rows) transform(rows, outcome = as.integer(outcome == "ill"))
  named <- glm(outcome ~ ., binomial, theirs)
  expected <- predict(accgen(outcome ~ ., few, from = named), later, type = "prob")[, "ill"]
  for (source in list(named, coef(named), glm(outcome ~ ., binomial, coded(theirs)))) {
    expect_equal(predict(accgen(outcome ~ ., coded(few), from = source), later, type = "prob")[, "1"], expected,
                 tolerance = 0.02)
  }
  expect_type(predict(accgen(outcome ~ ., coded(few), from = lm(outcome ~ ., coded(theirs))), later), "double")
})
