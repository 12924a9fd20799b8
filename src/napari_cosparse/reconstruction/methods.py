"""Each reconstruction method's automatic settings, and the solver that it runs with them."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from napari_cosparse.model.operator import FullOperator, Operator
from napari_cosparse.options.reconstruction import ReconstructOptions as Options
from napari_cosparse.priors.analysis import AnalysisTerm
from napari_cosparse.priors.defaults import EFFORTS, stack_terms, wide_terms
from napari_cosparse.priors.term import PriorTerm
from napari_cosparse.priors.total_variation import TotalVariation
from napari_cosparse.reconstruction import baselines
from napari_cosparse.reconstruction.patch_shapes import first_operator, patch_shapes
from napari_cosparse.reconstruction.preparation import Prepared
from napari_cosparse.solvers.continuation import continuation
from napari_cosparse.solvers.data_term import DataTerm
from napari_cosparse.solvers.schedule import Schedule, noisy_slope
from napari_cosparse.solvers.steps import Solver
from napari_cosparse.solvers.thesis import joint_descent

# The options with their automatic values filled in, and the solver that they make of a data term.
Plan = tuple[Options, Callable[[DataTerm], Solver]]
Method = Callable[[Prepared, Options, Operator | None], Plan]

ITERATIONS = {
    "cosparse": {"fast": 32, "normal": 60, "best": 150},
    "thesis": {"fast": 150, "normal": 500, "best": 3000},
    "sense": {"fast": 10, "normal": 30, "best": 100},
    "tv": {"fast": 40, "normal": 80, "best": 300},
    "zero-filled": {"fast": 1, "normal": 1, "best": 1},
}
TV_SLOPE = 3e4


def plan(prepared: Prepared, options: Options, given: Operator | None) -> Plan:
    """The chosen method's solver, and the options that repeat its run."""
    level = options.noise_level
    if level is None:
        level = math.sqrt(prepared.data.noise_energy() / _energy_per_variance(prepared))
    iterations = options.iterations or ITERATIONS[options.method][options.effort]
    options = replace(options, noise_level=level, iterations=iterations)
    return METHODS[options.method](prepared, options, given)


def _cosparse(prepared: Prepared, options: Options, given: Operator | None) -> Plan:
    """Small square factors all over the image, and stacks of patches."""
    options = replace(options, start=options.start or "dct")
    shapes = patch_shapes(prepared, thrifty=options.effort == "fast")
    operator = given or first_operator(options, shapes.taps[0])
    is_usual = given is None and list(operator.taps) == shapes.taps[0]  # else no other shapes
    plain = replace(options, taps=None, filters=None)
    others = [first_operator(plain, taps) for taps in shapes.taps[1:] if is_usual]
    by_parts = prepared.is_nearly_real
    wide = wide_terms(
        [operator, *others],
        options,
        by_parts=by_parts,
        rank_weight=options.rank_weight,
        coherence_weight=options.coherence_weight,
    )
    schedule = _schedule(prepared, options, wide[0].gain, EFFORTS[options.effort].settling)
    terms: list[PriorTerm] = [*wide]
    if options.stacks:
        sizes = prepared.scan.grid_shape
        terms += stack_terms(sizes, shapes, options, schedule.first, by_parts=by_parts)
    options = replace(options, **_shape_of(operator), rank_weight=wide[0].rank_weight)
    return options, partial(continuation, prior=terms, schedule=schedule, seed=options.seed)


def _total_variation(prepared: Prepared, options: Options, _: Operator | None) -> Plan:
    term = TotalVariation(len(prepared.scan.image_axes))
    slope = options.sparsity_slope or min(TV_SLOPE, noisy_slope(_noise_energy(prepared, options)))
    options = replace(options, sparsity_slope=slope)
    schedule = _schedule(prepared, options, gain=1, settling=0)
    return options, partial(continuation, prior=[term], schedule=schedule)


def _schedule(prepared: Prepared, options: Options, gain: float, settling: int) -> Schedule:
    return Schedule.for_noise(
        prepared.data,
        _noise_energy(prepared, options),
        options.iterations or 1,
        settling=settling,
        slope=options.sparsity_slope,
        data_weight=options.data_weight and options.data_weight / gain,
    )


def _thesis(prepared: Prepared, options: Options, given: Operator | None) -> Plan:
    """The settings of thesis section 6.3.3."""
    options = replace(options, start=options.start or "random")
    taps = [5 if size > 1 else 1 for size in prepared.scan.grid_shape]
    operator = given or first_operator(options, taps, extra_filters=2)
    rank_weight = 35.0 if options.rank_weight is None else options.rank_weight
    slope, weight = options.sparsity_slope or 2000.0, options.data_weight or 1e6
    solver = partial(
        joint_descent,
        term=AnalysisTerm(operator, rank_weight, options.coherence_weight),
        slope=slope,
        data_weight=weight,
        iterations=options.iterations or 1,
        adapt=options.adapt,
    )
    options = replace(options, **_shape_of(operator))
    return replace(
        options, sparsity_slope=slope, data_weight=weight, rank_weight=rank_weight
    ), solver


def _sense(prepared: Prepared, options: Options, _: Operator | None) -> Plan:
    """Damped as a Wiener filter would be, in proportion to the noise."""
    damping = min(max(50 * _noise_energy(prepared, options), 1e-4), 0.02)
    iterations = options.iterations or 1
    return options, lambda data: baselines.conjugate_gradient_sense(data, damping, iterations)


def _zero_filled(prepared: Prepared, options: Options, _: Operator | None) -> Plan:
    return options, baselines.zero_filling


METHODS: dict[str, Method] = {
    "cosparse": _cosparse,
    "thesis": _thesis,
    "zero-filled": _zero_filled,
    "sense": _sense,
    "tv": _total_variation,
}


def _energy_per_variance(prepared: Prepared) -> float:
    """A real image takes up only the real half of the samples' noise."""
    return (0.5 if prepared.scan.real else 1) / prepared.data.scale**2


def _noise_energy(prepared: Prepared, options: Options) -> float:
    return _energy_per_variance(prepared) * (options.noise_level or 0) ** 2


def _shape_of(operator: Operator) -> dict[str, Any]:
    """The settings that describe an operator, where they can."""
    is_full = isinstance(operator, FullOperator)
    return {} if is_full else {"taps": operator.taps, "filters": operator.filters}
