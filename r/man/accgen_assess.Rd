\name{accgen_assess}
\alias{accgen_assess}
\alias{accgen_check}
\alias{accgen_compare}
\alias{accgen_compare.formula}
\alias{accgen_compare.default}
\title{Reports on Any Model}
\description{
\code{accgen_assess} says how good models are on labelled rows, with a 95\% interval for each figure.
\code{accgen_check} says whether unlabelled rows have drifted. \code{accgen_compare} says whether the sources help, by
cross-validation or on test rows.
}
\usage{
accgen_assess(model, data, y = NULL, ..., by = NULL, group = NULL,
  positive = NULL, threshold = NULL, level = NULL, page = NULL)

accgen_check(model, data, reference = NULL, ..., page = NULL)

accgen_compare(x, ...)

\method{accgen_compare}{formula}(formula, data, from, ..., test = NULL, folds = 5,
  subset = NULL, weights = NULL, na.action = stats::na.pass, group = NULL,
  time = NULL, trust = FALSE, page = NULL)

\method{accgen_compare}{default}(x, y, from, ..., x_test = NULL, y_test = NULL,
  folds = 5, weights = NULL, group = NULL, time = NULL, trust = FALSE,
  page = NULL)
}
\arguments{
\item{model}{Anything that \code{\link{accgen}} takes as a source, or the rows' scores. \code{accgen_assess} shows a list
  of them side by side, with each one's differences from the first.}
\item{data}{The rows.}
\item{y}{The true labels, or their column. By default, the model's response.}
\item{\dots}{The library's options, such as \code{method = "auto"} to compare only that one.}
\item{by}{A column, for each of whose values the figures are given too.}
\item{group}{A column of groups, which the intervals and the folds allow for.}
\item{positive}{Of two classes, the event. By default, the second level.}
\item{threshold}{The event's least probability.}
\item{level}{With it, the report says how often intervals or sets at that level held the truth.}
\item{page}{A path, to which the report is written as a web page with plots.}
\item{reference}{Some earlier rows, for a model that keeps nothing of its own. With them, \code{model} may be \code{NULL}.}
\item{formula, x, from, subset, weights, na.action, time, trust}{As for \code{\link{accgen}}.}
\item{test, x_test, y_test}{Rows to judge on, in place of folds.}
\item{folds}{Their number.}
}
\value{
A data frame. Its attribute \code{"summary"} has the \code{verdict} and what else concerns the whole report, and
\code{"parts"} has further data frames, such as \code{confusion}, \code{calibration} and \code{by}.
}
\examples{
old <- lm(mpg ~ wt, mtcars[1:16, ])
accgen_assess(old, mtcars[17:32, ])
accgen_check(accgen(Species ~ ., iris), transform(iris, Sepal.Width = Sepal.Width + 1))
accgen_compare(mpg ~ wt + hp, mtcars[17:32, ], old, method = "auto")
}
