"""Prior terms on stacks of patches, whose factors differ from place to place."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from napari_cosparse.arrays import Array, Floats
from napari_cosparse.learning.principal import oriented_factors, regional_factors
from napari_cosparse.model.operator import Operator
from napari_cosparse.model.placement import along_planes, by_likeness
from napari_cosparse.model.stacks import Factors, StackOperator, as_parts
from napari_cosparse.priors.term import Exhibit

REGION_PATCH, REGION_STRIDE = (4, 4), 2
MOST_FRAMES = 48  # a factor's cost for each voxel grows with its length


@dataclass(frozen=True, eq=False, kw_only=True)
class StackTerm(ABC):
    """The log sparsity of stacks. It has no say until it has first seen an image."""

    axes: tuple[int | None, int, int]  # the image's planes, if any, rows and columns; from the end
    by_parts: bool = False
    learns: bool = True
    due: float = 0  # the slope from which it next adapts
    renewal: float = 1  # and the factor by which the slope then grows until the time after
    turn: int = 0
    operator: Operator | None = None
    stacks: StackOperator | None = field(default=None, repr=False)

    WEIGHT: ClassVar[float]

    @property
    def weight(self) -> float:
        """Against 1 for the image-wide terms together."""
        return self.WEIGHT if self.stacks else 0

    def descend(self, image: Array, slope: float, step: float, into: Array) -> float:
        """Each pixel takes the mean of what its patches ask for."""
        assert self.stacks
        cost, removed = self.stacks.shrinkage(self._parts(image), slope, by_parts=self.by_parts)
        removed *= np.float32(step)
        target = self._arranged(into)
        parts = (target.real, target.imag) if np.iscomplexobj(target) else (target,)
        for part, change in zip(parts, removed, strict=True):
            part -= change.reshape(target.shape)
        return cost

    def adapted(self, image: Array, slope: float, generator: np.random.Generator) -> Self:
        """Place the stacks anew, and learn their factors."""
        if slope < self.due:
            return self
        stacks = self._fitted(self._parts(image))
        return replace(self, stacks=stacks, turn=self.turn + 1, due=slope * self.renewal)

    @abstractmethod
    def _fitted(self, parts: Floats) -> StackOperator: ...

    def _factors_at(self, place: Sequence[float]) -> tuple[Array, Array]:
        """The nearest stack's factors, within and across its patches."""
        assert self.stacks
        place = [0.5] * (3 - len(place)) + list(place)
        shares = [0.5 if axis is None else place[axis] for axis in self.axes]
        others = [at for axis, at in enumerate(place, -len(place)) if axis not in self.axes]
        index = np.multiply([others[0] if others else 0, *shares], self.stacks.placement.shape)
        stack = self.stacks.placement.nearest((index - 0.5).tolist())
        return self.stacks.within.of(stack), self.stacks.across.of(stack)

    def _arranged(self, image: Array) -> Array:
        planes, *plane = self.axes
        if planes is None:
            return np.moveaxis(image, plane, (-2, -1))[..., np.newaxis, :, :]
        return np.moveaxis(image, (planes, *plane), (-3, -2, -1))

    def _parts(self, image: Array) -> Floats:
        arranged = self._arranged(image)
        shape = arranged.shape[-3:]
        return as_parts(arranged, (image.size // math.prod(shape), *shape))


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupTerm(StackTerm):
    """Groups of similar patches: cosines across each, and learned oriented filters within."""

    patch: tuple[int, ...]
    members: int = 8
    window: tuple[int, int, int]  # in which to search

    WEIGHT = 1.0

    @property
    def name(self) -> str:
        """What it is, for users."""
        taps = self.patch[self.patch[0] == 1 :]
        name = f"groups of {self.members} similar {' x '.join(map(str, taps))} patches"
        return f"cosines on {name}" if self.operator else name

    def exhibit(self, place: Sequence[float]) -> Exhibit:
        """The filters for the kind of edge at that place."""
        within, across = self._factors_at(place)
        return Exhibit((across,), within.reshape(self.patch[1], -1, *self.patch), is_local=True)

    def _fitted(self, parts: Floats) -> StackOperator:
        placed = by_likeness(parts, self.patch, self.patch, self.window, self.members, self.turn)
        within = (
            oriented_factors(parts, placed) if self.learns else Factors.cosines(self.patch, placed)
        )
        return StackOperator(placed, within, Factors.cosines((self.members,), placed))


@dataclass(frozen=True, eq=False, kw_only=True)
class RegionTerm(StackTerm):
    """One patch through all frames: cosines within it, and each region's own factor over time."""

    WEIGHT = 2.0
    name = "each region's own filters over time"

    def exhibit(self, place: Sequence[float]) -> Exhibit:
        """The factor of the region at that place, with any imaginary part beside it."""
        within, across = self._factors_at(place)
        return Exhibit((within,), as_parts(across, across.shape)[np.newaxis], is_local=True)

    def _fitted(self, parts: Floats) -> StackOperator:
        frames = min(parts.shape[2], MOST_FRAMES)
        placed = along_planes(parts, REGION_PATCH, REGION_STRIDE, frames, self.turn)
        across = (
            regional_factors(parts, placed, REGION_STRIDE, self.turn, real=self.by_parts)
            if self.learns
            else Factors.cosines((frames,), placed)
        )
        return StackOperator(placed, Factors.cosines(REGION_PATCH, placed), across)
