"""The separable analysis operator."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_cosparse.errors import InputError
from napari_cosparse.options import MAX_FACTOR_SIZE


class SeparableOperator:
    """A bank of filters, each the outer product of one row from every factor.

    As a matrix on flattened patches it is the Kronecker product of the factors, thesis (2.6).

    Parameters
    ----------
    factors
        One real (filters x taps) matrix for each image axis, in the image's axis order.
        Rows are scaled to unit length.
    """

    def __init__(self, factors: Iterable[ArrayLike]) -> None:
        self.factors = tuple(_unit_rows(np.asarray(factor)) for factor in factors)

    @classmethod
    def dct(cls, taps: Sequence[int], filters: Sequence[int] | None = None) -> Self:
        """Cosines of rising frequency: the orthonormal DCT, or an overcomplete one."""
        return cls(cosines(*shape) for shape in _shapes(taps, filters))

    @classmethod
    def random(
        cls, taps: Sequence[int], filters: Sequence[int] | None = None, *, seed: int = 0
    ) -> Self:
        """Filters drawn uniformly from the unit sphere."""
        generator = np.random.default_rng(seed)
        return cls(generator.normal(size=shape) for shape in _shapes(taps, filters))

    @property
    def taps(self) -> tuple[int, ...]:
        """The patch's size along each axis."""
        return tuple(factor.shape[1] for factor in self.factors)

    @property
    def filters(self) -> tuple[int, ...]:
        """The number of filters along each axis."""
        return tuple(factor.shape[0] for factor in self.factors)

    def kernels(self) -> NDArray[np.float64]:
        """Every filter as a patch, in an array of shape (*filters, *taps)."""
        return np.reshape(kronecker(self.factors), self.filters + self.taps)

    def __repr__(self) -> str:
        return f"SeparableOperator(taps={self.taps}, filters={self.filters})"


def cosines(count: int, length: int) -> NDArray[np.float64]:
    """Unit rows of rising frequency; as many as they are long make the orthonormal DCT."""
    rows = np.cos(np.pi / count * np.outer(np.arange(count), np.arange(length) + 0.5))
    if length > 2:  # only the first filter should respond to brightness
        rows[1:] -= rows[1:].mean(axis=1, keepdims=True)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def kronecker(factors: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """The Kronecker product of any number of matrices, none included."""
    product: NDArray[Any] = factors[0] if factors else np.ones((1, 1))
    for factor in factors[1:]:
        product = np.kron(product, factor)
    return product


def _shapes(taps: Sequence[int], filters: Sequence[int] | None) -> list[tuple[int, int]]:
    filters = taps if filters is None else filters
    if len(filters) != len(taps):
        raise InputError(f"There are {len(taps)} tap counts but {len(filters)} filter counts.")
    return [_checked(shape) for shape in zip(filters, taps, strict=True)]


def _checked(shape: tuple[int, ...]) -> tuple[int, int]:
    if len(shape) != 2 or not 1 <= min(shape) <= max(shape) <= MAX_FACTOR_SIZE:
        raise InputError(
            f"A factor is a matrix of 1 to {MAX_FACTOR_SIZE} filters by 1 to {MAX_FACTOR_SIZE} "
            f"taps, but this one has shape {shape}."
        )
    return shape


def _unit_rows(factor: NDArray[Any]) -> NDArray[np.float64]:
    _checked(factor.shape)
    if factor.dtype.kind not in "iuf" or not (np.isfinite(factor).all() and factor.any(1).all()):
        raise InputError("Every filter must be real, finite and not all zero.")
    rows = factor.astype(np.float64)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    rows.flags.writeable = False
    return rows
