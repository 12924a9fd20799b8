"""How the measure's slope rises during a run, and where it stops."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from napari_cosparse.solvers.data_term import DataTerm

STEEPEST = 2e5
# By whether the data term's pull is exact:
FIRST_SLOPE = {True: 100.0, False: 300.0}
EARLIEST = {True: 2e4, False: 1e4}
SLOPE_TIMES_NOISE = 20
NOISY_MOST = 4  # the held-out samples may choose up to this many times the noise's slope
SLACK_OF_ONE_STEP = 2.5  # a pull that is not exact leaves about this much by itself
WORTHWHILE = 0.985  # the held-out error must fall to this share while the slope doubles


@dataclass(frozen=True)
class Schedule:
    """The slopes, and how far the image may stray from the samples at each of them."""

    first: float
    last: float
    iterations: int
    slack: Callable[[float], float] = lambda slope: 0.0
    settling: int = 0  # steps at the last slope, with the held-out samples put back
    earliest: float = math.inf  # from this slope on, the held-out samples may end the rise

    @classmethod
    def for_noise(
        cls,
        data: DataTerm,
        noise: float,
        iterations: int,
        *,
        settling: int = 0,
        slope: float | None = None,
        data_weight: float | None = None,
    ) -> Self:
        """The noise's energy bounds the last slope, and sets how far samples are trusted.

        ``data_weight`` is the thesis's, over the operator's gain.
        """

        def slack(slope: float) -> float:
            value = math.sqrt(data.known_share) * slope * noise
            if data_weight:  # the same balance of prior and misfit as in (6.7)
                prior_curvature = slope / (math.log1p(slope) * data.start.size)
                value = prior_curvature * data.sample_count / data_weight
            return value if data.is_exact else max(value - SLACK_OF_ONE_STEP, 0)

        noisy = noisy_slope(noise)
        last = slope or min(STEEPEST, NOISY_MOST * noisy)
        first = min(FIRST_SLOPE[data.is_exact], last / 10, noisy / 10)
        # Where noise makes up most of the held-out error, that levels off long before the image.
        is_noisy = data.is_exact and noisy < STEEPEST
        earliest = math.inf if slope else noisy if is_noisy else min(EARLIEST[data.is_exact], noisy)
        return cls(first, last, iterations, slack, min(settling, iterations // 2), earliest)

    @property
    def rising(self) -> int:
        """The most steps before the settling ones."""
        return self.iterations - self.settling

    @property
    def growth(self) -> float:
        """The logarithm of each slope over the one before."""
        return math.log(self.last / self.first) / max(self.rising - 1, 1)

    def slope(self, index: int) -> float:
        """The slope of a rising step."""
        return self.last * math.exp(self.growth * (index + 1 - self.rising))

    def has_peaked(self, errors: Sequence[float | None]) -> bool:
        """Whether the held-out errors of the steps so far say that a steeper slope will not pay."""
        doubling, steps = math.ceil(math.log(2) / self.growth), len(errors)
        if self.slope(steps - 1) < self.earliest or steps <= max(doubling, self.settling):
            return False
        before, now = errors[-1 - doubling], errors[-1]
        return before is None or now is None or now > WORTHWHILE * before


def noisy_slope(noise: float) -> float:
    """The slope at which noise of this energy starts to pass for detail."""
    return max(SLOPE_TIMES_NOISE / (noise or 1e-30), 1)
