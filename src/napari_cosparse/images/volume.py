"""An image together with where its voxels lie."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.axes import rearrange
from napari_cosparse.images.checks import check_axes, numbers
from napari_cosparse.images.geometry import Geometry

PLAIN_AXES = {2: "yx", 3: "zyx", 4: "tzyx"}


@dataclass(frozen=True, eq=False)
class Volume:
    """An image of two or more dimensions.

    Attributes
    ----------
    data
        The voxels. A chunked array, such as Dask's or Zarr's, stays unread.
    axes
        A letter for each axis (c channel, t time, z, y, x), or None where the source does not say.
    geometry
        Where the voxels lie.
    guesses
        Settings that its file does not state, with the values that were guessed.
    """

    data: Array = field(repr=False)
    axes: str | None = None
    geometry: Geometry = field(default_factory=Geometry, repr=False)
    guesses: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(
            self,
            "data",
            _lazy(self.data) if is_lazy(self.data) else numbers(self.data, "The image"),
        )
        if self.axes is not None:
            check_axes(self.axes, self.data.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        """The data's shape."""
        return self.data.shape

    @property
    def image_axes(self) -> str:
        """The axes, reading an unlabelled array as yx, zyx or tzyx."""
        if self.axes is None and self.data.ndim not in PLAIN_AXES:
            raise InputError(f"An image has 2 to 4 dimensions, but this has shape {self.shape}.")
        return self.axes or PLAIN_AXES[self.data.ndim]

    def arranged(self, order: str) -> Array:
        """The data with the axes in the given order; those that it lacks get length 1."""
        return rearrange(self.data, self.image_axes, order)

    def part(self, region: tuple[slice, ...]) -> "Volume":
        """Some of the voxels, in memory. Their geometry is still that of the whole."""
        return replace(self, data=numbers(self.data[region], "The image"))

    def named(self, axes: str | None) -> "Volume":
        """With the axes that the user gives, if any."""
        if not axes:
            return self
        check_axes(axes, self.shape)
        guesses = {name: value for name, value in self.guesses.items() if name != "axes"}
        return replace(
            self,
            axes=axes,
            geometry=self.geometry.renamed(self.axes or axes, axes),
            guesses=guesses,
        )


Image = Volume | ArrayLike


def is_lazy(array: Any) -> bool:
    """Whether an array is read from elsewhere, chunk by chunk."""
    return getattr(array, "chunks", None) is not None


def _lazy(array: Any) -> Any:
    import dask.array

    numbers(np.zeros(min(array.size, 1), array.dtype), "The image")
    return dask.array.asarray(array)
