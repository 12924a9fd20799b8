"""Running a solver to its end, and what a finished job hands back."""

import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.images.geometry import Geometry
from napari_cosparse.images.volume import Volume
from napari_cosparse.model.operator import Operator
from napari_cosparse.priors.term import PriorTerm
from napari_cosparse.solvers.steps import Output, Progress, Solver

WORSE_THAN_NOTHING = 1.1  # zeros would score 1, and so would anything on pure noise
BAD_FIT = ", which is worse than no prediction: check the axes, mask and coil maps"
STOPPED, INTERRUPTED = "stopped early on request", "interrupted, so unfinished"


class Record(NamedTuple):
    """One line of a run's history."""

    iteration: int
    cost: float
    seconds: float


@dataclass(frozen=True, eq=False)
class Result:
    """A recovered image and how it came about.

    Attributes
    ----------
    image
        In the input's units and on its grid: float32, or complex64 for a complex problem.
    operator
        The learned image-wide filters, if the method has any.
    prior
        Every term of the prior in use, that operator's included.
    history
        The cost and the time at each step.
    stop_reason
        Why the solver ended.
    settings
        Every value used, the automatic ones too.
    axes, geometry
        The image's axes, and where its voxels lie.
    notes
        What was done to the coils.
    maps
        The sensitivities of the virtual coils, set after set, if there are several coils.
    reading
        The scan's file, and the settings that it was read with.
    held_out_error
        How well the image predicted samples that it had not seen: the error's norm over theirs.
    requested
        The settings that were asked for, which unlike the automatic ones suit other scans too.
    source_type
        The data type of the image that was restored.
    """

    image: Array = field(repr=False)
    operator: Operator | None
    prior: tuple[PriorTerm, ...] = field(repr=False)
    history: tuple[Record, ...] = field(repr=False)
    stop_reason: str
    settings: dict[str, Any]
    axes: str
    geometry: Geometry = field(repr=False)
    notes: tuple[str, ...]
    maps: Volume | None = field(repr=False)
    reading: Mapping[str, Any]
    held_out_error: float | None = None
    requested: Mapping[str, Any] = field(default_factory=dict)
    source_type: Any = None

    @property
    def summary(self) -> str:
        """A sentence on how the run went."""
        last = self.history[-1]
        ending = f"Step {last.iteration} after {last.seconds:.1f} s: {self.stop_reason}."
        choices = []
        if self.held_out_error is not None:
            verdict = ", noise included" if self.held_out_error < WORSE_THAN_NOTHING else BAD_FIT
            choices.append(f"Held-out error {100 * self.held_out_error:.1f} %{verdict}.")
        if "real" in self.settings and (slope := self.settings.get("sparsity_slope")):
            names = "; ".join(term.name for term in self.prior)
            level = self.settings["noise_level"]
            is_rounding = level < 1e-6 * float(np.abs(self.image).max())
            noise = "no noise found" if is_rounding else f"noise {level:.2g}"
            choices.append(f"Slope {slope:,.0f}, {noise}. Prior: {names}.")
        return " ".join([ending, *choices, *self.notes])

    @property
    def is_finished(self) -> bool:
        """Whether the solver ended by itself."""
        return self.stop_reason not in (STOPPED, INTERRUPTED)

    @property
    def volume(self) -> Volume:
        """The image with its axes and geometry."""
        return Volume(self.image, self.axes, self.geometry)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the unfinished ``result``, and the file that it is ``kept_in``, if any."""

    def __init__(self, result: Result, kept_in: Path | None = None) -> None:
        super().__init__()
        self.result, self.kept_in = result, kept_in


def drain(
    solver: Solver,
    progress: Progress | None,
    settings: dict[str, Any],
    output: Output,
    asked: Mapping[str, Any],
) -> Result:
    """Run a solver to its end, or until ``progress`` raises StopIteration."""
    history = []
    started = time.perf_counter()
    with closing(solver):
        try:
            while True:
                step = replace(next(solver), output=output)
                history.append(Record(step.iteration, step.cost, time.perf_counter() - started))
                if progress:
                    progress(step)
        except StopIteration as stop:
            reason = stop.value or STOPPED
        except KeyboardInterrupt:
            if not history:
                raise
            reason = INTERRUPTED
    result = Result(
        step.image,
        step.operator,
        step.prior,
        tuple(history),
        reason,
        settings | dict(step.found),
        output.axes,
        output.geometry,
        output.notes,
        output.maps(),
        output.reading,
        step.held_out_error,
        {name: value for name, value in settings.items() if asked.get(name) is not None},
        output.source_type,
    )
    if reason == INTERRUPTED:
        raise Interrupted(result)
    return result
