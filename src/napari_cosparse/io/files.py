"""Reading and writing any supported file, by its name."""

from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.acquisition.volume import Volume
from napari_cosparse.errors import InputError
from napari_cosparse.io.atomic import check_writable, staged
from napari_cosparse.recovery.steps import Result


class Format(NamedTuple):
    """A file format, whose module is imported only when it is needed."""

    name: str
    module: str
    suffixes: tuple[str, ...]
    for_viewing: bool = False  # other programs expect magnitudes in it
    holds_scans: bool = False

    def load(self) -> Any:
        """The module with its ``read`` and ``write``."""
        return import_module(f"napari_cosparse.io.{self.module}")


FORMATS = (
    Format("NIfTI", "nifti", (".nii", ".nii.gz"), for_viewing=True),
    Format("TIFF", "tiff", (".tif", ".tiff"), for_viewing=True),
    Format("a NumPy array", "npy", (".npy",)),
    Format("a NumPy archive", "npz", (".npz",), holds_scans=True),
)


def read(path: str | PathLike[str]) -> Scan | Volume:
    """Read an image or a scan. Both have ``.data``, ``.axes`` and ``.geometry``."""
    path = Path(path)
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist.")
    kind = format_of(path)
    try:
        thing: Scan | Volume = kind.load().read(path)
    except Exception as error:  # each library has its own errors for a damaged file
        reason = " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"{path} cannot be read as {kind.name}. {reason}") from error
    return thing


def write(
    path: str | PathLike[str],
    thing: Result | Scan | Volume | ArrayLike,
    *,
    magnitude: bool | None = None,
    overwrite: bool = False,
) -> None:
    """Write a result, image, mask or scan, in the format that the name ends in.

    Parameters
    ----------
    magnitude
        Whether to drop a complex image's phase. By default only a result loses it, and only in
        NIfTI and TIFF, whose viewers mostly cannot show complex values.
    overwrite
        Whether an existing file may be replaced.
    """
    path = Path(path)
    kind = check_output(path, overwrite=overwrite, is_scan=isinstance(thing, Scan))
    if isinstance(thing, Result):
        thing, magnitude = thing.volume, kind.for_viewing if magnitude is None else magnitude
    elif not isinstance(thing, Scan | Volume):
        thing = Volume(np.asarray(thing))
    if magnitude and isinstance(thing, Volume) and np.iscomplexobj(thing.data):
        thing = replace(thing, data=np.abs(thing.data))
    with staged(path, overwrite=overwrite) as scratch:
        kind.load().write(scratch, thing)


def check_output(path: Path, *, overwrite: bool, is_scan: bool = False) -> Format:
    """The format that ``path`` would be written in, or an error if it cannot be."""
    check_writable(path, overwrite=overwrite)
    kind = format_of(path)
    if is_scan and not kind.holds_scans:
        raise InputError(f"A scan with its mask can only be saved as .npz, not as {path.name}.")
    return kind


def format_of(path: Path) -> Format:
    """The format that a file's name ends in."""
    for kind in FORMATS:
        if path.name.lower().endswith(kind.suffixes):
            return kind
    known = ", ".join(suffix for kind in FORMATS for suffix in kind.suffixes)
    raise InputError(f"{path} is of no known type; the name must end in one of {known}.")


def stem(path: Path) -> str:
    """A file's name without its format's suffix."""
    return Path(path.name.removesuffix(".gz")).stem
