# Times e1071's cmeans: Rscript e1071.R version | (iteration | fit) FILE ROWS COLUMNS CLUSTERS M

arguments <- commandArgs(trailingOnly = TRUE)
task <- arguments[1]
if (task == "version") {
  cat(sprintf("e1071 %s, R %s (one thread)", packageVersion("e1071"), getRversion()))
  quit()
}
rows <- as.integer(arguments[3])
columns <- as.integer(arguments[4])
clusters <- as.integer(arguments[5])
m <- as.double(arguments[6])
budget <- as.double(Sys.getenv("BENCH_BUDGET"))

npy <- file(arguments[2], "rb")
invisible(readBin(npy, "raw", 128))
points <- matrix(readBin(npy, "double", rows * columns, size = 4), rows, byrow = TRUE)
close(npy)

# The fastest run, and the last one's result.
best <- function(work) {
  runs <- c()
  while (sum(runs) <= budget) {
    start <- Sys.time()
    result <- work()
    runs <- c(runs, as.double(Sys.time() - start, units = "secs"))
  }
  list(seconds = min(runs), result = result)
}

# The C routine alone: the R code around it takes seconds, whose noise would swamp an iteration.
iterate <- function(limit) {
  start <- points[seq_len(clusters), , drop = FALSE]
  weights <- rep(1 / rows, rows)
  best(function() {
    fit <- .C(
      e1071:::R_cmeans, points, rows, columns, start, clusters, weights, m, 0L, limit, 1e-300, 0L,
      double(rows * clusters), double(1), iter = integer(1)
    )
    min(fit$iter, limit)
  })
}

if (task == "iteration") {
  invisible(loadNamespace("e1071"))
  short <- iterate(1L)
  long <- iterate(as.integer(min(max(2 * budget / short$seconds, 3), 21)))
  cat((long$seconds - short$seconds) / (long$result - short$result))
} else {
  library(e1071)
  cat(best(function() {
    set.seed(0)
    cmeans(points, clusters, m = m)
  })$seconds)
}
