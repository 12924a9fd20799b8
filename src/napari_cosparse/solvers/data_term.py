"""What a solver needs to know of the measurements."""

from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.machine.devices import on_gpu


class Pull(NamedTuple):
    """An image drawn towards the measurements."""

    misfit: float  # what remains of it, over the slack
    image: Array
    held_out_error: float | None = None  # of the image before, relative to those samples


class DataTerm:
    """The misfit ``|A x - y|**2`` of an image ``x`` whose peak is near 1, with ``|A| <= 1``.

    The thesis's solver needs only ``start``, ``sample_count`` and :meth:`misfit`.
    """

    start: Array
    """A first image, as float32 or complex64."""

    scale: float
    """The factor back to the input's units."""

    sample_count: int
    """The number of measurements."""

    known_share: float
    """The share of the image's unknowns that the measurements fix."""

    is_exact: bool
    """Whether :meth:`pull` reaches its minimum, or only takes a step towards it."""

    @property
    def suits_gpu(self) -> bool:
        """Whether :meth:`pull` works on a GPU's arrays."""
        return True

    def on_gpu(self) -> Self:
        """The term with its arrays there."""
        term = copy(self)
        vars(term).update(
            {k: on_gpu(v) for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        )
        return term

    def noise_energy(self) -> float:
        """Estimate the squared noise that a pixel would carry if everything were measured."""
        raise NotImplementedError

    def misfit(self, image: Array) -> tuple[float, Array]:
        """The misfit and its gradient."""
        raise NotImplementedError

    def pull(self, image: Array, slack: float) -> Pull:
        """Minimise ``misfit(x) / slack + |x - image|**2``. With no slack, no misfit remains."""
        raise NotImplementedError

    def holding_out(self, share: float, generator: np.random.Generator) -> Self:
        """The term that has never seen a random share of the measurements, and scores on them."""
        return self

    def refine(self, image: Array, step: int) -> None:
        """Improve what had to be estimated about the measuring, if anything, from an image."""


def nonzero_peak(values: Any) -> float:
    """The largest magnitude, or an error where there is no signal to scale by."""
    peak = float(np.abs(values).max())
    if not peak:
        raise InputError("Every measured sample is zero, so there is nothing to reconstruct.")
    return peak
