"""Choosing the prior's patches and first filters, from the scan and the options."""

from collections.abc import Sequence

import numpy as np

from napari_cosparse.acquisition.encoding import grid_radii
from napari_cosparse.errors import InputError
from napari_cosparse.machine.fft import transformed
from napari_cosparse.model.operator import (
    SeparableOperator,
)
from napari_cosparse.options.reconstruction import ReconstructOptions
from napari_cosparse.priors.defaults import (
    Shapes,
)
from napari_cosparse.reconstruction.preparation import Prepared

ALIKE, UNRELATED = 0.85, 0.5  # correlations between neighbouring slices
DETAIL_BAND = 0.06, 0.2  # cycles per pixel
LEAST_SHARED_SAMPLES = 30
THICK = 2.5  # voxels this many times longer than wide are coupled as unlike slices are


def patch_shapes(prepared: Prepared, *, thrifty: bool) -> Shapes:
    """Go by the axes, the voxels' spacing, and how alike neighbouring slices are."""
    scan = prepared.scan
    sizes = dict(zip(scan.image_axes, scan.grid_shape, strict=True))
    axes = [axis for axis, size in sizes.items() if size > 1]

    spacing = dict(zip(scan.image_axes, scan.geometry.spacing(scan.image_axes), strict=True))
    # Among equals, z is the coarsest.
    coarsest_first = sorted(sorted(scan.encoded, reverse=True), key=lambda a: -round(spacing[a], 2))
    plane = [axis for axis in sizes if axis in coarsest_first[-2:]]

    def shapes(axes: list[str], *, two_sizes: bool) -> list[dict[str, int]]:
        if len(axes) <= 2:
            return [
                dict.fromkeys(axes, taps)
                for taps in ((7, 3) if two_sizes and not thrifty else (5,))
            ]
        return [dict.fromkeys(axes, 3) | ({} if "t" in axes else dict.fromkeys(plane, 4))]

    # Where transforms take most of the time, a large and a small patch cost little more than one.
    chosen = shapes(axes, two_sizes=not prepared.data.is_exact)
    depth = next((axis for axis in axes if axis not in (*plane, "t")), None)
    likeness = 1.0
    if depth and depth not in scan.encoded:
        likeness = slice_correlation(prepared, scan.image_axes.index(depth))
    elif depth and spacing[depth] > THICK * spacing[coarsest_first[-1]]:
        likeness = UNRELATED
    if depth and likeness < UNRELATED:
        chosen = [taps | {depth: 2} for taps in chosen]
    if likeness < ALIKE:  # terms within the slice outvote the coupling where it misleads
        chosen += shapes([axis for axis in axes if axis != depth], two_sizes=likeness < UNRELATED)

    from_end = {axis: at for at, axis in enumerate(sizes, -len(sizes))}
    return Shapes(
        [[min(taps.get(axis, 1), size) for axis, size in sizes.items()] for taps in chosen],
        (from_end[plane[0]], from_end[plane[1]]),
        from_end[depth] if depth else None,
        from_end.get("t"),
        (2 if depth and depth in scan.encoded and likeness >= ALIKE else 1, 4, 4),
    )


def slice_correlation(prepared: Prepared, axis: int) -> float:
    """How alike neighbouring slices' details are, at frequencies that both of them measured."""
    scan, encoded = prepared.scan, prepared.scan.encoded_positions
    image = prepared.data.start.reshape(-1, *scan.grid_shape)[0]
    radii = grid_radii(image.shape, encoded)
    measured = np.fft.ifftshift(scan.on_grid(scan.mask), encoded)
    # Low frequencies say little, as slices of any one body share their outline.
    for low, high in DETAIL_BAND, (0, 1):
        sampled = np.moveaxis(measured & (radii > low) & (radii < high), axis, 0)
        shared = sampled[1:] & sampled[:-1]
        if np.count_nonzero(shared) >= LEAST_SHARED_SAMPLES:
            break
    edges = np.moveaxis(transformed("fftn", image, 1, encoded) * radii, axis, 0)
    first, second = edges[1:][shared], edges[:-1][shared]
    energy = np.sum(np.abs(first) ** 2 + np.abs(second) ** 2)
    return float(2 * np.sum((first * second.conj()).real) / energy) if energy else 1.0


def first_operator(
    options: ReconstructOptions, usual: list[int], extra_filters: int = 0
) -> SeparableOperator:
    """The filters to start from, with the usual taps unless the options name others."""

    def for_each_axis(name: str, value: int | Sequence[int]) -> list[int]:
        if np.size(value) not in (1, len(usual)):
            raise InputError(f"The image has {len(usual)} axes, but {name} is {value}.")
        return list(map(int, np.broadcast_to(value, len(usual))))

    taps = for_each_axis("taps", options.taps or usual)
    filters = [length + extra_filters * (length > 1) for length in taps]
    filters = for_each_axis("filters", options.filters or filters)
    if options.start == "random":
        return SeparableOperator.random(taps, filters, seed=options.seed)
    return SeparableOperator.dct(taps, filters)
