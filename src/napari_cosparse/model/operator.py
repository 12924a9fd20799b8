"""Analysis operators: banks of small filters."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.arrays import Array, Matrix
from napari_cosparse.errors import InputError
from napari_cosparse.options.limits import MAX_FACTOR_SIZE, MAX_OPERATOR_SIZE


class Operator:
    """Filters of unit length. As a matrix on flattened patches, the product of the factors.

    Attributes
    ----------
    factors
        Real (filters x taps) matrices, whose Kronecker product is the operator, thesis (2.6).
    taps
        The patch's size along each axis.
    settings
        What it was learned with, if it was.
    """

    factors: tuple[Matrix, ...]
    taps: tuple[int, ...]
    settings: Mapping[str, Any] = {}

    @property
    def filters(self) -> tuple[int, ...]:
        """The number of filters in each factor."""
        return tuple(factor.shape[0] for factor in self.factors)

    @property
    def matrix(self) -> Matrix:
        """Every filter as a row."""
        return kronecker(self.factors)

    def kernels(self) -> Matrix:
        """Every filter as a patch, in an array of shape (*filters, *taps)."""
        return np.reshape(self.matrix, self.filters + self.taps)

    def tiles(self) -> Matrix:
        """The filters laid out for display, as (rows, columns, *taps); NaN fills the last row."""
        count = math.prod(self.filters)
        several = [each for each in self.filters if each > 1]
        rows = several[0] if len(several) > 1 else math.ceil(math.sqrt(count))
        filled = np.pad(self.matrix, ((0, -count % rows), (0, 0)), constant_values=np.nan)
        return filled.reshape(rows, -1, *self.taps)

    def with_factors(self, factors: Sequence[Matrix]) -> Self:
        """An operator of the same kind and shape."""
        raise NotImplementedError

    def along(self, axes: Sequence[int], dimensions: int) -> Self:
        """The same filters on those of an image's axes, with one tap along the others."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{type(self).__name__}(taps={self.taps}, filters={self.filters})"


class SeparableOperator(Operator):
    """A bank of filters, each the outer product of one row from every factor.

    Parameters
    ----------
    factors
        One real (filters x taps) matrix for each image axis, in the image's axis order.
        Rows are scaled to unit length.
    """

    def __init__(self, factors: Iterable[ArrayLike]) -> None:
        given = [np.asarray(factor) for factor in factors]
        for factor in given:
            _checked(factor.shape)
        self.factors = tuple(map(_unit_rows, given))
        self.taps = tuple(factor.shape[1] for factor in given)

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

    def with_factors(self, factors: Sequence[Matrix]) -> Self:
        """An operator of the same kind and shape."""
        return type(self)(factors)

    def along(self, axes: Sequence[int], dimensions: int) -> Self:
        """The same filters on those of an image's axes, with one tap along the others."""
        placed = dict(zip(axes, self.factors, strict=True))
        return type(self)(placed.get(axis, [[1.0]]) for axis in range(dimensions))


class FullOperator(Operator):
    """Filters of any form, as one factor. They are applied to patches less their means.

    Parameters
    ----------
    kernels
        A real array of shape (filters, *taps). Each filter is scaled to unit length.
    """

    def __init__(self, kernels: ArrayLike) -> None:
        array = np.asarray(kernels)
        if array.ndim < 2 or not 0 < array.size <= MAX_OPERATOR_SIZE:
            raise InputError(
                f"Filters are an array of shape (filters, *taps) with 1 to {MAX_OPERATOR_SIZE:,} "
                f"values, but this has shape {array.shape}."
            )
        self.factors, self.taps = (_unit_rows(array.reshape(len(array), -1)),), array.shape[1:]

    def with_factors(self, factors: Sequence[Matrix]) -> Self:
        """An operator of the same kind and shape."""
        return type(self)(factors[0].reshape(-1, *self.taps))

    def along(self, axes: Sequence[int], dimensions: int) -> Self:
        """The same filters on those of an image's axes, with one tap along the others."""
        sizes = dict(zip(axes, self.taps, strict=True))
        ordered = self.kernels().transpose(0, *np.argsort(axes) + 1)
        return type(self)(ordered.reshape(-1, *(sizes.get(axis, 1) for axis in range(dimensions))))


def cosines(count: int, length: int) -> Matrix:
    """Unit rows of rising frequency; as many as they are long make the orthonormal DCT."""
    rows = np.cos(np.pi / count * np.outer(np.arange(count), np.arange(length) + 0.5))
    if length > 2:  # only the first filter should respond to brightness
        rows[1:] -= rows[1:].mean(axis=1, keepdims=True)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def kronecker(factors: Sequence[Array]) -> Array:
    """The Kronecker product of any number of matrices, none included."""
    product: Array = factors[0] if factors else np.ones((1, 1))
    for factor in factors[1:]:
        product = np.kron(product, factor)
    return product


def mosaic(tiles: Matrix) -> Matrix:
    """(rows, columns, *taps) as one picture, with NaN between tiles. Planes are stacked."""
    flat = tiles.reshape(*tiles.shape[:2], -1, tiles.shape[-1])
    flat = np.pad(flat, ((0, 0), (0, 0), (0, 1), (0, 1)), constant_values=np.nan)
    return flat.swapaxes(1, 2).reshape(len(flat) * flat.shape[2], -1)[:-1, :-1]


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


def _unit_rows(factor: Array) -> Matrix:
    if factor.dtype.kind not in "iuf" or not (np.isfinite(factor).all() and factor.any(1).all()):
        raise InputError("Every filter must be real, finite and not all zero.")
    rows = factor.astype(np.float64)
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    rows /= np.where(np.abs(lengths - 1) < 1e-14, 1, lengths)  # a saved filter comes back as it was
    rows.flags.writeable = False
    return rows


def require_operator(operator: object) -> None:
    """Refuse anything else that was passed as filters."""
    if not isinstance(operator, Operator):
        raise InputError(f"The operator must be filters, not a {type(operator).__name__}.")


def placed(operator: Operator, axes: str, plane: str = "yx") -> Operator:
    """An operator for an image with these axes. One of fewer axes goes slice by slice."""
    require_operator(operator)
    count, spatial = len(operator.taps), [axis for axis in "tzyx" if axis in axes]
    if count == len(axes):
        return operator
    if not 2 <= count < len(axes):
        raise InputError(f"The operator has {count} axes, but the image's are {axes!r}.")
    named = plane if count == 2 else spatial[-count:]
    return operator.along([axes.index(axis) for axis in named], len(axes))
