"""Recovering an image from undersampled k-space."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.acquisition.checks import numbers
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.acquisition.volume import Volume
from napari_cosparse.errors import InputError
from napari_cosparse.model.operator import SeparableOperator
from napari_cosparse.options import ReconstructOptions, ScanOptions
from napari_cosparse.progress import reporting
from napari_cosparse.recovery.cartesian import CartesianTerm
from napari_cosparse.recovery.methods import METHODS
from napari_cosparse.recovery.steps import Progress, Result, drain


@ReconstructOptions.document
def reconstruct(
    scan: Scan | Volume | ArrayLike,
    *,
    mask: Volume | ArrayLike | None = None,
    axes: str | None = None,
    encoded: str | None = None,
    real: bool | None = None,
    operator: SeparableOperator | None = None,
    progress: Progress | bool = False,
    **options: Any,
) -> Result:
    """Recover an image from undersampled k-space, learning filters from the scan itself.

    Parameters
    ----------
    scan
        A :class:`Scan`, or complex k-space that is centred at ``N // 2``.
    mask, axes, encoded, real
        Describe plain k-space, or overrule a scan; see :func:`as_scan`.
    operator
        Filters to start from.
    progress
        True for a progress bar, or a function that is called with every :class:`Step`.
        If it raises StopIteration, the result holds the image so far.
    """
    settings = ReconstructOptions(**options)
    scan = as_scan(scan, mask=mask, axes=axes, encoded=encoded, real=real)
    if operator is not None and len(operator.factors) != len(scan.axes):
        raise InputError(
            f"The operator has {len(operator.factors)} factors, but the axes are {scan.axes!r}."
        )
    used, solver = METHODS[settings.method](scan, CartesianTerm(scan), settings, operator)
    described = {"axes": scan.axes, "encoded": scan.encoded, "real": scan.real}
    with reporting(progress) as report:
        return drain(solver, report, described | asdict(used), scan.axes, scan.geometry)


@ScanOptions.document
def as_scan(
    kspace: Scan | Volume | ArrayLike, *, mask: Volume | ArrayLike | None = None, **options: Any
) -> Scan:
    """Describe k-space as a :class:`Scan`.

    Parameters
    ----------
    kspace
        Complex k-space that is centred at ``N // 2``, or a scan to describe anew.
    mask
        Nonzero where k-space was sampled. Without it, exact zeros count as not sampled.
    """
    given = {
        key: value for key, value in asdict(ScanOptions(**options)).items() if value is not None
    }
    if mask is not None:
        given["mask"] = mask.data if isinstance(mask, Volume) else mask
    if isinstance(kspace, Scan):
        return replace(kspace, **given) if given else kspace

    volume = kspace if isinstance(kspace, Volume) else Volume(numbers(kspace, "The k-space"))
    if not np.iscomplexobj(volume.data):
        raise InputError(
            "This is a real-valued image, not k-space, which is complex. "
            "To undersample an image, simulate a scan from it first."
        )
    axes = given.pop("axes", volume.axes or ("yx" if volume.data.ndim == 2 else None))
    if axes is None:
        raise InputError(
            f"K-space of shape {volume.shape} is ambiguous: name its axes, for example "
            "zyx for slices or tyx for frames."
        )
    given.setdefault("mask", volume.data != 0)
    return Scan(data=volume.data, axes=axes, geometry=volume.geometry, **given)
