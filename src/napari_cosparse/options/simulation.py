"""The settings of masks and simulated scans."""

from collections.abc import Sequence
from dataclasses import dataclass

from napari_cosparse.options.declaration import Options, option
from napari_cosparse.options.reading import ENCODINGS

RADIAL_PATTERNS = ("radial", "radial-fixed", "radial-golden", "radial-3d")
PATTERNS = (*RADIAL_PATTERNS, "lines", "random", "poisson")
DEFAULT_ACCELERATION = 6.0


@dataclass(frozen=True, kw_only=True)
class MaskOptions(Options):
    """Which samples of k-space to keep."""

    pattern: str = option(
        "radial",
        str,
        "Spokes that rotate from slice to slice, stay fixed, follow the golden angle or fill 3D; "
        "or Cartesian lines, variable-density random points, or a Poisson disc.",
        choices=PATTERNS,
    )
    spokes: int | Sequence[int] | None = option(
        None,
        int,
        "Radial lines through the centre of k-space: one count, or a count for each slice.",
        least=1,
        most=100_000,
        several=True,
    )
    acceleration: float | None = option(
        None,
        float,
        "How many times fewer samples to keep than the grid holds; "
        f"{DEFAULT_ACCELERATION:g} unless spokes are given.",
        least=1,
        most=1000,
    )
    seed: int = option(0, int, "The same seed gives the same mask and noise.", advanced=True)


@dataclass(frozen=True, kw_only=True)
class SimulateOptions(MaskOptions):
    """How to turn a finished image into an undersampled scan."""

    encoded: str | None = option(
        None,
        str,
        "The axes to transform: yx for slices along z (the usual), zx or zy for slices along "
        "y or x, zyx for a 3D scan.",
        choices=ENCODINGS,
    )
    noise: float = option(
        0.0,
        float,
        "Standard deviation of the complex noise on each sample, as a share of the image's peak.",
        most=10,
    )
    real: bool | None = option(
        None,
        bool,
        "Assume a real image, which makes the mask's mirror image known too. On for real input; "
        "a scanner's images are complex.",
    )
    coils: int = option(
        1, int, "Simulate this many receive coils around the image.", least=1, most=128
    )
    phase: bool = option(
        False, bool, "Give each slice a smooth phase of its own, as a scanner does."
    )
    true_radial: bool = option(
        False, bool, "Sample golden-angle spokes off the grid, as a radial scan really does."
    )
