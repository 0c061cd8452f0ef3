# Fit mgcv's penalised GAM for benchmarks/gam.py: Rscript gam.R STEM...
# Each STEM.train.csv has y and the encoded columns. The logits for STEM.test.csv are written to STEM.gam.csv.
suppressMessages(library(mgcv))

BASIS <- 5
FEWEST_VALUES <- 10

for (stem in commandArgs(trailingOnly = TRUE)) {
  train <- read.csv(paste0(stem, ".train.csv"))
  test <- read.csv(paste0(stem, ".test.csv"))
  values <- sapply(train[-1], function(column) length(unique(column)))
  smooth <- names(values)[values >= FEWEST_VALUES]
  straight <- names(values)[values > 1 & values < FEWEST_VALUES]
  terms <- sprintf("s(%s, bs = 'cr', k = %d)", smooth, BASIS)
  ridge <- NULL
  if (length(straight)) {
    scaled <- scale(train[straight])
    train$straight <- scaled
    test$straight <- scale(test[straight], attr(scaled, "scaled:center"), attr(scaled, "scaled:scale"))
    terms <- c("straight", terms)
    ridge <- list(straight = list(diag(length(straight))))
  }
  started <- proc.time()
  logits <- tryCatch({
    model <- suppressWarnings(gam(
      reformulate(terms, "y"), binomial, train, method = "REML", optimizer = "efs", select = TRUE, paraPen = ridge
    ))
    as.numeric(predict(model, test))
  }, error = function(error) {
    message(basename(stem), ": ", conditionMessage(error))
    rep(NA, nrow(test))
  })
  message(basename(stem), sprintf(": %.1f s", (proc.time() - started)[["user.self"]]))
  write.csv(data.frame(logit = logits), paste0(stem, ".gam.csv"), row.names = FALSE)
}
