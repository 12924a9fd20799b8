"""A picture of images side by side, with their errors where there is a reference."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from napari_cosparse.arrays import Array
from napari_cosparse.images.upright import DIRECTIONS, Upright
from napari_cosparse.scoring.metrics import ERROR_RANGE, error_map

PANEL_INCHES = 3.2


class Plane(NamedTuple):
    """One slice of upright images: its index, its pixels' height over width, its columns' name."""

    index_: tuple[int | slice, ...]
    aspect: float
    columns: str


def middle_plane(upright: Upright, shape: tuple[int, ...], axes: str) -> Plane:
    """The middle slice that spans two of a file's axes, in upright images of that shape."""
    rows, columns = (axis for axis in upright.shown_axes if axis in axes)
    sizes = zip(upright.shown_axes, shape, strict=True)
    index = tuple(slice(None) if axis in axes else size // 2 for axis, size in sizes)
    height, width = upright.geometry.spacing(rows + columns)
    return Plane(index, height / width, upright.label(columns))


def comparison_figure(
    images: Mapping[str, Array],
    reference: Array | None,
    plane: Plane,
    title: str,
    limits: tuple[float, float] | None = None,
) -> Figure:
    """Draw one plane of upright images, under their captions, on one grey scale."""
    panels = [*images.items()] if reference is None else [("Reference", reference), *images.items()]
    first = np.abs(panels[0][1][plane.index_])
    black, white = limits or (0, float(np.percentile(first, 99.8)) or 1.0)
    lines = 1 if reference is None else 2
    height = PANEL_INCHES * np.clip(plane.aspect * first.shape[0] / first.shape[1], 0.4, 2)
    figure = Figure(
        figsize=(PANEL_INCHES * len(panels), height * lines + 1), dpi=200, layout="constrained"
    )
    figure.suptitle(title.replace("$", r"\$"), fontsize=9, wrap=True)
    grid = figure.subplots(lines, len(panels), squeeze=False)
    style = {"aspect": plane.aspect, "interpolation": "nearest"}

    for column, (caption, image) in zip(grid.T, panels, strict=True):
        column[0].imshow(np.abs(image[plane.index_]), cmap="gray", vmin=black, vmax=white, **style)
        column[0].set_title(caption, fontsize=9, parse_math=False)
        if reference is not None and image is not reference:
            errors = error_map(image[plane.index_], reference[plane.index_]) / white
            heat = column[1].imshow(errors, cmap="inferno", vmin=0, vmax=ERROR_RANGE, **style)
        for panel in column:
            panel.set_axis_off()
    if reference is not None:
        bar = grid[1, 0].inset_axes((0.85, 0.05, 0.05, 0.9))
        figure.colorbar(heat, cax=bar, label="Error, as a share of white", location="left")
    if plane.columns in DIRECTIONS:
        for x, mark in zip((0.04, 0.96), plane.columns.split("-"), strict=True):
            grid[0, 0].text(x, 0.5, mark, color="gold", ha="center", transform=grid[0, 0].transAxes)
    return figure
