"""Turning arrays, and what the user says of them, into a scan or a volume."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.acquisition.recognition import is_uncentred
from napari_cosparse.acquisition.sampling import check_agreement
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.acquisition.trajectory import normalised
from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.axes import rearrange
from napari_cosparse.images.checks import check_axes, numbers
from napari_cosparse.images.volume import PLAIN_AXES, Volume
from napari_cosparse.options.reading import ScanOptions

OPEN = {
    "axes": "its axes",
    "encoded": "which axes are encoded",
    "holds": "whether it holds k-space",
    "variable": "which of its arrays is meant",
}


@ScanOptions.document
def as_scan(
    kspace: Scan | Volume | ArrayLike,
    *,
    mask: Volume | ArrayLike | None = None,
    trajectory: ArrayLike | None = None,
    maps: Volume | ArrayLike | None = None,
    noise: ArrayLike | None = None,
    **options: Any,
) -> Scan:
    """Describe k-space as a :class:`Scan`.

    Parameters
    ----------
    kspace
        Complex k-space that is centred at ``N // 2``, or a scan to describe anew.
    mask
        Nonzero where k-space was sampled. Without it, exact zeros count as not sampled.
    trajectory
        Where samples off the grid lie, as (..., samples, dimensions), the last axis ordered like
        the image's. Its leading axes take the place of the encoded ones in the data.
    maps
        Coil sensitivities with the k-space's axes; without them they are estimated.
    noise
        Samples of noise alone as (coils, count), to whiten the coils with.
    """
    settings = ScanOptions(**options)
    given = {"mask": mask, "maps": maps, "noise": noise}
    given |= {name: asdict(settings)[name] for name in ("axes", "encoded", "real")}
    fields: dict[str, Any] = {
        name: value.data if isinstance(value, Volume) else value
        for name, value in given.items()
        if value is not None
    }
    source = kspace if isinstance(kspace, Scan | Volume) else Volume(numbers(kspace, "The k-space"))
    if not np.iscomplexobj(source.data):
        raise InputError(
            "This is a real-valued image, not k-space, which is complex. "
            "To undersample an image, simulate a scan from it first."
        )
    if isinstance(kspace, Volume) and not fields and trajectory is None:
        raise InputError(
            "This was read as a complex image. If it is k-space, say so with --holds kspace "
            "(in Python, read it with holds='kspace')."
        )
    if isinstance(source, Scan) and not fields and trajectory is None and settings.shape is None:
        return source

    fields["guesses"] = {k: v for k, v in source.guesses.items() if k not in fields}
    axes = fields.setdefault("axes", source.axes or ("yx" if source.data.ndim <= 2 else None))
    if axes is None:
        raise InputError(
            f"K-space of shape {source.data.shape} is ambiguous: name its axes, for example "
            "cyx for coils, zyx for slices or tyx for frames."
        )
    if trajectory is not None:
        points, grid, notes = normalised(trajectory, settings.shape, settings.trajectory_units)
        encoded = fields.setdefault("encoded", "zyx"[-len(grid) :])
        fields |= _samples_last(source.data, axes, encoded)
        fields |= {"trajectory": points, "grid": grid, "notes": notes}
        fields.setdefault("mask", True)
    elif settings.shape not in (None, getattr(source, "grid", None)):
        raise InputError("The setting shape goes with a trajectory, and must be given with it.")
    elif getattr(source, "trajectory", None) is None:
        fields |= _on_grid(source, fields)
    if isinstance(source, Scan):
        return replace(source, **fields)
    return Scan(**{"data": source.data, "geometry": source.geometry, **fields})


def as_volume(
    image: Scan | Volume | ArrayLike, *, axes: str | None = None, channel_axis: int | None = None
) -> Volume:
    """An image whose axes are certain. A plain array is yx, zyx or tzyx, besides any channels."""
    if isinstance(image, Scan):
        raise InputError("This is k-space, not an image. Reconstruct it first.")
    if not isinstance(image, Volume):
        image = Volume(image)  # type: ignore[arg-type]
    if channel_axis is not None and axes is None:
        count = image.data.ndim
        if not -count <= channel_axis < count or count - 1 not in PLAIN_AXES:
            raise InputError(f"An image of shape {image.shape} has no channel axis {channel_axis}.")
        others, at = PLAIN_AXES[count - 1], channel_axis % count
        axes = others[:at] + "c" + others[at:]
    image = image.named(axes)
    require_certainty(image.guesses)
    return replace(image, axes=image.image_axes)


def require_certainty(guesses: Mapping[str, str]) -> None:
    """Refuse to compute on a guess about what a file means."""
    if guesses:
        flags = as_flags(guesses)
        keywords = ", ".join(f"{name}={value!r}" for name, value in guesses.items())
        raise InputError(
            f"The file is ambiguous: it does not state {' or '.join(OPEN[k] for k in guesses)}. "
            f"If the best guess is right, confirm it with {flags} "
            f"(in Python, read it with {keywords})."
        )


def as_flags(guesses: Mapping[str, str]) -> str:
    """The command-line flags that confirm guesses."""
    return " ".join(f"--{name} {value}" for name, value in guesses.items())


def _on_grid(source: Scan | Volume, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The mask and geometry of Cartesian k-space, once it is checked against what is said of it."""
    axes = fields["axes"]
    is_new = isinstance(source, Volume) or axes != source.axes
    if not is_new and "mask" not in fields:
        return {}
    check_axes(axes, source.data.shape)
    if is_new and is_uncentred(source.data):
        raise InputError(
            "This k-space peaks at its corners. Its zero frequency must be at N // 2: "
            "apply fftshift along the encoded axes."
        )
    sampled = source.data != 0
    sampled = sampled.any(axes.index("c")) if "c" in axes else sampled
    if "mask" in fields:
        encoded = fields.get("encoded", getattr(source, "encoded", "yx"))
        check_agreement(fields["mask"], sampled, axes.replace("c", ""), encoded)
    geometry = source.geometry.renamed(source.axes or axes, axes)
    return {"mask": fields.get("mask", sampled), "geometry": geometry}


def _samples_last(data: Array, axes: str, encoded: str) -> dict[str, Any]:
    """Move coils, slices and frames in front of the sample axes, if they are not."""
    order = "".join(sorted(axes, key=lambda axis: axis in encoded))
    if order == axes:
        return {}
    check_axes(axes, data.shape)
    return {"data": rearrange(data, axes, order), "axes": order}
