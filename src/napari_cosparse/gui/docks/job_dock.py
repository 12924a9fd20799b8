"""What the docks that run a job share."""

from collections.abc import Callable
from functools import partial
from typing import Any

from napari_cosparse.gui.layers.origin import operator_of
from napari_cosparse.gui.panels.copying import CopyButton
from napari_cosparse.gui.panels.monitor import Monitor
from napari_cosparse.gui.panels.warming import warm_up
from napari_cosparse.gui.running.job import Job
from napari_cosparse.gui.running.tasks import Task
from napari_cosparse.gui.widgets.controls import button
from napari_cosparse.gui.widgets.dock import Dock
from napari_cosparse.jobs.calls import Call


class JobDock(Dock):
    """Run, Pause, Stop and Copy, above the job's progress."""

    def __init__(self, viewer: Any, tip: str, kind: str) -> None:
        super().__init__(viewer)
        self.task, self.monitor = Task(self), Monitor(self)
        self.starters: list[Any] = []
        self.run = self.starter("Run", tip, lambda: self.job_for(self.call()))
        self.copy = CopyButton(self.call, self.monitor.status)
        self.monitor.buttons.insertWidget(0, self.run.native)
        self.monitor.buttons.addWidget(self.copy)
        self.monitor.changed.connect(self._enable)
        Task(self).start(warm_up(kind, self.monitor.status))

    def call(self) -> Call:
        """The job as the controls describe it."""
        raise NotImplementedError

    def job_for(self, call: Call) -> Job:
        """Start it."""
        raise NotImplementedError

    def starter(self, text: str, tip: str, start: Callable[[], Job]) -> Any:
        """A button that starts a job, and is off while one runs."""
        self.starters.append(button(text, tip, partial(self._start, start)))
        return self.starters[-1]

    def filter_list(self) -> Any:
        """A choice among the layers that hold filters."""
        tip = "Start from learned filters: a layer of Learn filters, or a dropped .filters file."
        return self.layer_list("Filters", tip, operator_of, first="automatic")

    def _start(self, start: Callable[[], Job]) -> None:
        with self.monitor.status.showing_errors():
            self.monitor.follow(start())

    def _enable(self) -> None:
        for each in self.starters:
            each.enabled = not self.monitor.is_busy
