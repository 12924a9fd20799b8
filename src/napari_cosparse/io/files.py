"""Reading and writing any supported file, by its name."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.errors import InputError
from napari_cosparse.images.volume import Volume
from napari_cosparse.io import record
from napari_cosparse.io.atomic import check_writable, staged
from napari_cosparse.io.digest import digest
from napari_cosparse.io.formats import cfl
from napari_cosparse.io.interpretation import interpret
from napari_cosparse.model.operator import Operator
from napari_cosparse.options.reading import ReadOptions
from napari_cosparse.solvers.result import Result


class Format(NamedTuple):
    """A file format, whose module is imported only when it is needed."""

    name: str
    module: str
    suffixes: tuple[str, ...]
    writes: tuple[type, ...] = ()
    for_viewing: bool = False  # other programs expect magnitudes in it

    def load(self) -> Any:
        """The module with its ``read`` and ``write``."""
        return import_module(f"napari_cosparse.io.formats.{self.module}")


BART = Format("a BART array", "cfl", (".cfl", ".hdr"), (Volume, Scan))
DICOM = Format("DICOM", "dicom", (".dcm", ".ima"))
ZARR_MARKS = ("zarr.json", ".zarray", ".zgroup")
FILTERS = Format("a file of filters", "filters", (".filters",), (Operator,))
ZARR = Format("Zarr", "zarr", (".zarr",), (Volume,))
PNG = Format("PNG", "png", (".png",), (Volume,))
FORMATS = (
    Format("NIfTI", "nifti", (".nii", ".nii.gz"), (Volume,), for_viewing=True),
    Format("TIFF", "tiff", (".tif", ".tiff"), (Volume,), for_viewing=True),
    Format("a NumPy array", "npy", (".npy",), (Volume,)),
    Format("a NumPy archive", "npz", (".npz",), (Volume, Scan)),
    Format("a MATLAB file", "matlab", (".mat",), (Volume,)),
    BART,
    Format("ISMRMRD, fastMRI or HDF5", "hdf5", (".h5", ".hdf5", ".mrd")),
    DICOM,
    PNG,
    ZARR,
    FILTERS,
)


@ReadOptions.document
def read(path: str | PathLike[str], **options: Any) -> Any:
    """Read k-space as a :class:`Scan`, an image as a :class:`Volume`, or an :class:`Operator`.

    Where the file leaves something open, ``.guesses`` says how it was read, and no job runs on it
    until the keywords below confirm or correct that.
    """
    path, settings = Path(path), ReadOptions(**options)
    kind = input_format(path)
    with _naming(path, kind):
        if kind is BART:
            settings = cfl.completed(path, settings)
        thing = kind.load().read(path, settings)
    if isinstance(thing, Operator):
        return thing
    arrays = {
        name: read_array(file) for name in ("mask", "maps") if (file := getattr(settings, name))
    }
    if settings.trajectory and input_format(settings.trajectory) is BART:
        with _naming(settings.trajectory, BART):
            arrays["trajectory"] = cfl.read_trajectory(settings.trajectory)
        settings = replace(settings, trajectory_units=settings.trajectory_units or "cycles-per-fov")
    elif settings.trajectory:
        points = read_array(settings.trajectory)
        arrays["trajectory"] = (
            np.stack([points.imag, points.real], -1) if np.iscomplexobj(points) else points
        )
    with _naming(path, kind, "cannot be read that way."):
        thing = interpret(thing, settings, arrays)
    given = {
        k: str(v) if isinstance(v, PathLike) else v for k, v in options.items() if v is not None
    }
    if not isinstance(thing, Scan):
        return thing
    identity = {"digest": digest(path)} if settings.maps else {}  # maps suit no other scan
    return replace(thing, reading={"file": path.name, **identity, **given})


def write(
    path: str | PathLike[str],
    thing: Result | Scan | Volume | Operator | ArrayLike,
    *,
    magnitude: bool | None = None,
    overwrite: bool = False,
) -> None:
    """Write a result, image, mask, scan or operator, in the format that the name ends in.

    A result's settings go into NAME.cosparse.json beside it. As NAME.filters, a result gives
    its operator instead of its image.

    Parameters
    ----------
    magnitude
        Whether to drop a complex image's phase. By default only a result loses it, and only in
        NIfTI and TIFF, whose viewers mostly cannot show complex values.
    overwrite
        Whether an existing file may be replaced.
    """
    path = Path(path)
    if isinstance(thing, Result) and _by_suffix(path) is FILTERS:
        if thing.operator is None:
            raise InputError("This result has no image-wide filters to save.")
        thing = thing.operator
    kind = check_output(path, type(thing), overwrite=overwrite, may_be_picture=True)
    if isinstance(thing, Result):
        magnitude = kind.for_viewing if magnitude is None else magnitude
        volume = (
            PNG.load().rounded(thing.volume, thing.source_type) if kind is PNG else thing.volume
        )
        write(path, volume, magnitude=magnitude, overwrite=overwrite)
        record.add_entry(path, thing, record.earlier_entries(path, overwrite=overwrite))
        return
    if not isinstance(thing, Scan | Volume | Operator):
        thing = Volume(thing)  # type: ignore[arg-type]
    if isinstance(thing, Volume) and kind is not ZARR:
        thing = thing.part(())
    if magnitude and isinstance(thing, Volume) and np.iscomplexobj(thing.data):
        thing = replace(thing, data=np.abs(thing.data))
    with staged(path, overwrite=overwrite) as scratch:
        kind.load().write(scratch, thing)


def check_output(
    path: Path, contents: type, *, overwrite: bool, may_be_picture: bool = False
) -> Format:
    """The format that ``path`` would be written in, or an error if it cannot be.

    Only a picture of whole numbers fits in a PNG.
    """
    check_writable(path, overwrite=overwrite)
    if contents is Result:
        record.earlier_entries(path, overwrite=overwrite)
    names: dict[type, str] = {Scan: "A scan", Operator: "Filters"}
    base = next((each for each in names if issubclass(contents, each)), Volume)
    able = [kind for kind in FORMATS if base in kind.writes and (may_be_picture or kind is not PNG)]
    if (kind := _by_suffix(path)) not in able or kind is None:
        known = ", ".join(suffix for kind in able for suffix in kind.suffixes)
        what = names.get(base, "An image")
        raise InputError(f"{what} cannot be saved as {path.name}; the name must end in {known}.")
    return kind


def input_format(path: Path) -> Format:
    """The format of an existing file or folder."""
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist.")
    if path.is_dir():
        return ZARR if any((path / name).exists() for name in ZARR_MARKS) else DICOM
    if kind := _by_suffix(path):
        return kind
    if DICOM.load().is_dicom(path):
        return DICOM
    if path.suffix.lower() == ".dat":
        raise InputError(
            f"If {path} is Siemens raw data, convert it with siemens_to_ismrmrd first."
        )
    known = ", ".join(suffix for kind in FORMATS for suffix in kind.suffixes)
    raise InputError(f"{path} is of no known type; the name must end in one of {known}.")


def _by_suffix(path: Path) -> Format | None:
    return next((kind for kind in FORMATS if path.name.lower().endswith(kind.suffixes)), None)


def read_array(path: Path) -> Any:
    """A mask, maps or a trajectory, just as its file holds it."""
    kind = input_format(path)
    with _naming(path, kind):
        thing = kind.load().read(path, ReadOptions())
        if isinstance(thing, Operator):
            raise InputError("It holds filters, not an array.")
        if "variable" in thing.guesses:
            raise InputError("It holds several arrays; save the one that is meant on its own.")
    return thing.mask if isinstance(thing, Scan) else thing.part(()).data


@contextmanager
def _naming(path: Path, kind: Format, trouble: str = "") -> Iterator[None]:
    """Each library has its own errors for a damaged file; give ours, with the file's name."""
    try:
        yield
    except Exception as error:
        trouble = trouble or f"cannot be read as {kind.name}."
        reason = " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"{path} {trouble} {reason}") from error
