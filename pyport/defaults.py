"""Defaults that the commands show in their help, kept apart from the numerical libraries."""

SEED = 1

# The notebook's settings.
ETA = 0.01
EPSILON = 0.01
TAU_MAX = 1000
DECAY = 0.999
SAMPLE_KINDS = ("rejection", "rounding")

COMPARED_MODELS = ("lda", "qda", "naive-bayes", "sgd", "logistic", "majority")
MODELS = (*COMPARED_MODELS, "batch", "notebook-sgd")
REPEATS = 30
HOLDOUT = 0.2
