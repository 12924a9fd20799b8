"""Recovering an image from undersampled k-space."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.acquisition.volume import Volume
from napari_cosparse.describing import as_scan, require_certainty
from napari_cosparse.model.operator import Operator
from napari_cosparse.options import ReconstructOptions, ScanOptions
from napari_cosparse.progress import reporting
from napari_cosparse.recovery.default_prior import placed
from napari_cosparse.recovery.jackknife import spread
from napari_cosparse.recovery.methods import plan
from napari_cosparse.recovery.preparation import prepare
from napari_cosparse.recovery.steps import Progress, Result, drain

DESCRIBING = ("mask", "trajectory", "maps", "noise", *dict(ScanOptions.declared()))


@ReconstructOptions.document
def reconstruct(
    scan: Scan | Volume | ArrayLike,
    *,
    operator: Operator | None = None,
    progress: Progress | bool = False,
    **options: Any,
) -> Result:
    """Recover an image from undersampled k-space, learning filters from the scan itself.

    Parameters
    ----------
    scan
        A :class:`Scan`, or complex k-space that is centred at ``N // 2``. The keywords of
        :func:`as_scan` (``axes``, ``mask``, ``trajectory``, ``maps``, ...) describe it.
    operator
        Filters to start from, such as learned ones. Two-dimensional ones go slice by slice.
    progress
        True for a progress bar, or a function that is called with every :class:`Step`.
        If it raises StopIteration, the result holds the image so far.
    """
    return _run(scan, operator, progress, options, resampling=False)


def uncertainty(
    scan: Scan | Volume | ArrayLike,
    *,
    operator: Operator | None = None,
    progress: Progress | bool = False,
    **options: Any,
) -> Result:
    """Map where :func:`reconstruct`'s image, with the same arguments, should not be trusted.

    The result's image is each pixel's spread, in the input's units, over reconstructions that
    each leave out some of the samples. It takes seven times as long as one of them.
    """
    return _run(scan, operator, progress, options, resampling=True)


def _run(
    scan: Scan | Volume | ArrayLike,
    operator: Operator | None,
    progress: Progress | bool,
    options: dict[str, Any],
    *,
    resampling: bool,
) -> Result:
    asked = options | {"operator": operator}
    description = {name: options.pop(name) for name in DESCRIBING if name in options}
    settings = ReconstructOptions(**options)
    scan = as_scan(scan, **description)
    require_certainty(scan.guesses)
    first = None if operator is None else placed(operator, scan.image_axes, scan.encoded[-2:])
    prepared = prepare(scan, keep_padding=settings.keep_padding)
    used, solver = plan(prepared, settings, first)
    values = {"axes": scan.axes, "encoded": scan.encoded, "real": scan.real, **asdict(used)}
    if operator is not None:
        values["operator"] = operator
    requested = {name: value for name, value in values.items() if asked.get(name) is not None}
    output = prepared.output
    if resampling:
        steps = spread(prepared.data, solver, output.finish, settings.seed)
        output = replace(output, finish=np.asarray)
    else:
        steps = solver(prepared.data)
    with reporting(progress) as report:
        return replace(drain(steps, report, values, output), requested=requested)
