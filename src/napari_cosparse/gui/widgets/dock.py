"""What all docks share: a scrolling column, lists of layers, and a clean end."""

from collections.abc import Callable
from typing import Any

from magicgui import widgets
from qtpy.QtCore import QEvent, QSize, Signal
from qtpy.QtGui import QShowEvent
from qtpy.QtWidgets import QDockWidget, QFrame, QMainWindow, QScrollArea, QVBoxLayout, QWidget

from napari_cosparse.gui.layers.origin import is_original
from napari_cosparse.gui.running.tasks import Task, Turns
from napari_cosparse.gui.widgets.canvas import equip_canvas

PLUGIN = "napari-cosparse"


class Dock(QScrollArea):
    """A column of controls that scrolls when the window is too low for it."""

    closing = Signal()

    def __init__(self, viewer: Any) -> None:
        super().__init__()
        # napari hands plugins a proxy, whose layers are not identical to the viewer's own.
        self.viewer = getattr(viewer, "__wrapped__", viewer)
        self._subscriptions: list[tuple[Any, Callable[..., None]]] = []
        self._layer_lists: list[Any] = []
        self._was_shown = False
        self.setWidget(QWidget())
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumWidth(400)
        self.column = QVBoxLayout(self.widget())
        self.column.setContentsMargins(6, 4, 6, 4)
        events = self.viewer.layers.events
        for event in events.inserted, events.removed, events.renamed:
            self.subscribe(event, self.reset_choices)

    def subscribe(self, event: Any, listener: Callable[..., None]) -> None:
        """Listen to one of napari's events until the dock closes."""
        if (event, listener) not in self._subscriptions:
            event.connect(listener)
            self._subscriptions.append((event, listener))

    def layer_list(
        self, label: str, tip: str, accepts: Callable[[Any], object], first: str | None = None
    ) -> Any:
        """A choice among the viewer's layers, after an entry ``first`` for none.

        What the user opened comes before what the docks made, and the newest first.
        """

        def choices(_: Any) -> list[tuple[str, Any]]:
            ranked = sorted(self.viewer.layers, key=is_original)[::-1]
            layers = [(each.name, each) for each in ranked if accepts(each)]
            return [(first, False), *layers] if first else layers

        self._layer_lists.append(widgets.ComboBox(label=label, tooltip=tip, choices=choices))
        return self._layer_lists[-1]

    def reset_choices(self, _: Any = None) -> None:
        """Bring the lists of layers up to date. Each signals only if its choice has changed."""
        for choice in self._layer_lists:
            before = choice.value
            with choice.changed.blocked():
                choice.reset_choices()
                if before in choice.choices:
                    choice.value = before
            if choice.value is not before:
                choice.changed.emit(choice.value)

    def shut_down(self) -> None:
        """Let go of the viewer and end the dock's tasks."""
        self.closing.emit()
        for task in self.findChildren(Task):
            task.cancel()
        for event, listener in self._subscriptions:
            event.disconnect(listener)
        self._subscriptions.clear()

    def event(self, event: QEvent) -> bool:
        """Shut down on closing; napari closes a dock by taking away its parent."""
        is_orphan = event.type() == QEvent.Type.ParentChange and self.parent() is None
        if is_orphan or event.type() in (QEvent.Type.Close, QEvent.Type.DeferredDelete):
            self.shut_down()
        return bool(super().event(event))

    def showEvent(self, event: QShowEvent) -> None:  # noqa: N802
        """Only now is the dock in the window."""
        super().showEvent(event)
        equip_canvas(self.viewer, self.window())
        if not self._was_shown:
            self._was_shown = True
            Task(self).start(self._join_tabs())
        elif not event.spontaneous():  # the Plugins menu would bring it back behind the others
            self.parent().raise_()

    @property
    def is_in_front(self) -> bool:
        """Whether the dock is on screen, not behind another's tab."""
        return not self.visibleRegion().isEmpty()

    def _join_tabs(self) -> Turns[None]:
        """The Plugins menu stacks docks, which leaves none of them room."""
        frame, window = self.parent(), self.window()
        if not (isinstance(frame, QDockWidget) and isinstance(window, QMainWindow)):
            return
        frame.setWindowTitle(frame.windowTitle().removesuffix(f" ({PLUGIN})"))
        area, tabs = window.dockWidgetArea(frame), window.tabifiedDockWidgets(frame)
        for other in (dock.parent() for dock in window.findChildren(Dock) if dock is not self):
            is_docked = (
                isinstance(other, QDockWidget) and other.isVisible() and not other.isFloating()
            )
            if not tabs and is_docked and window.dockWidgetArea(other) == area:
                window.tabifyDockWidget(other, frame)
                yield 0
                frame.raise_()
                return

    def sizeHint(self) -> QSize:  # noqa: N802
        """Ask for room for the whole column."""
        return QSize(self.minimumWidth(), self.widget().sizeHint().height())


def inserted_by(event: Any) -> Any:
    """The layer that an event of the layer list added, or None."""
    return event.value if getattr(event, "type", "") == "inserted" else None


def open_dock(viewer: Any, name: str) -> Any:
    """Show one of the plugin's docks, on a tab in front of the others."""
    frame, dock = viewer.window.add_plugin_dock_widget(PLUGIN, name, tabify=True)
    frame.show()
    frame.raise_()
    return dock
