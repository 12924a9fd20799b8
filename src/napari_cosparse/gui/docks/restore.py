"""The Restore dock."""

from dataclasses import replace
from typing import Any

import numpy as np
from magicgui import widgets
from napari.layers import Labels

from napari_cosparse.errors import InputError
from napari_cosparse.gui.docks.job_dock import JobDock
from napari_cosparse.gui.layers.contents import image_layer
from napari_cosparse.gui.layers.inputs import chosen_filters, input_of, mask_over, volume_of
from napari_cosparse.gui.layers.origin import Origin, is_original, is_picture
from napari_cosparse.gui.layers.outputs import add_layer, bring_forward
from napari_cosparse.gui.layers.places import placement_of, region_in_view
from napari_cosparse.gui.panels.channels import ChannelContrast
from napari_cosparse.gui.panels.reading import ReadingPanel
from napari_cosparse.gui.panels.views import ViewBar
from napari_cosparse.gui.running.frames import Look
from napari_cosparse.gui.running.job import Job
from napari_cosparse.gui.widgets.controls import OptionControls, button, folded, form, row
from napari_cosparse.gui.widgets.dock import inserted_by
from napari_cosparse.images.upright import Upright
from napari_cosparse.images.volume import Volume
from napari_cosparse.jobs.calls import Call, Input
from napari_cosparse.options.restoration import DenoiseOptions

TASKS = [("Remove noise", "denoise"), ("Fill in pixels", "inpaint"), ("Undo a blur", "deblur")]
NOISE_SETTINGS = ("noise", "noise_level")


class RestoreDock(JobDock):
    """Runs :func:`denoise`, :func:`inpaint` or :func:`deblur` on a layer, live."""

    def __init__(self, napari_viewer: Any) -> None:
        super().__init__(napari_viewer, "Restore the image into a new layer.", "denoise")
        self._input: Volume | None = None
        self.source = self.layer_list(
            "Image", "The layer to restore; it stays as it is.", is_picture
        )
        self.function = widgets.ComboBox(
            label="Task", choices=TASKS, tooltip="What is wrong with it."
        )
        self.missing = self.layer_list(
            "Missing",
            "A Labels layer painted over the pixels to fill in. NaN pixels always are.",
            lambda layer: isinstance(layer, Labels),
            first="NaN pixels",
        )
        self.psf = self.layer_list(
            "Blur", "A layer with the point-spread function.", is_picture, first="none"
        )
        self.filters = self.filter_list()
        self.options = OptionControls(DenoiseOptions)
        tip = "Restore only the part in view, with a few slices around it, to judge the settings."
        self.trial = self.starter("Try in view", tip, self._try_in_view)
        tip = "Add a layer with the input less the result. It should show no structure."
        self.removed = button("What was removed", tip, self._add_removed)
        self._contrast = ChannelContrast(self)
        self.reading = ReadingPanel(self, self.source, self.monitor.status)
        layers = {"Original": lambda: self.source.value, "Result": self.monitor.layers["Result"]}
        self.views = ViewBar(self, layers)

        controls = self.options.controls
        everyday = [controls[name] for name in (*NOISE_SETTINGS, "method", "effort")]
        choices = [self.source, self.function, self.missing, self.psf, *everyday, self.filters]
        # A layer's axes are its file's, which the reading panel can correct.
        more = [
            c for c in self.options.group(advanced=True) if c.name not in ("axes", "channel_axis")
        ]
        self._forms = form(choices), form(more)
        self.column.addWidget(self._forms[0].native)
        self.column.addWidget(self.reading.section)
        self.column.addWidget(self.monitor, 1)
        self.column.addLayout(row([self.trial, self.removed]))
        self.column.addWidget(self.views)
        self.column.addWidget(
            folded("More", "Settings that seldom need changing.", self._forms[1].native)
        )
        self.source.changed.connect(self.monitor.clear_status)
        self.function.changed.connect(self._on_task)
        self.monitor.changed.connect(self.views.refresh)
        self._on_task()

    def reset_choices(self, event: Any = None) -> None:
        """Also turn to an image as soon as the user opens it."""
        super().reset_choices()
        if is_original(layer := inserted_by(event)) and layer in self.source.choices:
            self.source.value = layer

    def call(self, region: tuple[slice, ...] | None = None) -> Call:
        """The job as the controls describe it, on the whole layer or a region of it."""
        layer, function = self.source.value, self.function.value
        if layer is None:
            raise InputError("Open an image, or a sample under File > Open Sample.")
        volume, options = volume_of(layer, region), self.options.changes()
        inputs = chosen_filters(self.filters)
        if function == "inpaint":
            options = {name: value for name, value in options.items() if name not in NOISE_SETTINGS}
            if self.missing.value:
                missing = mask_over(layer, self.missing.value, region)
                inputs["known"] = Input(replace(missing, data=~missing.data))
        elif function == "deblur":
            if not self.psf.value or self.psf.value is layer:
                raise InputError("Under Blur, choose the layer with the point-spread function.")
            inputs["psf"] = input_of(self.psf.value, volume_of(self.psf.value))
        return Call(function, input_of(layer, volume), inputs, options)

    def job_for(self, call: Call, suffix: str = "restored", **placement: Any) -> Job:
        """Start it, into a layer that looks like its source."""
        layer = self.source.value
        assert isinstance(call.source, Input)
        self._input = call.source.thing
        look = Look(f"{layer.name} {suffix}", like=layer)
        return Job(self.viewer, call, look, placement=placement_of(layer) | placement)

    def _try_in_view(self) -> Job:
        layer = self.source.value
        region = None if layer is None else region_in_view(self.viewer, layer)
        call = self.call(region)
        corner = layer.data_to_world([part.start for part in region or ()])
        return self.job_for(call, "trial", translate=corner)

    def _on_task(self) -> None:
        function = self.function.value
        self.missing.visible, self.psf.visible = function == "inpaint", function == "deblur"
        for name in NOISE_SETTINGS:
            self.options.controls[name].visible = function != "inpaint"

    def _add_removed(self) -> None:
        job, layer = self.monitor.job, self.monitor.layers["Result"]()
        if not (job and job.result and self._input and layer is not None):
            self.monitor.status.setText("Run a job to its end first.")
            return
        result = job.result
        removed = np.nan_to_num(self._input.data - result.image)
        axes = result.axes
        if layer.rgb:
            removed, axes = removed.mean(axis=-1), axes[:-1]
        reach = 3 * float(np.std(removed)) or 1
        look = {} if np.iscomplexobj(removed) else {"contrast_limits": (-reach, reach)}
        origin = Origin(Upright(axes, result.geometry), is_derived=True)
        contents = image_layer(removed, origin, f"{layer.name} removed", **look)
        bring_forward(self.viewer, add_layer(self.viewer, contents, **placement_of(layer)))
