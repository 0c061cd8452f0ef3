# A peer's trees on the samples in a folder. Called by benchmarks/recovery.py:
#   Rscript recovery.R FOLDER PEER
# Prints the mean CPU seconds of a fit, without prediction, and writes each sample's fitted risks to risks.csv.
arguments <- commandArgs(TRUE)
samples <- lapply(sort(Sys.glob(file.path(arguments[1], "sample-*.csv"))), function(file) {
  sample <- read.csv(file, header = FALSE)
  data.frame(y = factor(sample[[1]]), sample[-1])
})
peers <- list(
  party = list(
    fit = function(sample) party::ctree(y ~ ., sample),
    risks = function(tree) sapply(party::treeresponse(tree), `[`, 2)
  ),
  # Without the cross-validation, competing splits and surrogates that we do not compute either.
  rpart = list(
    fit = function(sample) rpart::rpart(y ~ ., sample, xval = 0, maxcompete = 0, maxsurrogate = 0),
    risks = function(tree) predict(tree)[, 2]
  )
)
peer <- peers[[arguments[2]]]
invisible(peer$fit(samples[[1]]))  # so that loading its code is not counted
times <- system.time(for (sample in samples) peer$fit(sample))
risks <- t(sapply(samples, function(sample) peer$risks(peer$fit(sample))))
write.table(risks, file.path(arguments[1], "risks.csv"), sep = ",", row.names = FALSE, col.names = FALSE)
cat((times[["user.self"]] + times[["sys.self"]]) / length(samples), "\n")
