"""Which terms the default method's prior has, and what each level of effort spends on them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from napari_cosparse.errors import InputError
from napari_cosparse.model.operator import FullOperator, Operator, SeparableOperator
from napari_cosparse.model.placement import can_match
from napari_cosparse.options import ReconstructOptions as Options
from napari_cosparse.recovery.patch_shapes import Shapes
from napari_cosparse.recovery.prior import AnalysisTerm, PriorTerm
from napari_cosparse.recovery.stack_terms import REGION_PATCH, GroupTerm, RegionTerm

RANK_WEIGHT_PER_RESPONSE = 0.3
FULL_COHERENCE = 0.04  # a full operator has far more pairs of filters; as in thesis section 4.5
LEAST_FRAMES = 4
# Stacks join once the slope has grown by this much; before, they would learn the aliasing.
REGIONS_FROM, GROUPS_FROM = 1.55, 5


class Effort(NamedTuple):
    """What a run spends, besides its number of steps."""

    settling: int
    refit: float  # the slope's growth from one refit of the image-wide filters to the next
    new_regions: float  # likewise
    new_groups: float
    window: tuple[int, int, int]  # in which similar patches are sought


EFFORTS = {
    "fast": Effort(3, math.inf, 2.3, 3.0, (5, 8, 16)),
    "normal": Effort(5, 8.0, 1.55, 1.8, (5, 16, 16)),
    "best": Effort(12, 2.0, 1.15, 1.2, (5, 32, 32)),
}


def wide_terms(
    operators: Sequence[Operator], options: Options, *, by_parts: bool
) -> list[AnalysisTerm]:
    """One term for each operator, with equal shares. The options describe the first."""
    responses = [math.prod(each.filters) for each in operators]
    weight = options.rank_weight
    per_response = RANK_WEIGHT_PER_RESPONSE if weight is None else weight / responses[0]
    return [
        AnalysisTerm(
            operator,
            per_response * count,
            options.coherence_weight
            * (FULL_COHERENCE if isinstance(operator, FullOperator) else 1),
            by_parts,
            weight=1 / len(operators),
            due=0 if options.adapt else math.inf,
            renewal=EFFORTS[options.effort].refit,
        )
        for operator, count in zip(operators, responses, strict=True)
    ]


def stack_terms(
    sizes: Sequence[int], shapes: Shapes, options: Options, first_slope: float, *, by_parts: bool
) -> list[PriorTerm]:
    """Regions for a time series, else groups of similar patches if the image has room."""
    effort, plane = EFFORTS[options.effort], [sizes[axis] for axis in shapes.plane]
    term: RegionTerm | GroupTerm
    if shapes.time and sizes[shapes.time] >= LEAST_FRAMES and min(plane) >= max(REGION_PATCH):
        axes = shapes.time, *shapes.plane
        term = RegionTerm(axes=axes, due=REGIONS_FROM * first_slope, renewal=effort.new_regions)
    elif can_match(plane, shapes.group):
        term = GroupTerm(
            axes=(shapes.depth, *shapes.plane),
            patch=shapes.group,
            window=effort.window,
            due=GROUPS_FROM * first_slope,
            renewal=effort.new_groups,
        )
    else:
        return []
    return [replace(term, by_parts=by_parts, learns=options.adapt)]


def require_operator(operator: object) -> None:
    """Refuse anything else that was passed as filters."""
    if not isinstance(operator, Operator):
        raise InputError(f"The operator must be filters, not a {type(operator).__name__}.")


def placed(operator: Operator, axes: str, plane: str = "yx") -> Operator:
    """An operator for an image with these axes. One of fewer axes goes slice by slice."""
    require_operator(operator)
    count, spatial = len(operator.taps), [axis for axis in "tzyx" if axis in axes]
    if count == len(axes):
        return operator
    if not 2 <= count < len(axes):
        raise InputError(f"The operator has {count} axes, but the image's are {axes!r}.")
    named = plane if count == 2 else spatial[-count:]
    return operator.along([axes.index(axis) for axis in named], len(axes))


def first_operator(options: Options, usual: list[int], extra_filters: int = 0) -> SeparableOperator:
    """The filters to start from, with the usual taps unless the options name others."""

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
