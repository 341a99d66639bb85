"""Testing any port against R: call it, compare values to the bit, record and replay its answers."""

import lazy_loader

# The names are listed in __init__.pyi. They load on first use, since pytest imports the plugin on
# every run.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
