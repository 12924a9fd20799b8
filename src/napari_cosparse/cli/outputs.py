"""Checking a command's outputs before it starts, and keeping them if it is interrupted."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import napari_cosparse as cs
from napari_cosparse.errors import InputError
from napari_cosparse.io.atomic import check_writable, unfinished_name
from napari_cosparse.io.files import check_output
from napari_cosparse.io.formats.cfl import canonical

PICTURE_SUFFIXES = (".png", ".pdf", ".svg")


@contextmanager
def keeping_unfinished(output: Path, magnitude: bool | None = None) -> Iterator[None]:
    """On Ctrl-C, write what there is under a name that says so."""
    try:
        yield
    except cs.Interrupted as interruption:
        if interruption.kept_in is None:
            cs.write(name := unfinished_name(output), interruption.result, magnitude=magnitude)
            interruption.kept_in = name
        raise


def wrote(*paths: Path | None) -> str:
    """The line that names them."""
    return "Wrote " + " and ".join(str(path) for path in paths if path)


def check_outputs(image: Path, picture: Path | None, overwrite: bool) -> None:
    """Fail before a reconstruction, not after it."""
    check_output(image, cs.Result, overwrite=overwrite)
    if picture:
        check_writable(picture, overwrite=overwrite)
        if picture.suffix.lower() not in PICTURE_SUFFIXES:
            raise InputError(f"The picture's name must end in {', '.join(PICTURE_SUFFIXES)}.")


def check_distinct(inputs: list[Path | None], *outputs: Path | None) -> None:
    """Not even --overwrite lets an output replace an input, or another output."""

    def files(paths: Iterable[Path | None]) -> list[Path]:
        return [canonical(path.resolve()) for path in paths if path]

    written = files(outputs)
    holds_input = any(each.is_relative_to(path) for each in files(inputs) for path in written)
    if holds_input or len(set(written)) < len(written):
        raise InputError("The input and each output need different file names.")
