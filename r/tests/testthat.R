library(testthat)
library(accgen)

test_check("accgen")
