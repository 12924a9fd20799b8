"""Each restoration method's solver, for a data term on (images, planes, rows, columns)."""

import math
from dataclasses import replace

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.kernels.dense import Measure
from napari_cosparse.kernels.vectors import extrapolate, inner_product
from napari_cosparse.machine.devices import on_gpu
from napari_cosparse.model.dense import centred_sparsity
from napari_cosparse.model.operator import Operator, SeparableOperator
from napari_cosparse.options.restoration import RestoreOptions
from napari_cosparse.priors.analysis import AnalysisTerm
from napari_cosparse.priors.defaults import Shapes, stack_terms, wide_terms
from napari_cosparse.priors.term import PriorTerm
from napari_cosparse.restoration.collaborative import pass_count, passes
from napari_cosparse.restoration.layout import patch_depth
from napari_cosparse.restoration.pixel_term import PixelTerm
from napari_cosparse.solvers.continuation import continuation
from napari_cosparse.solvers.data_term import DataTerm
from napari_cosparse.solvers.schedule import Schedule
from napari_cosparse.solvers.steps import Solver, Step

PILOT_STEPS, PILOT_SLOPE, PILOT_SLACK = 16, 10.0, 20.0  # for noise of deviation 1
L1_WEIGHT = 1.25  # the thesis's tau, for noise of deviation 1 and one filter
L1_ROUNDING = 0.01
L1_STEPS = {"fast": 30, "normal": 80, "best": 300}


def denoising(noisy: Array, options: RestoreOptions, operator: Operator | None) -> Solver:
    """The default for unit Gaussian noise. Given filters make the first estimate."""
    terms: tuple[PriorTerm, ...] = ()
    done, pilot, depth = 0, None, patch_depth(noisy, 1)
    there = on_gpu(noisy) if options.device == "cuda" else noisy
    total = pass_count(options.effort, learns=options.adapt) if options.stacks else 1
    if operator or not options.stacks:
        operator = operator or SeparableOperator.dct((3, 4, 4) if depth > 1 else (7, 7))
        steps = options.iterations or PILOT_STEPS
        total += steps - 1
        schedule = Schedule(
            PILOT_SLOPE / 4, PILOT_SLOPE, steps, lambda slope: PILOT_SLACK * slope / PILOT_SLOPE
        )
        prior = wide_terms([operator], options, by_parts=True)
        data = PixelTerm(noisy, np.ones(noisy.shape, bool))
        data = data.on_gpu() if options.device == "cuda" else data
        for step in continuation(data, prior, schedule, seed=options.seed):
            done, pilot, terms = step.iteration, step.unit_image, step.prior
            yield replace(step, total=total, cost=_removed(pilot, there))
    if options.stacks:
        for image, term in passes(there, depth, options.effort, learns=options.adapt, pilot=pilot):
            done, terms = done + 1, (*terms[:1], term)
            yield Step(done, total, _removed(image, there), terms, image)
    return "finished the last pass"


def completion(
    data: DataTerm, schedule: Schedule, options: RestoreOptions, operator: Operator | None
) -> Solver:
    """The default for missing pixels and linear measurements: the reconstruction's own solver."""
    depth, sizes = patch_depth(data.start), data.start.shape
    taps = [[3, 4, 4]] if depth > 1 else [[5, 5]] if options.effort == "fast" else [[9, 9]]
    shapes = Shapes(taps, (-2, -1), -3, None, (2, 4, 4) if depth > 1 else (1, 8, 8))
    operators = [operator] if operator else [SeparableOperator.dct(each) for each in taps]
    prior: list[PriorTerm] = [*wide_terms(operators, options, by_parts=False)]
    if options.stacks:
        prior += stack_terms(sizes, shapes, options, schedule.first, by_parts=False)
    data = data.on_gpu() if options.device == "cuda" else data
    return continuation(data, prior, schedule, seed=options.seed)


def l1_denoising(noisy: Array, options: RestoreOptions, operator: Operator | None) -> Solver:
    """Thesis (4.21) on centred patches, by Nesterov's method with the l1 norm slightly rounded."""
    operator = operator or SeparableOperator.dct((7, 7), (10, 10))
    weight = L1_WEIGHT / math.prod(operator.filters) / (options.data_weight or 1)
    term = AnalysisTerm(operator, 0, 0, centres=True)
    curvature = 1 + weight * term.gain / L1_ROUNDING
    momentum = (math.sqrt(curvature) - 1) / (math.sqrt(curvature) + 1)
    measure, steps = (
        Measure(1 / L1_ROUNDING, is_l1=True),
        options.iterations or L1_STEPS[options.effort],
    )
    image, ahead = noisy, noisy.copy()
    prior = (term,)
    for index in range(steps):
        gradient = ahead - noisy
        cost = inner_product(gradient, gradient) / (2 * noisy.size)
        sparsity = centred_sparsity(
            operator.factors,
            operator.taps,
            ahead,
            measure,
            gradient=gradient,
            gradient_weight=weight * noisy.size,
        )
        following = ahead - gradient / curvature
        extrapolate(following, image, momentum, ahead, ahead)
        image = following
        yield Step(index + 1, steps, cost + weight * sparsity.value, prior, image)
    return "reached the iteration limit"


def _removed(image: Array, noisy: Array) -> float:
    gaps = image - noisy
    return inner_product(gaps, gaps) / (noisy.nbytes / 4)
