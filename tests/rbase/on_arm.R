# Run on Arm Linux, with the reference BLAS, this prints on_arm.txt for test_fused.py.
show <- function(name, values) cat(name, sprintf("%a", values), fill = 10000)
cat("#", R.version.string, R.version$platform, fill = 10000)

set.seed(1)
X <- matrix(rnorm(120), 20, 6)
longitudes <- matrix(runif(120, -122.43, -122.41), 20, 6)
numerals <- paste0(sprintf("%.0f", floor(runif(2000) * 1e9)), "1234567890123e-20")

show("rnorm", X[1:8])
show("runif", runif(8, -1.3, 2.9))
show("as_numeric", sum(as.numeric(numerals) %% 2^-30))
show("scale", scale(longitudes)[1, ])
show("var", var(longitudes)[1, ])
show("matmul", X[1:8, ] %*% X[9, ])
show("dmvnorm", mvtnorm::dmvnorm(X, X[1, ], var(X), log = TRUE))

# Sums of last bits, which change if any one draw does.
bits <- function(x) sum(x %% 2^-40)
show("rexp", bits(rexp(2000, 0.7)))
show("rgamma", bits(rgamma(5000, c(0.3, 0.8, 1.2, 2.7, 7.3), 1.3)))
show("rbeta", bits(rbeta(2000, c(0.4, 2.3, 1.7), c(5.1, 1.9))))
