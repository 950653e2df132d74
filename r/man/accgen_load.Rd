\name{accgen_load}
\alias{accgen_load}
\alias{accgen_save}
\title{Models for Python and the Command}
\description{
Reads and writes the file that the \command{accgen} command and the Python package use. That file names an expression such
as \code{log(dose)}, and the scores of a source that is called, as columns that its data must have. Within R,
\code{saveRDS} keeps those too.
}
\usage{
accgen_load(path, regression = FALSE)

accgen_save(model, path)
}
\arguments{
\item{path}{A model's file. To read, it may also be LIBSVM's, or a table of terms and coefficients.}
\item{regression}{Whether a table of coefficients is linear, and not logistic.}
\item{model}{A model of this package, or an SVM of \pkg{e1071}'s.}
}
\value{\code{accgen_load} gives a model, and \code{accgen_save} the path.}
\examples{
path <- accgen_save(accgen(Species ~ ., iris), tempfile())
predict(accgen_load(path), iris[c(1, 150), ])
}
