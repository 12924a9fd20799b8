"""The Undersample dock's controls for the mask and the simulation."""

from typing import Any

from magicgui import widgets
from psygnal import Signal

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.gui.widgets.controls import control, value_of
from napari_cosparse.images.upright import VIEWS, Upright
from napari_cosparse.options.simulation import (
    DEFAULT_ACCELERATION,
    RADIAL_PATTERNS,
    SimulateOptions,
)

DECLARED = dict(SimulateOptions.declared())
FIRST_SPOKES = 32


class MaskControls:
    """Sliders and switches for :class:`SimulateOptions`, each enabled only where it counts."""

    changed = Signal()

    def __init__(self) -> None:
        def slider(kind: Any, name: str, **settings: Any) -> Any:
            made = kind(label=name.capitalize(), tooltip=DECLARED[name].help, **settings)
            made.native.setToolTip(made.tooltip)  # for its number box too
            return made

        self.pattern = control("pattern", DECLARED["pattern"])
        self.ask_by = widgets.ComboBox(
            label="Ask by",
            choices=["spokes", "acceleration"],
            tooltip="Set the number of spokes, or have it chosen to meet an acceleration.",
        )
        self.spokes = slider(widgets.Slider, "spokes", value=FIRST_SPOKES, min=1, max=200)
        self.acceleration = slider(
            widgets.FloatSlider, "acceleration", value=DEFAULT_ACCELERATION, min=1, max=20, step=0.1
        )
        self.encoded = widgets.ComboBox(
            label="Slices", tooltip="Transform slice by slice along this axis, or in 3D."
        )
        self.noise = slider(widgets.FloatSlider, "noise", value=0, max=0.2, step=0.005)
        self.real = widgets.CheckBox(
            text="Assume a real image", value=True, tooltip=DECLARED["real"].help
        )
        self.counts = control("spokes", DECLARED["spokes"])
        self.counts.label = "Spokes by slice"
        self.counts.native.setPlaceholderText("such as 25, 19, 17, 23, 21")
        self.coils = slider(widgets.SpinBox, "coils", value=1, min=1, max=DECLARED["coils"].most)
        self.phase = control("phase", DECLARED["phase"])
        self.true_radial = control("true_radial", DECLARED["true_radial"])
        self.seed = control("seed", DECLARED["seed"])

        self.everyday = [self.pattern, self.ask_by, self.spokes, self.acceleration]
        self.everyday += [self.encoded, self.noise, self.real]
        self.advanced = [self.coils, self.phase, self.true_radial, self.counts, self.seed]
        self._is_painted = self._is_complex = False
        for each in self.everyday + self.advanced:
            each.changed.connect(self._on_change)
        self._enable()

    def suit(self, upright: Upright, scan: Scan | None, *, is_complex: bool) -> None:
        """Offer what an image with these axes, or a measured scan, allows."""
        views = {direction: view for view, direction in VIEWS.items()}
        choices = [("in the plane of y and x", "yx")]
        if scan is not None:
            choices = [("as scanned", scan.encoded)]
        elif "z" in upright.axes:
            names = {
                a: f"along {a} ({views[upright.label(a)]})"
                if upright.geometry.space
                else f"along {a}"
                for a in "zyx"
            }
            choices = [(names[axis], "zyx".replace(axis, "")) for axis in "zyx"]
            choices.append(("none: a 3D scan", "zyx"))
        with self.changed.blocked():
            self.encoded.choices = []  # magicgui would keep the old order
            self.encoded.choices = choices
            self._is_complex = is_complex or scan is not None
            self.real.value = not self._is_complex
            self.coils.enabled = self.phase.enabled = scan is None
        self._enable()

    def use_painted_mask(self, is_painted: bool) -> None:
        """Grey out what a painted mask has no use for."""
        self._is_painted = is_painted
        self._enable()

    def values(self) -> dict[str, Any]:
        """The keywords for :func:`simulate`."""
        values = {
            "encoded": self.encoded.value if self.encoded.enabled else "zyx",
            "noise": self.noise.value,
            "real": self.real.value and self.real.enabled,
            "coils": self.coils.value if self.coils.enabled else 1,
            "phase": self.phase.value and self.phase.enabled,
            "true_radial": self.true_radial.value and self.true_radial.enabled,
            "seed": value_of(self.seed, DECLARED["seed"]),
        }
        if not self._is_painted:
            values["pattern"] = self.pattern.value if self.pattern.enabled else "radial"
            if self.acceleration.enabled:
                values["acceleration"] = self.acceleration.value
            else:
                counts = value_of(self.counts, DECLARED["spokes"])
                values["spokes"] = self.spokes.value if counts is None else counts
        return values

    def _on_change(self) -> None:
        self._enable()
        self.changed.emit()

    def _enable(self) -> None:
        generated = self.true_radial.enabled = not self._is_painted
        on_grid = self.pattern.enabled = generated and not self.true_radial.value
        is_3d = on_grid and self.pattern.value == "radial-3d"
        self.real.enabled = not (self._is_complex or self.phase.value or self.coils.value > 1)
        self.ask_by.enabled = generated and (not on_grid or self.pattern.value in RADIAL_PATTERNS)
        by_spokes = self.counts.enabled = self.ask_by.enabled and self.ask_by.value == "spokes"
        self.spokes.enabled = by_spokes and not self.counts.value.strip()
        self.spokes.max = 10_000 if is_3d else 200
        self.acceleration.enabled = generated and not by_spokes
        self.encoded.enabled = not is_3d
        for each in self.pattern, self.ask_by, self.spokes, self.acceleration:
            if each.native.parent() is not None:  # showing it before would open a window
                each.visible = each.enabled
