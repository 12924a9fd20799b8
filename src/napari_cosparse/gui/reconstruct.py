"""The Reconstruct dock."""

from functools import partial
from typing import Any

import numpy as np

from napari_cosparse.errors import InputError
from napari_cosparse.gui.controls import OptionControls, button, folded, form
from napari_cosparse.gui.dock import Dock, open_dock
from napari_cosparse.gui.job import Job
from napari_cosparse.gui.layers import origin_of, placement_of
from napari_cosparse.gui.monitor import Monitor
from napari_cosparse.gui.tasks import in_thread
from napari_cosparse.gui.views import ViewBar
from napari_cosparse.options import ReconstructOptions
from napari_cosparse.reconstruction import reconstruct
from napari_cosparse.simulation import simulate

NO_SCAN = "There is no scan yet. Open one, or simulate one from an image with Undersample."


class ReconstructDock(Dock):
    """Runs :func:`reconstruct` on a scan, live."""

    def __init__(self, napari_viewer: Any) -> None:
        super().__init__(napari_viewer)
        self.source = self.layer_list(
            "Scan",
            "The zero-filled layer of the scan to reconstruct.",
            lambda layer: getattr(origin_of(layer), "scan", None) is not None,
        )
        self.options = OptionControls(ReconstructOptions)
        self.undersample = button(
            "Undersample…",
            "Open the dock that simulates a scan from an image.",
            lambda: open_dock(self.viewer, "Undersample"),
        )
        self.run = button("Run", "Reconstruct the scan into a new layer.", self._run)
        self.monitor = Monitor(self.viewer)
        self.monitor.buttons.insertWidget(0, self.run.native)
        self.views = ViewBar(
            self,
            {
                "Original": self._original,
                "Zero-filled": lambda: self.source.value,
                **self.monitor.layers,
            },
        )
        self._forms = (
            form([self.source, *self.options.group(advanced=False)]),
            form(self.options.group(advanced=True)),
        )
        tip = "Settings from the thesis. Those left empty are chosen for you."
        self.column.addWidget(self._forms[0].native)
        self.column.addWidget(self.undersample.native)
        self.column.addWidget(self.monitor, 1)
        self.column.addWidget(self.views)
        self.column.addWidget(folded("Thesis parameters", tip, self._forms[1].native))

        self.source.changed.connect(self._on_source)
        self.monitor.changed.connect(self._enable)
        self._on_source()
        in_thread(_load_kernels)

    def shut_down(self) -> None:
        """End the job too."""
        super().shut_down()
        self.monitor.abandon()

    def _on_source(self) -> None:
        self.undersample.visible = self.source.value is None
        if self.monitor.job is None:
            self.monitor.status.setText(NO_SCAN if self.source.value is None else "Ready.")

    def _enable(self) -> None:
        self.run.enabled = not self.monitor.is_busy
        self.views.refresh()

    def _original(self) -> Any:
        """The layer that the scan was simulated from, going by its name."""
        name = self._subject() if self.source.value is not None else None
        return next((layer for layer in self.viewer.layers if layer.name == name), None)

    def _subject(self) -> str:
        return str(self.source.value.name.rpartition(" zero-filled")[0] or self.source.value.name)

    def _run(self) -> None:
        layer = self.source.value
        origin = None if layer is None else origin_of(layer)
        try:
            if origin is None or origin.scan is None:
                raise InputError(NO_SCAN)
            options = self.options.values()
        except InputError as error:
            self.monitor.status.setText(str(error))
            return
        scan = origin.scan
        name = f"{self._subject()} {options['method']} {scan.sampling.acceleration:.1f}x"
        work = partial(reconstruct, scan, **options)
        self.monitor.follow(Job(self.viewer, work, name, scan, placement_of(layer)))


def _load_kernels() -> None:
    """Compile or load the usual kernels now, so that Run shows its first frame at once."""
    reconstruct(simulate(np.random.default_rng(0).random((4, 8, 8))), iterations=1)
