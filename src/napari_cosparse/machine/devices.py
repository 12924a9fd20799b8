"""Arrays on the host or on a GPU. NumPy's functions pass CuPy's arrays on to CuPy."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError


@cache
def gpu_obstacle() -> str:
    """Why no GPU can be used, or nothing if one can."""
    try:
        import_module("cupy").zeros(1).sum()
        return "" if import_module("numba.cuda").is_available() else "Numba finds no GPU"
    except Exception as error:  # each layer of a driver has its own
        return f"{type(error).__name__}: {error}"


def require_gpu() -> None:
    """Refuse a GPU that is not there."""
    if obstacle := gpu_obstacle():
        raise InputError(
            f'device="cuda" needs an NVIDIA GPU and the extra napari-cosparse[cuda] ({obstacle}).'
        )


def is_on_gpu(array: Any) -> bool:
    """Whether it is CuPy's."""
    return not isinstance(array, np.ndarray) and hasattr(array, "__cuda_array_interface__")


def on_gpu(array: Array) -> Any:
    """A copy there."""
    return import_module("cupy").asarray(array)


def on_host(array: Any) -> Any:
    """The array, or a copy of one on a GPU."""
    return array.get() if is_on_gpu(array) else array


def beside(home: Array, array: Any) -> Any:
    """An array on the same device as ``home``."""
    return on_gpu(array) if is_on_gpu(home) else array


def contiguous(array: Array) -> Array:
    """The array in C order, on its own device."""
    return np.ascontiguousarray(array, like=array)


def version_for(array: Array, kernel: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel, or its namesake for the GPU."""
    if is_on_gpu(array):
        return getattr(import_module("napari_cosparse.kernels.cuda"), kernel.__name__)
    return kernel


ON_CPU = "This kind of job cannot run on a GPU, so it ran on the CPU."
