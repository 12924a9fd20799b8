"""Measured or simulated k-space, with all that is known about it."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_cosparse.acquisition.checks import check_axes, numbers, single_precision
from napari_cosparse.acquisition.fourier import mirrored, to_image
from napari_cosparse.acquisition.volume import Geometry, Volume, rearrange
from napari_cosparse.errors import InputError

Array = NDArray[Any]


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


@dataclass(frozen=True, eq=False, kw_only=True)
class Scan:
    """An undersampled scan.

    Attributes
    ----------
    data
        Centred, unitary k-space as complex64, zero where it was not sampled.
    mask
        True where k-space was sampled, with the data's shape.
    axes
        A letter for each axis: t time or contrast, z, y, x.
    encoded
        The Fourier-encoded axes.
    real
        Whether the image is assumed to have no imaginary part.
    geometry
        Where the image's voxels lie.
    reference
        The true image, where it is known. It is only ever used for scoring.
    simulated
        Whether the samples were computed from a finished image.
    """

    data: Array = field(repr=False)
    mask: Array = field(repr=False)
    axes: str
    encoded: str = "yx"
    real: bool = False
    geometry: Geometry = field(default_factory=Geometry, repr=False)
    reference: Array | None = field(default=None, repr=False)
    simulated: bool = False

    def __post_init__(self) -> None:
        data = numbers(self.data, "The k-space")
        check_axes(self.axes, data.shape)
        if "c" in self.axes:
            raise InputError("Scans with a coil or channel axis are not supported.")
        mask = fitted_mask(self.mask, data.shape, self.axes, self.encoded)
        data = single_precision(np.where(mask, data, 0), "The k-space")
        object.__setattr__(self, "data", data.astype(np.complex64, copy=False))
        object.__setattr__(self, "mask", mask)
        if self.reference is not None and self.reference.shape != data.shape:
            raise InputError(
                f"The reference has shape {self.reference.shape}, but the image {data.shape}."
            )

    @property
    def encoded_positions(self) -> tuple[int, ...]:
        """The indices of the encoded axes."""
        return positions(self.encoded, self.axes)

    @property
    def sampling(self) -> Sampling:
        """The sampled share and the acceleration that were achieved."""
        known = self.mask | mirrored(self.mask, self.encoded_positions) if self.real else self.mask
        measured, implied = np.count_nonzero(self.mask), np.count_nonzero(known)
        return Sampling(float(measured / known.size), float(implied / known.size), self.real)

    @property
    def summary(self) -> str:
        """A sentence on what kind of scan this is and how it is sampled."""
        return f"{'Simulated scan' if self.simulated else 'Scan'}: {self.sampling}."

    @property
    def mask_volume(self) -> Volume:
        """The mask with the scan's axes and geometry, ready to be saved."""
        return Volume(self.mask, self.axes, self.geometry)

    def zero_filled(self) -> Array:
        """The image with every unknown frequency left at zero."""
        encoded = self.encoded_positions
        if not self.real:
            return to_image(self.data, encoded)
        # The real part halves a sample whose mirror image was not measured.
        gain = np.where(mirrored(self.mask, encoded), np.float32(1), np.float32(2))
        return np.ascontiguousarray(to_image(self.data * gain, encoded).real)

    def part(self, region: tuple[slice, ...]) -> Self:
        """The scan of some slices or frames; ``region`` spans the encoded axes whole."""
        reference = None if self.reference is None else self.reference[region]
        return replace(self, data=self.data[region], mask=self.mask[region], reference=reference)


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
