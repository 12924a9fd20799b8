"""The button that copies a dock's job as Python or as a command."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QApplication, QFileDialog, QMenu, QPushButton

from napari_cosparse.gui.running.tasks import Task, Turns, awaited
from napari_cosparse.gui.widgets.controls import StatusLine
from napari_cosparse.jobs.calls import Call

FORMS = ("As Python", "As a command")


class CopyButton(QPushButton):
    """Asks for a folder if an input, such as a simulated scan, is in no file yet."""

    def __init__(self, describe: Callable[[], Call], status: StatusLine) -> None:
        super().__init__("Copy")
        self._describe, self._status, self.task = describe, status, Task(self)
        self.setToolTip("Copy this job, as it is set now, to repeat it outside napari.")
        self.setMenu(QMenu(self))
        for index, text in enumerate(FORMS):
            self.menu().addAction(text, partial(self.copy, index))

    def copy(self, form: int) -> None:
        """Put one of the forms on the clipboard."""
        self.task.start(self._copy(form))

    def _copy(self, form: int) -> Turns[None]:
        with self._status.showing_errors():
            call, folder = self._describe(), None
            if (yield from awaited(call.needs_folder)):
                title = "Choose a folder to save the job's inputs in"
                if not (name := QFileDialog.getExistingDirectory(self, title)):
                    return
                folder = Path(name)
            text = (yield from awaited(partial(call.written, folder)))[form]
            QApplication.clipboard().setText(text)
            self._status.remark(
                f"Copied. The inputs were saved in {folder}" if folder else "Copied."
            )
