# One peer's tuned fit and test predictions, timed in CPU seconds. Called by benchmarks/methods.py:
#   Rscript peers.R FOLDER FORMULA_ORDER METHOD:PEER...
# Every peer gets our folds and our candidates. Prints "method:peer seconds accuracy" for each.
arguments <- commandArgs(TRUE)
read <- function(name) as.matrix(read.csv(file.path(arguments[1], paste0(name, ".csv")), header = FALSE))
x <- read("x"); x_new <- read("x_new")
y <- read("y")[, 1]; y_new <- read("y_new")[, 1]
fold <- read("fold")[, 1] + 1; plain_fold <- read("plain_fold")[, 1] + 1
order <- as.integer(arguments[2])
classes <- factor(y)
formula <- as.formula(if (order == 1) "~ ." else sprintf("~ .^%d", order))
design <- function(x) model.matrix(formula, as.data.frame(x))
mtry <- seq_len(floor(sqrt(ncol(x))))
parts <- lapply(sort(unique(fold)), function(f) which(fold != f))
names(parts) <- seq_along(parts)

by_caret <- function(method, grid, columns = identity, ...) {
  control <- caret::trainControl(method = "cv", index = parts, returnData = FALSE, allowParallel = FALSE)
  fit <- caret::train(columns(x), classes, method = method, tuneGrid = grid, trControl = control, ...)
  predict(fit, columns(x_new)) == "1"
}
by_cv_glmnet <- function(alpha) {
  fit <- glmnet::cv.glmnet(design(x)[, -1], y, family = "binomial", type.measure = "class", foldid = plain_fold,
                           alpha = alpha)
  predict(fit, design(x_new)[, -1], s = "lambda.min") >= 0
}
# `labels(rows, new, candidate)` fits on the rows and labels the new ones.
by_loop <- function(candidates, labels) {
  accuracy <- sapply(candidates, function(candidate) {
    mean(sapply(parts, function(rows) mean(labels(rows, x[-rows, , drop = FALSE], candidate) == y[-rows])))
  })
  labels(seq_along(y), x_new, candidates[[which.max(accuracy)]])
}

peers <- list(
  "logistic:glm" = function() {
    beta <- glm.fit(design(x), y, family = binomial())$coefficients
    design(x_new) %*% ifelse(is.na(beta), 0, beta) >= 0
  },
  "lasso:glmnet" = function() by_cv_glmnet(1),
  "knn:caret" = function() by_caret("knn", data.frame(k = seq_len(min(15, ncol(x)))), preProcess = c("center", "scale")),
  "random_forest:ranger" = function() by_loop(mtry, function(rows, new, m) {
    forest <- ranger::ranger(x = x[rows, ], y = classes[rows], mtry = m, num.trees = 500, num.threads = 1,
                             oob.error = FALSE, verbose = FALSE)
    predict(forest, new, num.threads = 1)$predictions == "1"
  })
)

for (name in arguments[-(1:2)]) {
  package <- sub(".*:", "", name)
  if (package != "glm") suppressMessages(library(package, character.only = TRUE))
  timed <- function(calls) {
    times <- system.time(for (i in seq_len(calls)) found <<- suppressWarnings(peers[[name]]()))
    (times[["user.self"]] + times[["sys.self"]]) / calls
  }
  seconds <- timed(1)
  # A quick peer is run again, so that loading its code is not counted and the clock is fine enough.
  if (seconds < 2) seconds <- min(seconds, timed(1))
  if (seconds < 0.2) seconds <- timed(ceiling(0.3 / max(seconds, 0.002)))
  cat(name, seconds, mean(found == y_new), "\n")
}
