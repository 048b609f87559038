# One chain of tgp. Arguments: table, model, rounds, burn-in, thinning, seed, and whether to trace.
# Prints the CPU seconds and then, if traced, the number of leaves of each kept draw.
suppressMessages(library(tgp))
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1])
numbers <- as.numeric(arguments[3:7])
X <- table[, -ncol(table), drop = FALSE]
set.seed(numbers[4])
options <- list(
  X = X, Z = table[, ncol(table)], BTE = numbers[c(2, 1, 3)], verb = 0, pred.n = FALSE,
  trace = numbers[5] == 1, tree = c(0.5, 2, as.numeric(arguments[8]) - 1)
)
spent <- system.time(fit <- suppressWarnings(do.call(arguments[2], options)))
cat(spent[["user.self"]] + spent[["sys.self"]], fit$trace$post$leaves, "\n")
