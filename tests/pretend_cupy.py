"""A stand-in for CuPy that is as strict: its arrays neither mix with NumPy's nor turn into them."""

from types import SimpleNamespace

import numpy as np
import scipy.fft
from numpy.lib.mixins import NDArrayOperatorsMixin

ATTRIBUTES = {"shape", "size", "ndim", "dtype", "itemsize", "nbytes", "real", "imag"}
METHODS = {"conj", "copy", "put", "ravel", "reshape", "sum", "take", "view"}


class DeviceArray(NDArrayOperatorsMixin):
    __cuda_array_interface__ = property(lambda self: self.array.__array_interface__)
    downloaded = 0  # bytes, by all of them

    def __init__(self, array):
        self.array = array

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return wrapped(getattr(ufunc, method)(*unwrapped(inputs), **unwrapped(options)))

    def __array_function__(self, function, types, arguments, options):
        return wrapped(function(*unwrapped(arguments), **unwrapped(options)))

    def __getattr__(self, name):
        if name in METHODS:
            return lambda *arguments: wrapped(getattr(self.array, name)(*unwrapped(arguments)))
        if name in ATTRIBUTES:
            return wrapped(getattr(self.array, name))
        raise AttributeError(name)

    def __getitem__(self, index):
        return wrapped(self.array[index])

    def __setitem__(self, index, value):
        self.array[index] = unwrapped(value)

    def __len__(self):
        return len(self.array)

    def get(self):
        DeviceArray.downloaded += self.array.nbytes
        return self.array.copy()


def wrapped(value):
    return DeviceArray(value) if isinstance(value, np.ndarray) else value


def unwrapped(value, *, strict=True):
    if isinstance(value, DeviceArray):
        return value.array
    if isinstance(value, np.ndarray) and value.ndim and strict:
        raise TypeError("A NumPy array cannot be mixed with those of the device.")
    if isinstance(value, dict):
        return {name: unwrapped(each, strict=strict) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return getattr(value, "_make", type(value))(unwrapped(v, strict=strict) for v in value)
    return value


def transform(name):
    def call(array, s=None, axes=None, norm=None, overwrite_x=False):
        return wrapped(getattr(scipy.fft, name)(unwrapped(array), s, axes, norm))

    return call


MODULES = {
    "cupy": SimpleNamespace(
        __spec__=True,
        asarray=lambda array: DeviceArray(np.array(array)),
        zeros=lambda size: DeviceArray(np.zeros(size)),
    ),
    "cupyx.scipy.fft": SimpleNamespace(
        **{name: transform(name) for name in ("fftn", "ifftn", "rfftn", "irfftn")}
    ),
}
