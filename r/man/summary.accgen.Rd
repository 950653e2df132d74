\name{summary.accgen}
\alias{summary.accgen}
\alias{plot.accgen}
\title{What a Model Has Learnt}
\description{
\code{summary} says what the model took from each source, and gives each column's share of the answers and its odds ratio
or slope. \code{plot} draws each column's effect, with the earlier model's in grey.
}
\usage{
\method{summary}{accgen}(object, ...)

\method{plot}{accgen}(x, columns = NULL, ...)
}
\arguments{
\item{object, x}{A model.}
\item{columns}{Their names. By default, the six that matter most.}
\item{\dots}{For \code{summary}, the library's options. \code{plot} takes none.}
}
\value{A summary has the data frames \code{sources}, \code{effects} and \code{curves}. \code{plot} returns the last.}
\examples{
model <- accgen(mpg ~ wt + hp, mtcars)
summary(model)
plot(model)
}
