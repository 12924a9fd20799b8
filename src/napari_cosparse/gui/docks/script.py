"""The dock of a script's jobs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.gui.panels.monitor import Monitor
from napari_cosparse.gui.panels.views import ViewBar
from napari_cosparse.gui.running.frames import Look
from napari_cosparse.gui.running.job import Job
from napari_cosparse.gui.widgets.dock import Dock
from napari_cosparse.solvers.result import Result

DOCK_NAME = "Cosparse job"


class ScriptDock(Dock):
    """A scripted job's progress, filters and curves."""

    def __init__(self, viewer: Any) -> None:
        super().__init__(viewer)
        self.monitor = Monitor(self)
        views = ViewBar(self, self.monitor.layers)
        self.monitor.changed.connect(views.refresh)
        self.column.addWidget(self.monitor, 1)
        self.column.addWidget(views)


def start_job(
    viewer: Any, function: Callable[..., Result], /, *arguments: Any, **options: Any
) -> Job:
    """Start a job, and follow it in that dock."""
    dock = viewer.window.dock_widgets.get(DOCK_NAME)
    if dock is None:
        dock = ScriptDock(viewer)
        viewer.window.add_dock_widget(dock, name=DOCK_NAME, tabify=True)
    inputs = (*arguments, *options.values())
    scan = next((each for each in inputs if isinstance(each, Scan)), None)
    name = f"{getattr(function, '__name__', 'job')} result"
    job = Job(dock.viewer, partial(function, *arguments, **options), Look(name), scan)
    dock.monitor.follow(job)
    return job
