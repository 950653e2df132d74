\name{accgen_svm}
\alias{accgen_svm}
\alias{accgen_svm.formula}
\alias{accgen_svm.default}
\alias{predict.accgen_svm}
\title{The Exact Support Vector Machine}
\description{
Trains the SVM that \pkg{e1071} trains, from the same arguments. In a script, put \code{svm <- accgen::accgen_svm} in place
of \code{library(e1071)}. Its support vectors are rows of the data.
}
\usage{
accgen_svm(x, ...)

\method{accgen_svm}{formula}(formula, data = NULL, ..., subset,
  na.action = stats::na.omit, scale = TRUE)

\method{accgen_svm}{default}(x, y = NULL, scale = TRUE, type = NULL, kernel = "radial",
  degree = 3, gamma = 1/NCOL(x), coef0 = 0, cost = 1, nu = 0.5,
  class.weights = NULL, cachesize = 100, tolerance = 0.001, epsilon = 0.1,
  shrinking = TRUE, cross = 0, probability = FALSE, fitted = TRUE, ...,
  subset, na.action = stats::na.omit)

\method{predict}{accgen_svm}(object, newdata, decision.values = FALSE,
  probability = FALSE, ..., na.action = stats::na.omit)
}
\arguments{
\item{formula, data}{The response and the columns, of which factors become indicators.}
\item{x, y}{A matrix or a sparse matrix, and the response. Without a response there is one class.}
\item{\dots}{The other arguments, and the library's options such as \code{seed} and \code{threads}.}
\item{subset, na.action}{The rows to use, and what to do with those that have gaps.}
\item{scale}{Which columns of numbers are standardised. If any is, so is a regression's response.}
\item{type}{\code{"C-classification"}, \code{"nu-classification"}, \code{"one-classification"},
  \code{"eps-regression"} or \code{"nu-regression"}. By default it follows the response.}
\item{kernel}{\code{"linear"}, \code{"polynomial"}, \code{"radial"} or \code{"sigmoid"}.}
\item{degree, gamma, coef0}{The kernel's settings.}
\item{cost, nu, epsilon}{The problem's settings.}
\item{class.weights}{Factors on the classes' costs, by name, or \code{"inverse"}.}
\item{cachesize, tolerance, shrinking}{The solver's settings. The first is in megabytes.}
\item{cross}{A number of folds, to measure \code{tot.accuracy} or \code{tot.MSE}.}
\item{probability}{Whether to fit probabilities, or to give them as an attribute.}
\item{fitted}{Whether to keep the training rows' answers.}
\item{object, newdata}{A model, and the rows to predict.}
\item{decision.values}{Whether to give those as an attribute.}
}
\value{
An object of the class \code{"accgen_svm"}, with \code{SV}, \code{index}, \code{coefs}, \code{rho}, \code{nSV},
\code{tot.nSV}, \code{x.scale}, \code{y.scale} and \code{fitted}. Folds follow the option \code{seed}, and not
\code{set.seed}. \pkg{e1071}'s own \code{tune}, \code{plot} and \code{coef} have no counterpart.
}
\examples{
model <- accgen_svm(Species ~ ., iris, cost = 10, cross = 5)
model
table(predict(model, iris), iris$Species)
}
