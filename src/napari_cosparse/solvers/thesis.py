"""Blind reconstruction as published: the cost (6.7), minimised over filters and image at once."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from napari_cosparse.kernels.vectors import inner_product
from napari_cosparse.learning.descent import Parts, Problem, conjugate_gradients
from napari_cosparse.model.manifolds import Euclidean, Manifold, Oblique
from napari_cosparse.model.penalties import add_penalties
from napari_cosparse.priors.analysis import AnalysisTerm
from napari_cosparse.solvers.data_term import DataTerm
from napari_cosparse.solvers.steps import Solver, Step

FIRST_STEP = 1e-3
GRADIENT_TOLERANCE = 1e-7  # delta of (6.15), as set for MRI
THESIS_VOXELS = 5 * 128 * 128


def joint_problem(
    data: DataTerm,
    term: AnalysisTerm,
    slope: float,
    data_weight: float,
    unit: float,
    *,
    adapt: bool,
) -> Problem:
    """The cost (6.7) of (image / unit, *factors); without ``adapt``, of the image alone."""

    def cost(point: Parts) -> tuple[float, Parts]:
        image, learned = point[0] * unit, point[1:]
        weight = data_weight / data.sample_count
        misfit, gradient = data.misfit(image)
        gradient *= weight
        factors = learned or term.operator.factors
        sparsity = term.sparsity(factors, image, slope, gradient=gradient, for_factors=adapt)
        value, for_factors = add_penalties(
            *sparsity, learned, term.rank_weight, term.coherence_weight
        )
        return value + weight * misfit, [gradient * unit, *for_factors]

    spheres: Sequence[Manifold] = [Oblique()] * len(term.operator.factors) if adapt else []
    return Problem(cost, [Euclidean(), *spheres])


def joint_descent(
    data: DataTerm,
    term: AnalysisTerm,
    *,
    slope: float,
    data_weight: float,
    iterations: int,
    adapt: bool,
) -> Solver:
    """Algorithm 6.1, from the zero-filled image."""
    # One step size serves filters and image, but the cost is a mean over voxels and so far
    # flatter in the image. In this unit the two move at a like pace, whatever the image's size.
    size_ratio = math.sqrt(data.start.size / THESIS_VOXELS)
    unit = 10 * size_ratio
    problem = joint_problem(data, term, slope, data_weight, unit, adapt=adapt)
    start = [data.start / unit, *(term.operator.factors if adapt else ())]
    iterates = islice(conjugate_gradients(problem, start, FIRST_STEP), iterations + 1)
    for index, ((image, *factors), cost, gradient) in enumerate(iterates):
        if adapt:
            term = replace(term, operator=term.operator.with_factors(factors))
        yield Step(index, iterations, cost, (term,), image * unit)
        # As printed, (6.15) would stop a large volume before its first step.
        norm = math.sqrt(inner_product(gradient[0], gradient[0])) / unit
        if norm * size_ratio / THESIS_VOXELS < GRADIENT_TOLERANCE:
            return "the image's gradient fell below the tolerance"
    return "reached the iteration limit" if index == iterations else "no step lowered the cost"
