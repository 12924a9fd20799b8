"""Recovering an image from noise, missing pixels, blur or any linear measurement."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.acquisition.describing import as_volume
from napari_cosparse.errors import InputError
from napari_cosparse.images.checks import check_size, single_precision
from napari_cosparse.images.overlay import laid_over
from napari_cosparse.images.volume import Image
from napari_cosparse.jobs.restoration_runner import Restoration, Target
from napari_cosparse.model.operator import Operator
from napari_cosparse.options.restoration import DenoiseOptions, RestoreOptions
from napari_cosparse.restoration import plans
from napari_cosparse.restoration.layout import Layout
from napari_cosparse.solvers.pieces import Piece, Region
from napari_cosparse.solvers.result import Result
from napari_cosparse.solvers.steps import Progress

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator


@DenoiseOptions.document
def denoise(
    image: Image,
    *,
    operator: Operator | None = None,
    progress: Progress | bool = False,
    out: Target = None,
    overwrite: bool = False,
    **options: Any,
) -> Result:
    """Remove noise from an image or volume, with its level estimated from the image itself.

    Parameters
    ----------
    image
        A :class:`Volume`, or an array: yx, zyx or tzyx, besides any ``channel_axis``. A Dask or
        Zarr array that does not fit in memory is read tile by tile.
    operator
        Filters to start from, such as learned ones. Two-dimensional ones go slice by slice.
    progress
        As for :func:`reconstruct`.
    out, overwrite
        A NAME.zarr to write the image into tile by tile, and whether it may replace one.
    """

    def plan(part: Layout, _: Region, settings: DenoiseOptions) -> plans.Plan:
        return plans.denoising(part.pixels(), part.channels, settings, operator)

    job = Restoration(image, DenoiseOptions, options, operator, progress)
    job.find_channels()
    return job.run(plan, job.tiles("denoise", out), out, overwrite)


@RestoreOptions.document
def inpaint(
    image: Image,
    known: Image | None = None,
    *,
    operator: Operator | None = None,
    progress: Progress | bool = False,
    out: Target = None,
    overwrite: bool = False,
    **options: Any,
) -> Result:
    """Fill in missing pixels. The known ones stay exactly as they are.

    Parameters
    ----------
    image, operator, progress, out, overwrite
        As for :func:`denoise`. Pixels that are NaN or infinite are missing.
    known
        Nonzero where pixels are known, with the image's shape; channels may share it.
    """
    job = Restoration(image, RestoreOptions, options, operator, progress)
    mask = None if known is None else laid_over(job.volume, known, "The mask")
    job.find_channels()
    tiles = job.tiles("inpaint", out)

    def plan(part: Layout, region: Region, settings: RestoreOptions) -> plans.Plan:
        is_known = np.isfinite(part.volume.data)
        if mask is not None:
            is_known &= mask.part(region).data
        elif is_known.all() and len(tiles) == 1:
            raise InputError(
                "No pixel is missing: give a mask of the known ones, or set some to NaN."
            )
        if len(tiles) > 1 and not is_known.any():
            raise InputError("A hole covers a whole tile. Raise memory_limit, for larger tiles.")
        return plans.inpainting(part.pixels(is_known), part.stacked(is_known), settings, operator)

    return job.run(plan, tiles, out, overwrite)


@DenoiseOptions.document
def deblur(
    image: Image,
    psf: Image,
    *,
    operator: Operator | None = None,
    progress: Progress | bool = False,
    out: Target = None,
    overwrite: bool = False,
    **options: Any,
) -> Result:
    """Undo a known blur.

    Parameters
    ----------
    image, operator, progress, out, overwrite
        As for :func:`denoise`.
    psf
        The point-spread function as yx or zyx, on the image's grid and centred at ``N // 2``.
        It is scaled to a sum of 1.
    """
    job = Restoration(image, DenoiseOptions, options, operator, progress, is_linear=True)
    job.find_channels()
    kernel = single_precision(as_volume(psf).arranged("ctzyx"), "The point-spread function")
    if np.iscomplexobj(kernel) or kernel[0, 0].size < kernel.size or not kernel.sum() > 0:
        raise InputError("The point-spread function must be real, yx or zyx, with a positive sum.")

    def plan(part: Layout, _: Region, settings: DenoiseOptions) -> plans.Plan:
        return plans.deblurring(
            part.pixels(), part.channels, kernel[0] / kernel.sum(), settings, operator
        )

    return job.run(plan, job.tiles("deblur", out, reach=max(kernel.shape)), out, overwrite)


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
    from scipy.sparse.linalg import LinearOperator, aslinearoperator

    linear = aslinearoperator(system)
    measured = single_precision(measurements, "The array of measurements")
    check_size(shape, "The image")
    if linear.shape != (measured.size, math.prod(shape)):
        raise InputError(
            f"The system has shape {linear.shape}, but there are {measured.size} measurements "
            f"of {math.prod(shape)} pixels."
        )
    kind = np.result_type(measured, np.complex64 if linear.dtype.kind == "c" else np.float32)

    def plan(whole: Layout, _: Region, settings: DenoiseOptions) -> plans.Plan:
        order = whole.stacked(np.arange(math.prod(shape)).reshape(shape))
        inverse = np.argsort(order, axis=None)
        arranged = LinearOperator(
            linear.shape,
            lambda flat: linear.matvec(flat[inverse]),
            lambda values: linear.rmatvec(values)[order.ravel()],
            dtype=linear.dtype,
        )
        return plans.inverting(measured, arranged, whole.pixels(), settings, operator)

    everything = tuple(slice(0, size) for size in shape)
    job = Restoration(
        np.zeros(shape, kind), DenoiseOptions, options, operator, progress, is_linear=True
    )
    return job.run(plan, [Piece(everything, everything)], None, False)
