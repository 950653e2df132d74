# Times the exact SVM beside e1071's in one run, as the better of two fits and predictions.
for (case in list(list("LetterRecognition", lettr ~ ., 16000), list("Shuttle", Class ~ ., 43500))) {
  rows <- get(utils::data(list = case[[1]], package = "mlbench"))
  seen <- rows[seq_len(case[[3]]), ]
  unseen <- rows[-seq_len(case[[3]]), ]
  cat(case[[1]], ":", sep = "")
  for (peer in list(list("accgen", accgen::accgen_svm), list("e1071", e1071::svm))) {
    times <- replicate(2, {
      fit <- system.time(model <- peer[[2]](case[[2]], seen, cost = 10))[["elapsed"]]
      predicting <- system.time(answers <- predict(model, unseen))[["elapsed"]]
      c(fit, predicting, 100 * mean(answers == unseen[[all.vars(case[[2]])[1]]]))
    })
    cat(sprintf(" %s %.2f / %.3f s, %.2f%%;", peer[[1]], min(times[1, ]), min(times[2, ]), times[3, 1]))
  }
  cat("\n")
}
