"""Choosing what the Undersample dock works on, as layers come and go."""

from pathlib import Path
from typing import Any

from qtpy.QtCore import QTimer

from napari_cosparse.gui.layers.origin import is_original, origin_of, scan_of
from napari_cosparse.gui.widgets.dock import Dock


class SourceChooser:
    """Sets a list of layers to what the user opens. It never chooses a result."""

    def __init__(self, dock: Dock, source: Any) -> None:
        self._dock, self._source = dock, source
        self._has_missed_one = False
        self._file: Path | None = None
        self._soon = QTimer(dock, singleShot=True, timeout=self.choose)
        source.changed.connect(self._note_file)
        dock.subscribe(dock.viewer.layers.events.inserted, self._on_insert)

    def choose(self) -> None:
        """Take the newest image that the user opened, unless one is chosen."""
        self._dock.reset_choices()
        originals = [layer for layer in self._source.choices if layer and is_original(layer)]
        if originals and not self._source.value:
            self._source.value = originals[0]

    def catch_up(self) -> None:
        """Choose among images that were opened while the dock was behind another."""
        if self._has_missed_one:
            self._has_missed_one = False
            self._soon.start()

    def _note_file(self) -> None:
        if layer := self._source.value:
            self._file = _file_of(layer)

    def _on_insert(self, event: Any) -> None:
        """Behind another tab, start nothing: a simulation would take that dock's input over."""
        layer, chosen = event.value, self._source.value
        is_read_again = self._file is not None and _file_of(layer) == self._file
        if not (self._dock.is_in_front or is_read_again):
            self._has_missed_one = True
            return
        self._dock.reset_choices()
        if is_original(layer) and layer in self._source.choices:
            # An image of the same size may be another program's reconstruction, to compare with.
            is_alike = chosen and not scan_of(layer) and layer.data.size == chosen.data.size
            self._source.value = chosen if is_alike else layer


def _file_of(layer: Any) -> Path | None:
    origin = origin_of(layer)
    return origin.file.path if origin and origin.file else None
