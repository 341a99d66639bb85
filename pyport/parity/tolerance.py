"""Every tolerance that pyport and its tests use."""

import platform

# Here the port equals R with the reference BLAS to the bit, and the tests allow no difference.
EXACT_PLATFORM = platform.system() == "Linux" and platform.machine() == "x86_64"

# The port against R elsewhere, or on another BLAS: relative to the largest value of the
# same vector or matrix, since an entry that cancels to near zero has no digits of its own.
# A density never cancels, so it is also held to its own size. It is the exponential of a rounded
# number, so that size is multiplied by the magnitude of its logarithm, which is 745 at most.
ROUNDING = 1e-12

# Against other implementations, which order their arithmetic differently.
SAME_FORMULA = 1e-10  # MASS, e1071, SciPy and statsmodels evaluating the same expression.
SAME_OPTIMUM = 1e-6  # Iterative fits of the same model.
NEAR_OPTIMUM = 1e-2  # Stochastic gradient descent, which stays noisy, against a converged fit.
