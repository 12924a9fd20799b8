"""The data term of an image whose own pixels were measured: all of them, or some."""

import numpy as np
from scipy import ndimage

from napari_cosparse.kernels.vectors import inner_product
from napari_cosparse.recovery.data_term import Array, DataTerm, Pull


class PixelTerm(DataTerm):
    """The squared distance from the known pixels, which must be zero elsewhere."""

    is_exact, scale = True, 1.0

    def __init__(self, pixels: Array, known: Array) -> None:
        self._pixels, self._known = pixels, known
        self.start = np.ascontiguousarray(filled(pixels, known.astype(np.float32)))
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


def filled(sums: Array, weights: Array) -> Array:
    """Weighted pixels with their gaps filled smoothly, from ever coarser copies of the planes."""
    if weights.all():
        return sums / weights
    if sums.shape[-2:] == (1, 1):  # what is still missing is a whole plane
        planes = np.arange(sums.shape[1])
        rows = [
            np.interp(planes, planes[known > 0], row[known > 0] / known[known > 0])
            if known.any()
            else row
            for row, known in zip(sums[..., 0, 0], weights[..., 0, 0], strict=True)
        ]
        return np.array(rows, sums.dtype).reshape(sums.shape)

    def blurred(array: Array) -> Array:
        return ndimage.gaussian_filter(array, 0.8, truncate=2.5, axes=(-2, -1))

    near_sums, near_weights = blurred(sums), blurred(weights)
    coarse = filled(near_sums[..., ::2, ::2], near_weights[..., ::2, ::2])
    coarse = blurred(coarse.repeat(2, -2).repeat(2, -1)[..., : sums.shape[-2], : sums.shape[-1]])
    smooth = (near_sums + 0.01 * coarse) / (near_weights + 0.01)
    return np.where(weights >= 1, sums, smooth)
