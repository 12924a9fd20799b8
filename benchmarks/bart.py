"""Our defaults beside BART's ``pics``, whose prior and weight are tuned against the true image."""

import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import napari_cosparse as cs
from benchmarks.common import cases, command, compile_package, heading, row, seconds

ITERATIONS = 200
TOLERANCE = 0.2  # dB that BART may give up for a shorter run


class Bart:
    """One scan's files in a folder, and runs of ``pics`` on them."""

    def __init__(self, scan: cs.Scan, folder: Path) -> None:
        self._scan, self._folder = scan, folder
        self._has_coils = len(scan.coil_data) > 1
        self._peak = float(np.abs(scan.zero_filled()).max())
        # Slices go along BART's time axis, which a prior can span.
        axes = "c" + scan.image_axes.replace("z", "t")
        cs.write(folder / "k.cfl", cs.Volume(scan.coil_data / self._peak, axes))
        cs.write(folder / "mask.cfl", cs.Volume(scan.mask, axes[1:]))
        cs.write(folder / "maps.cfl", np.ones(scan.mask.shape[-2:]))
        self.priors = ("W:3:0", "T:1027:0", "L:3:3") if "t" in axes else ("W:3:0", "T:3:0")
        self.psnr = cache(self._psnr)

    def run(self, prior: str, weight: float, iterations: int) -> None:
        """Estimate maps, if there are coils, and reconstruct."""
        solver = "-u 0.05" if prior.startswith("T") else "-e" * self._has_coils
        commands = ["ecalib -m1 -r 20 k maps"] * self._has_coils
        commands.append(
            f"pics -w 1 {solver} -i {iterations} -R {prior}:{weight:.7f} -p mask "
            f"{'-c' * self._scan.real} k maps image"
        )
        for line in commands:
            subprocess.run(
                ["bart", *line.split()], cwd=self._folder, check=True, capture_output=True
            )

    def image(self, prior: str, weight: float, iterations: int = ITERATIONS) -> np.ndarray:
        """A run's image, in the scan's units."""
        self.run(prior, weight, iterations)
        return cs.read(self._folder / "image.cfl", holds="image").data * self._peak

    def _psnr(self, *setting: object) -> float:
        return score(self.image(*setting), self._scan)

    def tuned(self) -> tuple[str, float]:
        """For each prior, halve or double the weight while that helps; give the best of all."""
        found = []
        for prior in self.priors:
            weight = 1e-3
            for factor in 0.5, 2:
                while self.psnr(prior, weight * factor) > self.psnr(prior, weight) + 0.01:
                    weight *= factor
            found.append((prior, weight))
        return max(found, key=lambda setting: self.psnr(*setting))


def score(image: np.ndarray, scan: cs.Scan) -> float:
    """PSNR of magnitudes."""
    return cs.quality(np.abs(image), np.abs(scan.reference)).psnr


def main(files: list[str]) -> None:
    """BART is timed on its shortest run that stays within 0.2 dB of its best."""
    heading(
        "Case",
        "K-space",
        "Ours (dB)",
        "BART (dB)",
        "BART's prior",
        "Ours (s)",
        "BART (s)",
        "Speed-up",
        "Our command (s)",
    )
    compile_package()
    for name, scan in cases(files):
        compare(name, scan)


def compare(name: str, scan: cs.Scan) -> None:
    """Print one case's row."""
    blind = replace(scan, reference=None)
    ours = score(cs.reconstruct(blind).image, scan)
    with TemporaryDirectory() as folder:
        bart = Bart(scan, Path(folder))
        setting = bart.tuned()
        best = bart.psnr(*setting)
        counts = (25, 50, 80, 120, 160, ITERATIONS)
        enough = next(n for n in counts if bart.psnr(*setting, n) >= best - TOLERANCE)
        theirs = seconds(lambda: bart.run(*setting, enough), 2)
        cs.write(source := Path(folder, "scan.npz"), blind)
        words = "reconstruct", source, "-o", Path(folder, "ours.cfl"), "--overwrite"
        process = seconds(lambda: command(*words))
    time = seconds(lambda: cs.reconstruct(blind))
    shape = " x ".join(map(str, scan.data.shape))
    row(
        name,
        shape,
        ours,
        best,
        f"{setting[0]}:{setting[1]:g}",
        time,
        theirs,
        f"{theirs / time:.1f}",
        process,
    )
