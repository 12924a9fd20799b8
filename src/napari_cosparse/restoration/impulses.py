"""Telling salt, pepper and hot pixels from pixels that are truly white or black."""

import math

import numpy as np
import scipy

from napari_cosparse.arrays import Array, Mask

SIDE = 5
CHANCE = 0.01  # that noise alone forms a cluster which passes for a region
STANDS_OUT = 0.1  # of the image's range: how far most impulses lie from their surroundings
RARE, RANGE_SAMPLES = 1e-3, 200_000
MOST_STRETCH = 100  # values further out than this would overflow the measure
CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], bool)


def find_impulses(image: Array, rate: float | None) -> Mask:
    """Pixels at the lowest or highest value, except in regions that have that value themselves.

    ``rate`` is the share of the pixels that are hit, half by each value; None estimates each.
    """
    low, high = float(image.min()), float(image.max())
    shades = ((image - low) / (high - low or 1)).astype(np.float32)
    found = np.zeros(image.shape, bool)
    for value, shade in (low, 0), (high, 1):
        is_extreme = image == value
        # The share that noise has is seen where this value is not the image's own.
        foreign = _local_mean(is_extreme) < 0.5
        hits = is_extreme & foreign
        if not hits.any():
            continue
        others = np.maximum(_local_mean(~is_extreme)[hits], 1e-3)
        surroundings = _local_mean(shades * ~is_extreme)[hits] / others
        if rate is not None or np.median(np.abs(surroundings - shade)) > STANDS_OUT:
            share = hits.sum() / foreign.sum() if rate is None else rate / 2
            found |= is_extreme & ~_regions(is_extreme, share)
    return found


def usual_range(image: Array, known: Mask) -> tuple[float, float]:
    """The lowest known value and the span, which lone hot or dead pixels do not stretch far."""
    if np.iscomplexobj(image):
        return 0, sum(usual_range(np.abs(image), known))
    values = image[known]
    least, most = float(values.min()), float(values.max())
    low, high = np.quantile(values[:: len(values) // RANGE_SAMPLES + 1], [RARE, 1 - RARE])
    margin = max(high - low, (most - least) / MOST_STRETCH)
    if least >= low - margin and most <= high + margin:
        return least, most - least
    is_far = known & ((image < low - margin) | (image > high + margin))
    objects = image[is_far & (_local_mean(is_far, "constant") > 1.5 / SIDE**2)].astype(float)
    bottom = objects.min(initial=max(least, low - margin))
    return float(bottom), float(objects.max(initial=min(most, high + margin)) - bottom)


def _regions(marked: Array, share: float) -> Array:
    """Clusters too large for chance, less the single pixels that stick out of them."""
    cross = CROSS.reshape((1,) * (marked.ndim - 2) + CROSS.shape)
    within_planes = np.pad(cross, [(1, 1)] * (marked.ndim - 2) + [(0, 0)] * 2)
    labels, _ = scipy.ndimage.label(marked, within_planes)
    # Each further pixel makes a random cluster about this much rarer.
    rarity = np.clip(4 * share * (1 - share), 1e-6, 0.98)
    largest = math.log(CHANCE / marked.size) / math.log(rarity)
    regions = marked & (np.bincount(labels.ravel()) > largest)[labels]
    return regions & (scipy.ndimage.correlate(regions.view(np.uint8), cross, mode="constant") > 2)


def _local_mean(values: Array, mode: str = "reflect") -> Array:
    return scipy.ndimage.uniform_filter(values.astype(np.float32), SIDE, mode=mode, axes=(-2, -1))
