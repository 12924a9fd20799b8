"""Random masks that are densest at the centre and meet an acceleration exactly."""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from napari_cosparse.arrays import Mask
from napari_cosparse.kernels.darts import throw_darts

CENTRE_SHARE = 0.25  # of the samples, at most, go to a fully sampled centre
CENTRE_WIDTH = 24  # at most


def scattered_points(
    count: int, grid: tuple[int, ...], acceleration: float, seed: int, *, poisson: bool
) -> Mask:
    """``count`` different masks on a line or a plane, at random or as a Poisson disc."""
    generator = np.random.default_rng(seed)
    offsets = np.meshgrid(*(np.arange(size) - size // 2 for size in grid), indexing="ij")
    radius = np.sqrt(sum((2 * at / size) ** 2 for at, size in zip(offsets, grid, strict=True)))
    budget = max(round(radius.size / acceleration), 1)
    width = min((CENTRE_SHARE * budget) ** (1 / len(grid)), CENTRE_WIDTH)
    centre = np.abs(offsets).max(axis=0) <= max(width - 1, 0) / 2
    gaps = 0.15 + radius  # between samples, up to a factor
    radii = _disc_radii(gaps, centre, budget, generator) if poisson else None

    masks = np.zeros((count, *grid), bool)
    for mask in masks:
        rank = generator.random(grid) * gaps**2
        if radii is not None:  # the darts come first; rank only trims or tops them up
            rank -= rank.max() * throw_darts(generator.permutation(rank.size), radii)
        rank[centre] = -np.inf
        mask.flat[np.argpartition(rank, budget - 1, axis=None)[:budget]] = True
    return masks


def _disc_radii(
    gaps: NDArray[np.float64], centre: Mask, budget: int, rng: np.random.Generator
) -> NDArray[np.float64]:
    """The smallest multiple of ``gaps`` whose darts, with the centre, stay within the budget."""
    order = rng.permutation(gaps.size)
    scales = np.geomspace(0.5, 200, 1024)

    def fits(scale: float) -> bool:
        return bool(np.count_nonzero(throw_darts(order, scale * gaps) | centre) <= budget)

    return gaps * scales[bisect_left(scales[:-1], True, key=fits)]
