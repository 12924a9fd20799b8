"""Each reconstruction method's automatic settings, and the solver that it runs with them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.errors import InputError
from napari_cosparse.model.operator import SeparableOperator
from napari_cosparse.options import ReconstructOptions as Options
from napari_cosparse.recovery.continuation import continuation
from napari_cosparse.recovery.data_term import DataTerm
from napari_cosparse.recovery.prior import AnalysisTerm
from napari_cosparse.recovery.steps import Solver, Step
from napari_cosparse.recovery.thesis import joint_descent

Value = TypeVar("Value")
Plan = tuple[Options, Solver]  # the options with every automatic value filled in
Method = Callable[[Scan, DataTerm, Options, SeparableOperator | None], Plan]

ITERATIONS = {"fast": 24, "normal": 40, "best": 100}
THESIS_ITERATIONS = {"fast": 150, "normal": 500, "best": 3000}
CLEAN_SLOPE = 3e4
SLOPE_TIMES_NOISE = 20  # a steeper measure would take noise for detail
RANK_WEIGHT_PER_RESPONSE = 0.3


def cosparse(scan: Scan, data: DataTerm, options: Options, given: SeparableOperator | None) -> Plan:
    """The default: small square factors, with the slope and data weight set by the noise."""
    options = replace(options, start=options.start or "dct")
    operator = given or _first_operator(options, _patch_shape(scan), extra_filters=0)
    responses = math.prod(operator.filters)
    term = _term(operator, options, RANK_WEIGHT_PER_RESPONSE * responses)

    # A real image takes up only the real half of the noise.
    to_energy = (0.5 if scan.real else 1) / data.scale**2
    level = _either(options.noise_level, lambda: math.sqrt(data.noise_energy() / to_energy))
    noise = to_energy * level**2
    slope = options.sparsity_slope or CLEAN_SLOPE / max(CLEAN_SLOPE * noise / SLOPE_TIMES_NOISE, 1)
    slack = math.sqrt(data.known_share) * slope * noise
    if options.data_weight:  # the same balance of prior and misfit as in (6.7)
        prior_curvature = slope * term.gain / (math.log1p(slope) * data.start.size)
        slack = prior_curvature * data.sample_count / options.data_weight
    iterations = options.iterations or ITERATIONS[options.effort]
    solver = continuation(
        data,
        [term],
        last_slope=slope,
        last_slack=slack,
        iterations=iterations,
        adapt=options.adapt,
        seed=options.seed,
    )
    used = replace(options, sparsity_slope=max(slope, 1), noise_level=level, iterations=iterations)
    return _with_term(used, term), solver


def thesis(scan: Scan, data: DataTerm, options: Options, given: SeparableOperator | None) -> Plan:
    """The settings of thesis section 6.3.3."""
    options = replace(options, start=options.start or "random")
    taps = [5 if size > 1 else 1 for size in data.start.shape]
    term = _term(given or _first_operator(options, taps, extra_filters=2), options, 35.0)
    slope = options.sparsity_slope or 2000.0
    weight = options.data_weight or 1e6
    iterations = options.iterations or THESIS_ITERATIONS[options.effort]
    solver = joint_descent(
        data, term, slope=slope, data_weight=weight, iterations=iterations, adapt=options.adapt
    )
    used = replace(options, sparsity_slope=slope, data_weight=weight, iterations=iterations)
    return _with_term(used, term), solver


def zero_filled(scan: Scan, data: DataTerm, options: Options, _: SeparableOperator | None) -> Plan:
    """No prior at all."""

    def solver() -> Solver:
        yield Step(1, 1, 0.0, (), data.start, data.scale)
        return "zero-filling takes one step"

    return options, solver()


METHODS: dict[str, Method] = {"cosparse": cosparse, "thesis": thesis, "zero-filled": zero_filled}


def _patch_shape(scan: Scan) -> list[int]:
    """Longest where neighbours tell most: along time, else within the slice."""
    sizes = dict(zip(scan.axes, scan.data.shape, strict=True))
    extended = [axis for axis, size in sizes.items() if size > 1]
    if len(extended) <= 2:
        taps = dict.fromkeys(extended, 5)
    elif "t" in extended:
        taps = {"t": 5 if len(extended) == 3 else 3}
    else:
        taps = dict.fromkeys(scan.encoded[-2:], 4)
    return [min(taps.get(axis, 3), size) for axis, size in sizes.items()]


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


def _term(operator: SeparableOperator, options: Options, rank_weight: float) -> AnalysisTerm:
    rank_weight = _either(options.rank_weight, lambda: rank_weight)
    return AnalysisTerm(operator, rank_weight, options.coherence_weight)


def _with_term(options: Options, term: AnalysisTerm) -> Options:
    taps, filters = term.operator.taps, term.operator.filters
    return replace(options, taps=taps, filters=filters, rank_weight=term.rank_weight)


def _either(given: Value | None, automatic: Callable[[], Value]) -> Value:
    return automatic() if given is None else given
