"""Making an undersampled scan out of a finished image."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.acquisition.checks import single_precision
from napari_cosparse.acquisition.fourier import to_kspace
from napari_cosparse.acquisition.masks import Mask, build_mask
from napari_cosparse.acquisition.scan import Scan, positions
from napari_cosparse.acquisition.volume import Volume
from napari_cosparse.errors import InputError
from napari_cosparse.options import SimulateOptions


@SimulateOptions.document
def simulate(
    volume: Volume | ArrayLike,
    mask: Volume | ArrayLike | None = None,
    *,
    axes: str | None = None,
    **options: Any,
) -> Scan:
    """Simulate a scan that measures only some of an image's k-space.

    Parameters
    ----------
    volume
        A real or complex image. It becomes the scan's reference.
    mask
        Nonzero where k-space is sampled. Without one, the options below make it.
    axes
        Names for a plain array's axes, if they are not yx, zyx or tzyx.
    """
    settings = SimulateOptions(**options)
    if not isinstance(volume, Volume):
        volume = Volume(volume)  # type: ignore[arg-type]  # it converts
    axes = Volume(volume.data, axes or volume.axes).image_axes
    image = single_precision(volume.data, "The image")
    is_complex = np.iscomplexobj(image)
    if settings.real and is_complex:
        raise InputError("This image is complex, so it cannot be assumed real.")
    encoded = settings.encoded or ("zyx" if settings.pattern == "radial-3d" else "yx")
    transformed = positions(encoded, axes)

    if mask is None:
        mask = _mask_along(transformed, image.shape, settings)
    elif settings.spokes is not None or settings.acceleration is not None:
        raise InputError("Give a mask, or spokes or an acceleration to make one, not both.")
    kspace = to_kspace(image, transformed)
    if settings.noise:
        parts = np.random.default_rng(settings.seed).standard_normal((*image.shape, 2), np.float32)
        deviation = settings.noise * float(np.abs(image).max()) / 2**0.5
        kspace += deviation * parts.view(np.complex64)[..., 0]
    return Scan(
        data=kspace,
        mask=mask.data if isinstance(mask, Volume) else np.asarray(mask),
        axes=axes,
        encoded=encoded,
        real=not is_complex if settings.real is None else settings.real,
        geometry=volume.geometry,
        reference=image.copy() if np.may_share_memory(image, volume.data) else image,
        simulated=True,
    )


def _mask_along(encoded: tuple[int, ...], shape: tuple[int, ...], options: SimulateOptions) -> Mask:
    order = [axis for axis in range(len(shape)) if axis not in encoded] + list(encoded)
    mask = build_mask(tuple(shape[axis] for axis in order), options, is_3d=len(encoded) == 3)
    return np.ascontiguousarray(mask.transpose(np.argsort(order)))
