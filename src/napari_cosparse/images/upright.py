"""Turning a file's grid so that anatomy is shown the way radiologists expect, and back."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.images.axes import mirrored, rearrange
from napari_cosparse.images.geometry import Geometry

DIRECTIONS = ("S-I", "A-P", "R-L")  # where each shown axis starts and ends, in showing order
VIEWS = {"axial": "S-I", "coronal": "A-P", "sagittal": "R-L"}  # the direction each slices along


@dataclass(frozen=True, eq=False)
class Upright:
    """The flips and transposes that make axes run to inferior, posterior and left.

    Every pair of those, as rows and columns, is a standard view: head or nose up, and the
    subject's right on the left. Where the orientation is unknown, nothing is flipped.
    """

    axes: str
    geometry: Geometry

    @cached_property
    def _anatomy(self) -> dict[str, tuple[str, bool]]:
        """Each spatial axis's nearest direction, and whether it runs the other way."""
        if not self.geometry.space:
            return {}
        from nibabel.orientations import io_orientation

        nearest = zip("xyz", io_orientation(self.geometry.affine), strict=True)
        return {
            axis: (DIRECTIONS[2 - int(world)], bool(sign > 0))
            for axis, (world, sign) in nearest
            if axis in self.axes
        }

    @cached_property
    def shown_axes(self) -> str:
        """The file's axis letters, in showing order."""
        anatomy = sorted(self._anatomy, key=lambda axis: DIRECTIONS.index(self.label(axis)))
        rest = [axis for axis in "ctzyx" if axis in self.axes and axis not in anatomy]
        return "".join(rest + anatomy)

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the shown axes."""
        return tuple(map(self.label, self.shown_axes))

    @property
    def directions(self) -> list[str]:
        """Where each of the file's spatial axes starts and ends, such as "x L-R"."""
        return [f"{a} {d[::-1] if back else d}" for a, (d, back) in reversed(self._anatomy.items())]

    @property
    def spacing(self) -> tuple[float, ...]:
        """The voxel's size along the shown axes."""
        return self.geometry.spacing(self.shown_axes)

    def label(self, axis: str) -> str:
        """An axis's anatomical direction, such as "R-L", or else its letter."""
        return self._anatomy[axis][0] if axis in self._anatomy else axis

    def show(self, array: Array, frequencies: str = "") -> Array:
        """Turn an array upright. Along the axes in ``frequencies``, the centre stays in place."""
        return rearrange(self._flipped(array, frequencies), self.axes, self.shown_axes)

    def restore(self, shown: Array, frequencies: str = "") -> Array:
        """Undo :meth:`show`."""
        return self._flipped(rearrange(shown, self.shown_axes, self.axes), frequencies)

    def file_index(self, shown: Iterable[int], shown_shape: Iterable[int]) -> list[int]:
        """The file's index of a voxel of the upright image."""
        places = zip(self.shown_axes, shown, shown_shape, strict=True)
        along = {axis: size - 1 - at if axis in self._reversed else at for axis, at, size in places}
        return [int(along[axis]) for axis in self.axes]

    def shown_corner(self, region: tuple[slice, ...], shape: tuple[int, ...]) -> list[int]:
        """Where a region of a file of that shape starts in the upright image."""
        starts = {}
        for axis, part, size in zip(self.axes, region, shape, strict=True):
            start, stop, _ = part.indices(size)
            starts[axis] = size - stop if axis in self._reversed else start
        return [starts[axis] for axis in self.shown_axes]

    @property
    def _reversed(self) -> list[str]:
        return [axis for axis, (_, backwards) in self._anatomy.items() if backwards]

    def _flipped(self, array: Array, frequencies: str) -> Array:
        reverse = self._reversed
        array = np.flip(array, tuple(self.axes.index(a) for a in reverse if a not in frequencies))
        return mirrored(array, [self.axes.index(a) for a in reverse if a in frequencies])
