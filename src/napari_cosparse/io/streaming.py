"""Letting a job write its image straight into Zarr."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from napari_cosparse.errors import InputError
from napari_cosparse.images.volume import Volume
from napari_cosparse.io import record
from napari_cosparse.io.atomic import staged, unfinished_name
from napari_cosparse.io.files import ZARR, check_output
from napari_cosparse.solvers.result import Interrupted, Result


def into_zarr(
    out: str | PathLike[str],
    like: Volume,
    dtype: Any,
    job: Callable[[Any], Result],
    *,
    overwrite: bool,
) -> Result:
    """Run ``job`` on an empty array. It gets its name when whole, or one that says it is not."""
    path, zarr, interrupted = Path(out), ZARR.load(), False
    if check_output(path, Result, overwrite=overwrite) is not ZARR:
        raise InputError(
            f"Only Zarr can be written tile by tile, and {path.name} is not NAME.zarr."
        )
    with staged(path, overwrite=overwrite) as scratch:
        try:
            result = job(zarr.create(scratch, like, dtype))
        except Interrupted as interruption:
            result, interrupted = interruption.result, True
        if not result.is_finished:
            path = unfinished_name(path)
            scratch.rename(scratch.with_name(path.name))
    result = replace(result, image=zarr.read(path, None).data)
    record.add_entry(path, result, record.earlier_entries(path, overwrite=overwrite))
    if interrupted:
        raise Interrupted(result, kept_in=path)
    return result
