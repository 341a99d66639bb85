source("../R/constants.R")
resample <- function(x, size = 3) mean(sample(x, size, replace = TRUE))
boot <- function(x, B) k * replicate(B, resample(x))
