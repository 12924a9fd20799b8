"""Where stacks of patches lie: along a whole axis, or wherever the image resembles itself.

Images have four axes here: separate images, planes, rows and columns.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from napari_cosparse.arrays import Floats, Indices
from napari_cosparse.kernels.blocks import LANES
from napari_cosparse.kernels.matching import match
from napari_cosparse.kernels.products import ROWS
from napari_cosparse.machine.devices import version_for
from napari_cosparse.machine.threads import in_parallel, split, thread_count

# Quarters of a stride by which the grid moves from turn to turn, so that no seam stays in place.
SHIFTS = (0, 0, 0), (2, 2, 2), (0, 0, 2), (2, 2, 0), (0, 1, 1), (2, 3, 3), (0, 1, 3), (2, 3, 1)
BAND_ROWS = 64  # at most, where there is a choice: a band's planes should stay in the cache
LEAST_WINDOW = ROWS, 16  # whole blocks of the matching kernel, whatever the processor's LANES
assert LEAST_WINDOW[1] % LANES == 0


class Placement(NamedTuple):
    """Stacks of patches in an image."""

    shape: tuple[int, ...]
    patch: tuple[int, ...]  # planes, rows and columns
    corners: Indices  # (stacks, members): the flat index of each patch's first pixel
    home: Floats  # an empty array on the image's device
    bands: list[slice]  # runs of stacks; each shares pixels with the next one only

    def offsets(self, box: Sequence[int]) -> Indices:
        """The flat distance from a corner to each pixel of a box."""
        return _offsets(self.shape, box)

    def with_parts(self, parts: int) -> Indices:
        """The corners, followed by those in the imaginary plane if there are two parts."""
        own = self.corners
        return own if parts == 1 else np.hstack([own, own + math.prod(self.shape)])

    def nearest(self, place: Sequence[float]) -> int:
        """The stack whose first patch is centred closest to a place."""
        corner = np.subtract(place, np.subtract((1, *self.patch), 1) / 2)
        firsts = np.unravel_index(self.corners[:, 0], self.shape)
        return int(np.argmin(sum(np.abs(at - to) for at, to in zip(firsts, corner, strict=True))))


def along_planes(
    parts: Floats, patch: tuple[int, int], stride: int, members: int, turn: int
) -> Placement:
    """Stacks of the same patch in ``members`` planes, which overlap if there are more planes."""
    shape, strides = parts.shape[1:], (members - members // 4, stride, stride)
    places, bands = _grid(shape, (members, *patch), strides, turn, patch[0])
    corners = np.add.outer(_flat(places, shape), _offsets(shape, (members, 1, 1)))
    return Placement(shape, (1, *patch), corners, np.empty_like(parts, shape=(0,)), bands)


def can_match(shape: Sequence[int], patch: Sequence[int]) -> bool:
    """Whether the image has room to search for similar patches."""
    return bool(np.all(np.subtract(shape[-2:], patch[-2:]) + 1 >= LEAST_WINDOW))


def by_likeness(
    parts: Floats,
    patch: tuple[int, ...],
    strides: Sequence[int],
    window: Sequence[int],
    members: int,
    turn: int,
) -> Placement:
    """Stacks of a patch on a grid and those most like it within a window around it.

    ``parts`` is the image, with a leading axis for its real and any imaginary part.
    """
    shape, flat = parts.shape[1:], parts.ravel()
    room = np.subtract(shape, (1, *patch)) + 1
    blocks = np.array((1, 1, *LEAST_WINDOW))
    sizes = np.minimum((1, *window), room) // blocks * blocks
    places, bands = _grid(shape, patch, strides, turn, sizes[2] + patch[1])
    first = np.clip(places.T - sizes // 2, 0, room - sizes).T
    references, origins = _flat(places, shape), _flat(first, shape)
    taps = np.add.outer(np.arange(len(parts)) * parts[0].size, _offsets(shape, patch)).ravel()
    candidates = _offsets(shape, sizes[1:]).reshape(sizes[1:])
    corners = np.empty((len(references), members), np.intp)

    def search(some: slice) -> None:
        version_for(flat, match)(
            flat, taps, references[some], origins[some], candidates, shape[3], corners[some]
        )

    in_parallel(search, split(len(corners), thread_count()))
    return Placement(shape, patch, corners, np.empty_like(parts, shape=(0,)), bands)


def _offsets(shape: Sequence[int], box: Sequence[int]) -> Indices:
    return _flat(np.indices(box).reshape(3, -1), shape[1:])


def _flat(places: Indices, shape: Sequence[int]) -> Any:
    return np.ravel_multi_index(tuple(places), shape)


def _grid(
    shape: Sequence[int], box: Sequence[int], strides: Sequence[int], turn: int, reach: int
) -> tuple[Indices, list[slice]]:
    """The (4, count) corners of boxes that cover the image, in bands at least ``reach`` high."""
    planes, rows, columns = (
        np.unique(np.arange(shift * stride // 4 - stride, last + stride, stride).clip(0, last))
        for last, stride, shift in zip(
            np.subtract(shape[1:], box), strides, SHIFTS[turn % len(SHIFTS)], strict=True
        )
    )
    count = 2 * thread_count() * math.ceil(shape[2] / (2 * thread_count() * BAND_ROWS))
    bands = split(len(rows), min(count, len(rows) // (math.ceil(reach / strides[1]) + 1)))
    places = [
        np.stack(np.meshgrid(range(shape[0]), planes, rows[band], columns, indexing="ij"))
        for band in bands
    ]
    per_row = shape[0] * len(planes) * len(columns)
    runs = [slice(band.start * per_row, band.stop * per_row) for band in bands]
    return np.hstack([each.reshape(4, -1) for each in places]), runs
