"""magicgui controls, made from the declarations in ``options``."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from magicgui import widgets
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QComboBox, QFileDialog, QHBoxLayout, QLabel, QWidget
from superqt import QCollapsible

from napari_cosparse.errors import InputError
from napari_cosparse.gui.running.tasks import sentence
from napari_cosparse.options.declaration import Option, Options

AUTOMATIC = "automatic"


class StatusLine(QLabel):
    """Wrapped, selectable text. It is never read as markup: it may hold users' names."""

    def __init__(self, lines: int) -> None:
        super().__init__()
        self._remark = ""
        self.setWordWrap(True)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setMinimumHeight(lines * self.fontMetrics().lineSpacing())

    def remark(self, text: str) -> None:
        """Add a line to what is said, in place of any earlier remark."""
        kept = self.text().removesuffix(self._remark).rstrip()
        self._remark = text
        self.setText(f"{kept}\n{text}".lstrip())

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """End the block at any error, and say here what went wrong."""
        try:
            yield
        except Exception as error:
            self.setText(sentence(error))


class OptionControls:
    """A control for each of a job's settings."""

    def __init__(self, options: type[Options]) -> None:
        self._declared = dict(options.declared())
        self.controls = {name: control(name, option) for name, option in self._declared.items()}

    def group(self, *, advanced: bool) -> list[Any]:
        """The everyday controls, or those that are folded away. A GPU is offered with CuPy."""
        offered = (name for name in self.controls if name != "device" or find_spec("cupy"))
        return [
            self.controls[name] for name in offered if self._declared[name].advanced == advanced
        ]

    def values(self) -> dict[str, Any]:
        """The settings as keywords."""
        return {name: value_of(c, self._declared[name]) for name, c in self.controls.items()}

    def changes(self) -> dict[str, Any]:
        """Those of them that differ from their defaults."""
        return {k: v for k, v in self.values().items() if v != self._declared[k].default}

    def show(self, values: Mapping[str, Any]) -> None:
        """Set the controls to these values, and the others to their defaults."""
        for name, each in self.controls.items():
            value = values.get(name, self._declared[name].default)
            if isinstance(each, widgets.ComboBox):
                each.value = AUTOMATIC if value is None else value
            elif isinstance(each, widgets.CheckBox):
                each.value = value
            else:
                words = value if isinstance(value, list | tuple) else [value]
                getattr(each, "line_edit", each).value = (
                    "" if value is None else " ".join(map(str, words))
                )


def control(name: str, option: Option) -> Any:
    """The control for one setting. Typed numbers may be left empty, for automatic."""
    common: dict[str, Any] = {
        "name": name,
        "label": name.replace("_", " ").capitalize(),
        "tooltip": option.help,
    }
    if option.choices or (option.kind is bool and option.default is None):
        named: list[tuple[str, Any]] = [(c, c) for c in option.choices] or [
            ("yes", True),
            ("no", False),
        ]
        choices = [(AUTOMATIC, AUTOMATIC)] * (option.default is None) + named
        return widgets.ComboBox(choices=choices, value=option.default or AUTOMATIC, **common)
    if option.kind is bool:
        return widgets.CheckBox(value=option.default, **common)
    if option.kind is Path:
        chooser = widgets.FileEdit(**common)
        chooser.native.setToolTip(option.help)
        return chooser
    box = widgets.LineEdit(**common)
    box.native.setPlaceholderText(AUTOMATIC if option.default is None else str(option.default))
    return box


def value_of(source: Any, option: Option) -> Any:
    """The value that a control from :func:`control` stands for."""
    if isinstance(source, widgets.FileEdit):
        return source.value if source.line_edit.value.strip() else None
    if not isinstance(source, widgets.LineEdit):
        return None if source.value == AUTOMATIC else source.value
    words = source.value.replace(",", " ").split() if option.several else source.value.split()
    try:
        values = [option.kind(word) for word in words] or [option.default]
    except ValueError:
        wanted = "whole numbers" if option.kind is int else "a number such as 0.5"
        raise InputError(f"{source.label} needs {wanted}, not {source.value!r}.") from None
    return values[0] if len(values) == 1 else values


def button(text: str, tip: str, action: Callable[[], object]) -> Any:
    """A push button."""
    made = widgets.PushButton(text=text, tooltip=tip)
    made.native.clicked.connect(lambda: action())
    return made


def file_button(
    status: StatusLine,
    text: str,
    tip: str,
    kinds: str,
    action: Callable[[Path], None],
    save_as: str | None = None,
) -> Any:
    """A button that asks for a file to open, or to save under a suggested name, and acts on it."""

    def ask() -> None:
        dialog = QFileDialog.getSaveFileName if save_as else QFileDialog.getOpenFileName
        if name := dialog(status, tip, save_as or "", kinds)[0]:
            with status.showing_errors():
                action(Path(name))
                status.remark(f"{'Wrote' if save_as else 'Read'} {name}")

    return button(text, tip, ask)


def row(controls: Iterable[Any]) -> QHBoxLayout:
    """Controls side by side."""
    layout = QHBoxLayout()
    for each in controls:
        layout.addWidget(each.native)
    return layout


def form(controls: Iterable[Any]) -> Any:
    """Labelled controls, one under the other."""
    container: Any = widgets.Container(widgets=list(controls))
    labels = container.native.findChildren(QLabel)
    width = max((label.sizeHint().width() for label in labels), default=0)
    container.native.setStyleSheet(
        f"QLabel {{ min-width: {width * 5 // 4}px }}"
    )  # the theme's font is wider
    container.margins = (0, 0, 0, 0)
    for box in container.native.findChildren(QComboBox):  # long names must not widen the dock
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return container


def folded(title: str, tip: str, content: QWidget) -> Any:
    """A section that opens on a click."""
    section = QCollapsible(title)
    section.setDuration(0)
    section.toggleButton().setToolTip(tip)
    section.layout().setContentsMargins(0, 0, 0, 0)
    section.addWidget(content)
    return section
