\name{accgen_suggest}
\alias{accgen_suggest}
\alias{accgen_adapt}
\title{Rows Without Labels}
\description{
\code{accgen_suggest} picks the rows that are most worth a label. \code{accgen_adapt} fits a classifier to the classes that
the sources and the rows' own layout suggest. No label confirms that model.
}
\usage{
accgen_suggest(data, count, from = NULL, y = NULL, ...)

accgen_adapt(data, from, y = NULL, ...)
}
\arguments{
\item{data}{A data frame, a matrix or a sparse matrix.}
\item{count}{How many rows to pick.}
\item{from}{As for \code{\link{accgen}}.}
\item{y}{The labels so far, with \code{NA} for the other rows, or their column. By default, a source's response if
  \code{data} has it.}
\item{\dots}{The library's options, such as \code{seed}.}
}
\value{\code{accgen_suggest} gives a data frame of the rows, with their numbers as \code{row}. \code{accgen_adapt} gives a
model.}
\examples{
old <- accgen(Species ~ ., iris)
new <- transform(iris[1:4], Petal.Length = Petal.Length + 1)
accgen_suggest(new, 3, old)
table(predict(accgen_adapt(new, old), new), iris$Species)
}
