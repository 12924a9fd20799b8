"""The prior's value and gradient, against the processor's matrix-product rate."""

from functools import partial

import numpy as np

import napari_cosparse as cs
from benchmarks.common import heading, row, seconds
from napari_cosparse.model.sparsity import image_sparsity, mirrored_indices

CASES = [
    ((32, 256, 256), np.float32, (5, 5, 5), (7, 7, 7)),
    ((32, 256, 256), np.float32, (3, 4, 4), (3, 4, 4)),
    ((32, 256, 256), np.complex64, (3, 4, 4), (3, 4, 4)),
    ((512, 512), np.complex64, (7, 7), (7, 7)),
]


def main(_: list[str]) -> None:
    """Only the filters' multiply-adds count, forwards and backwards; not the measure itself."""
    generator, results = np.random.default_rng(0), []
    for shape, dtype, taps, filters in CASES:
        image = generator.random(shape).astype(dtype)
        factors = cs.SeparableOperator.random(taps, filters).factors
        work = partial(image_sparsity, factors, image, 1e3, gradient=np.zeros_like(image))
        patches = np.prod(
            [len(mirrored_indices(n, t)) - t + 1 for n, t in zip(shape, taps, strict=True)]
        )
        operations = 4 * (image.itemsize // 4) * patches * np.dot(np.cumprod(filters), taps)
        results.append((image, taps, filters, float(operations) / seconds(work, 12) / 1e9))
    # Last, since BLAS's threads spin for a while afterwards.
    matrix = generator.random((3072, 3072), np.float32)
    peak = 2 * len(matrix) ** 3 / seconds(lambda: matrix @ matrix, 5) / 1e9
    heading("Image", "Taps", "Filters", "GFLOP/s", f"Share of {peak:.0f} GFLOP/s")
    for image, taps, filters, rate in results:
        row(f"{image.dtype} {image.shape}", taps, filters, round(rate), f"{rate / peak:.0%}")
