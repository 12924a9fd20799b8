"""Preparing a job's steps for display, on the job's own thread."""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.gui.layers.contents import LayerData, colour_layer, filter_layer, image_layer
from napari_cosparse.gui.layers.origin import Origin, Reconstruction
from napari_cosparse.images.upright import Upright
from napari_cosparse.priors.term import PriorTerm
from napari_cosparse.scoring.metrics import ERROR_RANGE, error_map, peak_of, psnr
from napari_cosparse.solvers.steps import Step

FRAME_INTERVAL = 0.2  # seconds, at least
FRAME_SHARE = 0.06  # of a job's time, at most, goes into preparing and drawing frames


class Look:
    """How a job's image becomes a layer: ``like`` another, or with settings of its own."""

    def __init__(
        self,
        name: str,
        like: Any = None,
        width: float = 0,
        of: Reconstruction | None = None,
        **settings: Any,
    ) -> None:
        self._of = of
        self.name, self._width, self._settings = name, width, settings
        self._colour_type = like.dtype if like is not None and like.rgb else None
        if like is not None:
            names = "colormap", "contrast_limits", "gamma"
            self._settings |= {name: getattr(like, name) for name in names}

    def layer(self, step: Step) -> LayerData:
        """The layer for a step."""
        if step.output.is_filters and step.operator:
            return filter_layer(step.operator, self.name, self._width)
        origin = Origin(
            Upright(step.output.axes, step.output.geometry), is_made=True, reconstruction=self._of
        )
        if self._colour_type is not None:
            is_whole = self._colour_type.kind != "f"
            top = np.iinfo(self._colour_type).max if is_whole else np.inf
            pixels = np.clip(step.image + is_whole / 2, 0, top).astype(self._colour_type)
            return colour_layer(pixels, origin, self.name)
        return image_layer(step.image, origin, self.name, **self._settings)


class Frame(NamedTuple):
    """Everything that is drawn for one step."""

    step: Step
    first_prior: tuple[PriorTerm, ...]
    layers: dict[str, LayerData]
    curves: dict[str, dict[int, float]]  # by title and step, the most telling first


class Recorder:
    """Notes every step's cost, and makes frames as often as it can without slowing the job."""

    def __init__(self, look: Look, reference: Array | None, announce: Callable[[], None]) -> None:
        self.frame: Frame | None = None
        self.drawing_time = 0.0  # the window's, for the last frame
        self._announce = announce
        self._look, self._reference = look, reference
        self._peak = 0.0
        self._step: Step | None = None
        self._costs: dict[int, float] = {}
        self._psnrs: dict[int, float] = {}
        self._held_out: dict[int, float] = {}
        self._made_at, self._making_time = -math.inf, 0.0

    def note(self, step: Step) -> None:
        """Take note of a step."""
        self._step = step
        self._costs[step.iteration] = step.cost
        if step.held_out_error is not None:
            self._held_out[step.iteration] = 100 * step.held_out_error
        interval = max(FRAME_INTERVAL, (self._making_time + self.drawing_time) / FRAME_SHARE)
        if time.perf_counter() - self._made_at >= interval:
            self.catch_up()

    def catch_up(self) -> None:
        """Make the frame of the newest step, unless it has one."""
        step, reference = self._step, self._reference
        if step is None or (self.frame and self.frame.step is step):
            return
        started, busy = time.perf_counter(), time.thread_time()
        layers = {"image": self._look.layer(step)}
        if reference is not None:
            errors = error_map(step.image, reference)
            self._peak = self._peak or peak_of(reference)
            self._psnrs[step.iteration] = psnr(errors, self._peak)
            white = layers["image"].settings["contrast_limits"][1]
            layers["error"] = image_layer(
                errors,
                Origin(Upright(step.output.axes, step.output.geometry), is_derived=True),
                f"{self._look.name} error",
                colormap="inferno",
                contrast_limits=(0, ERROR_RANGE * white),
            )
        title = step.output.figure or "Cost"
        unit = 1 if step.output.figure else next(iter(self._costs.values())) or 1
        curves = {
            title: {index: cost / unit for index, cost in self._costs.items()},
            "PSNR (dB)": dict(self._psnrs),
            "Held-out error (%)": dict(self._held_out),
        }
        first = self.frame.first_prior if self.frame else step.prior
        self.frame = Frame(step, first, layers, {k: v for k, v in curves.items() if v})
        self._made_at, self._making_time = started, time.thread_time() - busy
        self._announce()
