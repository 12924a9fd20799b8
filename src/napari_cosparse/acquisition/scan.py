"""Measured or simulated k-space, with all that is known about it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from napari_cosparse.acquisition.borders import Border, find_border
from napari_cosparse.acquisition.encoding import TrajectoryEncoding
from napari_cosparse.acquisition.fourier import to_image
from napari_cosparse.acquisition.resampling import resized
from napari_cosparse.acquisition.sampling import Sampling, fitted_maps, fitted_mask, positions
from napari_cosparse.acquisition.trajectory import EDGE
from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.axes import mirrored
from napari_cosparse.images.checks import check_axes, check_size, numbers, single_precision
from napari_cosparse.images.geometry import Geometry
from napari_cosparse.images.volume import Volume


@dataclass(frozen=True, eq=False, kw_only=True)
class Scan:
    """An undersampled scan.

    Attributes
    ----------
    data
        Centred, unitary k-space as complex64, zero where it was not sampled. With a trajectory,
        any number of sample axes take the place of the encoded ones, which must come last.
    mask
        True where k-space was sampled, with the data's shape less the coil axis.
    axes
        A letter for each axis: c coil, t time or contrast, z, y, x.
    encoded
        The Fourier-encoded axes.
    real
        Whether the image is assumed to have no imaginary part.
    trajectory, grid
        Each sample's place in cycles per pixel, and the sizes of the image's encoded axes.
    crop
        Smaller sizes for the encoded axes of the image, where they were oversampled.
    padding
        If it was undersampled afterwards, the share of the grid that was the scanner's zero
        padding. That is no part of the acceleration.
    maps
        The user's coil sensitivities: an axis of sets, then the image with a coil axis where
        the data have theirs.
    calibration
        Separately measured k-space for coil maps, shaped like the data.
    noise
        Samples of noise alone, as (coils, count).
    geometry
        Where the image's voxels lie.
    reference
        The true image, where it is known. It is only ever used for scoring.
    simulated
        Whether the samples were computed from a finished image.
    notes
        What was inferred when the scan was read.
    guesses
        Settings that its file does not state, with the values that were guessed.
    reading
        Its file's name, and the settings that it was read with.
    """

    data: Array = field(repr=False)
    mask: Array = field(repr=False)
    axes: str
    encoded: str = "yx"
    real: bool = False
    trajectory: Array | None = field(default=None, repr=False)
    grid: tuple[int, ...] | None = None
    crop: tuple[int, ...] | None = None
    padding: float | None = None
    maps: Array | None = field(default=None, repr=False)
    calibration: Array | None = field(default=None, repr=False)
    noise: Array | None = field(default=None, repr=False)
    geometry: Geometry = field(default_factory=Geometry, repr=False)
    reference: Array | None = field(default=None, repr=False)
    simulated: bool = False
    notes: tuple[str, ...] = ()
    guesses: Mapping[str, str] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        def settle(name: str, value: Any) -> None:
            object.__setattr__(self, name, value)

        settle("data", numbers(self.data, "The k-space"))
        for name in "grid", "crop", "notes":
            if getattr(self, name) is not None:
                settle(name, tuple(getattr(self, name)))
        if self.trajectory is None:
            check_axes(self.axes, self.data.shape)
            mask = fitted_mask(self.mask, self.coil_data.shape[1:], self.image_axes, self.encoded)
        else:
            settle("trajectory", self._fitted_trajectory(self.trajectory))
            inside = (np.abs(self.trajectory) <= EDGE).all(axis=-1)  # others would wrap round
            mask = fitted_mask(self.mask, inside.shape, "", "") & inside
        settle("mask", mask)
        kept = np.expand_dims(mask, self.axes.index("c")) if "c" in self.axes else mask
        data = single_precision(np.where(kept, self.data, 0), "The k-space")
        settle("data", data.astype(np.complex64, copy=False))
        for name in "maps", "calibration", "noise":
            if (given := getattr(self, name)) is not None:
                settle(name, single_precision(given, f"The {name} array"))
        if self.maps is not None:
            sizes = dict(zip(self.image_axes, self.image_shape, strict=True), c=len(self.coil_data))
            shape = tuple(sizes[axis] for axis in self.axes)
            settle("maps", fitted_maps(self.maps, shape, self.axes, self.encoded))
        if self.reference is not None and self.reference.shape != self.image_shape:
            raise InputError(
                f"The reference has shape {self.reference.shape}, but the image {self.image_shape}."
            )

    @property
    def image_axes(self) -> str:
        """The image's axes: the data's without the coil axis."""
        return self.axes.replace("c", "")

    @property
    def encoded_positions(self) -> tuple[int, ...]:
        """The indices of the image's encoded axes."""
        return positions(self.encoded, self.image_axes)

    @property
    def coil_data(self) -> Array:
        """The data with the coil axis first, also where there is only one coil."""
        return self.coils_first(self.data)

    @property
    def grid_shape(self) -> tuple[int, ...]:
        """The shape of the image that the samples encode."""
        if self.grid is None:
            return self.mask.shape
        return self.mask.shape[: len(self.image_axes) - len(self.grid)] + self.grid

    @property
    def image_shape(self) -> tuple[int, ...]:
        """That shape, less any oversampling."""
        sizes = dict(zip(self.encoded_positions, self.crop or (), strict=False))
        return tuple(sizes.get(axis, size) for axis, size in enumerate(self.grid_shape))

    @cached_property
    def sampling(self) -> Sampling:
        """The sampled share and the acceleration that were achieved."""
        real = self.real and self.trajectory is None
        known = self.mask | mirrored(self.mask, self.encoded_positions) if real else self.mask
        points = math.prod(self.grid_shape) * (1 - (self.padding or 0))
        shares = (float(np.count_nonzero(each) / points) for each in (self.mask, known))
        return Sampling(next(shares), next(shares), real)

    @cached_property
    def borders(self) -> dict[int, Border]:
        """How each encoded axis's empty ends are read, by the axis's index."""
        axes = self.encoded_positions if self.trajectory is None else ()
        return {axis: find_border(self.mask, axis) for axis in axes}

    @property
    def summary(self) -> str:
        """A few sentences on what kind of scan this is, and on all that is assumed about it."""
        kind = "Simulated scan" if self.simulated else "Scan"
        if len(self.coil_data) > 1:
            kind += f" with {len(self.coil_data)} coils"
        if self.trajectory is not None:
            kind += ", off the grid"
        borders = [
            n for at, border in self.borders.items() for n in border.notes(self.image_axes[at])
        ]
        return " ".join([f"{kind}: {self.sampling}.", *self.notes, *borders])

    @property
    def mask_volume(self) -> Volume:
        """The mask on the grid, with the scan's axes and geometry."""
        return Volume(self.on_grid(self.mask), self.image_axes, self.geometry)

    def coils_first(self, array: Array) -> Array:
        """A view of an array that is laid out like the data, with a coil axis in front."""
        return (
            np.moveaxis(array, self.axes.index("c"), 0) if "c" in self.axes else array[np.newaxis]
        )

    def on_grid(self, values: Array) -> Array:
        """One value for each sample, put at the nearest point of the grid."""
        if self.trajectory is None or self.grid is None:
            return values
        nearest = (
            np.rint(self.trajectory[self.mask] * self.grid).astype(int) + np.array(self.grid) // 2
        )
        frames = np.nonzero(self.mask)[: len(self.image_axes) - len(self.grid)]
        gridded = np.zeros(self.grid_shape, values.dtype)
        gridded[(*frames, *np.minimum(nearest, np.array(self.grid) - 1).T)] = values[self.mask]
        return gridded

    def cropped(self, image: Array) -> Array:
        """An image on the encoded grid, less any oversampling."""
        axes = [axis - len(self.image_axes) for axis in self.encoded_positions]
        return resized(image, self.crop, axes) if self.crop else image

    @property
    def zero_filled_name(self) -> str:
        """What to call :meth:`zero_filled`, which for coils is not the baseline of that name."""
        return "Zero-filled" + " (sum of squares)" * (len(self.coil_data) > 1)

    def zero_filled(self) -> Array:
        """The image with unknown frequencies at zero; for coils, their root sum of squares."""
        encoded, coils = self.encoded_positions, self.coil_data
        if self.trajectory is not None:
            encoding = TrajectoryEncoding(self.trajectory, self.mask, self.grid_shape)
            images = (encoding.adjoint(coil / encoding.density) for coil in coils)
        elif self.real and len(coils) == 1:
            # The real part halves a sample whose mirror image was not measured.
            gain = np.where(mirrored(self.mask, encoded), np.float32(1), np.float32(2))
            images = (to_image(coil * gain, encoded) for coil in coils)
        else:
            images = (to_image(coil, encoded) for coil in coils)
        image = next(images)
        for more in images:
            image = np.hypot(np.abs(image), np.abs(more))
        return np.ascontiguousarray(self.cropped(image.real if self.real else image))

    def part(self, region: tuple[slice, ...]) -> Self:
        """The scan of some slices or frames of the image; ``region`` spans the encoded axes."""
        frames = self._frames_of(region)
        with_coils = list(frames)
        if "c" in self.axes:
            with_coils.insert(self.axes.index("c"), slice(None))
        cuts = {"data": with_coils, "calibration": with_coils, "mask": frames}
        cuts |= {"trajectory": frames, "reference": frames, "maps": [slice(None), *with_coils]}
        given = {name: getattr(self, name) for name in cuts}
        parts = {
            name: array[tuple(cuts[name])] for name, array in given.items() if array is not None
        }
        return replace(self, **parts)

    def has_samples_in(self, region: tuple[slice, ...]) -> bool:
        """Whether anything was measured of such a region."""
        return bool(self.mask[self._frames_of(region)].any())

    def _frames_of(self, region: tuple[slice, ...]) -> tuple[slice, ...]:
        return region if self.trajectory is None else region[: -len(self.encoded)]

    def _fitted_trajectory(self, trajectory: Array) -> Array:
        dimensions = len(self.encoded)
        check_axes(self.axes, (1,) * len(self.axes))
        if set(self.axes[-dimensions:]) != set(self.encoded) or len(self.grid or ()) != dimensions:
            raise InputError(
                f"With a trajectory, the axes {self.axes!r} must end in the encoded ones, "
                f"{self.encoded!r}, and the image's shape must give a size for each of those."
            )
        samples = self.coil_data.shape[1:]
        try:
            fitted = np.broadcast_to(trajectory, (*samples, dimensions))
        except ValueError:
            raise InputError(
                f"The trajectory's shape {trajectory.shape} does not match the samples' {samples}."
            ) from None
        frames = samples[: len(self.image_axes) - dimensions]
        check_size((len(self.coil_data), *frames, *(self.grid or ())), "The grid of coil images")
        return fitted
