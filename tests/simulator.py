"""A pytest plugin, so that it runs before napari's imports Numba."""

import os
from importlib.util import find_spec

if not find_spec("cupy"):
    os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
