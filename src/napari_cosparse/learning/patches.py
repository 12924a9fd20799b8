"""Drawing training patches from an image."""

from collections.abc import Sequence

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.machine.devices import beside, on_host
from napari_cosparse.model.sparsity import mirrored_indices


def random_patches(
    image: Array, taps: Sequence[int], count: int, generator: np.random.Generator
) -> Array:
    """Draw patches as an array of shape (*taps, count).

    They lie inside the image where it is large enough: mirrored borders would teach filters that
    cancel the mirror, not the anatomy.
    """
    flat = np.zeros(count, np.intp)
    lengths = [1] * (image.ndim - len(taps)) + list(taps)
    for size, length in zip(image.shape, lengths, strict=True):
        sources = np.arange(size) if size >= length else mirrored_indices(size, length)
        corners = generator.integers(len(sources) - length + 1, size=count)
        flat = flat[..., np.newaxis, :] * size + sources[np.add.outer(np.arange(length), corners)]
    return on_host(image.take(beside(image, flat))).reshape(*taps, count)
