# Patients whose ages have enough digits to be found in a file.
patients <- function(seed, count, shift = 0) {
  set.seed(seed)
  rows <- data.frame(age = stats::runif(count, 30, 90), dose = stats::rexp(count) + 0.1,
                     ward = factor(sample(c("north", "east", "south wing"), count, TRUE), c("north", "east", "south wing")),
                     smokes = stats::runif(count) < 0.3)
  rows$stay <- 0.06 * (rows$age - 60) + log(rows$dose) + (rows$ward == "east") + rows$smokes + shift + stats::rnorm(count) / 3
  rows$outcome <- factor(ifelse(rows$stay + stats::rlogis(count) > 0, "ill", "well"), c("well", "ill"))
  rows
}

for_classes <- function(...) patients(...)[-5]

for_values <- function(...) patients(...)[-6]

brier <- function(model, rows) mean((predict(model, rows, type = "prob")[, "ill"] - (rows$outcome == "ill"))^2)

through_a_file <- function(model) {
  path <- tempfile()
  saveRDS(model, path)
  readRDS(path)
}

# How many of the numbers stand in the saved object, as R writes doubles or as a model's file does.
numbers_in <- function(object, numbers) {
  path <- tempfile()
  saveRDS(object, path, compress = FALSE)
  bytes <- readBin(path, "raw", file.size(path))
  sum(vapply(numbers, function(number) {
    forms <- list(writeBin(number, raw(), endian = "big"), charToRaw(substr(sprintf("%.17g", number), 1, 11)))
    any(lengths(lapply(forms, grepRaw, bytes, fixed = TRUE)) > 0)
  }, NA))
}
