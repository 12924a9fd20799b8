"""Removing Gaussian noise of deviation 1 by filtering groups of similar patches together.

Each pass groups patches anew and is guided by the one before, as in BM3D. A Wiener filter is one
reweighted step on the logarithmic measure, with the weights taken from the guide.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Array, Floats
from napari_cosparse.learning.principal import oriented_factors
from napari_cosparse.machine.threads import in_turns, split
from napari_cosparse.model.operator import SeparableOperator
from napari_cosparse.model.placement import LEAST_WINDOW, Placement, by_likeness
from napari_cosparse.model.stacks import Factors, StackOperator, as_parts
from napari_cosparse.priors.stacks import GroupTerm
from napari_cosparse.priors.term import PriorTerm

THRESHOLD = 2.7
TAPER = 2.0
RESIDUE = 0.3  # of the removed noise, put back into a guide for the detail that it holds
LOW_RANK_NOISE = 0.32  # what such a guide then carries, its own error included
GROUPS_AT_ONCE = 256


class Search(NamedTuple):
    """How densely and how far similar patches are sought."""

    patch: tuple[int, int, int]
    strides: tuple[int, int, int]
    window: tuple[int, int, int]
    members: int


# By the depth of a patch.
USUAL = {
    1: Search((1, 8, 8), (1, 3, 3), (3, 32, 32), 16),
    2: Search((2, 6, 5), (1, 4, 4), (5, 16, 16), 16),
    4: Search((4, 4, 4), (3, 3, 3), (7, 16, 16), 16),
}
FAST = {
    1: Search((1, 8, 8), (1, 4, 4), (1, 16, 16), 16),
    2: Search((2, 6, 5), (2, 4, 4), (3, 16, 16), 8),
    4: Search((4, 4, 4), (4, 4, 4), (3, 16, 16), 8),
}
LOW_RANK = {
    1: Search((1, 6, 6), (1, 4, 4), (3, 32, 32), 64),
    2: Search((2, 4, 4), (2, 4, 4), (5, 16, 16), 48),
    4: Search((3, 3, 3), (3, 3, 3), (7, 16, 16), 48),
}


def passes(
    noisy: Array, depth: int, effort: str, *, learns: bool, pilot: Array | None = None
) -> Iterator[tuple[Array, PriorTerm]]:
    """Each pass's image and filters. A pilot takes the first pass's place."""
    search = (FAST if effort == "fast" else USUAL)[depth]
    sizes = noisy.shape[-2:]
    margins = np.maximum(np.add(LEAST_WINDOW, 7) - sizes, 0)

    def padded(image: Array) -> Floats:
        image = (
            np.pad(image, [(0, 0), (0, 0), *((0, m) for m in margins)], "symmetric")
            if margins.any()
            else image
        )
        return as_parts(image, image.shape)

    def outcome(parts: Floats, stacks: StackOperator) -> tuple[Array, PriorTerm]:
        image = parts[0] + 1j * parts[1] if len(parts) > 1 else parts[0]
        placement = stacks.placement
        is_plain = len(stacks.within.matrices) == 1
        term = GroupTerm(
            axes=(-3, -2, -1),
            patch=placement.patch,
            window=search.window,
            members=placement.corners.shape[1],
            stacks=stacks,
            operator=SeparableOperator.dct(placement.patch[depth == 1 :]) if is_plain else None,
        )
        return image[..., : sizes[0], : sizes[1]], term

    def operator(guide: Floats, turn: int, *, oriented: bool) -> StackOperator:
        placed = by_likeness(guide, *search, turn)
        within = (
            oriented_factors(guide, placed) if oriented else Factors.cosines(search.patch, placed)
        )
        return StackOperator(placed, within, Factors.cosines((search.members,), placed), TAPER)

    parts = padded(noisy)
    if pilot is None:
        stacks = operator(parts, 0, oriented=False)
        clean = stacks.denoised(parts, None, THRESHOLD)
        yield outcome(clean, stacks)
    else:
        clean = padded(pilot)
    stacks = operator(clean + RESIDUE * (parts - clean), 1, oriented=learns and effort != "fast")
    clean = stacks.denoised(parts, clean, 1.0)
    yield outcome(clean, stacks)
    if effort == "best" and learns:
        placed = by_likeness(clean, *LOW_RANK[depth], 2)
        yield outcome(_low_rank(clean + RESIDUE * (parts - clean), placed), stacks)


def pass_count(effort: str, *, learns: bool) -> int:
    """How many passes there are, the pilot's included."""
    return 2 + (effort == "best" and learns)


def _low_rank(parts: Floats, placement: Placement) -> Floats:
    """Let each group learn both of its factors, and shrink its singular values.

    The shrinkage is Gavish and Donoho's, for the least squared error.
    """
    taps, corners = placement.offsets(placement.patch), placement.with_parts(len(parts))
    ratio = len(taps) / corners.shape[1]
    sums, counts = np.zeros((2, parts.size), np.float32)

    def work(band: slice) -> None:
        for some in split(
            band.stop - band.start, math.ceil((band.stop - band.start) / GROUPS_AT_ONCE)
        ):
            pixels = corners[band][some, :, np.newaxis] + taps
            groups = parts.take(pixels)
            mean = groups.mean(axis=1, keepdims=True)
            groups -= mean
            energies, axes = np.linalg.eigh(groups.mT @ groups)
            over = np.maximum(
                energies / (corners.shape[1] * LOW_RANK_NOISE**2), (1 + ratio**0.5) ** 2
            )
            kept = np.sqrt(np.maximum((over - ratio - 1) ** 2 - 4 * ratio, 0)) / over
            groups = (groups @ axes * kept[:, np.newaxis]) @ axes.mT + mean
            np.add.at(sums, pixels.ravel(), groups.ravel())
            np.add.at(counts, pixels.ravel(), np.float32(1))

    in_turns(work, placement.bands)
    return (sums / counts).reshape(parts.shape)
