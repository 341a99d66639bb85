# A whole notebook, as a user's copy might be: it reads, scales, defines, loops and tabulates.
library(mvtnorm)

train <- read.csv("train.csv")
test <- read.csv("test.csv")
train.label <- train$y
test.label <- test$y
train.data <- as.data.frame(scale(train[1:2]))
test.data <- as.data.frame(scale(test[1:2]))

sigmoid <- function(w, X) 1 / (1 + exp(-drop(w %*% rbind(1, t(X)))))

predict <- function(w, X, c0, c1) ifelse(sigmoid(w, X) > 0.5, c1, c0)

bayesian <- function(train.data, train.label, test.data, test.label, c0, c1) {
  first <- train.data[train.label == c0, ]
  second <- train.data[train.label == c1, ]
  p0.hat <- nrow(first) / nrow(train.data)
  p1.hat <- nrow(second) / nrow(train.data)
  pooled <- 0
  if (nrow(first) > 1) pooled <- p0.hat * var(first)
  if (nrow(second) > 1) pooled <- pooled + p1.hat * var(second)
  for_c0 <- p0.hat * dmvnorm(test.data, colMeans(first), pooled)
  for_c1 <- p1.hat * dmvnorm(test.data, colMeans(second), pooled)
  sum(ifelse(for_c0 > for_c1, c0, c1) != test.label) / length(test.label)
}

logistic <- function(train.data, train.label, train.len, c0, epsilon, eta, tau.max) {
  X <- as.matrix(train.data)
  targets <- as.numeric(train.label != c0)
  w <- runif(3)
  tau <- 1
  repeat {
    order <- sample(train.len)
    X <- X[order, ]
    targets <- targets[order]
    for (i in seq_len(train.len)) {
      if (tau >= tau.max || sum(abs(sigmoid(w, X) - (targets == c0))) <= epsilon) return(w)
      w <- w - eta * (sigmoid(w, X)[i] - targets[i]) * c(1, X[i, ])
      eta <- eta * 0.999
      tau <- tau + 1
    }
  }
}

tau.max <- 200
eta <- 0.01
epsilon <- 0.01
c0 <- 1
c1 <- -1

Error <- data.frame(Train.len = numeric(), Bayesian = numeric(), Logistic = numeric())
for (n in seq(5, 30, 5)) {
  w <- logistic(train.data[1:n, ], train.label[1:n], n, c0, epsilon, eta, tau.max)
  wrong <- predict(w, test.data, c0, c1) != test.label
  rate <- bayesian(train.data[1:n, ], train.label[1:n], test.data, test.label, c0, c1)
  Error[n / 5, ] <- c(n, rate, sum(wrong) / length(wrong))
}
