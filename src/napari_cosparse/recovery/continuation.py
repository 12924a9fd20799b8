"""The default solver: accelerated proximal gradient steps under a steadily steeper measure.

A gentle slope makes the problem nearly convex and removes the coarse aliasing; raising it admits
ever fainter detail. Each step costs one pass of the prior and one transform each way. Every few
steps the filters are refitted to the image so far.
"""

from collections.abc import Sequence

import numpy as np

from napari_cosparse.kernels.vectors import extrapolate
from napari_cosparse.recovery.data_term import DataTerm
from napari_cosparse.recovery.prior import PriorTerm
from napari_cosparse.recovery.steps import Solver, Step

FIRST_SLOPE = 300.0
STEP = 1.3  # with momentum, steps stay stable up to 4/3
LEARNING_ROUNDS = 6


def continuation(
    data: DataTerm,
    prior: Sequence[PriorTerm],
    *,
    last_slope: float,
    last_slack: float,
    iterations: int,
    adapt: bool,
    seed: int,
) -> Solver:
    """Minimise the prior's cost plus the misfit over a slack, which grows with the slope."""
    generator = np.random.default_rng(seed)
    slopes = np.geomspace(min(FIRST_SLOPE, last_slope / 10), last_slope, iterations).tolist()
    momentum = iterations / (iterations + 4.5)
    learning_interval = max(iterations // LEARNING_ROUNDS, 1)
    image, terms = data.start, tuple(prior)
    ahead, moved = image.copy(), image.copy()

    for index, slope in enumerate(slopes):
        # The first step shows the starting filters at work, and gives a viewer its first frame.
        if adapt and index and (index - 1) % learning_interval == 0:
            terms = tuple(term.adapted(image, slope, generator) for term in terms)
        sparsity = sum(term.descend(ahead, slope, STEP / len(terms), moved) for term in terms)
        misfit, following = data.pull(moved, last_slack * slope / last_slope / STEP)
        extrapolate(following, image, momentum if index else 0, ahead, moved)
        image = following
        cost = (sparsity / len(terms) + misfit / STEP) / image.size
        yield Step(index + 1, iterations, cost, terms, image)
    return "reached the last slope"
