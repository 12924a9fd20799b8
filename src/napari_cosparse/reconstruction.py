"""Recovering an image from undersampled k-space."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.acquisition.coils import Mixing
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.acquisition.trimming import without_oversampling
from napari_cosparse.acquisition.volume import Volume
from napari_cosparse.describing import as_scan, require_certainty
from napari_cosparse.kernels.devices import (
    require_gpu,
)
from napari_cosparse.kernels.runtime import limited_to
from napari_cosparse.model.operator import FullOperator, Operator
from napari_cosparse.options import ReconstructOptions, ScanOptions
from napari_cosparse.progress import reporting
from napari_cosparse.recovery.default_prior import placed
from napari_cosparse.recovery.jackknife import spread
from napari_cosparse.recovery.methods import plan
from napari_cosparse.recovery.pieces import Region, budget, nothing, one_by_one
from napari_cosparse.recovery.preparation import mixing_of, prepare
from napari_cosparse.recovery.slabs import slab_maker, slabs_within
from napari_cosparse.recovery.steps import ON_CPU, Output, Progress, Result, Solver, drain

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
    values = {"axes": scan.axes, "encoded": scan.encoded, "real": scan.real}
    values |= {} if operator is None else {"operator": operator}

    def begin(
        part: Scan, mixing: Mixing | None = None
    ) -> tuple[Solver, Output, ReconstructOptions]:
        prepared = prepare(part, keep_padding=settings.keep_padding, mixing=mixing)
        used, solver = plan(prepared, settings, first)
        data, output = prepared.data, prepared.output
        if settings.device == "cuda":
            require_gpu()
            if (
                data.suits_gpu
                and settings.method == "cosparse"
                and not isinstance(first, FullOperator)
            ):
                data = data.on_gpu()
            else:
                output = replace(output, notes=(*output.notes, ON_CPU))
        if not resampling:
            return solver(data), output, used
        return (
            spread(data, solver, output.finish, settings.seed),
            replace(output, finish=np.asarray),
            used,
        )

    with limited_to(settings.threads), reporting(progress) as report:
        limit, whole = budget(settings.memory_limit), without_oversampling(scan)
        slabs = slabs_within(limit, whole)
        if len(slabs) == 1:
            steps, output, used = begin(whole)
            return drain(steps, report, values | asdict(used), output, asked)

        # All slabs get the same virtual coils, and so the same phase.
        slab_of, mixing = slab_maker(whole), mixing_of(whole)
        is_real = resampling or scan.real

        def begin_slab(region: Region) -> tuple[Solver, Callable[[Any], Any]]:
            if not (slab := slab_of(region)).data.any():  # outside the object
                return nothing(slab.image_shape), np.asarray
            steps, output, _ = begin(slab, mixing)
            return steps, output.finish

        steps = one_by_one(slabs, begin_slab, np.zeros(scan.image_shape, "f" if is_real else "F"))
        output = Output(np.asarray, scan.image_axes, scan.geometry, reading=scan.reading)
        return drain(
            steps, report, values | asdict(replace(settings, memory_limit=limit)), output, asked
        )
