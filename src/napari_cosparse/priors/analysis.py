"""The terms that a prior is made of."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.kernels.dense import Measure
from napari_cosparse.learning.descent import Parts, Problem, conjugate_gradients, quasi_newton
from napari_cosparse.learning.patches import random_patches
from napari_cosparse.model.dense import centred_gain, centred_sparsity, sparsity_of_patches
from napari_cosparse.model.manifolds import Oblique
from napari_cosparse.model.operator import FullOperator, Operator
from napari_cosparse.model.penalties import add_penalties
from napari_cosparse.model.sparsity import Sparsity, image_sparsity, patch_sparsity
from napari_cosparse.model.stacks import as_parts
from napari_cosparse.priors.term import Exhibit

PIXELS_PER_PATCH = 100
PATCH_COUNTS = 1000, 4000  # least and most
LEAST_LEARNING_STEPS = 6
MOST_LEARNING_STEPS = 150
EAGER_RENEWAL = 2
DENSE_LEARNING_STEPS = 10
UNSUITED = 0.02  # a fall in cost per response that shows the filters to be far from the best
WORTHWHILE_GAIN = 1e-5  # in cost per response, over the last LEAST_LEARNING_STEPS


@dataclass(frozen=True, eq=False)
class AnalysisTerm:
    """The log sparsity of one separable operator's responses, all over the image."""

    operator: Operator
    rank_weight: float
    coherence_weight: float
    by_parts: bool = False  # for images whose smooth phase has been taken out
    centres: bool = False  # takes each patch's mean off first, as a full operator always does
    weight: float = 1.0
    due: float = math.inf  # the slope from which it next refits its filters
    renewal: float = EAGER_RENEWAL  # the slope's growth until the next refit, after a good start
    began_poorly: bool = False
    inverse_hessian: Array | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        """What it is, for users."""
        return " x ".join(map(str, self.operator.taps)) + " filters"

    def exhibit(self, place: Sequence[float]) -> Exhibit:
        """The filters are the same everywhere."""
        return Exhibit(self.operator.factors, self.operator.tiles())

    @property
    def is_centred(self) -> bool:
        """Whether patches lose their means, which takes the slower, dense kernel."""
        return self.centres or isinstance(self.operator, FullOperator)

    def sparsity(self, factors: Parts, image: Array, slope: float, **wanted: Any) -> Sparsity:
        """:func:`image_sparsity`, for factors in the place of this term's."""
        if self.is_centred:
            taps, measure = self.operator.taps, Measure(slope)
            return centred_sparsity(factors, taps, image, measure, by_parts=self.by_parts, **wanted)
        return image_sparsity(factors, image, slope, by_parts=self.by_parts, **wanted)

    @cached_property
    def gain(self) -> float:
        """The most that the responses' energy can exceed the image's."""
        if self.is_centred:
            return centred_gain(self.operator.matrix.reshape(-1, *self.operator.taps))
        spectra = (np.abs(np.fft.rfft(factor, 64)) ** 2 for factor in self.operator.factors)
        return math.prod(float(spectrum.sum(axis=0).max()) for spectrum in spectra)

    def descend(self, image: Array, slope: float, step: float, into: Array) -> float:
        """The cost is ``sum(log(1 + slope * |response|**2)) / (slope * gain)``."""
        scale = image.size * math.log1p(slope) / (slope * self.gain)
        sparsity = self.sparsity(
            self.operator.factors, image, slope, gradient=into, gradient_weight=-step * scale / 2
        )
        return scale * sparsity.value

    def adapted(self, image: Array, slope: float, generator: np.random.Generator) -> Self:
        """Descend thesis (4.11) on fresh patches: a few steps, or many from a poor start."""
        if slope < self.due:
            return self
        factors = self.operator.factors
        count = int(np.clip(image.size // PIXELS_PER_PATCH, *PATCH_COUNTS))
        patches = random_patches(image, self.operator.taps, count, generator)

        if self.is_centred:
            rows = np.concatenate(as_parts(patches, (patches.size // count, count)).mT)
            rows = np.ascontiguousarray(rows - rows.mean(axis=1, keepdims=True))

        def cost(factors: Parts) -> tuple[float, Parts]:
            if self.is_centred:
                sparsity = sparsity_of_patches(factors, rows, Measure(slope))
            else:
                sparsity = patch_sparsity(factors, patches, slope, by_parts=self.by_parts)
            return add_penalties(*sparsity, factors, self.rank_weight, self.coherence_weight)

        problem = Problem(cost, [Oblique()] * len(factors))
        if self.is_centred:  # too many unknowns for BFGS
            *_, last = islice(conjugate_gradients(problem, factors, 1e-2), DENSE_LEARNING_STEPS)
            operator = self.operator.with_factors(last.point)
            return replace(self, operator=operator, due=slope * self.renewal)

        responses = math.prod(self.operator.filters)
        curvature = self.inverse_hessian
        if curvature is None:
            curvature = np.eye(sum(factor.size for factor in factors)) / responses
        steps = quasi_newton(problem, factors, curvature)
        costs = []
        for iterate, curvature in islice(steps, MOST_LEARNING_STEPS):  # noqa: B007
            costs.append(iterate.cost)
            recent = costs[-1 - LEAST_LEARNING_STEPS :]
            # After a good start, further steps would only fit this batch of patches.
            began_poorly = self.began_poorly or costs[0] - costs[-1] > UNSUITED * responses
            settled = not began_poorly or recent[0] - recent[-1] < WORTHWHILE_GAIN * responses
            if settled and len(costs) > LEAST_LEARNING_STEPS:
                break
        return replace(
            self,
            operator=self.operator.with_factors(iterate.point),
            inverse_hessian=curvature,
            began_poorly=began_poorly,
            due=slope * (EAGER_RENEWAL if began_poorly else self.renewal),
        )
