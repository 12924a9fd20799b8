"""Recovering an image from noise, missing pixels, blur or any linear measurement."""

import math
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from napari_cosparse.acquisition.checks import check_size, single_precision
from napari_cosparse.acquisition.volume import Volume
from napari_cosparse.describing import as_volume
from napari_cosparse.errors import InputError
from napari_cosparse.model.operator import Operator
from napari_cosparse.options import DenoiseOptions, RestoreOptions
from napari_cosparse.progress import reporting
from napari_cosparse.recovery.data_term import Array
from napari_cosparse.recovery.steps import Output, Progress, Result, drain
from napari_cosparse.restoration import plans
from napari_cosparse.restoration.layout import Layout
from napari_cosparse.restoration.linear_term import blurring
from napari_cosparse.restoration.solvers import checked

Image = Volume | ArrayLike


@DenoiseOptions.document
def denoise(
    image: Image,
    *,
    operator: Operator | None = None,
    progress: Progress | bool = False,
    **options: Any,
) -> Result:
    """Remove noise from an image or volume, with its level estimated from the image itself.

    Parameters
    ----------
    image
        A :class:`Volume`, or an array: yx, zyx or tzyx, besides any ``channel_axis``.
    operator
        Filters to start from, such as learned ones. Two-dimensional ones go slice by slice.
    progress
        As for :func:`reconstruct`.
    """
    settings = DenoiseOptions(**options)
    layout = _layout(image, settings)
    noisy = _finite(layout.stacked(layout.volume.data))
    plan = plans.denoising(noisy, layout.channels, settings, checked(operator, noisy))
    return _run(plan, layout, settings, options, operator, progress)


@RestoreOptions.document
def inpaint(
    image: Image,
    known: Image | None = None,
    *,
    operator: Operator | None = None,
    progress: Progress | bool = False,
    **options: Any,
) -> Result:
    """Fill in missing pixels. The known ones stay exactly as they are.

    Parameters
    ----------
    image, operator, progress
        As for :func:`denoise`. Pixels that are NaN or infinite are missing.
    known
        Nonzero where pixels are known, with the image's shape; channels may share it.
    """
    settings = RestoreOptions(**options)
    layout = _layout(image, settings)
    volume = layout.volume
    is_known = np.isfinite(volume.data)
    if known is not None:
        is_known &= volume.fitted(known, "The mask of known pixels").data
    elif is_known.all():
        raise InputError("No pixel is missing: give a mask of the known ones, or set some to NaN.")
    pixels = _finite(layout.stacked(np.where(is_known, volume.data, 0)))
    plan = plans.inpainting(pixels, layout.stacked(is_known), settings, checked(operator, pixels))
    return _run(plan, layout, settings, options, operator, progress)


@DenoiseOptions.document
def deblur(
    image: Image,
    psf: Image,
    *,
    operator: Operator | None = None,
    progress: Progress | bool = False,
    **options: Any,
) -> Result:
    """Undo a known blur.

    Parameters
    ----------
    image, operator, progress
        As for :func:`denoise`.
    psf
        The point-spread function as yx or zyx, on the image's grid and centred at ``N // 2``.
        It is scaled to a sum of 1.
    """
    settings = DenoiseOptions(**options)
    layout = _layout(image, settings)
    blurred = _finite(layout.stacked(layout.volume.data))
    spread = as_volume(psf)
    kernel = single_precision(spread.arranged("ctzyx"), "The point-spread function")
    if np.iscomplexobj(kernel) or kernel[0, 0].size < kernel.size or not kernel.sum() > 0:
        raise InputError("The point-spread function must be real, yx or zyx, with a positive sum.")
    if np.any(np.greater(kernel.shape[2:], blurred.shape[1:])):
        raise InputError(f"The point-spread function, {spread.shape}, is larger than the image.")
    # What lies beyond the borders was blurred into the image too, so it is solved for as well.
    kernel = kernel[0] / kernel.sum()
    margins = [((size - 1) // 2, size // 2) for size in kernel.shape]
    guess = np.pad(blurred, margins, "symmetric")
    system = blurring(kernel, guess.shape)
    whole = plans.inverting(blurred, system, guess, settings, checked(operator, blurred))
    inside = tuple(slice(before, -after or None) for before, after in margins)
    plan = whole._replace(finish=lambda image: whole.finish(image[inside]))
    return _run(plan, layout, settings, options, operator, progress)


@DenoiseOptions.document
def recover(
    measurements: ArrayLike,
    system: LinearOperator | ArrayLike,
    shape: tuple[int, ...],
    *,
    operator: Operator | None = None,
    progress: Progress | bool = False,
    **options: Any,
) -> Result:
    """Recover an image from any linear measurements of it.

    Parameters
    ----------
    measurements
        ``system @ image.ravel()``, and noise. Unless they form an image, from which the noise is
        estimated, they count as exact without a ``noise_level``.
    system
        A SciPy ``LinearOperator`` with its adjoint, or a dense or sparse matrix.
    shape
        The image's shape.
    operator, progress
        As for :func:`denoise`.
    """
    settings, system = DenoiseOptions(**options), aslinearoperator(system)
    measured = single_precision(measurements, "The array of measurements")
    check_size(shape, "The image")
    if system.shape != (measured.size, math.prod(shape)):
        raise InputError(
            f"The system has shape {system.shape}, but there are {measured.size} measurements "
            f"of {math.prod(shape)} pixels."
        )
    kind = np.result_type(measured, np.complex64 if system.dtype.kind == "c" else np.float32)
    layout = _layout(np.zeros(shape, kind), settings)
    order = layout.stacked(np.arange(math.prod(shape)).reshape(shape))
    inverse = np.argsort(order, axis=None)
    arranged = LinearOperator(
        system.shape,
        lambda flat: system.matvec(flat[inverse]),
        lambda values: system.rmatvec(values)[order.ravel()],
        dtype=system.dtype,
    )
    guess = np.zeros(order.shape, kind)
    plan = plans.inverting(measured, arranged, guess, settings, checked(operator, guess))
    return _run(plan, layout, settings, options, operator, progress)


def _layout(image: Image, settings: RestoreOptions) -> Layout:
    return Layout(as_volume(image, axes=settings.axes, channel_axis=settings.channel_axis))


def _finite(image: Array) -> Array:
    """The image as floats that hold its values exactly, or an error."""
    try:
        single = single_precision(image, "The image")
    except InputError as error:
        raise InputError(f"{error} Inpainting fills NaN in.") from None
    return (
        single
        if single.dtype == np.result_type(image, np.float32)
        else image.astype(np.result_type(image, np.float32))
    )


def _run(
    plan: plans.Plan,
    layout: Layout,
    settings: RestoreOptions,
    asked: dict[str, Any],
    operator: Operator | None,
    progress: Progress | bool,
) -> Result:
    values = asdict(settings) | dict(plan.found) | ({"operator": operator} if operator else {})
    given = asked | {"operator": operator}
    requested = {name: value for name, value in values.items() if given.get(name) is not None}
    volume = layout.volume
    output = Output(
        lambda image: layout.restored(plan.finish(image)),
        volume.image_axes,
        volume.geometry,
        plan.notes,
        figure=plan.figure,
    )
    with reporting(progress) as report:
        return replace(drain(plan.solver, report, values, output), requested=requested)
