"""Writing that leaves either the whole new file or whatever was there before."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from napari_cosparse.errors import InputError


def check_writable(path: Path, *, overwrite: bool) -> None:
    """Fail now, not after a long job, if ``path`` must not or cannot be written."""
    if path.is_dir() and not _is_zarr_array(path):
        raise InputError(f"{path} is a folder or a group of arrays; give the name of a file.")
    if not overwrite and (path.exists() or path.is_symlink()):
        raise FileExistsError(
            f"{path} exists already. To replace it, pass --overwrite (overwrite=True in Python)."
        )
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist.")


def _is_zarr_array(folder: Path) -> bool:
    """The only kind of folder that we write, and so the only one that we replace."""
    metadata = folder / "zarr.json"
    is_current = (
        metadata.exists() and re.search(rb'"node_type":\s*"group"', metadata.read_bytes()) is None
    )
    return folder.suffix == ".zarr" and (is_current or (folder / ".zarray").exists())


def unfinished_name(path: Path) -> Path:
    """A free name beside ``path`` that says that the file's job did not finish."""
    suffix = "".join(path.suffixes[-2:]) if path.suffix == ".gz" else path.suffix
    marks = (f".unfinished-{number}" if number > 1 else ".unfinished" for number in count(1))
    names = (path.with_name(path.name.removesuffix(suffix) + mark + suffix) for mark in marks)
    return next(name for name in names if not name.exists())


@contextmanager
def staged(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """Give a scratch path of the same name. What is written beside it moves into place on exit."""
    check_writable(path, overwrite=overwrite)
    with TemporaryDirectory(dir=path.parent, prefix=".cosparse-") as folder:
        yield Path(folder, path.name)
        moves = {written: path.with_name(written.name) for written in Path(folder).iterdir()}
        for target in moves.values():
            check_writable(target, overwrite=overwrite)
        for written, target in moves.items():
            if target.is_dir():  # a folder cannot be replaced in one move
                target.rename(Path(folder, "replaced"))
            written.replace(target)
