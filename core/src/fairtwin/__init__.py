"""Fairness augmentation: give each training example a twin in the other protected groups, and see what helps.

Everything that users and plugins may rely on is named here. Each name is imported when it is first used, so that a
plugin's entry module and `fairtwin --help` stay quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
