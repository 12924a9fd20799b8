"""A job that runs on a thread and shows itself in a viewer as it goes."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from qtpy.QtCore import QEventLoop, QObject, QTimer, Signal

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.gui.layers.origin import KEY
from napari_cosparse.gui.layers.outputs import Outputs, bring_forward
from napari_cosparse.gui.running.frames import Frame, Look, Recorder
from napari_cosparse.gui.running.tasks import Task, Turns, in_thread, sentence
from napari_cosparse.scoring.metrics import quality
from napari_cosparse.solvers.result import Result
from napari_cosparse.solvers.steps import Step

IDLE_INTERVAL = 100  # milliseconds; each look takes a core from the job, so news wakes us instead
_unfinished: set["Job"] = set()  # a script need not hold on to its jobs


class Job(QObject):
    """Calls ``function(progress=...)`` on a thread. Deleting its layer stops it.

    Attributes
    ----------
    result
        The job's result once it has finished or was stopped, else None.
    message
        A few lines on how the job is going, or how it went.
    """

    frame_shown = Signal(object)
    changed = Signal()
    _news = Signal()  # from the job's thread

    def __init__(
        self,
        viewer: Any,
        function: Callable[..., Result],
        look: Look,
        scan: Scan | None = None,
        placement: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self.result: Result | None = None
        self.message = "Starting. The first run of a kind compiles for a few seconds."
        self.outputs = Outputs(viewer)
        self._viewer, self._placement = viewer, placement or {}
        self._recorder = Recorder(look, scan.reference if scan else None, self._news.emit)
        self._may_run, self._must_stop = threading.Event(), threading.Event()
        self._may_run.set()
        self._is_on_screen = threading.Event()
        self._is_abandoned = False
        self._task = Task(self)
        self._news.connect(self._task.wake)
        self._outcome = in_thread(lambda: self._work(function, scan))
        self._outcome.add_done_callback(lambda _: self._news.emit())
        self._task.start(self._follow())
        _unfinished.add(self)

    @property
    def is_done(self) -> bool:
        """Whether the job has ended and all of it is on screen."""
        return self not in _unfinished

    @property
    def is_paused(self) -> bool:
        """Whether the job waits for :meth:`resume`."""
        return not self._may_run.is_set()

    @property
    def is_stopping(self) -> bool:
        """Whether the job was told to stop."""
        return self._must_stop.is_set()

    def pause(self) -> None:
        """Hold the job after its current step."""
        if not self.is_stopping:
            self._may_run.clear()
            self.changed.emit()

    def resume(self) -> None:
        """Let a paused job go on."""
        self._may_run.set()
        self.changed.emit()

    def stop(self) -> None:
        """End the job after its current step, keeping the image so far."""
        self._must_stop.set()
        self.resume()

    def abandon(self) -> None:
        """Stop, and touch the viewer no more: it or the job's dock is closing."""
        self._is_abandoned = True
        self._must_stop.set()
        self._may_run.set()

    def wait(self) -> Result:
        """Keep the window alive until the job ends; give its result or raise its error."""
        loop = QEventLoop()
        self.changed.connect(loop.quit)
        while not self.is_done:  # in short spells, so that Python sees Ctrl-C
            QTimer.singleShot(IDLE_INTERVAL, loop.quit)
            loop.exec()
        return self._outcome.result()[0]

    def _work(self, function: Callable[..., Result], scan: Scan | None) -> tuple[Result, str]:
        result = function(progress=self._on_step)
        self._recorder.catch_up()
        lines = [result.summary]
        if scan and scan.reference is not None and not self._is_abandoned:
            lines.append(f"Result: {quality(result.image, scan.reference)}")
            lines.append(f"{scan.zero_filled_name}: {quality(scan.zero_filled(), scan.reference)}")
        return result, "\n".join(lines)

    def _on_step(self, step: Step) -> None:
        self._recorder.note(step)
        # napari adds the first layer much sooner with the cores to itself.
        if not self._is_on_screen.wait(timeout=1):
            self._is_on_screen.set()
        if self.is_paused:
            self._recorder.catch_up()
            self._may_run.wait()
        if self.is_stopping:
            raise StopIteration

    def _follow(self) -> Turns[None]:
        shown = None
        try:
            while True:
                has_ended, frame = self._outcome.done(), self._recorder.frame
                if self.outputs.was_deleted("image"):
                    self.abandon()
                if frame and frame is not shown:
                    started, is_first, shown = time.perf_counter(), shown is None, frame
                    yield from self._show(frame)
                    # A slow canvas gets fewer frames. The first, which adds layers, is no guide.
                    self._recorder.drawing_time = 0 if is_first else time.perf_counter() - started
                    self._is_on_screen.set()
                elif has_ended:
                    break
                else:
                    yield IDLE_INTERVAL
            self.result, self.message = self._outcome.result()
            layer = self.outputs.get("image")
            if layer is not None and KEY in layer.metadata:  # saving it records the settings
                layer.metadata[KEY] = replace(layer.metadata[KEY], result=self.result)
        except Exception as error:
            self.abandon()
            self.message = sentence(error)
        _unfinished.discard(self)
        self.changed.emit()

    def _show(self, frame: Frame) -> Turns[None]:
        for role, contents in frame.layers.items():
            if self._is_abandoned or self.outputs.was_deleted(role):
                continue
            is_new = self.outputs.get(role) is None
            # Stacked, an error map would hide the anatomy.
            visible = role == "image" or self._viewer.canvas.grid.enabled
            self.outputs.show(role, contents, visible=visible, **self._placement)
            yield 1
            if is_new and not self._is_abandoned and (image := self.outputs.get("image")):
                bring_forward(self._viewer, image)
                self._viewer.layers.selection.active = image
                yield 1
        self.message = f"Step {frame.step.iteration} of {frame.step.total}."
        self.frame_shown.emit(frame)
        self.changed.emit()
