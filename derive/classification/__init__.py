"""The flagship: "Optimal exponential bounds on the accuracy of classification", every constant explicit."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
