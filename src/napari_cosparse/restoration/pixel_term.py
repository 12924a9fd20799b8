"""The data term of an image whose own pixels were measured: all of them, or some."""

import numpy as np
import scipy

from napari_cosparse.arrays import Array
from napari_cosparse.kernels.vectors import inner_product
from napari_cosparse.solvers.data_term import DataTerm, Pull


class PixelTerm(DataTerm):
    """The squared distance from the known pixels, which must be zero elsewhere."""

    is_exact, scale = True, 1.0

    def __init__(self, pixels: Array, known: Array) -> None:
        self._pixels, self._known = pixels, known
        self.start = filled(pixels, known)
        self.sample_count = int(np.count_nonzero(known))
        self.known_share = self.sample_count / known.size

    def misfit(self, image: Array) -> tuple[float, Array]:
        """The misfit and its gradient."""
        gaps = (image - self._pixels) * self._known
        return inner_product(gaps, gaps), 2 * gaps

    def pull(self, image: Array, slack: float) -> Pull:
        """Exact, pixel by pixel."""
        moves = (self._pixels - image) * self._known
        moves *= np.float32(1 / (1 + slack))
        return Pull(slack and slack * inner_product(moves, moves), image + moves)


def filled(pixels: Array, known: Array) -> Array:
    """A first guess: each plane's gaps closed smoothly, and empty planes from their neighbours."""
    image = np.ascontiguousarray(_smoothly(pixels, known.astype(np.float32)))
    for planes, has_data in zip(image, np.count_nonzero(known, axis=(2, 3)) > 0, strict=True):
        sources = np.flatnonzero(has_data)
        for index in np.flatnonzero(~has_data):
            before, share = divmod(np.interp(index, sources, np.arange(len(sources))), 1)
            pair = planes[sources[int(before) : int(before) + 2]]
            planes[index] = (1 - share) * pair[0] + share * pair[-1]
    return image


def _smoothly(sums: Array, weights: Array) -> Array:
    """Weighted pixels, with their gaps filled from ever coarser copies."""
    if weights.all() or sums.shape[-2:] == (1, 1):
        return sums / np.maximum(weights, 1e-30)

    def blurred(array: Array) -> Array:
        return scipy.ndimage.gaussian_filter(array, 0.8, truncate=2.5, axes=(-2, -1))

    near_sums, near_weights = blurred(sums), blurred(weights)
    coarse = _smoothly(near_sums[..., ::2, ::2], near_weights[..., ::2, ::2])
    coarse = blurred(coarse.repeat(2, -2).repeat(2, -1)[..., : sums.shape[-2], : sums.shape[-1]])
    smooth = (near_sums + 0.01 * coarse) / (near_weights + 0.01)
    return np.where(weights >= 1, sums, smooth)
