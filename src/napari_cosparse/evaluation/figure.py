"""A picture of images side by side, with their errors where there is a reference."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from napari_cosparse.acquisition.upright import Upright
from napari_cosparse.evaluation.metrics import Array, error_map, quality

PANEL_INCHES = 3.2
ERROR_RANGE = 0.2  # of the peak


def comparison_figure(
    images: Mapping[str, Array], reference: Array | None, upright: Upright, plane: str, title: str
) -> Figure:
    """Draw the middle slice that spans the two axes of ``plane``, on one grey scale."""
    rows, columns = (axis for axis in upright.shown_axes if axis in plane)
    row_size, column_size = upright.geometry.spacing(rows + columns)

    def middle(array: Array) -> Array:
        shown = upright.show(array)
        sizes = zip(upright.shown_axes, shown.shape, strict=True)
        return np.asarray(
            np.abs(shown[tuple(slice(None) if a in plane else n // 2 for a, n in sizes)])
        )

    panels = dict(images) if reference is None else {"Reference": reference, **images}
    first = middle(next(iter(panels.values())))
    peak = float(np.percentile(first, 99.8)) or 1.0
    aspect = np.clip(first.shape[0] * row_size / (first.shape[1] * column_size), 0.4, 2)
    lines = 1 if reference is None else 2
    size = PANEL_INCHES * len(panels), PANEL_INCHES * aspect * lines + 0.9
    figure = Figure(figsize=size, dpi=150, layout="constrained")
    figure.suptitle(title, fontsize=10, parse_math=False)
    grid = figure.subplots(lines, len(panels), squeeze=False)
    style = {"vmin": 0, "aspect": row_size / column_size, "interpolation": "nearest"}

    for column, (name, image) in zip(grid.T, panels.items(), strict=True):
        column[0].imshow(middle(image), cmap="gray", vmax=peak, **style)
        if reference is not None and name in images:
            name += f"\n{quality(image, reference)}"
            errors = middle(error_map(image, reference)) / peak
            heat = column[1].imshow(errors, cmap="inferno", vmax=ERROR_RANGE, **style)
        column[0].set_title(name, fontsize=9, parse_math=False)
        for panel in column:
            panel.set_axis_off()
    if reference is not None:
        bar = grid[1, 0].inset_axes((0.85, 0.05, 0.05, 0.9))
        figure.colorbar(heat, cax=bar, label="Error, as a share of white", location="left")
    for x, mark in zip((0.04, 0.96), upright.label(columns).split("-"), strict=False):
        if upright.geometry.space:
            grid[0, 0].text(x, 0.5, mark, color="gold", ha="center", transform=grid[0, 0].transAxes)
    return figure
