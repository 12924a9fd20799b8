"""The test and training images, and where plots go."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import napari_cosparse as cs

TESTS = ("barbara", "boats", "peppers")
FIGURES = Path(__file__).parents[2] / "docs/figures"


class Images:
    """A folder's PNG files, from 0 to 255. Those not named after a test image are for training."""

    def __init__(self, folder: Path) -> None:
        self._all = {
            file.stem.rstrip("0123456789"): cs.read(file).data.astype(np.float32)
            for file in sorted(folder.glob("*.png"))
        }
        self.tests = [self._all[name] for name in TESTS]
        self.training = [image for name, image in self._all.items() if name not in TESTS]

    def __getitem__(self, name: str) -> np.ndarray:
        return self._all[name]


def sheet(columns: int, rows: int = 1) -> tuple[Figure, np.ndarray]:
    """A figure and its plots."""
    figure = Figure((4.2 * columns, 3.2 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False).ravel()


def save(figure: Figure, name: str) -> None:
    """Write it among the docs."""
    FIGURES.mkdir(exist_ok=True)
    figure.savefig(FIGURES / f"{name}.png", dpi=80)
