"""The Undersample dock: a simulated scan that follows its controls."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from napari.layers import Image, Labels
from qtpy.QtWidgets import QFileDialog

from napari_cosparse.acquisition.sampling import fitted_mask
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.acquisition.upright import Upright
from napari_cosparse.acquisition.volume import Geometry, Volume
from napari_cosparse.errors import InputError
from napari_cosparse.gui.controls import StatusLine, button, folded, form, row
from napari_cosparse.gui.dock import Dock, open_dock
from napari_cosparse.gui.layers import (
    KEY,
    LayerData,
    Origin,
    index_in_view,
    mask_layer,
    origin_of,
    placement_of,
    scan_layers,
    to_volume,
)
from napari_cosparse.gui.mask_controls import MaskControls
from napari_cosparse.gui.outputs import Outputs, bring_forward
from napari_cosparse.gui.preview import Preview
from napari_cosparse.gui.tasks import Task, Turns, awaited, sentence
from napari_cosparse.gui.thumbnails import Thumbnails
from napari_cosparse.gui.views import ViewBar, show_plane
from napari_cosparse.io.files import read, write
from napari_cosparse.io.record import stem
from napari_cosparse.simulation import simulate

MASK_FILES = "Masks (*.npy *.npz *.nii *.nii.gz *.tif *.tiff)"


class UndersampleDock(Dock):
    """Shows the mask, log k-space and zero-filled image of a simulated scan."""

    def __init__(self, napari_viewer: Any) -> None:
        super().__init__(napari_viewer)
        self.scan: Scan | None = None
        self.outputs = Outputs(self.viewer)
        self.task = Task(self)
        self._is_stale = False
        self._source_shown: Any = None
        self._painted_shown: Any = None

        self.source = self.layer_list("Image", "The image to simulate a scan of.", _is_source)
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
                "Original": lambda: self.source.value,
                "K-space": lambda: self.outputs.get("k-space"),
                "Mask": lambda: self.painted.value or self.outputs.get("mask"),
                "Zero-filled": lambda: self.outputs.get("zero-filled"),
            },
        )
        self._forms = (
            form([self.source, self.painted, *self.controls.everyday, self.preview.switch]),
            form(self.controls.advanced),
        )
        self.actions_row = [
            button("Load mask…", "Use a mask from a file.", self._ask_load),
            button(
                "Save mask…", "Write the mask to a file, on the image's own grid.", self._ask_save
            ),
            button("Reconstruct…", "Open the dock that recovers the image.", self._go_on),
        ]
        self.column.addWidget(self._forms[0].native)
        self.column.addWidget(self.thumbnails)
        self.column.addWidget(self.status)
        self.column.addWidget(self.preview.status)
        self.column.addLayout(row(self.actions_row))
        self.column.addWidget(self.views)
        self.column.addWidget(
            folded("More", "Spokes by slice, and the seed.", self._forms[1].native)
        )
        self.column.addStretch()

        self.source.changed.connect(self._on_source)
        self.painted.changed.connect(self._on_painted)
        self.controls.changed.connect(self.refresh)
        self.subscribe(self.viewer.dims.events.point, self._draw_thumbnails)
        self._on_painted()
        self._on_source()

    def refresh(self) -> None:
        """Simulate again. Changes that come in meanwhile are gathered into one more round."""
        self._is_stale = True
        if not self.task.is_running:
            self.task.start(self._update())

    def load_mask(self, path: Path) -> None:
        """Add a file's mask as a Labels layer, and use it."""
        scan, thing = self._current_scan(), read(path)
        values = thing.mask if isinstance(thing, Scan) else thing.data
        mask = fitted_mask(values, scan.data.shape, scan.axes, scan.encoded)
        origin = Origin(Upright(scan.axes, scan.geometry), scan.encoded)
        contents = mask_layer(mask, origin, stem(path))
        self.painted.value = Outputs(self.viewer).show(
            "mask", contents, **placement_of(self.source.value)
        )

    def save_mask(self, path: Path) -> None:
        """Write the mask in use."""
        write(path, self._current_scan().mask_volume, overwrite=True)  # the dialog has asked
        self.status.setText(f"Wrote {path}")

    def shut_down(self) -> None:
        """Stop following the controls."""
        super().shut_down()
        self.task.cancel()
        self.preview.task.cancel()

    def _current_scan(self) -> Scan:
        if self.scan is None:
            raise InputError("There is no scan yet: choose an image first.")
        return self.scan

    def _ask_load(self) -> None:
        self._with_file(
            self.load_mask, QFileDialog.getOpenFileName(self, "Load mask", "", MASK_FILES)
        )

    def _ask_save(self) -> None:
        answer = QFileDialog.getSaveFileName(self, "Save mask", "mask.npy", MASK_FILES)
        self._with_file(self.save_mask, answer)

    def _with_file(self, action: Callable[[Path], None], answer: tuple[str, str]) -> None:
        try:
            if answer[0]:
                action(Path(answer[0]))
        except Exception as error:
            self.status.setText(sentence(error))

    def _go_on(self) -> None:
        dock = open_dock(self.viewer, "Reconstruct")
        if (layer := self.outputs.get("zero-filled")) is not None:
            dock.source.value = layer

    def _on_source(self) -> None:
        if (layer := self.source.value) is not None:
            origin = origin_of(layer)
            plain = Upright("tzyx"[-layer.ndim :], Geometry())
            is_complex = origin is not None and origin.values is not None
            self.controls.suit(origin.upright if origin else plain, is_complex=is_complex)
            self.subscribe(layer.events.data, self._on_source_data)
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
            if source is None:
                self.scan = None
                self.status.setText("Open an image, or a sample under File > Open Sample.")
                return
            try:
                scan, layers = yield from awaited(self._simulation(source))
                if source is self.source.value:
                    yield from self._show(source, scan, layers)
            except Exception as error:
                self.status.setText(sentence(error))

    def _simulation(self, source: Any) -> Callable[[], tuple[Scan, dict[str, LayerData]]]:
        """Read the controls and layers now; give the work that a thread can do with them."""
        options, painted = self.controls.values(), self.painted.value
        data, settings, _ = source.as_layer_data_tuple()
        strokes = self._painted_shown = np.array(painted.data) if painted else None
        mask_origin = origin_of(painted) if painted else None

        def work() -> tuple[Scan, dict[str, LayerData]]:
            _load_labels_support()
            volume, mask = to_volume(data, settings), None
            if strokes is not None:
                mask = _mask_on_file_grid(strokes, mask_origin, volume, options["encoded"])
            scan = simulate(volume, mask, **options)
            return scan, scan_layers(scan, settings["name"])

        return work

    def _show(self, source: Any, scan: Scan, layers: dict[str, LayerData]) -> Turns[None]:
        layout = source, scan.data.shape, scan.encoded
        is_new, self._source_shown = layout != self._source_shown, layout
        self.scan = scan
        self.status.setText(scan.summary)
        if is_new:
            self.preview.follow(None)
            shown_axes = Upright(scan.axes, scan.geometry).shown_axes[::-1]
            last = self.viewer.dims.ndim - 1
            show_plane(self.viewer, sorted(last - shown_axes.index(a) for a in scan.encoded[-2:]))
        for role, contents in layers.items():
            is_painted = role == "mask" and self.painted.value
            if is_new or is_painted:
                self.outputs.remove(role)
            if not is_painted:
                visible = role == "zero-filled" or self.viewer.canvas.grid.enabled
                layer = self.outputs.show(role, contents, visible=visible, **placement_of(source))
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
        if (layer := self.outputs.get("zero-filled")) is not None:
            origin = layer.metadata[KEY]
            self.thumbnails.show_slice(
                origin.scan, index_in_view(self.viewer, layer, origin.upright)
            )


@cache
def _load_labels_support() -> None:
    """Napari's first Labels layer takes seconds of imports; pay them off the window's thread."""
    Labels(np.zeros((1, 1), np.uint8))


def _is_derived(layer: Any) -> bool:
    origin = origin_of(layer)
    return origin is not None and origin.is_derived


def _is_source(layer: Any) -> bool:
    return isinstance(layer, Image) and not _is_derived(layer)


def _mask_on_file_grid(strokes: Any, origin: Origin | None, volume: Volume, encoded: str) -> Any:
    """A mask layer from a file is on that file's grid; any other lies on the image as shown."""
    if origin is not None:
        return origin.upright.restore(strokes, origin.frequencies)
    upright = Upright(volume.image_axes, volume.geometry)
    shape = upright.show(volume.data).shape
    return upright.restore(fitted_mask(strokes, shape, upright.shown_axes, encoded), encoded)
