"""A quick reconstruction of just the slices around the one in view."""

from typing import Any

from magicgui import widgets

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.errors import InputError
from napari_cosparse.gui.layers.contents import LayerData, image_layer
from napari_cosparse.gui.layers.origin import Origin, origin_of
from napari_cosparse.gui.layers.outputs import Outputs, bring_forward
from napari_cosparse.gui.layers.places import index_in_view, placement_of
from napari_cosparse.gui.running.tasks import Task, Turns, awaited
from napari_cosparse.gui.widgets.controls import StatusLine
from napari_cosparse.gui.widgets.dock import Dock
from napari_cosparse.images.upright import Upright
from napari_cosparse.jobs.reconstruction import reconstruct
from napari_cosparse.scoring.metrics import error_map, peak_of, psnr

REACH = 2  # slices on either side of the one in view


class Preview:
    """Keeps a preview layer in step with a scan's layer and the viewer's sliders."""

    def __init__(self, dock: Dock) -> None:
        self.switch = widgets.CheckBox(
            text="Quick preview",
            tooltip="Reconstruct the slices around the one in view, whenever the mask changes.",
        )
        self.status = StatusLine(lines=1)
        self.outputs = Outputs(dock.viewer)
        self.task = Task(dock)
        self._viewer = dock.viewer
        self._layer: Any = None
        self._shown: tuple[Scan, list[int | None]] | None = None
        self.switch.changed.connect(self._refresh)
        dock.subscribe(dock.viewer.dims.events.point, self._refresh)

    def follow(self, layer: Any) -> None:
        """Preview the scan that this layer now carries; None for no scan."""
        self._layer = layer
        self._refresh()

    def _refresh(self) -> None:
        if not self.task.is_running:
            self.task.start(self._update())

    def _wanted(self) -> tuple[Scan, list[int | None]] | None:
        """The scan, and the index in view along each of its axes that is not encoded."""
        layer = self._layer
        origin = origin_of(layer) if self.switch.value and layer in self._viewer.layers else None
        if origin is None or origin.scan is None:
            return None
        index = origin.upright.file_index(index_in_view(self._viewer, layer), layer.data.shape)
        pairs = zip(origin.scan.image_axes, index, strict=True)
        return origin.scan, [None if axis in origin.scan.encoded else at for axis, at in pairs]

    def _update(self) -> Turns[None]:
        while (wanted := self._wanted()) != self._shown:
            self._shown = wanted
            if wanted is None:
                if self.outputs.get("preview") is not None and self._layer in self._viewer.layers:
                    bring_forward(self._viewer, self._layer)
                self.outputs.remove("preview")
                self.status.clear()
                continue
            with self.status.showing_errors():
                contents, corner, text = yield from awaited(lambda: _solve(*wanted))
                if (now := self._wanted()) and now[0].image_shape == wanted[0].image_shape:
                    place = {"translate": self._layer.data_to_world(corner)}
                    self.outputs.show("preview", contents, **(placement_of(self._layer) | place))
                    self.status.setText(text)


def _solve(scan: Scan, centre: list[int | None]) -> tuple[LayerData, list[int], str]:
    """The slab's layer, its first voxel's index in the whole, and a line on its quality."""
    if len(scan.encoded) == 3:
        raise InputError("A 3D-encoded scan has no separate slices to preview.")
    region = tuple(
        slice(None) if at is None else slice(max(at - REACH, 0), at + REACH + 1) for at in centre
    )
    slab = scan.part(region)
    image = reconstruct(slab, effort="fast").image
    upright = Upright(scan.image_axes, scan.geometry)
    text = ""
    if slab.reference is not None:
        score = psnr(error_map(image, slab.reference), peak_of(slab.reference))
        text = f"Preview: PSNR {score:.2f} dB"
    layer = image_layer(image, Origin(upright, is_derived=True), "quick preview")
    return layer, upright.shown_corner(region, scan.image_shape), text
