"""The Reconstruct dock."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.errors import InputError
from napari_cosparse.gui.docks.job_dock import JobDock
from napari_cosparse.gui.layers.contents import image_layer
from napari_cosparse.gui.layers.inputs import chosen_filters, input_of
from napari_cosparse.gui.layers.origin import (
    Origin,
    Reconstruction,
    newest_scan_layer,
    origin_of,
    reference_layer,
    scan_of,
    subject_of,
)
from napari_cosparse.gui.layers.outputs import add_layer
from napari_cosparse.gui.layers.places import placement_of
from napari_cosparse.gui.panels.reading import ReadingPanel, guessed
from napari_cosparse.gui.panels.views import ViewBar
from napari_cosparse.gui.running.frames import Look
from napari_cosparse.gui.running.job import Job
from napari_cosparse.gui.running.tasks import Turns, awaited
from napari_cosparse.gui.widgets.controls import (
    OptionControls,
    StatusLine,
    button,
    folded,
    form,
    row,
)
from napari_cosparse.gui.widgets.dock import inserted_by, open_dock
from napari_cosparse.images.upright import Upright
from napari_cosparse.jobs.calls import Call
from napari_cosparse.jobs.reconstruction import reconstruct
from napari_cosparse.options.reconstruction import ReconstructOptions

NO_SCAN = "There is no scan yet. Open one, or simulate one from an image with Undersample."


class ReconstructDock(JobDock):
    """Runs :func:`reconstruct` on a scan, live."""

    def __init__(self, napari_viewer: Any) -> None:
        super().__init__(napari_viewer, "Reconstruct the scan into a new layer.", "reconstruct")
        self.source = self.layer_list(
            "Scan", "The zero-filled layer of the scan to reconstruct.", scan_of
        )
        self.about = StatusLine(lines=1)
        self.options = OptionControls(ReconstructOptions)
        self.filters = self.filter_list()
        if newest := newest_scan_layer(self.viewer):
            self.source.value = newest
        self.reading = ReadingPanel(self, self.source, self.monitor.status)
        layers = {"Original": self._original, "Zero-filled": lambda: self.source.value}
        self.views = ViewBar(self, layers | self.monitor.layers)
        self.more = [
            button("Phase", "Add the phase of the selected complex layer.", self._add_phase),
            button(
                "Coil maps",
                "Add the scan's coil maps as a layer.",
                lambda: self.task.start(self._add_maps()),
            ),
            self.starter(
                "Uncertainty",
                "Add a layer that is bright where the image should not be trusted. "
                "It takes as long as seven runs.",
                lambda: self.job_for(self.call("uncertainty")),
            ),
            button(
                "Undersample…",
                "Simulate a scan from an image.",
                partial(open_dock, self.viewer, "Undersample"),
            ),
        ]
        self._forms = (
            form([self.source, *self.options.group(advanced=False), self.filters]),
            form(self.options.group(advanced=True)),
        )
        tip = "Settings from the thesis. Those left empty are chosen for you."
        self.column.addWidget(self._forms[0].native)
        self.column.addWidget(self.about)
        self.column.addWidget(self.reading.section)
        self.column.addWidget(self.monitor, 1)
        self.column.addWidget(self.views)
        self.column.addLayout(row(self.more))
        self.column.addWidget(folded("Thesis parameters", tip, self._forms[1].native))

        self.source.changed.connect(self._on_source)
        self.source.changed.connect(self.monitor.clear_status)
        self.source.changed.connect(self.views.refresh)
        self.monitor.changed.connect(self.views.refresh)
        self._on_source()

    def reset_choices(self, event: Any = None) -> None:
        """Also turn to a scan as soon as it appears."""
        super().reset_choices()
        if scan_of(layer := inserted_by(event)):
            self.source.value = layer

    def call(self, function: str = "reconstruct") -> Call:
        """The job as the controls describe it."""
        scan = self._scan()
        source = input_of(self.source.value, scan)
        return Call(function, source, chosen_filters(self.filters), self.options.changes())

    def job_for(self, call: Call) -> Job:
        """Start it."""
        layer = self.source.value
        scan, place = scan_of(layer), placement_of(layer)
        assert scan
        wanted = Reconstruction(scan, subject_of(layer), self.options.values()["method"])
        if call.function == "uncertainty":
            return Job(
                self.viewer,
                call,
                Look(f"{wanted.name} uncertainty", colormap="inferno"),
                None,
                place,
            )
        return Job(self.viewer, call, Look(wanted.name, of=wanted), scan, place)

    def _scan(self) -> Scan:
        """The chosen scan. What was guessed about it is on show here, so it counts as confirmed."""
        if (scan := scan_of(self.source.value)) is None:
            raise InputError(NO_SCAN)
        return replace(scan, guesses={}) if scan.guesses else scan

    def _on_source(self) -> None:
        scan = scan_of(self.source.value)
        self.about.setText(f"{scan.summary} {guessed(scan.guesses)}".strip() if scan else NO_SCAN)
        if scan:
            self.subscribe(self.source.value.events.data, self._on_source)

    def _original(self) -> Any:
        return reference_layer(scan_of(self.source.value), self.viewer.layers)

    def _add_phase(self) -> None:
        layer = self.viewer.layers.selection.active
        origin = origin_of(layer)
        if origin is None or origin.values is None:
            self.monitor.status.setText("Select a layer with complex values, such as a result.")
            return
        look = {"colormap": "twilight_shifted", "contrast_limits": (-np.pi, np.pi)}
        derived = Origin(origin.upright, is_derived=True)
        phase = image_layer(np.angle(origin.values), derived, f"{layer.name} phase", **look)
        add_layer(self.viewer, phase, **placement_of(layer))

    def _add_maps(self) -> Turns[None]:
        with self.monitor.status.showing_errors():
            scan, name = self._scan(), f"{subject_of(self.source.value)} coil maps"
            maps = (yield from awaited(partial(reconstruct, scan, method="zero-filled"))).maps
            if maps is None:
                raise InputError("This scan has a single coil, so it has no coil maps.")
            origin = Origin(Upright(maps.image_axes, maps.geometry), is_derived=True)
            add_layer(self.viewer, image_layer(maps.data, origin, name, colormap="viridis"))
