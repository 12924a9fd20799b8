"""The Undersample dock: a simulated scan that follows its controls."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from napari.layers import Image, Labels
from qtpy.QtGui import QPaintEvent

from napari_cosparse.acquisition.sampling import fitted_mask
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.errors import InputError
from napari_cosparse.gui.layers.contents import LayerData, mask_layer
from napari_cosparse.gui.layers.origin import (
    KEY,
    Origin,
    origin_of,
    reconstruction_of,
    reference_layer,
    scan_of,
)
from napari_cosparse.gui.layers.outputs import Outputs, add_layer, bring_forward
from napari_cosparse.gui.layers.places import index_in_view, placement_of
from napari_cosparse.gui.layers.simulating import simulation_of
from napari_cosparse.gui.panels.choosing import SourceChooser
from napari_cosparse.gui.panels.copying import CopyButton
from napari_cosparse.gui.panels.mask_controls import MaskControls
from napari_cosparse.gui.panels.preview import Preview
from napari_cosparse.gui.panels.views import ViewBar, show_plane
from napari_cosparse.gui.running.tasks import Task, Turns, awaited
from napari_cosparse.gui.widgets.controls import StatusLine, button, file_button, folded, form, row
from napari_cosparse.gui.widgets.dock import Dock, open_dock
from napari_cosparse.gui.widgets.thumbnails import Thumbnails
from napari_cosparse.images.geometry import Geometry
from napari_cosparse.images.upright import Upright
from napari_cosparse.io.files import read_array, write
from napari_cosparse.io.record import stem
from napari_cosparse.jobs.calls import Call
from napari_cosparse.jobs.simulation import is_fully_sampled

NO_SCAN = "There is no scan yet: choose an image that can be undersampled."
MASK_FILES = "Masks (*.npy *.npz *.nii *.nii.gz *.tif *.tiff)"


class UndersampleDock(Dock):
    """Shows the mask, log k-space and zero-filled image of a simulated scan."""

    def __init__(self, napari_viewer: Any) -> None:
        super().__init__(napari_viewer)
        self.scan: Scan | None = None
        self.outputs = Outputs(self.viewer)
        self.task = Task(self)
        self._call: Call | None = None
        self._is_stale = False
        self._source_shown: Any = None
        self._painted_shown: Any = None
        self._kspace_shown: Any = None

        self.source = self.layer_list(
            "Image", "The image, or fully sampled scan, to undersample.", _is_source, first="none"
        )
        self.painted = self.layer_list(
            "Mask",
            "Make a mask from the pattern, or use a Labels layer that you have painted or loaded.",
            lambda layer: isinstance(layer, Labels) and not _is_derived(layer),
            first="from the pattern",
        )
        self.controls = MaskControls()
        self.status = StatusLine(lines=3)
        self.preview = Preview(self)
        self.thumbnails = Thumbnails()
        self.views = ViewBar(
            self,
            {
                "Original": lambda: self.source.value or None,
                "K-space": lambda: self.outputs.get("k-space"),
                "Mask": lambda: self.painted.value or self.outputs.get("mask"),
                "Zero-filled": lambda: self.outputs.get("zero-filled"),
            },
        )
        self._forms = (
            form([self.source, self.painted, *self.controls.everyday, self.preview.switch]),
            form(self.controls.advanced),
        )
        with_file = partial(file_button, self.status)
        tip = "Write the mask to a file, on the image's own grid."
        self.actions_row = [
            with_file("Load mask…", "Use a mask from a file.", MASK_FILES, self.load_mask),
            with_file("Save mask…", tip, MASK_FILES, self.save_mask, "mask.npy"),
            button("Reconstruct…", "Open the dock that recovers the image.", self._go_on),
        ]
        self.column.addWidget(self._forms[0].native)
        self.column.addWidget(self.thumbnails)
        self.column.addWidget(self.status)
        self.column.addWidget(self.preview.status)
        self.copy = CopyButton(self.call, self.status)
        self.column.addLayout(actions := row(self.actions_row))
        actions.insertWidget(2, self.copy)
        self.column.addWidget(self.views)
        self.column.addWidget(
            folded(
                "More",
                "Coils, phase, true radial spokes, spokes by slice, and the seed.",
                self._forms[1].native,
            )
        )
        self.column.addStretch()

        self.source.changed.connect(self._on_source)
        self.painted.changed.connect(self._on_painted)
        self.controls.changed.connect(self.refresh)
        self.subscribe(self.viewer.dims.events.point, self._draw_thumbnails)
        self._chooser = SourceChooser(self, self.source)
        self._on_painted()
        self._chooser.choose()

    def paintEvent(self, event: QPaintEvent) -> None:  # noqa: N802
        """Being drawn is the only sign that the dock has come to the front."""
        super().paintEvent(event)
        self._chooser.catch_up()

    def refresh(self) -> None:
        """Simulate again. Changes that come in meanwhile are gathered into one more round."""
        self._is_stale = True
        if not self.task.is_running:
            self.task.start(self._update())

    def call(self) -> Call:
        """The simulation on show."""
        if self.scan is None or self._call is None:
            raise InputError(NO_SCAN)
        return self._call

    def load_mask(self, path: Path) -> None:
        """Add a file's mask as a Labels layer, and use it."""
        scan = self._current_scan()
        mask = fitted_mask(read_array(path), scan.grid_shape, scan.image_axes, scan.encoded)
        origin = Origin(Upright(scan.image_axes, scan.geometry), scan.encoded)
        contents = mask_layer(mask, origin, stem(path))
        placement = placement_of(self.source.value, contents.data.shape)
        self.painted.value = add_layer(self.viewer, contents, **placement)

    def save_mask(self, path: Path) -> None:
        """Write the mask in use."""
        write(path, self._current_scan().mask_volume, overwrite=True)  # the dialog has asked

    def _current_scan(self) -> Scan:
        if self.scan is None:
            raise InputError(NO_SCAN)
        return self.scan

    def _go_on(self) -> None:
        if self.source.value and self.scan is None and not self.task.is_running:
            return  # the status says why there is no scan
        dock = open_dock(self.viewer, "Reconstruct")
        if (layer := self.outputs.get("zero-filled")) is not None:
            dock.source.value = layer
        else:  # it was deleted; Reconstruct turns to the new one
            self.refresh()

    def _on_source(self) -> None:
        if layer := self.source.value:
            origin = origin_of(layer)
            plain = Upright("tzyx"[-layer.ndim :], Geometry())
            is_complex = origin is not None and origin.values is not None
            self.controls.suit(
                origin.upright if origin else plain, scan_of(layer), is_complex=is_complex
            )
            for event in layer.events.data, layer.events.scale, layer.events.translate:
                self.subscribe(event, self._on_source_data)
        self.refresh()

    def _on_source_data(self, event: Any) -> None:
        if event.source is self.source.value:
            self.refresh()

    def _on_painted(self) -> None:
        if layer := self.painted.value:
            # Undo sends only set_data, which scrolling sends too; the listener tells them apart.
            for event in layer.events.paint, layer.events.set_data:
                self.subscribe(event, self._on_brush)
        self.controls.use_painted_mask(bool(layer))
        self.refresh()

    def _on_brush(self, event: Any) -> None:
        layer = event.source
        if layer is self.outputs.get("mask"):  # the user's strokes must not be overwritten
            self.outputs.release("mask")
            origin = layer.metadata[KEY]
            layer.metadata[KEY] = Origin(origin.upright, origin.frequencies)
            layer.name = "painted mask"
            self.reset_choices()
            self.painted.value = layer
        elif layer is self.painted.value and not np.array_equal(layer.data, self._painted_shown):
            self.refresh()

    def _update(self) -> Turns[None]:
        while self._is_stale:
            self._is_stale = False
            source = self.source.value
            if not source:
                self.scan = None
                self.status.setText(
                    "Choose an image, or open one or a sample (File > Open Sample)."
                )
                return
            with self.status.showing_errors():
                self._call, painted = None, self.painted.value
                self._painted_shown = np.array(painted.data) if painted else None
                work = simulation_of(source, painted, self._painted_shown, self.controls.values())
                call, scan, layers = yield from awaited(work)
                if source is self.source.value:
                    self._call = call
                    yield from self._show(source, scan, layers)
            if self._call is None:  # the scan before is not what the controls say
                self.scan = None

    def _show(self, source: Any, scan: Scan, layers: dict[str, LayerData]) -> Turns[None]:
        layout = source, scan.grid_shape, scan.encoded, *source.scale, *source.translate
        is_new, self._source_shown = layout != self._source_shown, layout
        self.scan, self._kspace_shown = scan, (layers["mask"].data, layers["k-space"].data)
        self.status.setText(scan.summary)
        if is_new:
            self.preview.follow(None)
            scans = [made.scan for made in map(reconstruction_of, self.viewer.layers) if made]
            if any(reference_layer(each, [self.outputs.get("reference")]) for each in scans):
                self.outputs.release("reference")  # earlier results are scored against it
            shown_axes = Upright(scan.image_axes, scan.geometry).shown_axes[::-1]
            last = self.viewer.dims.ndim - 1
            show_plane(self.viewer, sorted(last - shown_axes.index(a) for a in scan.encoded[-2:]))
        for role, contents in layers.items():
            is_painted = role == "mask" and self.painted.value
            if is_new or is_painted:
                self.outputs.remove(role)
            if not is_painted:
                visible = role == "zero-filled" or self.viewer.canvas.grid.enabled
                layer = self.outputs.show(
                    role, contents, visible=visible, **placement_of(source, contents.data.shape)
                )
                if role == "mask":
                    self.subscribe(layer.events.paint, self._on_brush)
            yield 1
        zero_filled = self.outputs.get("zero-filled")
        watched = [*map(self.outputs.get, layers), self.preview.outputs.get("preview")]
        if not self.painted.value and not any(layer.visible for layer in watched if layer):
            bring_forward(self.viewer, zero_filled)
        self.preview.follow(zero_filled)
        self.views.refresh()
        self._draw_thumbnails()

    def _draw_thumbnails(self) -> None:
        """The plane in view; in a 3D scan, the one through the centre of k-space."""
        if (layer := self.outputs.get("zero-filled")) is None or self.scan is None:
            return
        mask, spectrum = self._kspace_shown
        encoded, axes = self.scan.encoded, layer.metadata[KEY].upright.shown_axes
        places = zip(axes, index_in_view(self.viewer, layer), mask.shape, strict=False)
        index = {a: size // 2 if a in encoded else min(at, size - 1) for a, at, size in places}
        plane = tuple(slice(None) if axis in encoded[-2:] else at for axis, at in index.items())
        if len(plane) == mask.ndim:
            self.thumbnails.show_plane(mask[plane], spectrum[plane])


def _is_derived(layer: Any) -> bool:
    origin = origin_of(layer)
    return origin is not None and origin.is_derived


def _is_source(layer: Any) -> bool:
    if (scan := scan_of(layer)) is not None:
        return (
            not scan.simulated and layer.metadata[KEY].file is not None and is_fully_sampled(scan)
        )
    return isinstance(layer, Image) and not _is_derived(layer)
