"""The default solver: accelerated proximal gradient steps under a steadily steeper measure.

A gentle slope makes the problem nearly convex and removes the coarse aliasing; raising it admits
ever fainter detail, and at last noise. Samples that are held out tell when that is. Each step
costs one pass of the prior and one transform each way.
"""

from collections.abc import Sequence

import numpy as np

from napari_cosparse.kernels.vectors import extrapolate
from napari_cosparse.priors.term import PriorTerm
from napari_cosparse.solvers.data_term import DataTerm
from napari_cosparse.solvers.schedule import Schedule
from napari_cosparse.solvers.steps import Solver, Step

STEP = 1.3  # with momentum, steps stay stable up to 4/3
MOST_MOMENTUM = 0.96
HELD_OUT_SHARE, HELD_OUT_MOST = 0.025, 20_000


def continuation(
    data: DataTerm, prior: Sequence[PriorTerm], schedule: Schedule, *, seed: int = 0
) -> Solver:
    """Minimise the prior's cost plus the misfit over a slack, adapting the prior on the way."""
    generator = np.random.default_rng(seed)
    seen = data
    if schedule.settling:
        seen = data.holding_out(min(HELD_OUT_SHARE, HELD_OUT_MOST / data.sample_count), generator)
    momentum = min(1 / (1 + schedule.growth), MOST_MOMENTUM)
    image, terms, rising = seen.start, tuple(prior), schedule.rising
    ahead, moved = image.copy(), image.copy()
    errors: list[float | None] = []
    index, reason = 0, "reached the last slope"

    while index < rising + schedule.settling:
        slope = schedule.slope(min(index, rising - 1))
        # The first step shows the starting filters at work, and gives a viewer its first frame.
        if index:
            terms = tuple(term.adapted(image, slope, generator) for term in terms)
            seen.refine(image, index)
        in_use = tuple(term for term in terms if term.weight)
        total = sum(term.weight for term in in_use)
        sparsity = sum(
            term.weight / total * term.descend(ahead, slope, STEP * term.weight / total, moved)
            for term in in_use
        )
        pull = (seen if index < rising else data).pull(moved, schedule.slack(slope) / STEP)
        # Momentum would carry the jump of the returning samples too far.
        extrapolate(pull.image, image, 0 if index in (0, rising) else momentum, ahead, moved)
        image, index = pull.image, index + 1

        if index <= rising:
            errors.append(pull.held_out_error)
        if index < rising and schedule.has_peaked(errors):
            rising, reason = index, "a steeper slope no longer lowered the held-out error"
        steps = rising + schedule.settling
        found = {"sparsity_slope": slope, "iterations": steps} if index == steps else {}
        cost = (sparsity + pull.misfit / STEP) / image.size
        yield Step(index, steps, cost, in_use, image, errors[-1], found)
    return reason
