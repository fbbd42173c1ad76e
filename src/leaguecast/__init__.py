"""Team ratings, match tips and finals odds for sports leagues.

The names in `__init__.pyi` are imported on first use, so this loads no numerical library.
"""

import lazy_loader

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
