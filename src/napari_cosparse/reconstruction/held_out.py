"""Samples that a solver does not see, so that they can judge its image."""

from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Array, Indices

CENTRE = 0.06  # cycles per pixel; coil maps and phase come from within, and nothing replaces it
LEAST_COUNT = 32


class HeldOut(NamedTuple):
    """Flat indices into each coil's samples, and the (coils, count) values measured there."""

    indices: Indices
    values: Array

    def taken_from(self, samples: Array) -> Array:
        """The samples at those places."""
        return samples.take(self.indices) if len(self.indices) else samples.ravel()[:0]

    def error(self, predicted: Array) -> float | None:
        """The norm of the predictions' error over the samples'; None if they are too few."""
        if len(self.indices) < LEAST_COUNT or not (
            energy := float(np.sum(np.abs(self.values) ** 2))
        ):
            return None
        return float(np.sqrt(np.sum(np.abs(predicted - self.values) ** 2) / energy))


NOTHING = HeldOut(np.zeros(0, np.intp), np.zeros(0))


def drawn(
    sampled: Array, radii: Array, share: float, generator: np.random.Generator, run: int = 1
) -> Indices:
    """The flat indices of a share of the samples outside the centre, in runs of neighbours."""
    candidates = np.flatnonzero(sampled & (radii > CENTRE))
    runs = len(candidates) // run
    starts = run * np.sort(generator.choice(runs, round(share * runs), replace=False))
    return candidates[np.add.outer(starts, np.arange(run)).ravel()]
