"""Scoring images from different programs against one reference."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.checks import single_precision
from napari_cosparse.scoring.metrics import Quality, peak_of, quality
from napari_cosparse.scoring.tables import write_rows

CONVENTIONS = (
    "Magnitudes, each scaled to the reference by least squares. PSNR and SSIM (7 x 7 windows in "
    "each plane) take the whole reference's peak; NRMSE is the error's norm over the reference's."
)
COLUMNS = ("PSNR (dB)", "SSIM", "NRMSE", "Region PSNR (dB)", "Region SSIM", "Region NRMSE", "Scale")


class Entry(NamedTuple):
    """An image at the reference's scale, the factor that took it there, and its score."""

    image: Array
    scale: float
    overall: Quality


class Comparison:
    """Images matched to a reference, under :data:`CONVENTIONS`."""

    def __init__(self, reference: Array, images: Mapping[str, Array]) -> None:
        self.reference = np.abs(single_precision(reference, "The reference"))
        self.peak = peak_of(self.reference)
        self.entries = {name: self._matched(name, image) for name, image in images.items()}

    def rows(self, region: tuple[int | slice, ...]) -> dict[str, list[float]]:
        """Each image's values for :data:`COLUMNS`; ``region`` indexes a patch of one plane."""
        truth = self.reference[region]
        return {
            name: [*entry.overall, *quality(entry.image[region], truth, self.peak), entry.scale]
            for name, entry in self.entries.items()
        }

    def write_table(self, path: Path, region: tuple[int | slice, ...]) -> None:
        """Write the rows as CSV."""
        rows = (
            [name, *map(float, values), CONVENTIONS] for name, values in self.rows(region).items()
        )
        write_rows(path, [["Image", *COLUMNS, "Conventions"], *rows])

    def _matched(self, name: str, image: Array) -> Entry:
        if image.shape != self.reference.shape:
            raise InputError(
                f"{name} has shape {image.shape}, the reference {self.reference.shape}."
            )
        unit = np.abs(single_precision(image, name))
        own_peak = peak_of(unit)
        unit /= own_peak
        factor = float(
            np.sum(unit * self.reference, dtype=float) / (np.sum(unit**2, dtype=float) or 1)
        )
        return Entry(unit * factor, factor / own_peak, quality(unit * factor, self.reference))
