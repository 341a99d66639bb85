# A Gibbs sampler for counts of birds with too many zeros. A site is occupied with probability p,
# and then its count is Poisson with mean lambda. The priors are Beta(1, 1) and Gamma(1, 1).

simulate <- function(sites) rbinom(sites, 1, 0.7) * rpois(sites, 1.8)

gibbs <- function(y, steps) {
  sites <- length(y)
  zeros <- sum(y == 0)
  birds <- sum(y)
  chain <- matrix(0, steps, 2)
  lambda <- rexp(1)
  p <- runif(1)
  for (step in 1:steps) {
    unseen <- p * exp(-lambda) # The chance that a site is occupied, and yet counts 0.
    occupied <- sites - zeros + rbinom(1, zeros, unseen / (unseen + 1 - p))
    lambda <- rgamma(1, shape = 1 + birds, rate = 1 + occupied)
    p <- rbeta(1, 1 + occupied, 1 + sites - occupied)
    chain[step, ] <- c(lambda, p)
  }
  chain
}
