# Writes every fixture from R alone: Rscript r_reference/fixtures.R FOLDER

folder <- commandArgs(trailingOnly = TRUE)[[1]]
here <- dirname(gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE))
for (name in c("stages.R", "judges.R", "json.R")) source(file.path(here, name))

# Gaussian classes with the given labels, to three decimals so that the files stay readable.
blobs <- function(labels, features, gap) {
  direction <- seq(1, 0.5, length.out = features)
  noise <- matrix(rnorm(length(labels) * features), ncol = features)
  round(noise + gap * outer(labels, direction), 3)
}

alternating <- function(rows) rep_len(c(1, -1), rows)

stream_fixture <- function(seed, sample_kind) {
  seeded_state(seed, sample_kind)
  list(
    seed = seed, sample_kind = sample_kind, runif = runif(4), rnorm = rnorm(6),
    permutation = sample(12), with_replacement = sample(70000, 4, replace = TRUE),
    from_many = sample(3e9, 4), random_seed = head(.Random.seed, 6)
  )
}

replay_fixture <- function(labels, features, gap, sizes, seed, c0 = 1, c1 = -1, ...) {
  settings <- list(eta = 0.01, epsilon = 0.01, tau_max = 1000, sample_kind = "rejection")
  settings <- modifyList(settings, list(...))
  seeded_state(seed + 1000, "rejection")
  train <- blobs(labels, features, gap)
  test <- blobs(alternating(8), features, gap)
  engine <- load_engine(readLines(file.path(here, "classifiers.R")))
  experiment <- new_experiment(engine, train, labels == 1, test, alternating(8) == 1, c0, c1, settings)

  random_seed <- seeded_state(seed, settings$sample_kind)
  steps <- lapply(sizes, function(size) {
    stages <- stages_at(experiment, size, random_seed)
    random_seed <<- stages$random_seed
    stages$random_seed <- head(random_seed, 6) # The position and four words tell states apart.
    stages
  })
  part <- function(X, prepared) list(X = X, y = prepared$y, scaled = as.matrix(prepared$X))
  list(
    settings = c(settings, list(seed = seed, c0 = c0, c1 = c1, sizes = sizes)),
    train = part(train, experiment$train), test = part(test, experiment$test), steps = steps
  )
}

# Whole numbers keep the inputs small; 70 columns take chol past its first block.
wide_density_fixture <- function() {
  seeded_state(7, "rejection")
  loadings <- matrix(sample(-9:9, 70 * 3, replace = TRUE), 3)
  x <- matrix(sample(-3:3, 70 * 4, replace = TRUE), 4)
  sigma <- crossprod(loadings) + diag(70)
  list(loadings = loadings, x = x, log_density = mvtnorm::dmvnorm(x, rep(0, 70), sigma, log = TRUE))
}

# Values for which the precision and the second pass of R's sums show.
moments_fixture <- function() {
  seeded_state(8, "rejection")
  X <- cbind(rnorm(40), 1e9 + runif(40), rnorm(40) * 10^runif(40, -8, 8))
  list(X = X, col_means = colMeans(X), var = var(X))
}

estimators_fixture <- function() {
  seeded_state(9, "rejection")
  y <- rep(0:2, c(14, 20, 11))
  X <- blobs(y, 3, 0.8)
  test <- blobs(rep(0:2, 2), 3, 0.8)
  list(X = X, y = y, test = test, posteriors = posteriors(X, y, test), glm = glm_weights(X, y > 0))
}

manifest <- function() {
  sources <- sort(list.files(here, "[.]R$"), method = "radix")
  packages <- c("mvtnorm", "MASS", "e1071")
  list(
    R = as.character(getRversion()),
    platform = paste(R.version$arch, R.version$os),
    packages = sapply(packages, function(name) packageDescription(name)$Version, simplify = FALSE),
    BLAS = basename(extSoftVersion()[["BLAS"]]),
    LAPACK = La_version(),
    generator = "Mersenne-Twister, Inversion",
    sampler = "Rejection, unless a fixture's sample_kind says otherwise",
    sha256 = as.list(setNames(tools::sha256sum(file.path(here, sources)), sources))
  )
}

fixtures <- list(
  manifest = manifest(),
  stream = Map(stream_fixture, c(1, -7, 2147483647), c("rejection", "rounding", "rejection")),
  moments = moments_fixture(),
  wide_density = wide_density_fixture(),
  estimators = estimators_fixture(),
  replay_defaults = replay_fixture(rep(c(1, -1, -1, 1, 1), 8), 2, 1, c(3, 5, 27, 40), 1),
  replay_rounding = replay_fixture(alternating(20), 1, 1, c(1, 2, 20), 2, sample_kind = "rounding"),
  replay_sorted = replay_fixture(rep(c(1, -1), each = 8), 2, 1, c(2, 8, 9, 16), 3, "Yes", "No"),
  replay_singular = replay_fixture(alternating(20), 12, 1, c(6, 13, 14, 15, 20), 4, tau_max = 50),
  replay_underflow = replay_fixture(rep(c(1, -1, 1), 4), 3, 60, c(6, 12), 5, tau_max = 20),
  replay_early_stop = replay_fixture(alternating(12), 4, 3, c(4, 12), 6, eta = 0.9, epsilon = 0.05),
  replay_inverted = replay_fixture(alternating(10), 2, 2, c(4, 10), 7, 0, 1, eta = 0.5, epsilon = 3)
)

dir.create(folder, showWarnings = FALSE)
unlink(list.files(folder, "[.]json$", full.names = TRUE))
for (name in names(fixtures)) {
  writeLines(to_json(fixtures[[name]]), file.path(folder, paste0(name, ".json")))
}
