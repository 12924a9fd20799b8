"""What solvers and the gallery need of a term of the prior."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.model.operator import Operator


class Exhibit(NamedTuple):
    """A term's filters, for display."""

    factors: Sequence[Array]
    kernels: Array  # (rows of tiles, columns of tiles, *taps)
    is_local: bool = False  # they differ from place to place


class PriorTerm(Protocol):
    """One way in which images are sparse. Terms never change; adapting makes a new one."""

    @property
    def name(self) -> str:
        """What it is, for users."""

    @property
    def operator(self) -> Operator | None:
        """Its filters, if they are the same all over the image."""

    @property
    def weight(self) -> float:
        """Its say beside the other terms. With none, it is only asked to adapt."""

    def exhibit(self, place: Sequence[float]) -> Exhibit:
        """The filters at a place, given as a share of each image axis."""

    def descend(self, image: Array, slope: float, step: float, into: Array) -> float:
        """Subtract ``step`` times half the cost's gradient from ``into``, and give the cost.

        The cost is scaled to curve no more than ``|image|**2`` does, so a step of 1 is safe.
        """

    def adapted(self, image: Array, slope: float, generator: np.random.Generator) -> Self:
        """The term with filters under which the image is sparser, if it is time for new ones."""
