"""What all learners share: their interface, and when to stop."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

import numpy as np

from napari_cosparse.arrays import Matrix
from napari_cosparse.kernels.dense import Measure
from napari_cosparse.learning.training_set import TrainingSet
from napari_cosparse.model.dense import sparsity_of_patches
from napari_cosparse.model.operator import Operator
from napari_cosparse.options.learning import LearnOptions

INTERVAL = 25  # iterations from one report to the next
MEMORY = 500  # iterations that the stopping rule looks back over, l of thesis (4.16)

# A learner yields its count of iterations and its factors, and may return why it cannot go on.
Progression = Generator[tuple[int, Sequence[Matrix]], None, str]
Learner = Callable[[Operator, TrainingSet, LearnOptions, np.random.Generator], Progression]


class Lesson(NamedTuple):
    """A learner's state."""

    iteration: int
    operator: Operator
    sparsity: float  # of the validation patches


def validated(
    learner: Learner, start: Operator, training: TrainingSet, options: LearnOptions
) -> Generator[Lesson, None, str]:
    """Run a learner until the validation sparsity settles, thesis (4.16)."""

    def lesson(iteration: int, factors: Sequence[Matrix]) -> Lesson:
        operator = start.with_factors(factors)
        measure = Measure(options.sparsity_slope)
        found = sparsity_of_patches(
            operator.factors, training.validation, measure, for_factors=False
        )
        return Lesson(iteration, operator, found.value)

    steps = learner(start, training, options, np.random.default_rng(options.seed))
    recent: deque[float] = deque(maxlen=MEMORY // INTERVAL)
    current = lesson(0, start.factors)
    while True:
        yield current
        if len(recent) == recent.maxlen:
            average = sum(recent) / len(recent)
            if abs(current.sparsity - average) < (options.tolerance or 0) * average:
                return "the validation sparsity settled"
        if current.iteration >= (options.iterations or 0):
            return "reached the iteration limit"
        recent.append(current.sparsity)
        try:
            current = lesson(*next(steps))
        except StopIteration as stop:
            return stop.value


def intervals(iterations: int | None) -> list[range]:
    """The iterations between one report and the next."""
    total = iterations or 0
    return [range(first, min(first + INTERVAL, total)) for first in range(0, total, INTERVAL)]
