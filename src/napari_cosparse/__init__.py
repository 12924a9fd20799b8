"""Recover images from undersampled measurements, with filters learned from the scan itself.

Names load on first use (``__init__.pyi`` lists them), so importing this package is instant and
brings in neither Qt nor napari.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
