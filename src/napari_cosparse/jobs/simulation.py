"""Making an undersampled scan out of a finished image, or out of a fully sampled scan."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.acquisition.describing import as_volume, require_certainty
from napari_cosparse.acquisition.encoding import TrajectoryEncoding
from napari_cosparse.acquisition.fourier import to_image, to_kspace
from napari_cosparse.acquisition.masks import build_mask
from napari_cosparse.acquisition.receivers import random_phase, ring_maps
from napari_cosparse.acquisition.resampling import resized
from napari_cosparse.acquisition.sampling import fitted_mask, positions
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.acquisition.trajectory import golden_spokes
from napari_cosparse.acquisition.trimming import without_oversampling, without_padding
from napari_cosparse.arrays import Mask
from napari_cosparse.errors import InputError
from napari_cosparse.images.axes import rearrange
from napari_cosparse.images.checks import check_size, single_precision
from napari_cosparse.images.volume import Volume
from napari_cosparse.jobs.reconstruction import reconstruct
from napari_cosparse.options.simulation import DEFAULT_ACCELERATION, SimulateOptions


@SimulateOptions.document
def simulate(
    volume: Scan | Volume | ArrayLike,
    mask: Volume | ArrayLike | None = None,
    *,
    axes: str | None = None,
    **options: Any,
) -> Scan:
    """Simulate a scan that measures only some of k-space.

    Parameters
    ----------
    volume
        A real or complex image, or a fully sampled scan. Its image becomes the reference.
    mask
        Nonzero where k-space is sampled. Without one, the options below make it.
    axes
        Names for a plain array's axes, if they are not yx, zyx or tzyx.
    """
    settings = SimulateOptions(**options)
    asks_for_one = settings.spokes or settings.acceleration or settings.true_radial
    if mask is not None and asks_for_one:
        raise InputError("Give a mask, or spokes or an acceleration to make one, not both.")
    if settings.true_radial and settings.pattern not in ("radial", "radial-golden"):
        raise InputError(f"True radial spokes follow the golden angle, not {settings.pattern}.")
    if isinstance(volume, Scan):
        full = _measured(volume, settings)
    else:
        full = _transformed(as_volume(volume, axes=axes), settings)

    if settings.true_radial:
        fields = _spokes_off_grid(full, settings)
    else:
        if mask is None:
            mask = _mask_for(full, settings)
        given = mask.data if isinstance(mask, Volume) else mask
        chosen = fitted_mask(given, full.mask.shape, full.image_axes, full.encoded)
        fields = {"data": full.data, "mask": chosen & full.mask}
        band = math.prod(each.measured_size / each.size for each in full.borders.values())
        fields["padding"] = 1 - band or None
    if settings.noise and full.reference is not None:
        shape = (*fields["data"].shape, 2)
        parts = np.random.default_rng(settings.seed).standard_normal(shape, np.float32)
        deviation = settings.noise * float(np.abs(full.reference).max()) / 2**0.5
        fields |= {
            "data": fields["data"] + deviation * parts.view(np.complex64)[..., 0],
            "noise": None,
        }
    return replace(full, reading={}, **fields)


def _transformed(volume: Volume, settings: SimulateOptions) -> Scan:
    """An image's whole k-space, as the coils would see it."""
    axes = volume.image_axes
    if "c" in axes:
        raise InputError("This image has several channels; simulate a scan from one of them.")
    image = single_precision(volume.data, "The image")
    image = image.copy() if np.may_share_memory(image, volume.data) else image
    encoded = settings.encoded or ("zyx" if settings.pattern == "radial-3d" else "yx")
    transformed = positions(encoded, axes)
    if settings.phase:
        image = image * random_phase(image.shape, transformed, settings.seed)
    is_real = not np.iscomplexobj(image) and settings.coils == 1
    if settings.real and not is_real:
        raise InputError("An image that is complex or seen through coils cannot be assumed real.")
    seen, reference = image, image
    if settings.coils > 1:
        check_size((settings.coils, *image.shape), "The simulated scan")
        seen = ring_maps(settings.coils, image.shape, transformed[-2:]) * image
        axes, reference = "c" + axes, np.abs(image)  # coil maps leave the phase undetermined
    return Scan(
        data=to_kspace(seen, positions(encoded, axes)),
        mask=np.True_,  # type: ignore[arg-type]
        axes=axes,
        encoded=encoded,
        real=is_real if settings.real is None else settings.real,
        geometry=volume.geometry,
        reference=reference,
        simulated=True,
    )


def _measured(scan: Scan, settings: SimulateOptions) -> Scan:
    """A fully sampled scan, ready to be undersampled."""
    require_certainty(scan.guesses)
    if settings.coils > 1 or settings.phase or settings.encoded not in (None, scan.encoded):
        raise InputError("A measured scan has its own coils, phase and encoded axes.")
    note = "Undersampled afterwards, from a fully sampled scan."
    real = scan.real if settings.real is None else settings.real
    return replace(with_reference(scan), real=real, notes=(*scan.notes, note))


def with_reference(scan: Scan) -> Scan:
    """A fully sampled scan, with its own image to score others against."""
    if not is_fully_sampled(scan):
        raise InputError("This scan is undersampled already, so there is no true image for it.")
    if scan.reference is not None:
        return scan
    image = reconstruct(scan, method="zero-filled").image
    return replace(scan, reference=np.abs(image) if len(scan.coil_data) > 1 else image)


def is_fully_sampled(scan: Scan) -> bool:
    """Whether nearly all of the measured band was sampled; exact zeros may occur by chance."""
    return scan.trajectory is None and bool(without_padding(scan).mask.mean() > 0.95)


def _mask_for(full: Scan, options: SimulateOptions) -> Mask:
    """A mask over the band that was measured."""
    encoded, whole = full.encoded_positions, full.mask.shape
    shape = [full.borders[a].measured_size if a in encoded else n for a, n in enumerate(whole)]
    order = [axis for axis in range(len(shape)) if axis not in encoded] + list(encoded)
    mask = build_mask(tuple(shape[axis] for axis in order), options, is_3d=len(encoded) == 3)
    return np.ascontiguousarray(
        resized(mask.transpose(np.argsort(order)), whole, range(len(whole)))
    )


def _spokes_off_grid(full: Scan, settings: SimulateOptions) -> dict[str, Any]:
    """The fields that make a scan a truly radial one."""
    full = without_oversampling(full)
    if not full.image_axes.endswith(full.encoded) or len(full.encoded) != 2:
        raise InputError("True radial spokes need 2D slices that lie in the last two axes.")
    if np.size(settings.spokes or 1) != 1:
        raise InputError("True radial spokes need one count for all slices.")
    *frames, rows, columns = shape = full.grid_shape
    # A spoke has twice as many samples as the grid is wide, and they all count.
    wanted = min(rows, columns) / (2 * (settings.acceleration or DEFAULT_ACCELERATION))
    spokes = int(np.ravel(settings.spokes or math.ceil(wanted))[0])
    check_size((len(full.coil_data), *frames, spokes, 2 * max(rows, columns)), "The scan")
    trajectory = golden_spokes(tuple(frames), spokes, (rows, columns)).astype(np.float32)
    sampled = np.ones(trajectory.shape[:-1], bool)
    encoding = TrajectoryEncoding(trajectory, sampled, shape)
    data = np.stack([encoding.forward(to_image(coil, (-2, -1))) for coil in full.coil_data])
    axes = "c" * ("c" in full.axes) + full.image_axes
    return {
        "data": data if "c" in axes else data[0],
        "mask": sampled,
        "axes": axes,
        "trajectory": trajectory,
        "grid": (rows, columns),
        "calibration": None,
        "maps": None if full.maps is None else rearrange(full.maps, "s" + full.axes, "s" + axes),
    }
