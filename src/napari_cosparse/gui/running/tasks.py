"""Keeping the window responsive: numerics go to threads, and layer updates come one at a time."""

import logging
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from typing import TypeVar

from qtpy.QtCore import QObject, QTimer

from napari_cosparse.errors import InputError

Value = TypeVar("Value")
Turns = Generator[int, None, Value]  # yields the milliseconds to leave to the window
POLL_INTERVAL = 5


class Task(QObject):
    """Runs a generator on the event loop, one turn at a time. It dies with its parent."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._turns: Turns[None] | None = None
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._take_turn)

    @property
    def is_running(self) -> bool:
        """Whether a generator has turns left."""
        return self._turns is not None

    def start(self, turns: Turns[None]) -> None:
        """Run ``turns`` in place of whatever was running."""
        self._turns = turns
        self._timer.start(0)

    def wake(self) -> None:
        """Cut the current pause short."""
        if self._timer.isActive():
            self._timer.start(0)

    def cancel(self) -> None:
        """Take no more turns."""
        self._turns = None

    def _take_turn(self) -> None:
        turns, pause = self._turns, None
        try:
            pause = next(turns, None) if turns else None
        finally:
            if turns is self._turns:
                if pause is None:
                    self._turns = None
                else:
                    self._timer.start(pause)


def in_thread(work: Callable[[], Value]) -> Future[Value]:
    """Start ``work`` on a thread that does not keep the program from ending."""
    future: Future[Value] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="cosparse-job", daemon=True).start()
    return future


def awaited(work: Callable[[], Value]) -> Turns[Value]:
    """``yield from`` this to do ``work`` on a thread while the window carries on."""
    future = in_thread(work)
    while not future.done():
        yield POLL_INTERVAL
    return future.result()


def sentence(error: BaseException) -> str:
    """An error as users should read it. An unexpected one is also logged in full."""
    if isinstance(error, InputError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this job."
    logging.getLogger("napari_cosparse").error("A job failed.", exc_info=error)
    return f"Something went wrong ({type(error).__name__}: {error})."
