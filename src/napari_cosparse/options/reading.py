"""The settings that say what an array or a file means."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from napari_cosparse.options.declaration import Options, option

ENCODINGS = ("yx", "zx", "zy", "zyx")


@dataclass(frozen=True, kw_only=True)
class ScanOptions(Options):
    """What plain k-space does not say about itself."""

    axes: str | None = option(
        None, str, "A letter for each array axis, such as cyx: c is coil, t time, z y x space."
    )
    encoded: str | None = option(
        None,
        str,
        "The Fourier-encoded axes: yx (the usual) for 2D slices, zyx for a 3D scan.",
        choices=ENCODINGS,
    )
    real: bool | None = option(None, bool, "Assume that the image has no imaginary part.")
    shape: Sequence[int] | None = option(
        None, int, "The image grid for a trajectory, such as 256 256.", least=1, several=True
    )
    trajectory_units: str | None = option(
        None,
        str,
        "Needed only where the trajectory's extent does not tell.",
        choices=("cycles-per-pixel", "cycles-per-fov", "radians"),
    )


@dataclass(frozen=True, kw_only=True)
class ReadOptions(ScanOptions):
    """What a file may not say about itself."""

    variable: str | None = option(
        None, str, "The array to read from a file that holds several, or a TIFF series' number."
    )
    holds: str | None = option(
        None, str, "Whether complex values are k-space or an image.", choices=("kspace", "image")
    )
    mask: Path | None = option(None, Path, "A file with a mask: nonzero where k-space is sampled.")
    trajectory: Path | None = option(None, Path, "A file with the places of samples off the grid.")
    maps: Path | None = option(None, Path, "A file with coil maps; without it they are estimated.")


# Those of the above that the other commands take.
IMAGE_READING = ("variable", "holds")
SOURCE_READING = (*IMAGE_READING, "axes")
