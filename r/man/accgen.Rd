\name{accgen}
\alias{accgen}
\alias{accgen.formula}
\alias{accgen.default}
\alias{update.accgen}
\title{Learn from Earlier Models and a Few Rows}
\description{
Fits a model of classes or values that starts from earlier models, and moves as far as the new rows give reason to.
It learns its own settings, gives calibrated probabilities, and holds no row.
}
\usage{
accgen(x, ...)

\method{accgen}{formula}(formula, data = NULL, from = NULL, ..., subset = NULL,
  weights = NULL, na.action = stats::na.pass, group = NULL, time = NULL,
  trust = FALSE)

\method{accgen}{default}(x, y = NULL, from = NULL, ..., subset = NULL, weights = NULL,
  na.action = stats::na.pass, group = NULL, time = NULL, trust = FALSE)

\method{update}{accgen}(object, formula., ..., newdata = NULL, evaluate = TRUE)
}
\arguments{
\item{formula}{The response and the columns. Expressions such as \code{log(dose)} count as columns. The model finds
  interactions by itself.}
\item{data}{A data frame with numbers, factors, texts, logicals, dates or durations.}
\item{x}{A data frame, a matrix or a sparse matrix.}
\item{y}{The response. Numbers give a regression, and anything else gives classes. So do whole numbers if a source is
  a classifier, and 0 and 1 beside any source that is not plainly a regression.}
\item{from}{An earlier model, or a list of them. See the section on sources.}
\item{\dots}{The library's options by name, such as \code{seed}, \code{threads}, \code{blend} or
  \code{class_weight = "balanced"}; and \code{verbose}. Without \code{from}, an argument such as \code{kernel} or
  \code{cost} gives \code{\link{accgen_svm}} instead. For \code{update}, the arguments to change.}
\item{subset}{The rows to use.}
\item{weights}{How much each row counts beside the others.}
\item{na.action}{What to do with rows that have gaps. By default they stay, and a gap counts as information. A row
  without a response is always left out.}
\item{group, time}{A value for each row, such as a patient or a date, for rows that belong together or come in order.}
\item{trust}{Whether the sources are known to be related, so that a few rows cannot vote them out.}
\item{object}{A model.}
\item{formula.}{Changes to the formula, or \code{newdata}.}
\item{newdata}{New rows. With them \code{update} goes on from the model, and without them it repeats the model's call.}
\item{evaluate}{Whether to fit the model, or only to give the call.}
}
\section{Sources}{
These are copied into the model, which then stands alone: a model of this package; the path of a model's file, of a
folder of them, or of a table of coefficients; an \code{lm} or a logistic \code{glm} without interactions; an SVM of
\pkg{e1071}'s; and a named vector of coefficients. Its names are those of \code{coef}, or like \code{"ward=north"}, and
of two classes it is for the second level.

Any other model that has a \code{predict} method is called whenever the new model predicts, and so is a function of the
rows. It may give a score, a matrix of probabilities or classes. The model keeps a copy of it without its data, its
fitted values and its environment. Where it cannot predict without those, a warning says so.
}
\value{
An object of the class \code{"accgen"}, which \code{saveRDS} keeps whole. Errors have the class \code{"accgen_error"},
and warnings \code{"accgen_warning"}. The option \code{accgen.threads} limits the threads.
}
\seealso{\code{\link{predict.accgen}}, \code{\link{summary.accgen}}, \code{\link{accgen_assess}}}
\examples{
cars <- transform(mtcars, am = factor(am, labels = c("automatic", "manual")))
old <- glm(am ~ wt, binomial, cars[1:20, ])
model <- accgen(am ~ wt + hp, cars[21:32, ], from = old)
model
predict(model, cars[1:3, ], type = "prob")
}
