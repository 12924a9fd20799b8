"""The patches that a learner sees: sampled from images, given, or streamed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.arrays import Array, Floats
from napari_cosparse.errors import InputError
from napari_cosparse.images.checks import single_precision

Patches = Floats  # (count, taps), contiguous

FLAT = 0.02  # a patch that varies less than this share of its image's deviation has no structure
LEAST_PATCHES = 200
VALIDATION_SHARE, MOST_VALIDATION = 0.1, 2000
ATTEMPTS = 20  # places tried for each patch wanted


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Patches to learn from, and others to validate with."""

    validation: Patches
    pool: Patches | None = None
    stream: Iterator[Patches] | None = None

    @classmethod
    def of(cls, patches: Any, taps: Sequence[int], generator: np.random.Generator) -> Self:
        """From an array of patches, or an iterable of such arrays, which is read only as needed."""
        if isinstance(patches, np.ndarray):
            rows = generator.permutation(as_rows(patches, taps))
            _require_enough(len(rows), taps, "There are")
            held = min(round(VALIDATION_SHARE * len(rows)), MOST_VALIDATION)
            return cls(rows[:held], pool=rows[held:])
        stream = (as_rows(batch, taps) for batch in patches)
        batches = [np.zeros((0, math.prod(taps)), np.float32)]
        while (
            sum(map(len, batches)) < MOST_VALIDATION and (batch := next(stream, None)) is not None
        ):
            batches.append(batch)
        first = np.concatenate(batches)
        _require_enough(len(first), taps, "The stream holds")
        return cls(first[:MOST_VALIDATION], stream=chain([first[MOST_VALIDATION:]], stream))

    def chunks(self, size: int, generator: np.random.Generator) -> Iterator[Patches]:
        """Random patches, ``size`` at a time and without end; or a stream's, while it lasts."""
        if self.pool is None:
            rest = self.validation[:0]
            for batch in self.stream or ():
                rest = np.concatenate([rest, batch])
                while len(rest) >= size:
                    yield rest[:size]
                    rest = rest[size:]
            yield rest
            return
        while True:
            yield self.pool.take(generator.integers(len(self.pool), size=size), axis=0)


def sample_patches(
    images: Sequence[ArrayLike],
    patch: Sequence[int],
    count: int,
    *,
    regions: Sequence[ArrayLike | None] | None = None,
    seed: int = 0,
) -> Array:
    """Up to ``count`` distinct patches that are not flat, centred and scaled to unit length.

    Patches lie along each image's last axes. They are centred within its region, if it has one.
    Complex images give their magnitudes. The result has the shape (count, *patch).
    """
    generator = np.random.default_rng(seed)
    arrays = [single_precision(image, "A training image") for image in images]
    masks = [None] * len(arrays) if regions is None else regions
    if not arrays or len(masks) != len(arrays):
        raise InputError(f"There are {len(arrays)} training images and {len(masks)} regions.")
    sources = [_Source(*pair, patch) for pair in zip(arrays, masks, strict=True)]
    room = sum(source.room for source in sources) or 1
    # Each image gives a share by its size, and what one lacks the later ones make up.
    found: list[Array] = []
    for source in sources:
        wanted = math.ceil((count - sum(map(len, found))) * source.room / room)
        found.append(source.draw(wanted, generator))
        room = room - source.room or 1
    patches = np.concatenate(found)[:count]
    if not len(patches) and any(source.room for source in sources):
        raise InputError("The training images are flat: no patch has any structure to learn from.")
    _require_enough(len(patches), patch, "The images and regions hold")
    return patches.reshape(-1, *patch)


class _Source:
    """One image's places for patches."""

    def __init__(self, image: Array, region: ArrayLike | None, patch: Sequence[int]) -> None:
        if image.ndim < len(patch) or np.any(np.less(image.shape[-len(patch) :], patch)):
            raise InputError(f"An image of shape {image.shape} holds no patch of {tuple(patch)}.")
        image = np.abs(image) if np.iscomplexobj(image) else image
        image = image / (np.abs(image).max() or 1)
        self._flat, self._size = FLAT * float(image.std()), math.prod(patch)
        axes = tuple(range(-len(patch), 0))
        self._windows = np.lib.stride_tricks.sliding_window_view(image, patch, axes)
        self._corners = self._windows.shape[: image.ndim]
        self._places, self.room = None, math.prod(self._corners)
        if region is not None:
            if np.shape(region) != image.shape:
                raise InputError(f"A region has shape {np.shape(region)}, its image {image.shape}.")
            middles = [slice((n - 1) // 2, -(n // 2) or None) for n in patch]
            self._places = np.flatnonzero(np.asarray(region)[(..., *middles)])
            self.room = len(self._places)

    def draw(self, count: int, generator: np.random.Generator) -> Array:
        order = generator.choice(self.room, min(self.room, ATTEMPTS * count), replace=False)
        order = order if self._places is None else self._places[order]
        found = [np.zeros((0, self._size), np.float32)]
        while len(order) and (lacking := count - sum(map(len, found))) > 0:
            some, order = np.split(order, [lacking + 100])
            patches = self._windows[np.unravel_index(some, self._corners)].reshape(len(some), -1)
            patches -= patches.mean(axis=1, keepdims=True)
            lengths = np.sqrt(np.vecdot(patches, patches))
            varied = lengths > max(self._flat, 1e-6) * math.sqrt(self._size)
            found.append(patches[varied] / lengths[varied, np.newaxis])
        return np.concatenate(found)[:count]


def as_rows(patches: ArrayLike, taps: Sequence[int]) -> Patches:
    """Checked patches, one a row."""
    array = single_precision(patches, "The array of patches")
    if np.iscomplexobj(array) or array.shape[1:] != tuple(taps):
        raise InputError(
            f"Patches must be real, with the shape (count, {', '.join(map(str, taps))}); "
            f"these are {array.dtype} with the shape {array.shape}."
        )
    return array.reshape(len(array), -1)


def _require_enough(count: int, taps: Sequence[int], subject: str) -> None:
    if count < (least := max(LEAST_PATCHES, 2 * math.prod(taps))):
        raise InputError(f"{subject} too few patches to learn from: {count}, of at least {least}.")
