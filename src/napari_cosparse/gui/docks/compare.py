"""The Compare dock."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from magicgui import widgets

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.errors import InputError
from napari_cosparse.gui.layers.contents import image_layer
from napari_cosparse.gui.layers.origin import (
    Origin,
    Reconstruction,
    is_picture,
    newest_scan_layer,
    origin_of,
    reconstruction_of,
    reference_layer,
    scan_of,
    subject_of,
)
from napari_cosparse.gui.layers.outputs import add_layer
from napari_cosparse.gui.layers.places import placement_of
from napari_cosparse.gui.panels.compare_view import CompareView
from napari_cosparse.gui.running.tasks import Task, Turns, awaited
from napari_cosparse.gui.widgets.controls import StatusLine, button, file_button, form, row
from napari_cosparse.gui.widgets.dock import Dock, inserted_by
from napari_cosparse.gui.widgets.ticking import TickList
from napari_cosparse.images.upright import Upright
from napari_cosparse.jobs.reconstruction import reconstruct
from napari_cosparse.scoring.comparison import CONVENTIONS, Comparison

BASELINES = ("zero-filled", "sense", "tv")


class CompareDock(Dock):
    """Layers side by side, scored against a reference."""

    def __init__(self, napari_viewer: Any) -> None:
        super().__init__(napari_viewer)
        self.setMinimumWidth(560)
        self.task, self.baseline_task = Task(self), Task(self)
        tip = "The true image. Its contrast limits apply to every tile."
        self.reference = self.layer_list("Reference", tip, _is_picture)
        self.layers = TickList("Tick layers to compare. Drop a BART .cfl file on napari to add it.")
        self.differences = widgets.CheckBox(
            text="Differences", tooltip="Show how far each image is from the reference."
        )
        self.status = StatusLine(lines=2)
        self.view = view = CompareView(self.viewer)
        tip = "Reconstruct each ticked result's scan by zero-filling, CG-SENSE and total variation."
        self.baselines = button(
            "Add baselines", tip, lambda: self.baseline_task.start(self._add_baselines())
        )
        save = partial(file_button, self.status)
        self._exports = (
            save("Table…", "Export the table.", "CSV (*.csv)", view.export_table, "comparison.csv"),
            save(
                "Figure…",
                "Export the slice in view.",
                "Pictures (*.pdf *.png *.svg)",
                view.export_figure,
                "comparison.pdf",
            ),
        )
        self._form = form([self.reference])
        self.column.addWidget(self._form.native)
        self.column.addWidget(self.layers)
        self.column.addLayout(row([self.baselines, self.differences, *self._exports]))
        self.column.addWidget(view, 1)
        self.column.addWidget(self.status)

        self.reference.changed.connect(self._on_reference)
        self.reset_choices()
        if self.reference.choices:
            self.reference.value = min(self.reference.choices, key=self.viewer.layers.index)
        for layer in self.viewer.layers:
            self._follow(layer)
        self._on_reference()
        self.layers.itemChanged.connect(lambda _: self.refresh())
        self.differences.changed.connect(view.show_differences)
        for event in self.viewer.dims.events.point, self.viewer.dims.events.order:
            self.subscribe(event, view.redraw)

    @property
    def chosen(self) -> list[Any]:
        """The ticked layers, less the reference."""
        return [layer for layer in self.layers.ticked if layer is not self.reference.value]

    def reset_choices(self, event: Any = None) -> None:
        """List the viewer's images, and turn to the reference of a new scan or result."""
        super().reset_choices()
        self._follow(inserted_by(event))
        pictures = sorted(filter(_is_picture, self.viewer.layers), key=_acceleration)
        self.layers.offer(pictures, self._belongs)
        for layer in pictures:
            self.subscribe(layer.events.data, self.refresh)
            self.subscribe(layer.events.contrast_limits, self.view.redraw)
        self.refresh()

    def refresh(self) -> None:
        """Score the layers again, once they have stopped changing."""
        self.task.start(self._compare())

    def _follow(self, layer: Any) -> None:
        if truth := reference_layer(_scan_behind(layer), self.viewer.layers):
            self.reference.value = truth

    def _on_reference(self) -> None:
        self.layers.tick(self._belongs)
        self.refresh()

    def _belongs(self, layer: Any) -> bool:
        """Whether a layer has the reference's shape, and nothing says it is of something else."""
        reference, layers = self.reference.value, self.viewer.layers
        if reference is None or scan_of(layer):
            return False
        if truth := reference_layer(_scan_behind(layer), layers):
            return truth is reference
        is_a_truth = any(reference_layer(_scan_behind(each), [layer]) for each in layers)
        return not is_a_truth and sorted(layer.data.shape) == sorted(reference.data.shape)

    def _compare(self) -> Turns[None]:
        yield 250
        reference, comparison = self.reference.value, None
        with self.status.showing_errors():
            if not self.chosen:
                raise InputError(
                    "Tick a layer to compare with the reference, or add the baselines."
                )
            images = {layer.name: _lying_like(reference, layer) for layer in self.chosen}
            comparison = yield from awaited(partial(Comparison, reference.data, images))
            self.status.setText(CONVENTIONS)
        self.view.show_comparison(comparison, reference)

    def _add_baselines(self) -> Turns[None]:
        self.baselines.enabled = False
        with self.status.showing_errors():
            for wanted, beside in self._lacking_baselines().items():
                self.status.setText(f"Reconstructing {wanted.name}.")
                scan = replace(wanted.scan, guesses={})
                result = yield from awaited(partial(reconstruct, scan, method=wanted.method))
                upright = Upright(result.axes, result.geometry)
                origin = Origin(upright, is_made=True, result=result, reconstruction=wanted)
                contents = image_layer(result.image, origin, wanted.name)
                add_layer(self.viewer, contents, visible=False, **placement_of(beside))
        self.baselines.enabled = True

    def _lacking_baselines(self) -> dict[Reconstruction, Any]:
        """Those of the ticked results' scans, or else the newest; each with a layer to lie on."""
        sources = {made[:2]: each for each in self.chosen if (made := reconstruction_of(each))}
        newest = newest_scan_layer(self.viewer)
        if not sources and (scan := scan_of(newest)):
            sources[scan, subject_of(newest)] = newest
        if not sources:
            raise InputError("Baselines need a scan. Open one, or simulate one with Undersample.")
        present = set(map(reconstruction_of, self.viewer.layers))
        wanted = {
            Reconstruction(*of, method): on for of, on in sources.items() for method in BASELINES
        }
        return {each: layer for each, layer in wanted.items() if each not in present}


def _is_picture(layer: Any) -> bool:
    return is_picture(layer) and not (layer.rgb or layer.multiscale)


def _scan_behind(layer: Any) -> Scan | None:
    made = reconstruction_of(layer)
    return made.scan if made else scan_of(layer)


def _acceleration(layer: Any) -> float:
    made = reconstruction_of(layer)
    return made.scan.sampling.acceleration if made else 0


def _lying_like(reference: Any, layer: Any) -> Any:
    """A layer's data. A file with no orientation, as BART writes, is on the reference's grid."""
    own, target = origin_of(layer), origin_of(reference)
    if own and target and not own.upright.geometry.space and layer.ndim == reference.ndim:
        as_filed = own.upright.restore(layer.data)
        if as_filed.shape == target.upright.restore(reference.data).shape:
            return target.upright.show(as_filed)
    return np.asarray(layer.data)
