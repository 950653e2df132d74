skip_if_not_installed("e1071")
rows <- patients(1, 200)
later <- patients(2, 100)

test_that("all five types and four kernels agree with e1071", {
  cases <- list(
    list(outcome ~ . - stay), list(ward ~ ., type = "nu-classification", nu = 0.8, kernel = "polynomial", coef0 = 1),
    list(~ age + dose, nu = 0.2), list(stay ~ . - outcome, cost = 3, kernel = "linear"),
    list(stay ~ age + log(dose), type = "nu-regression"), list(outcome ~ age + dose, kernel = "sigmoid", gamma = 0.05),
    list(outcome ~ age + ward, class.weights = c(ill = 3), scale = FALSE, gamma = 0.01),
    list(outcome ~ age * dose, class.weights = "inverse", cost = 100)
  )
  for (case in cases) {
    both <- lapply(list(accgen_svm, e1071::svm), do.call, c(case, list(data = rows, tolerance = 1e-7)))
    answers <- lapply(both, predict, later, decision.values = TRUE)
    expect_equal(attr(answers[[1]], "decision.values"), attr(answers[[2]], "decision.values"), tolerance = 1e-3,
                 ignore_attr = TRUE)
    expect_equal(c(answers[[1]]), c(answers[[2]]), tolerance = 1e-4)
    expect_equal(both[[1]]$index, both[[2]]$index)
    expect_equal(both[[1]]$coefs, both[[2]]$coefs, tolerance = 1e-2)
    is_clear <- apply(abs(both[[2]]$decision.values), 1, min) > 1e-3
    expect_equal(fitted(both[[1]])[is_clear], fitted(both[[2]])[is_clear], tolerance = 1e-4)
  }
})

test_that("x and y, gaps, probabilities and folds are as in e1071", {
  x <- as.matrix(iris[1:4])
  x[3, 1] <- NA
  set.seed(1)
  both <- lapply(list(accgen_svm, e1071::svm), function(svm) svm(x, iris$Species, probability = TRUE, cross = 5))
  answers <- lapply(both, predict, x, probability = TRUE, decision.values = TRUE)
  expect_equal(attributes(answers[[1]])[c("names", "levels")], attributes(answers[[2]])[c("names", "levels")])
  expect_equal(dimnames(attr(answers[[1]], "decision.values")), dimnames(attr(answers[[2]], "decision.values")))
  expect_lt(mean(abs(attr(answers[[1]], "probabilities") - attr(answers[[2]], "probabilities"))), 0.02)
  expect_lt(abs(both[[1]]$tot.accuracy - both[[2]]$tot.accuracy), 4)
})

test_that("svm's arguments ask accgen for it, and it lasts in both kinds of file", {
  model <- accgen(outcome ~ age + dose + ward, rows, cost = 2, subset = age > 40)
  expect_equal(model$rho, e1071::svm(outcome ~ age + dose + ward, rows, cost = 2, subset = age > 40)$rho, tolerance = 1e-2)
  expect_equal(predict(through_a_file(model), later), predict(model, later))
  expect_equal(as.character(predict(accgen_load(accgen_save(model, tempfile())), later)), as.character(predict(model, later)))
  expect_output(print(summary(model)), "C-classification")
})
