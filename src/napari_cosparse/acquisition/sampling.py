"""How much of k-space a mask samples, and fitting masks and maps to a scan's axes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.arrays import Array, Mask
from napari_cosparse.errors import InputError
from napari_cosparse.images.axes import rearrange
from napari_cosparse.images.checks import numbers

MOST_DISAGREEMENT = 0.1


class Sampling(NamedTuple):
    """How much of k-space was measured, and how much is known if the image is real."""

    share: float
    effective_share: float
    real: bool

    @property
    def acceleration(self) -> float:
        """How many times fewer samples there are than grid points."""
        return 1 / self.share

    @property
    def effective_acceleration(self) -> float:
        """The same, counting the mirror images that a real image makes known."""
        return 1 / self.effective_share

    def __str__(self) -> str:
        text = f"{self.share:.1%} sampled, acceleration {self.acceleration:.2f}"
        if self.real:
            text += f"; assuming a real image, effectively {self.effective_acceleration:.2f}"
        return text


def positions(letters: str, axes: str) -> tuple[int, ...]:
    """Where the named axes are, in ascending order."""
    if not set(letters) <= set(axes):
        raise InputError(f"The encoded axes {letters!r} are not all among the axes {axes!r}.")
    return tuple(index for index, axis in enumerate(axes) if axis in letters)


def fitted_mask(mask: ArrayLike, shape: tuple[int, ...], axes: str, encoded: str) -> Array:
    """A boolean mask of the full shape, from one that broadcasts or has only the encoded axes."""
    given = numbers(mask, "The mask")
    if given.dtype.kind in "fc" and not np.isin(given, (0, 1)).all():
        raise InputError("The mask holds fractions or NaN; it must be 1 where sampled, else 0.")
    own_axes = "".join(axes[index] for index in positions(encoded, axes))
    sampled = given != 0
    if sampled.ndim == len(own_axes):
        sampled = rearrange(sampled, own_axes, axes)
    try:
        sampled = np.broadcast_to(sampled, shape)
    except ValueError:
        raise InputError(
            f"The mask's shape {given.shape} does not match the data's shape {shape}."
        ) from None
    if not sampled.any():
        raise InputError("The mask is empty: it samples nothing.")
    return sampled


def check_agreement(mask: ArrayLike, nonzero: Mask, axes: str, encoded: str) -> None:
    """Refuse a mask that claims samples which are zero, and leaves out some that are not.

    Only the middle of what was measured counts, as shutters and padding empty the rest.
    """
    places, region = positions(encoded, axes), [slice(None)] * nonzero.ndim
    claimed = fitted_mask(mask, nonzero.shape, axes, encoded) & nonzero.any(places, keepdims=True)
    if not nonzero.any():
        return
    for axis in places:
        size = nonzero.shape[axis]
        lines = np.flatnonzero(np.moveaxis(nonzero, axis, 0).reshape(size, -1).any(axis=1))
        region[axis] = slice(max(lines[0], size // 4), min(lines[-1] + 1, size - size // 4))
    claimed, seen = claimed[tuple(region)], nonzero[tuple(region)]
    empty, unclaimed = np.count_nonzero(claimed & ~seen), np.count_nonzero(seen & ~claimed)
    if min(empty, unclaimed) > MOST_DISAGREEMENT * np.count_nonzero(claimed):
        raise InputError(
            f"The mask does not match the k-space: near the centre, {empty:,} of its samples are "
            f"exactly zero, and it leaves out {unclaimed:,} that are not. It may be transposed or "
            "shifted. Without a mask, the nonzero samples are used."
        )


def fitted_maps(maps: Array, shape: tuple[int, ...], axes: str, encoded: str) -> Array:
    """Coil maps as (sets, *shape), from ones that may lack sets, or slices and frames."""
    own_axes = "".join(axis for axis in axes if axis in "c" + encoded)
    sets = rearrange(maps, own_axes, axes) if maps.ndim == len(own_axes) else maps
    sets = sets[np.newaxis] if sets.ndim == len(axes) else sets
    sizes = zip(axes, sets.shape[1:], shape, strict=False)
    if sets.ndim != 1 + len(axes) or any(n != m and (n > 1 or a in own_axes) for a, n, m in sizes):
        raise InputError(
            f"The coil maps have shape {maps.shape}, but the axes {axes!r} call for {shape}."
        )
    return np.broadcast_to(sets, (len(sets), *shape))
