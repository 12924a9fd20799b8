"""Empty borders of k-space: zero padding, or partial Fourier."""

from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Array

LEAST_WIDTH = 0.03  # of the axis


class Border(NamedTuple):
    """What one encoded axis's empty ends mean."""

    size: int
    measured_size: int  # of the centred band that holds every sample
    missing: int  # lines that this band lacks on one side

    def notes(self, axis: str) -> list[str]:
        """A sentence for each assumption made."""
        notes = []
        if self.measured_size < self.size:
            notes.append(
                f"Zero padding along {axis}: {self.size - self.measured_size} of {self.size} "
                "lines lie outside the measured band and stay zero."
            )
        if self.missing:
            notes.append(f"Partial Fourier along {axis}: {self.missing} lines are recovered.")
        return notes


def find_border(mask: Array, axis: int) -> Border:
    """An empty end counts only if it is clearly wider than the mask's own gaps."""
    size = mask.shape[axis]
    lines = np.flatnonzero(mask.any(axis=tuple(a for a in range(mask.ndim) if a != axis)))
    least = max(3 * np.diff(lines).max(initial=1), LEAST_WIDTH * size)
    below, above = size // 2 - int(lines[0]), int(lines[-1]) - size // 2
    band = 2 * max(below, above) + 1
    missing = abs(below - above)
    return Border(size, band if size - band >= 2 * least else size, missing * (missing >= least))
