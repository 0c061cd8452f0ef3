# One peer's tuned fit and test predictions, timed in CPU seconds. Called by benchmarks/methods.py:
#   Rscript peers.R FOLDER FORMULA_ORDER METHOD PACKAGE
# Every peer gets our folds and our candidates. The last line printed is "seconds accuracy".
arguments <- commandArgs(TRUE)
read <- function(name) as.matrix(read.csv(file.path(arguments[1], paste0(name, ".csv")), header = FALSE))
x <- read("x"); x_new <- read("x_new")
y <- read("y")[, 1]; y_new <- read("y_new")[, 1]
fold <- read("fold")[, 1] + 1
grid <- function() read.csv(file.path(arguments[1], "candidates.csv"))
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
  fit <- glmnet::cv.glmnet(design(x)[, -1], y, family = "binomial", type.measure = "class", foldid = fold,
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

by_kernlab <- function(kernel, parameters) by_loop(split(grid(), seq_len(nrow(grid()))), function(rows, new, row) {
  varies <- apply(x[rows, ], 2, var) > 0  # given a constant column, ksvm scales none
  fit <- ksvm(x[rows, varies], classes[rows], kernel = kernel, kpar = parameters(row), C = row$C, fit = FALSE)
  predict(fit, new[, varies, drop = FALSE]) == "1"
})
boosted <- function(rows, new, depth, shrinkage, trees) {
  fit <- gbm.fit(as.data.frame(x[rows, ]), y[rows], distribution = "bernoulli", n.trees = max(trees), verbose = FALSE,
                 interaction.depth = depth, shrinkage = shrinkage, n.minobsinnode = 1, keep.data = FALSE)
  as.matrix(predict(fit, as.data.frame(new), n.trees = trees) > 0)
}
spline_design <- function(rows, knots) do.call(cbind, c(list(design(rows)[, -1]), lapply(seq_len(ncol(x)), function(j) {
  if (knots == 2 || length(unique(x[, j])) == 2) return(NULL)
  at <- quantile(x[, j], seq(0.05, 0.95, length.out = knots))
  splines::ns(rows[, j], knots = at[-c(1, knots)], Boundary.knots = at[c(1, knots)])[, -1]
})))

peers <- list(
  "firth:brglm2" = function() {
    beta <- brglmFit(design(x), y, family = binomial(), control = list(type = "AS_mean"))$coefficients
    design(x_new) %*% ifelse(is.na(beta), 0, beta) >= 0
  },
  "ridge:glmnet" = function() by_cv_glmnet(0),
  "elastic_net:caret" = function() {
    columns <- function(rows) design(rows)[, -1]
    by_caret("glmnet", getModelInfo("glmnet")$glmnet$grid(columns(x), classes, 20), columns)
  },
  "spline_logistic:glmnet" = function() {
    knots <- if (all(apply(x, 2, function(column) length(unique(column)) == 2))) 2 else c(2, 3, 5)
    fits <- lapply(knots, function(k) cv.glmnet(spline_design(x, k), y, family = "binomial", alpha = 0, foldid = fold,
                                                lambda.min.ratio = 1e-7))
    best <- which.min(sapply(fits, function(fit) min(fit$cvm)))
    predict(fits[[best]], spline_design(x_new, knots[best]), s = "lambda.min") >= 0
  },
  "gbm:gbm" = function() {
    models <- unique(grid()[c("depth", "shrinkage")]); trees <- unique(grid()$trees)
    accuracy <- mapply(function(depth, shrinkage) {
      rowMeans(sapply(parts, function(rows) colMeans(boosted(rows, x[-rows, ], depth, shrinkage, trees) == y[-rows])))
    }, models$depth, models$shrinkage)
    best <- arrayInd(which.max(accuracy), dim(accuracy))
    boosted(seq_along(y), x_new, models$depth[best[2]], models$shrinkage[best[2]], trees[best[1]])
  },
  "svm_linear:kernlab" = function() by_kernlab("vanilladot", function(row) list()),
  "svm_poly:kernlab" = function() by_kernlab("polydot", function(row) list(degree = row$degree, scale = row$scale, offset = 1)),
  "svm_radial:kernlab" = function() by_kernlab("rbfdot", function(row) list(sigma = row$sigma)),
  "random_forest:randomForest" = function() by_caret("rf", data.frame(mtry = mtry)),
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

if (arguments[4] != "glm") suppressMessages(library(arguments[4], character.only = TRUE))
if (arguments[4] == "randomForest") suppressMessages(library(caret))
peer <- peers[[paste(arguments[3:4], collapse = ":")]]
timed <- function(calls) {
  times <- system.time(for (i in seq_len(calls)) found <<- suppressWarnings(suppressMessages(peer())))
  (times[["user.self"]] + times[["sys.self"]]) / calls
}
seconds <- timed(1)
# A quick peer is run again, so that loading its code is not counted and the clock is fine enough.
if (seconds < 2) seconds <- min(seconds, timed(1))
if (seconds < 0.2) seconds <- timed(ceiling(0.3 / max(seconds, 0.002)))
cat("\n", seconds, mean(found == y_new), "\n")
