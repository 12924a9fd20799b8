"""Recovering an image from undersampled k-space."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.acquisition.coils import Mixing
from napari_cosparse.acquisition.describing import as_scan, require_certainty
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.acquisition.trimming import without_oversampling
from napari_cosparse.images.volume import Volume
from napari_cosparse.jobs.progress import reporting
from napari_cosparse.machine.devices import ON_CPU, require_gpu
from napari_cosparse.machine.threads import limited_to
from napari_cosparse.model.operator import FullOperator, Operator, placed
from napari_cosparse.options.reading import ScanOptions
from napari_cosparse.options.reconstruction import ReconstructOptions
from napari_cosparse.reconstruction.jackknife import spread
from napari_cosparse.reconstruction.methods import plan
from napari_cosparse.reconstruction.preparation import mixing_of, prepare
from napari_cosparse.reconstruction.slabs import slab_maker, slabs_within
from napari_cosparse.solvers.pieces import Region, budget, nothing, one_by_one
from napari_cosparse.solvers.result import Result, drain
from napari_cosparse.solvers.steps import Output, Progress, Solver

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
    if settings.device == "cuda":
        require_gpu()
    values = {"axes": scan.axes, "encoded": scan.encoded, "real": scan.real}
    values |= {} if operator is None else {"operator": operator}

    with limited_to(settings.threads), reporting(progress) as report:
        limit, scan = budget(settings.memory_limit), without_oversampling(scan)
        slabs, begin = slabs_within(limit, scan), partial(_begun, settings, first, resampling)
        if len(slabs) == 1:
            steps, output, used = begin(scan, None)
            return drain(steps, report, values | asdict(used), output, asked)

        # All slabs get the same virtual coils, and so the same phase.
        slab_of, mixing = slab_maker(scan), mixing_of(scan)
        notes: dict[str, None] = {}

        def begin_slab(region: Region) -> tuple[Solver, Callable[[Any], Any]]:
            if not (slab := slab_of(region)).data.any():  # outside the object
                return nothing(slab.image_shape), np.asarray
            steps, output, _ = begin(slab, mixing)
            notes.update(dict.fromkeys(output.notes))
            return steps, output.finish

        image = np.zeros(scan.image_shape, np.float32 if resampling or scan.real else np.complex64)
        output = Output(np.asarray, scan.image_axes, scan.geometry, reading=scan.reading)
        values |= asdict(replace(settings, memory_limit=limit))
        result = drain(one_by_one(slabs, begin_slab, image), report, values, output, asked)
        return replace(result, notes=tuple(notes))


def _begun(
    settings: ReconstructOptions,
    operator: Operator | None,
    resampling: bool,
    scan: Scan,
    mixing: Mixing | None,
) -> tuple[Solver, Output, ReconstructOptions]:
    """The solver of a scan that fits in memory, what finishes its images, and its settings."""
    prepared = prepare(scan, keep_padding=settings.keep_padding, mixing=mixing)
    used, solver = plan(prepared, settings, operator)
    data, output = prepared.data, prepared.output
    if settings.device == "cuda":
        is_usual = settings.method == "cosparse" and not isinstance(operator, FullOperator)
        if is_usual and data.suits_gpu:
            data = data.on_gpu()
        else:
            output = replace(output, notes=(*output.notes, ON_CPU))
    if not resampling:
        return solver(data), output, used
    steps = spread(data, solver, output.finish, settings.seed)
    return steps, replace(output, finish=np.asarray), used
