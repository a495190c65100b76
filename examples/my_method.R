# A resampler to start from: the smoothed bootstrap.
# It balances the classes with copies of minority rows, each moved by Gaussian noise.
# skewlab has already called set.seed(seed).
resample <- function(x, y, seed, spread = 0.5) {
  label <- as.integer(mean(y) < 0.5)
  minority <- x[y == label, , drop = FALSE]
  wanted <- length(y) - 2 * nrow(minority)
  copies <- minority[sample.int(nrow(minority), wanted, replace = TRUE), , drop = FALSE]
  noise <- rnorm(length(copies), sd = rep(spread * apply(minority, 2, sd), each = wanted))
  list(x = rbind(x, copies + noise), y = c(y, rep(label, wanted)))
}
