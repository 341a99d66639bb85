import pytest

from pyport.parity.session import R_REFERENCE


@pytest.fixture(scope="session")
def reference(R):
    """Evaluate R code with the functions of r_reference/classifiers.R."""
    R("reference <<- load_engine(readLines(path)); NULL", path=str(R_REFERENCE / "classifiers.R"))
    return lambda code, **variables: R(f"reference${code}", **variables)
