"""The exceptions and warnings that pyport raises."""


class PyportError(Exception):
    """A problem that the user can put right; the message says how."""


class InputError(PyportError, ValueError):
    """Data, a file or a setting that cannot be used."""


class ConversionError(InputError):
    """A value that cannot cross between Python and R exactly."""


class RError(PyportError, RuntimeError):
    """R could not be installed or loaded, or it stopped with an error."""


class RWarning(UserWarning):
    """A warning that R gave."""


class SeparationWarning(UserWarning):
    """The weights separate the training rows, so the likelihood has no maximum."""
