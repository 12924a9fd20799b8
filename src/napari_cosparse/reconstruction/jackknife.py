"""How much an image hangs on which samples happened to be measured."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import scipy

from napari_cosparse.arrays import Array
from napari_cosparse.machine.devices import on_host
from napari_cosparse.solvers.data_term import DataTerm
from napari_cosparse.solvers.steps import Solver

RESAMPLES = 6
LEFT_OUT = 0.2
SMOOTHING = 1.0  # pixels; a spread from so few runs is itself noisy


def spread(
    data: DataTerm,
    solver: Callable[[DataTerm], Solver],
    finish: Callable[[Array], Array],
    seed: int,
) -> Solver:
    """Solve from all samples, then without random shares of them. Steps show the RMS change."""
    generator = np.random.default_rng(seed)
    whole = energy = shown = np.zeros_like(finish(on_host(data.start)), np.float32)
    done = 0
    for run in range(RESAMPLES + 1):
        for step in solver(data.holding_out(LEFT_OUT, generator) if run else data):
            total = done + step.total * (RESAMPLES + 1 - run)
            if step.iteration < step.total:
                yield replace(step, iteration=done + step.iteration, total=total, unit_image=shown)
        done += step.iteration
        if run:
            energy = energy + np.abs(finish(on_host(step.unit_image)) - whole) ** 2
            shown = np.sqrt(scipy.ndimage.gaussian_filter(energy, SMOOTHING, axes=(-2, -1)))
            shown *= math.sqrt((1 - LEFT_OUT) / LEFT_OUT / run)  # the jackknife's factor
        else:
            whole = finish(on_host(step.unit_image))
        yield replace(step, iteration=done, total=total, unit_image=shown, found={})
    return f"compared {RESAMPLES} runs that each left out {LEFT_OUT:.0%} of the samples"
