"""Classical operators to compare learned ones with, as in thesis figure 5.7."""

import math
from collections.abc import Sequence

import numpy as np

from napari_cosparse.arrays import Matrix
from napari_cosparse.model.operator import (
    FullOperator,
    Operator,
    SeparableOperator,
    cosines,
    kronecker,
)
from napari_cosparse.options.limits import MAX_FACTOR_SIZE


def transforms(taps: Sequence[int]) -> dict[str, Operator]:
    """Operators for patches of this shape, by name. The overcomplete DCTs are about twice so."""
    size = math.prod(taps)
    filters = [min(round(each * 2 ** (1 / len(taps))), MAX_FACTOR_SIZE) for each in taps]
    pixels = np.eye(size).reshape(*taps, *taps)
    differences = [np.diff(pixels, axis=axis).reshape(-1, *taps) for axis in range(len(taps))]
    undecimated = kronecker([_undecimated_haar(each) for each in taps])
    return {
        "DCT": SeparableOperator.dct(taps),
        "overcomplete DCT": SeparableOperator.dct(taps, filters),
        "overcomplete 1D DCT": FullOperator(cosines(2 * size, size).reshape(-1, *taps)),
        "Haar": SeparableOperator(
            np.vstack([np.ones(each), *_haar(0, each, each)]) for each in taps
        ),
        "undecimated Haar": FullOperator(undecimated.reshape(-1, *taps)),
        "finite differences": FullOperator(np.concatenate(differences)),
    }


def _haar(start: int, stop: int, size: int) -> list[Matrix]:
    """The difference between the means of a stretch's halves, and so on within each."""
    if stop - start < 2:
        return []
    middle, row = (start + stop) // 2, np.zeros(size)
    row[start:middle], row[middle:stop] = 1 / (middle - start), -1 / (stop - middle)
    return [row, *_haar(start, middle, size), *_haar(middle, stop, size)]


def _undecimated_haar(size: int) -> Matrix:
    """One level: the sum and the difference of each pixel and the next, which wraps round."""
    own, following = np.eye(size), np.roll(np.eye(size), 1, axis=1)
    return np.vstack([own + following, own - following]) if size > 1 else own
