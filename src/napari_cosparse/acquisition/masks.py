"""Sampling masks, asked for by spokes or by acceleration."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from napari_cosparse.acquisition.radial import radial_planes, spokes_for
from napari_cosparse.acquisition.scattered import scattered_points
from napari_cosparse.arrays import Mask
from napari_cosparse.errors import InputError
from napari_cosparse.images.checks import check_size
from napari_cosparse.options.simulation import DEFAULT_ACCELERATION, RADIAL_PATTERNS, MaskOptions


def radial_mask(
    shape: Sequence[int],
    spokes: int | Sequence[int] | None = None,
    *,
    acceleration: float | None = None,
    pattern: str = "radial",
) -> Mask:
    """Spokes through the centre of k-space, which is at ``N // 2`` on the last two axes.

    One count rotates from slice to slice (thesis figure 6.9); a count for each slice does not
    (figure 6.8). The other patterns are "radial-fixed", "radial-golden" and "radial-3d".
    """
    return make_mask(shape, pattern=pattern, spokes=spokes, acceleration=acceleration)


@MaskOptions.document
def make_mask(shape: Sequence[int], **options: Any) -> Mask:
    """Any of the built-in masks, over the last two axes (three for "radial-3d").

    ``1 / mask.mean()`` is the acceleration that was achieved.
    """
    settings = MaskOptions(**options)
    return build_mask(tuple(shape), settings, is_3d=settings.pattern == "radial-3d")


def build_mask(shape: tuple[int, ...], options: MaskOptions, *, is_3d: bool) -> Mask:
    """A mask whose last two or three axes are encoded.

    In 3D, flat spokes form a stack of stars and random patterns keep whole lines along x.
    """
    check_size(shape, "The mask")
    pattern = options.pattern
    if pattern == "radial-3d" and not is_3d:
        raise InputError("The pattern radial-3d needs a scan that is encoded along zyx.")
    if len(shape) < 2 + is_3d:
        raise InputError(f"This mask needs {2 + is_3d} dimensions, but the shape is {shape}.")
    if options.spokes is not None and options.acceleration is not None:
        raise InputError("Ask for a mask by spokes or by acceleration, not by both.")
    acceleration = options.acceleration or DEFAULT_ACCELERATION

    if pattern in RADIAL_PATTERNS:
        grid = shape[-3:] if pattern == "radial-3d" else shape[-2:]
        count = math.prod(shape[: -len(grid)])
        spokes = options.spokes
        if spokes is None:
            spokes = spokes_for(acceleration, count, grid, pattern)
        return radial_planes(count, grid, pattern, spokes).reshape(shape)

    if options.spokes is not None:
        raise InputError(f"The pattern {pattern} has no spokes; ask for an acceleration.")
    whole_lines = is_3d or pattern == "lines"
    drawn = shape[:-1] if whole_lines else shape
    grid = drawn[-1:] if pattern == "lines" and not is_3d else drawn[-2:]
    count = math.prod(drawn[: -len(grid)])
    points = scattered_points(count, grid, acceleration, options.seed, poisson=pattern == "poisson")
    return np.broadcast_to(points.reshape(*shape[:-1], -1), shape).copy()
