"""Preparing a job's steps for display, on the job's own thread."""

import time
from dataclasses import replace
from typing import Any, NamedTuple

from napari_cosparse.acquisition.upright import Upright
from napari_cosparse.evaluation.metrics import ERROR_RANGE, error_map, peak_of, psnr
from napari_cosparse.gui.layers import Array, LayerData, Origin, image_layer
from napari_cosparse.recovery.prior import PriorTerm
from napari_cosparse.recovery.steps import Step

PREPARATION_SHARE = 0.08  # of a job's time, at most


class Frame(NamedTuple):
    """Everything that is drawn for one step."""

    step: Step
    first_prior: tuple[PriorTerm, ...]
    layers: dict[str, LayerData]
    curves: dict[str, dict[int, float]]  # by title and step, the most telling first


class Recorder:
    """Notes every step's cost, and makes frames as often as it can without slowing the job."""

    def __init__(self, name: str, reference: Array | None, look: dict[str, Any]) -> None:
        self.frame: Frame | None = None
        self._name, self._reference, self._look = name, reference, look
        self._peak = 0.0
        self._step: Step | None = None
        self._costs: dict[int, float] = {}
        self._psnrs: dict[int, float] = {}
        self._held_out: dict[int, float] = {}
        self._due = 0.0

    def note(self, step: Step) -> None:
        """Take note of a step."""
        self._step = step
        self._costs[step.iteration] = step.cost
        if step.held_out_error is not None:
            self._held_out[step.iteration] = 100 * step.held_out_error
        if time.perf_counter() >= self._due:
            self.catch_up()

    def catch_up(self) -> None:
        """Make the frame of the newest step, unless it has one."""
        step, reference = self._step, self._reference
        if step is None or (self.frame and self.frame.step is step):
            return
        started = time.perf_counter()
        origin = Origin(Upright(step.output.axes, step.output.geometry))
        layers = {"image": image_layer(step.image, origin, self._name, **self._look)}
        if reference is not None:
            errors = error_map(step.image, reference)
            self._peak = self._peak or peak_of(reference)
            self._psnrs[step.iteration] = psnr(errors, self._peak)
            white = layers["image"].settings["contrast_limits"][1]
            layers["error"] = image_layer(
                errors,
                replace(origin, is_derived=True),
                f"{self._name} error",
                colormap="inferno",
                contrast_limits=(0, ERROR_RANGE * white),
            )
        first_cost = next(iter(self._costs.values())) or 1
        curves = {
            "Cost": {index: cost / first_cost for index, cost in self._costs.items()},
            "PSNR (dB)": dict(self._psnrs),
            "Held-out error (%)": dict(self._held_out),
        }
        first = self.frame.first_prior if self.frame else step.prior
        self.frame = Frame(step, first, layers, {k: v for k, v in curves.items() if v})
        self._due = started + (time.perf_counter() - started) / PREPARATION_SHARE
