"""The panel that shows how a file was read, and reads it another way."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from magicgui import widgets

from napari_cosparse.gui.hooks import read_layers
from napari_cosparse.gui.layers.origin import origin_of
from napari_cosparse.gui.layers.outputs import add_layer
from napari_cosparse.gui.running.tasks import Task, Turns, awaited
from napari_cosparse.gui.widgets.controls import OptionControls, StatusLine, button, folded, form
from napari_cosparse.gui.widgets.dock import Dock
from napari_cosparse.options.reading import ReadOptions


def guessed(guesses: Mapping[str, str]) -> str:
    """What had to be guessed about a file, if anything."""
    listed = " and ".join(f"{name} {value}" for name, value in guesses.items())
    return listed and f"Guessed: {listed}"


class ReadingPanel:
    """Follows the chosen layer's file, or one just opened. Its heading says what was guessed."""

    def __init__(self, dock: Dock, source: Any, status: StatusLine) -> None:
        self._viewer, self._status = dock.viewer, status
        self.task = Task(dock)
        self.file = widgets.FileEdit(label="File")
        self.file.native.setToolTip("The file to read.")
        self.options = OptionControls(ReadOptions)
        tip = "Read the file this way, in place of the layers that it gave before."
        self.apply = button("Read again", tip, lambda: self.task.start(self._read()))
        self._form = form([self.file, *self.options.controls.values(), self.apply])
        tip = "Which variable and axis of the file is which, and whether it holds k-space."
        self.section = folded("How the file is read", tip, self._form.native)
        dock.subscribe(dock.viewer.layers.events.inserted, self._on_insert)
        source.changed.connect(self._follow)
        for layer in *dock.viewer.layers, source.value:
            self._follow(layer)

    def _on_insert(self, event: Any) -> None:
        self._follow(event.value)

    def _follow(self, layer: Any) -> None:
        if (origin := origin_of(layer)) and origin.file:
            self.file.value = origin.file.path
            self.options.show({**origin.file.options, **origin.file.guesses})
            heading = guessed(origin.file.guesses) or "How the file is read"
            self.section.setText(heading.replace("&", "&&"))
            axes = origin.scan.axes if origin.scan else origin.upright.axes
            self.options.controls["axes"].native.setPlaceholderText(f"{axes}, slowest first")

    def _read(self) -> Turns[None]:
        path = Path(str(self.file.value))
        with self._status.showing_errors():
            contents = yield from awaited(partial(read_layers, str(path), **self.options.values()))
            for layer in list(self._viewer.layers):
                if (origin := origin_of(layer)) and origin.file and origin.file.path == path:
                    self._viewer.layers.remove(layer)
                    yield 1
            for each in contents:
                add_layer(self._viewer, each)
                yield 1
            self._viewer.reset_view()
