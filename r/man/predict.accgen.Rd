\name{predict.accgen}
\alias{predict.accgen}
\title{Answers, How Sure They Are, and Why}
\description{Predicts new rows. Their columns are found by name.}
\usage{
\method{predict}{accgen}(object, newdata,
  type = c("response", "class", "prob", "decision", "interval", "set",
           "reasons", "novelty"),
  level = 0.9, threshold = NULL, ...)
}
\arguments{
\item{object}{A model.}
\item{newdata}{The rows, in the form that the model was trained on.}
\item{type}{What to give.}
\item{level}{How often an interval or a set is to hold the truth.}
\item{threshold}{Of two classes, the least probability at which the second level is given, or the class that it is named
  after.}
\item{\dots}{The library's options.}
}
\value{
\item{response, class}{A factor, or a regression's values.}
\item{prob}{A matrix with a column for each class.}
\item{decision}{A matrix with a column for each pair of classes, which is above 0 for the first.}
\item{interval}{For a regression, a matrix with the columns \code{fit}, \code{lwr} and \code{upr}.}
\item{set}{A logical matrix of the classes that are possible.}
\item{reasons}{What each column adds to each row's value, or to the log odds of the second level, beyond the attribute
  \code{"baseline"}. With more classes it has a third dimension for those.}
\item{novelty}{The percentage of the training rows that lie nearer to what the model knows.}
}
\examples{
model <- accgen(mpg ~ wt + hp, mtcars)
predict(model, mtcars[1:3, ], type = "interval")
predict(model, mtcars[1:3, ], type = "reasons")
}
