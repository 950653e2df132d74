theirs <- for_classes(3, 500)
later <- for_classes(5, 300, shift = 1)
own <- accgen(outcome ~ ., theirs)
logistic <- glm(outcome ~ ., binomial, theirs)
risk <- function(rows) predict(logistic, rows, type = "response")

test_that("assess gives the figures of their definitions, for any kind of model", {
  chances <- risk(later)
  is_ill <- later$outcome == "ill"
  auc <- mean(outer(chances[is_ill], chances[!is_ill], `>`))
  figure <- function(report, name) report$value[report$name == name]
  for (model in list(logistic, coef(logistic), risk, chances)) {
    report <- accgen_assess(model, later, outcome)
    expect_equal(c(figure(report, "auc"), figure(report, "brier")), c(auc, mean((chances - is_ill)^2)), tolerance = 1e-3)
  }
  expect_equal(figure(accgen_assess(1 - chances, later, outcome), "auc"), 1 - auc, tolerance = 1e-3)
  page <- tempfile()
  report <- accgen_assess(own, later, by = ward, page = page)
  expect_s3_class(report, "data.frame")
  expect_equal(figure(report, "brier"), brier(own, later))
  expect_setequal(attr(report, "parts")$by$by, levels(later$ward))
  expect_match(readLines(page, 1), "<!doctype html", ignore.case = TRUE)
  expect_setequal(accgen_assess(list(logistic, own), later)$model, c("logistic", "own"))
})

test_that("assess takes values, and classes that are written as numbers", {
  values <- for_values(1, 100)
  linear <- lm(stay ~ ., values)
  report <- accgen_assess(linear, values)
  expect_equal(report$value[report$name == "r2"], summary(linear)$r.squared)
  coded <- transform(theirs, outcome = as.integer(outcome == "ill"))
  expect_equal(accgen_assess(glm(outcome ~ ., binomial, coded), coded)$value, accgen_assess(logistic, theirs)$value)
})

test_that("check finds the column that moved", {
  older <- transform(later, age = age + 25)
  expect_equal(attr(accgen_check(own, later), "summary")$drifted, 0)
  for (report in list(accgen_check(own, older), accgen_check(logistic, older, theirs),
                      accgen_check(NULL, older[1:4], theirs[1:4]))) {
    expect_equal(report$column[report$moved == 1], "age")
  }
  expect_true("age" %in% accgen_check(risk, older, theirs)$column)
})

test_that("suggest picks rows that have no label, and adapt needs none", {
  pool <- transform(later, outcome = replace(outcome, -(1:20), NA))
  for (source in list(own, logistic, NULL)) {
    picked <- accgen_suggest(pool, 10, source, y = outcome)
    expect_equal(picked$age, later$age[picked$row])
    expect_gt(min(picked$row), 20)
  }
  expect_equal(nrow(accgen_suggest(later[1:4], 5, risk)), 5)
  moved <- transform(iris, Petal.Length = Petal.Length + 1)
  flowers <- accgen(Species ~ ., iris)
  accuracy <- function(model) mean(predict(model, moved) == iris$Species)
  expect_gt(accuracy(accgen_adapt(moved[1:4], flowers)), accuracy(flowers))
})

test_that("compare measures the update beside the data alone", {
  few <- later[1:40, ]
  report <- accgen_compare(outcome ~ ., few, logistic, test = later[-(1:40), ], method = "auto")
  expect_true(all(c("target alone", "auto", "logistic") %in% report$name))
  expect_output(print(accgen_compare(few[1:4], few$outcome, own, method = "auto", repeats = 1)), "target alone")
})
