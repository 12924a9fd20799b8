"""Which terms the default method's prior has, and what each level of effort spends on them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from napari_cosparse.model.operator import (
    FullOperator,
    Operator,
)
from napari_cosparse.model.placement import can_match
from napari_cosparse.options.reconstruction import COHERENCE_WEIGHT, ReconstructOptions
from napari_cosparse.options.restoration import RestoreOptions
from napari_cosparse.priors.analysis import AnalysisTerm
from napari_cosparse.priors.stacks import REGION_PATCH, GroupTerm, RegionTerm
from napari_cosparse.priors.term import PriorTerm

Options = ReconstructOptions | RestoreOptions
RANK_WEIGHT_PER_RESPONSE = 0.3
FULL_COHERENCE = 0.04  # a full operator has far more pairs of filters; as in thesis section 4.5
LEAST_FRAMES = 4
# Stacks join once the slope has grown by this much; before, they would learn the aliasing.
REGIONS_FROM, GROUPS_FROM = 1.55, 5


class Shapes(NamedTuple):
    """The patches of a prior. Axes are counted from the image's end."""

    taps: list[list[int]]  # of each image-wide term, the main one first
    plane: tuple[int, int]  # the two axes with the finest detail
    depth: int | None  # the third spatial axis
    time: int | None
    group: tuple[int, int, int]  # a patch of a group, along depth and the plane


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
    operators: Sequence[Operator],
    options: Options,
    *,
    by_parts: bool,
    rank_weight: float | None = None,
    coherence_weight: float = COHERENCE_WEIGHT,
) -> list[AnalysisTerm]:
    """One term for each operator, with equal shares. The rank weight is that of the first."""
    responses = [math.prod(each.filters) for each in operators]
    per_response = RANK_WEIGHT_PER_RESPONSE if rank_weight is None else rank_weight / responses[0]
    return [
        AnalysisTerm(
            operator,
            per_response * count,
            coherence_for(operator, coherence_weight),
            by_parts,
            weight=1 / len(operators),
            due=0 if options.adapt else math.inf,
            renewal=EFFORTS[options.effort].refit,
        )
        for operator, count in zip(operators, responses, strict=True)
    ]


def coherence_for(operator: Operator, weight: float) -> float:
    """The coherence weight that does for this operator what ``weight`` does for a separable one."""
    return weight * (FULL_COHERENCE if isinstance(operator, FullOperator) else 1)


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
