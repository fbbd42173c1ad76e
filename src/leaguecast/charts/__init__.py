"""Charts. Each function gives a `Chart`, which displays in a notebook and saves as PNG or SVG."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
