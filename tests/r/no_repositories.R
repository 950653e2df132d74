# R CMD check looks for cycles among packages in the repositories' lists. It gets an empty one.
local({
  folder <- file.path(tempdir(), "src", "contrib")
  dir.create(folder, recursive = TRUE)
  file.create(file.path(folder, "PACKAGES"))
  options(repos = c(CRAN = paste0("file://", tempdir())))
})
