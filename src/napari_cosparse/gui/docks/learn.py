"""The Learn filters dock."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from magicgui import widgets
from napari.layers import Labels
from scipy import ndimage

from napari_cosparse.errors import InputError
from napari_cosparse.gui.docks.job_dock import JobDock
from napari_cosparse.gui.layers.contents import image_layer
from napari_cosparse.gui.layers.inputs import input_of, mask_over, volume_of
from napari_cosparse.gui.layers.origin import (
    Origin,
    is_original,
    is_picture,
    operator_of,
    scan_of,
)
from napari_cosparse.gui.layers.outputs import add_layer, bring_forward
from napari_cosparse.gui.layers.places import placement_of
from napari_cosparse.gui.running.frames import Look
from napari_cosparse.gui.running.job import Job
from napari_cosparse.gui.running.tasks import Turns, awaited
from napari_cosparse.gui.widgets.controls import (
    OptionControls,
    button,
    file_button,
    folded,
    form,
    row,
)
from napari_cosparse.gui.widgets.dock import open_dock
from napari_cosparse.gui.widgets.ticking import TickList
from napari_cosparse.images.upright import Upright
from napari_cosparse.io.files import write
from napari_cosparse.jobs.calls import Call, Input
from napari_cosparse.model.operator import Operator, placed
from napari_cosparse.options.learning import LearnOptions


class LearnDock(JobDock):
    """Runs :func:`learn` on layers, live. The filters form in a layer of their own."""

    def __init__(self, napari_viewer: Any) -> None:
        super().__init__(napari_viewer, "Learn filters into a new layer.", "learn")
        self.layers = TickList("Tick the clean images to learn from.")
        self.region = self.layer_list(
            "Region",
            "A Labels layer painted over the part to learn from.",
            lambda layer: isinstance(layer, Labels),
            first="everywhere",
        )
        self.options = OptionControls(LearnOptions)
        self.index = widgets.SpinBox(
            max=4095, tooltip="A filter's number, counting along the rows of the picture from 0."
        )
        tip = "Add a layer with that filter's response to the first ticked image."
        self.response = button("Response", tip, lambda: self.task.start(self._add_response()))
        tip = "Save the filters with their settings. Drop the file on napari to use them again."
        self.save = file_button(
            self.monitor.status,
            "Save…",
            tip,
            "Filters (*.filters)",
            self.save_filters,
            "learned.filters",
        )
        self.uses = [
            button(
                f"Use in {name}", f"Open {name} with these filters.", partial(self._use_in, name)
            )
            for name in ("Reconstruct", "Restore")
        ]
        self.monitor.gallery.view.setCurrentText("Spectra")  # the canvas shows the filters
        self._forms = (
            form([self.region, *self.options.group(advanced=False)]),
            form(self.options.group(advanced=True)),
        )
        self.column.addWidget(self.layers)
        self.column.addWidget(self._forms[0].native)
        self.column.addWidget(self.monitor, 1)
        self.column.addLayout(row([self.index, self.response, self.save]))
        self.column.addLayout(row(self.uses))
        tip = "Settings from the papers. Those left empty are chosen for you."
        self.column.addWidget(folded("More", tip, self._forms[1].native))
        self.monitor.changed.connect(self._offer_uses)
        self.reset_choices()

    def reset_choices(self, _: Any = None) -> None:
        """List the viewer's images too."""
        super().reset_choices()
        self.layers.offer(
            filter(is_picture, self.viewer.layers),
            lambda layer: is_original(layer) and not scan_of(layer),
        )
        self._offer_uses()

    def call(self) -> Call:
        """The job as the controls describe it."""
        layers, region = self._ticked(), self.region.value
        regions = {"regions": [Input(mask_over(each, region)) for each in layers]} if region else {}
        images = [input_of(layer, volume_of(layer)) for layer in layers]
        return Call("learn", images, regions, self.options.changes())

    def job_for(self, call: Call) -> Job:
        """Start it, into a layer as wide as the first image."""
        first = self._ticked()[0]
        look = Look("filters", width=float(np.ptp(first.extent.world[:, -1])))
        return Job(self.viewer, call, look, placement={"units": first.units[-2:]})

    def save_filters(self, path: Path) -> None:
        """Write the learned filters."""
        write(path, self._operator(), overwrite=True)  # the dialog has asked

    def _ticked(self) -> list[Any]:
        if not self.layers.ticked:
            raise InputError("Open and tick at least one clean image.")
        return self.layers.ticked

    def _operator(self) -> Operator:
        if (operator := operator_of(self.monitor.layers["Result"]())) is None:
            raise InputError("There are no learned filters yet.")
        return operator

    def _offer_uses(self) -> None:
        for each in (self.response, self.save, *self.uses):
            each.enabled = operator_of(self.monitor.layers["Result"]()) is not None

    def _use_in(self, name: str) -> None:
        open_dock(self.viewer, name).filters.value = self.monitor.layers["Result"]()

    def _add_response(self) -> Turns[None]:
        with self.monitor.status.showing_errors():
            layer, index = self._ticked()[0], self.index.value
            volume = volume_of(layer)
            operator = placed(self._operator(), volume.image_axes)
            if index >= len(operator.matrix):
                raise InputError(f"The filters are numbered from 0 to {len(operator.matrix) - 1}.")
            kernel = operator.matrix[index].reshape(operator.taps)
            response = yield from awaited(
                lambda: ndimage.correlate(
                    np.abs(volume.data) if np.iscomplexobj(volume.data) else volume.data,
                    kernel,
                    np.float32,
                )
            )
            origin = Origin(Upright(volume.image_axes, volume.geometry), is_derived=True)
            contents = image_layer(response, origin, f"{layer.name} filter {index}")
            placement = {} if layer.rgb else placement_of(layer)
            bring_forward(self.viewer, add_layer(self.viewer, contents, **placement))
