"""Each reconstruction method's automatic settings, and the solver that it runs with them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from napari_cosparse.errors import InputError
from napari_cosparse.model.operator import SeparableOperator
from napari_cosparse.options import ReconstructOptions as Options
from napari_cosparse.recovery import baselines
from napari_cosparse.recovery.continuation import continuation
from napari_cosparse.recovery.patch_shapes import patch_shapes
from napari_cosparse.recovery.preparation import Prepared
from napari_cosparse.recovery.prior import AnalysisTerm, PriorTerm
from napari_cosparse.recovery.steps import Solver
from napari_cosparse.recovery.thesis import joint_descent

Plan = tuple[Options, Solver]  # the options with every automatic value filled in
Method = Callable[[Prepared, Options, SeparableOperator | None], Plan]

ITERATIONS = {
    "cosparse": {"fast": 24, "normal": 40, "best": 100},
    "thesis": {"fast": 150, "normal": 500, "best": 3000},
    "sense": {"fast": 10, "normal": 30, "best": 100},
    "tv": {"fast": 40, "normal": 80, "best": 300},
    "zero-filled": {"fast": 1, "normal": 1, "best": 1},
}
CLEAN_SLOPE = {True: 3e4, False: 1.4e4}  # by whether the data term's pull is exact
SLOPE_TIMES_NOISE = 20  # a steeper measure would take noise for detail
SLACK_OF_ONE_STEP = 2.5  # a pull that is not exact leaves about this much by itself
RANK_WEIGHT_PER_RESPONSE = 0.3


def plan(prepared: Prepared, options: Options, given: SeparableOperator | None) -> Plan:
    """The chosen method's solver, and the options that repeat its run."""
    level = options.noise_level
    if level is None:
        level = math.sqrt(prepared.data.noise_energy() / _energy_per_variance(prepared))
    iterations = options.iterations or ITERATIONS[options.method][options.effort]
    options = replace(options, noise_level=level, iterations=iterations)
    return METHODS[options.method](prepared, options, given)


def _cosparse(prepared: Prepared, options: Options, given: SeparableOperator | None) -> Plan:
    """Small square factors, with the slope and data weight set by the noise."""
    options = replace(options, start=options.start or "dct")
    shapes = patch_shapes(prepared)
    operator = given or _first_operator(options, shapes[0], extra_filters=0)
    operators = [operator]
    if given is None and list(operator.taps) == shapes[0]:  # other taps mean just that one patch
        plain = replace(options, taps=None, filters=None)
        operators += [_first_operator(plain, shape, extra_filters=0) for shape in shapes[1:]]
    responses = [math.prod(each.filters) for each in operators]
    weight = options.rank_weight
    weight = RANK_WEIGHT_PER_RESPONSE * responses[0] if weight is None else weight
    terms = [
        AnalysisTerm(
            each, weight * count / responses[0], options.coherence_weight, prepared.is_nearly_real
        )
        for each, count in zip(operators, responses, strict=True)
    ]
    options = replace(options, taps=operator.taps, filters=operator.filters, rank_weight=weight)
    return _continued(prepared, options, terms, terms[0].gain, CLEAN_SLOPE[prepared.data.is_exact])


def _total_variation(prepared: Prepared, options: Options, _: SeparableOperator | None) -> Plan:
    term = baselines.TotalVariation(len(prepared.scan.image_axes))
    return _continued(prepared, options, [term], 1, CLEAN_SLOPE[True])


def _continued(
    prepared: Prepared, options: Options, terms: Sequence[PriorTerm], gain: float, steepest: float
) -> Plan:
    data, noise = prepared.data, _noise_energy(prepared, options)
    slope = options.sparsity_slope or max(min(steepest, SLOPE_TIMES_NOISE / (noise or 1e-30)), 1)
    slack = math.sqrt(data.known_share) * slope * noise
    if options.data_weight:  # the same balance of prior and misfit as in (6.7)
        prior_curvature = slope * gain / (math.log1p(slope) * data.start.size)
        slack = prior_curvature * data.sample_count / options.data_weight
    solver = continuation(
        data,
        terms,
        last_slope=slope,
        last_slack=slack if data.is_exact else max(slack - SLACK_OF_ONE_STEP, 0),
        iterations=options.iterations or 1,
        adapt=options.adapt,
        seed=options.seed,
    )
    return replace(options, sparsity_slope=slope), solver


def _thesis(prepared: Prepared, options: Options, given: SeparableOperator | None) -> Plan:
    """The settings of thesis section 6.3.3."""
    options = replace(options, start=options.start or "random")
    taps = [5 if size > 1 else 1 for size in prepared.scan.grid_shape]
    operator = given or _first_operator(options, taps, extra_filters=2)
    rank_weight = 35.0 if options.rank_weight is None else options.rank_weight
    slope, weight = options.sparsity_slope or 2000.0, options.data_weight or 1e6
    solver = joint_descent(
        prepared.data,
        AnalysisTerm(operator, rank_weight, options.coherence_weight),
        slope=slope,
        data_weight=weight,
        iterations=options.iterations or 1,
        adapt=options.adapt,
    )
    options = replace(options, taps=operator.taps, filters=operator.filters)
    return replace(
        options, sparsity_slope=slope, data_weight=weight, rank_weight=rank_weight
    ), solver


def _sense(prepared: Prepared, options: Options, _: SeparableOperator | None) -> Plan:
    """Damped as a Wiener filter would be, in proportion to the noise."""
    damping = min(max(50 * _noise_energy(prepared, options), 1e-4), 0.02)
    iterations = options.iterations or 1
    return options, baselines.conjugate_gradient_sense(prepared.data, damping, iterations)


def _zero_filled(prepared: Prepared, options: Options, _: SeparableOperator | None) -> Plan:
    return options, baselines.zero_filling(prepared.data)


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


def _first_operator(options: Options, usual: list[int], extra_filters: int) -> SeparableOperator:
    def for_each_axis(name: str, value: int | Sequence[int]) -> list[int]:
        if np.size(value) not in (1, len(usual)):
            raise InputError(f"The image has {len(usual)} axes, but {name} is {value}.")
        return list(map(int, np.broadcast_to(value, len(usual))))

    taps = for_each_axis("taps", options.taps or usual)
    filters = [length + extra_filters * (length > 1) for length in taps]
    filters = for_each_axis("filters", options.filters or filters)
    if options.start == "random":
        return SeparableOperator.random(taps, filters, seed=options.seed)
    return SeparableOperator.dct(taps, filters)
