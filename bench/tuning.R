# The peers in R of bench/tuning.py: Rscript tuning.R ranger|glmnet TRAIN.csv TEST.csv VALUES...
# Prints the CPU seconds of tuning, refitting and predicting, then each test row's probability.

arguments <- commandArgs(trailingOnly = TRUE)
train <- read.csv(arguments[2])
test <- read.csv(arguments[3])
values <- as.numeric(arguments[-(1:3)])
features <- setdiff(names(train), "y")

# `values` are the node sizes at or under which a node is not split.
tune_ranger <- function() {
  fit <- caret::train(
    train[features], factor(train$y, labels = c("no", "yes")),
    method = "ranger", num.trees = 500, num.threads = 1, metric = "logLoss",
    tuneGrid = expand.grid(mtry = seq_along(features), splitrule = "gini", min.node.size = values),
    trControl = caret::trainControl(
      method = "cv", number = 5, classProbs = TRUE, summaryFunction = caret::mnLogLoss
    )
  )
  predict(fit, test[features], type = "prob")$yes
}

# `values` are the lambdas.
tune_glmnet <- function() {
  fit <- glmnet::cv.glmnet(
    as.matrix(train[features]), train$y,
    family = "binomial", alpha = 0, lambda = values, nfolds = 10, type.measure = "deviance"
  )
  predict(fit, as.matrix(test[features]), s = "lambda.min", type = "response")
}

packages <- list(ranger = c("caret", "ranger", "e1071", "dplyr"), glmnet = "glmnet")
invisible(lapply(packages[[arguments[1]]], loadNamespace))
set.seed(1)
time <- system.time(probabilities <- match.fun(paste0("tune_", arguments[1]))())
cat(time[["user.self"]] + time[["sys.self"]], probabilities)
