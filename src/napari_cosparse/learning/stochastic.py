"""The thesis's learner: geometric stochastic gradient descent (chapter 4)."""

import numpy as np
import scipy.linalg  # noqa: F401  # the kernel's BLAS, which a job can limit only once it is loaded

from napari_cosparse.kernels.dense import Measure
from napari_cosparse.kernels.stochastic import WINDOW, Objective, descend
from napari_cosparse.learning.learner import INTERVAL, Progression
from napari_cosparse.learning.training_set import TrainingSet
from napari_cosparse.model.operator import Operator
from napari_cosparse.model.penalties import plain
from napari_cosparse.options.learning import LearnOptions

EXACT_L1 = Measure(1e9, is_l1=True)


def stochastic_descent(
    start: Operator, training: TrainingSet, options: LearnOptions, generator: np.random.Generator
) -> Progression:
    """Algorithm 4.2, or without ``line_search`` 4.1."""
    count, batch = len(start.factors), options.batch or 1
    objective = Objective(
        count,
        EXACT_L1 if options.measure == "l1" else Measure(options.sparsity_slope),
        options.rank_weight or 0.0,
        options.coherence_weight or 0.0,
        options.form != "separable",
    )
    factors = (*map(plain, start.factors), *(np.ones((1, 1)) for _ in range(3 - count)))
    recent, done = np.zeros(WINDOW * options.line_search), 0
    step = first_step = options.step or 0.0
    for chunk in training.chunks(INTERVAL * batch, generator):
        patches = chunk[: ((options.iterations or 0) - done) * batch]
        factors, step = descend(factors, patches, batch, objective, step, first_step, recent, done)
        if len(patches) >= batch:
            done += len(patches) // batch
            yield done, factors[:count]
    return "the stream of patches ended"
