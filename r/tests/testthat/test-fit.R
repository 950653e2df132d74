rows <- for_classes(1, 150)
later <- for_classes(2, 400)
model <- accgen(outcome ~ ., rows)

test_that("a factor gives classes in its own levels, with probabilities as good as glm's", {
  chances <- predict(model, later, type = "prob")
  expect_equal(colnames(chances), c("well", "ill"))
  expect_equal(predict(model, later), factor(colnames(chances)[max.col(chances, "first")], c("well", "ill")))
  rival <- predict(glm(outcome ~ ., binomial, rows), later, type = "response")
  expect_lt(brier(model, later), mean((rival - (later$outcome == "ill"))^2) + 0.015)
  expect_equal(predict(model, later, threshold = 0.2) == "ill", chances[, "ill"] >= 0.2)
  expect_gt(mean(predict(model, later, type = "set")[cbind(1:400, as.integer(later$outcome))]), 0.85)
})

test_that("a number gives a regression, with intervals and reasons", {
  values <- for_values(2, 400)
  fit <- accgen(stay ~ ., for_values(1, 150))
  ranges <- predict(fit, values, type = "interval", level = 0.8)
  expect_equal(ranges[, "fit"], predict(fit, values))
  expect_lt(abs(mean(values$stay > ranges[, "lwr"] & values$stay < ranges[, "upr"]) - 0.8), 0.1)
  reasons <- predict(fit, values[1:5, ], type = "reasons")
  expect_equal(colnames(reasons), c("age", "dose", "ward", "smokes"))
  expect_equal(rowSums(reasons) + attr(reasons, "baseline"), predict(fit, values[1:5, ]), tolerance = 1e-4)
})

test_that("reasons add up to the log odds", {
  reasons <- predict(model, later[1:5, ], type = "reasons")
  expect_equal(plogis(rowSums(reasons) + attr(reasons, "baseline")), predict(model, later[1:5, ], type = "prob")[, "ill"],
               tolerance = 1e-4)
  flowers <- accgen(Species ~ ., iris)
  reasons <- predict(flowers, iris[75, ], type = "reasons")
  odds <- exp(colSums(reasons[1, , ]) + attr(reasons, "baseline"))
  expect_equal(odds / sum(odds), predict(flowers, iris[75, ], type = "prob")[1, ], tolerance = 1e-4)
})

test_that("x and y, subset, weights and na.action give what the rows themselves do", {
  chances <- function(fit) predict(fit, later, type = "prob")
  expect_equal(chances(accgen(rows[1:4], rows$outcome)), chances(model))
  older <- chances(accgen(outcome ~ ., rows[rows$age > 45, ]))
  expect_equal(chances(accgen(outcome ~ ., rows, subset = age > 45)), older)
  expect_equal(chances(accgen(rows[1:4], rows$outcome, subset = rows$age > 45)), older)
  gappy <- transform(rows, dose = ifelse(age > 45, dose, NA))
  expect_equal(chances(accgen(outcome ~ ., gappy, na.action = na.omit)), older)
  expect_equal(chances(accgen(gappy[1:4], gappy$outcome, na.action = na.omit)), older)
  expect_warning(accgen(outcome ~ ., gappy), "missing values", class = "accgen_warning")
  weighted <- accgen(outcome ~ ., transform(rows, w = ifelse(outcome == "ill", 5, 1)), weights = w)
  expect_gt(mean(chances(weighted)[, "ill"]), mean(chances(model)[, "ill"]) + 0.1)
})

test_that("a formula's terms are followed, and need nothing from where it was written", {
  fit <- local({
    power <- 2
    accgen(outcome ~ log(dose) + poly(age, power) + . - ward - dose - age, rows)
  })
  expect_equal(predict(through_a_file(fit), later[1:3, c("age", "dose", "smokes")], type = "prob"),
               predict(fit, later, type = "prob")[1:3, ])
})

test_that("labels that look like gaps or like each other stay classes", {
  set.seed(1)
  x <- data.frame(u = rep(1:4, 15) + runif(60) / 5)
  y <- factor(rep(c("NA", "a", "A", "none"), 15))
  expect_equal(predict(accgen(x, y), x), y)
  expect_equal(levels(predict(accgen(x, x$u > 2.5), x)), c("FALSE", "TRUE"))
})

test_that("dates and durations are read, and gaps in new rows get an answer", {
  dated <- transform(rows, day = as.Date("2020-01-01") + 3 * seq_along(age), wait = as.difftime(dose, units = "hours"))
  fit <- suppressWarnings(accgen(outcome ~ age + day + wait, dated))
  minutes <- transform(dated, wait = as.difftime(60 * dose, units = "mins"))
  expect_equal(predict(fit, minutes, type = "prob"), predict(fit, dated, type = "prob"), tolerance = 1e-6)
  expect_false(anyNA(suppressWarnings(predict(model, transform(later[1:3, ], age = NA, ward = NA)))))
})

test_that("a sparse matrix gives what its dense copy does", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  x <- Matrix::rsparsematrix(120, 30, 0.2)
  y <- factor(x[, 1] + x[, 2] + x[, 3] > 0)
  expect_equal(predict(accgen(x, y), x, type = "prob"), predict(accgen(as.matrix(x), y), as.matrix(x), type = "prob"),
               tolerance = 1e-5)
})

test_that("update repeats the call, or goes on from the model", {
  expect_equal(update(model, . ~ . - ward)$file, accgen(outcome ~ age + dose + smokes, rows)$file)
  expect_equal(update(model, data = later)$file, accgen(outcome ~ ., later)$file)
  expect_equal(update(model, later[1:30, ])$file, accgen(outcome ~ ., later[1:30, ], from = model)$file)
})

test_that("a model prints, has a summary and plots", {
  expect_output(print(model), "the classes well, ill")
  expect_output(print(summary(model)), "odds_ratio")
  effects <- summary(model)$effects
  expect_gt(effects$odds_ratio[effects$column == "age"], 1)
  pdf(NULL)
  on.exit(dev.off())
  expect_setequal(plot(model)$column, c("age", "dose", "ward", "smokes"))
})

test_that("bad input gets an error that names its cause", {
  refused <- function(code, cause) expect_error(code, cause, class = "accgen_error")
  refused(predict(model, later[-1]), "lacks the column 'age'")
  refused(predict(model, transform(later, age = "old")), "age")
  refused(predict(model, later[0, ]), "no rows")
  refused(accgen(outcome ~ ., rows[0, ]), "no rows")
  refused(accgen(outcome ~ weight, rows), "lacks the column 'weight'")
  refused(accgen(outcome ~ 1, rows), "no column")
  refused(accgen(outcome ~ ., transform(rows, age = Inf)), "age")
  refused(accgen(rows[1:4], rows$outcome[-1]), "150 rows, and y has 149")
  refused(accgen(outcome ~ ., rows, colour = 1), "colour")
  refused(accgen(outcome ~ ., rows, from = "no.model"), "no file 'no.model'")
  refused(predict(model, later, type = "interval"), "classes")
  damaged <- through_a_file(model)
  damaged$file <- damaged$file[1:900]
  refused(predict(damaged, later), "line|ends|cut")
})

test_that("Ctrl-C stops a fit", {
  set.seed(1)
  x <- matrix(runif(2e6), ncol = 10)
  y <- factor(runif(nrow(x)) < 0.5)
  own <- Sys.getpid()
  sender <- parallel::mcparallel({
    Sys.sleep(1)
    system2("kill", c("-INT", own))
  })
  expect_equal(tryCatch(accgen_svm(x, y, cost = 1e6), interrupt = function(condition) "stopped"), "stopped")
  parallel::mccollect(sender)
})

test_that("the compiled code keeps its objects from the collector", {
  few <- rows[1:12, c("age", "ward", "outcome")]
  labels <- accgen:::labels_of(few$outcome, "outcome")
  columns <- Map(accgen:::sheet_column, few[1:2], names(few)[1:2])
  work <- function(step) {
    gctorture2(step)
    on.exit(gctorture2(0))
    options <- .Call(accgen:::C_options_new, c("method", "threads"), c("auto", "1"))
    data <- .Call(accgen:::C_read_frame, columns, "training", .Call(accgen:::C_sources_new), labels, options)
    handle <- .Call(accgen:::C_train, data, NULL, options)
    report <- .Call(accgen:::C_assess, list(a = handle), list(data), options)
    list(.Call(accgen:::C_model_bytes, handle), .Call(accgen:::C_model_facts, handle),
         .Call(accgen:::C_predict, handle, data, TRUE, TRUE, options), .Call(accgen:::C_contributions, handle, data, options),
         .Call(accgen:::C_report_content, report)$rows, .Call(accgen:::C_options_events, options))
  }
  expect_identical(work(1), work(0))
})
