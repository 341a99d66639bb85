"""An R notebook's classifiers, ported to the bit, and tools that prove any port equal to R."""

import lazy_loader

__version__ = "0.3.0"

# The public names are listed in __init__.pyi. Each loads on first use, so that `import pyport`
# loads no numerical library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
