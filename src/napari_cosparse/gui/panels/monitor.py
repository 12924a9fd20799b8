"""The panel that shows a job's progress, filters and curves, and can pause or stop it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QProgressBar, QVBoxLayout, QWidget

from napari_cosparse.gui.layers.places import index_in_view
from napari_cosparse.gui.running.frames import Frame
from napari_cosparse.gui.running.job import Job
from napari_cosparse.gui.widgets.controls import StatusLine, button, row
from napari_cosparse.gui.widgets.curves import Curves
from napari_cosparse.gui.widgets.dock import Dock
from napari_cosparse.gui.widgets.gallery import Gallery
from napari_cosparse.images.upright import Upright
from napari_cosparse.solvers.steps import Output


class Monitor(QWidget):
    """Follows one job at a time."""

    changed = Signal()

    def __init__(self, dock: Dock) -> None:
        super().__init__()
        self._viewer, self._output = dock.viewer, Output()
        dock.subscribe(dock.viewer.cursor.events.position, self._follow_cursor)
        dock.closing.connect(self.abandon)
        self.job: Job | None = None
        self.pause = button("Pause", "Hold the job, or let it go on.", self._toggle_pause)
        self.stop = button("Stop", "End the job now and keep the image so far.", self._stop)
        self.bar = QProgressBar()
        self.bar.setToolTip("Steps done, out of the most that the job will take.")
        self.status = StatusLine(lines=3)
        self.gallery, self.curves = Gallery(), Curves(dock.viewer)

        self.buttons = row([self.pause, self.stop])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(self.buttons)
        layout.addWidget(self.bar)
        layout.addWidget(self.status)
        layout.addWidget(self.gallery, 3)
        layout.addWidget(self.curves, 2)
        self._refresh()

    @property
    def is_busy(self) -> bool:
        """Whether the job is running or paused, and was not told to stop."""
        return self.job is not None and not (self.job.is_done or self.job.is_stopping)

    def follow(self, job: Job) -> None:
        """Show this job from now on."""
        if self.job:
            self.job.frame_shown.disconnect(self._show)
            self.job.changed.disconnect(self._refresh)
        self.job = job
        self.destroyed.connect(job.abandon)  # a closing window tells its docks nothing else
        job.frame_shown.connect(self._show)
        job.changed.connect(self._refresh)
        self.bar.setValue(0)
        self._refresh()

    @property
    def layers(self) -> dict[str, Callable[[], Any]]:
        """Ways to find the current job's layers, by their names on a button."""

        def find(role: str) -> Any:
            return self.job.outputs.get(role) if self.job else None

        return {"Result": partial(find, "image"), "Error": partial(find, "error")}

    def clear_status(self) -> None:
        """What was said of the last job does not hold for a new input."""
        if not self.is_busy:
            self.status.clear()

    def abandon(self) -> None:
        """End the job, as this panel is closing."""
        if self.job:
            self.job.abandon()

    def _toggle_pause(self) -> None:
        if self.job:
            (self.job.resume if self.job.is_paused else self.job.pause)()

    def _stop(self) -> None:
        if self.job:
            self.job.stop()

    def _show(self, frame: Frame) -> None:
        step = frame.step
        self.bar.setMaximum(step.total)
        self.bar.setValue(step.iteration)
        self.curves.show_history(frame.curves)
        self._output = step.output
        self.gallery.show_prior(step.prior, frame.first_prior, len(step.output.axes))

    def _follow_cursor(self) -> None:
        layer, output = self.layers["Result"](), self._output
        if layer is None or layer.rgb or len(output.axes) != layer.ndim:
            return
        shown = index_in_view(self._viewer, layer, self._viewer.cursor.position)
        upright = Upright(output.axes, output.geometry)
        sizes = [layer.data.shape[upright.shown_axes.index(axis)] for axis in output.axes]
        shares = np.add(upright.file_index(shown, layer.data.shape), 0.5) / sizes
        self.gallery.point_at((0.5 + (shares - 0.5) * output.extent).tolist())

    def _refresh(self) -> None:
        job = self.job
        self.pause.enabled = self.stop.enabled = self.is_busy
        self.pause.text = "Resume" if job and job.is_paused and self.is_busy else "Pause"
        if job:
            self.status.setText(job.message)
            if job.result and not job.is_stopping:  # it may have converged before the limit
                self.bar.setValue(self.bar.maximum())
        self.changed.emit()
