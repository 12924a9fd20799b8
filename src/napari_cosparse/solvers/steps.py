"""What solvers yield, and what a finished job hands back."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.images.geometry import Geometry
from napari_cosparse.images.volume import Volume
from napari_cosparse.machine.devices import on_host
from napari_cosparse.model.operator import Operator
from napari_cosparse.priors.term import PriorTerm


@dataclass(frozen=True, eq=False)
class Output:
    """How a solver's images become the user's, and what goes with them."""

    finish: Callable[[Array], Array] = np.asarray
    axes: str = ""
    geometry: Geometry = field(default_factory=Geometry)
    notes: tuple[str, ...] = ()
    maps: Callable[[], Volume | None] = lambda: None  # a solver may refine them
    reading: Mapping[str, Any] = field(default_factory=dict)
    extent: Array | float = 1.0  # the user's field of view over the solver's, along each axis
    source_type: Any = None  # of a restored image's input
    is_filters: bool = False  # the image is a picture of them
    figure: str = ""  # what the steps report in place of a cost


@dataclass(frozen=True, eq=False)
class Step:
    """A solver's state after ``iteration`` of at most ``total`` steps. It is safe to keep."""

    iteration: int
    total: int
    cost: float
    prior: tuple[PriorTerm, ...]
    unit_image: Array = field(repr=False)
    held_out_error: float | None = None
    found: Mapping[str, Any] = field(default_factory=dict)  # settings that the run has chosen
    output: Output = field(default_factory=Output, repr=False)  # ``drain`` fills it in

    @cached_property
    def image(self) -> Array:
        """The image so far, in the input's units."""
        return self.output.finish(on_host(self.unit_image))

    @property
    def operator(self) -> Operator | None:
        """The image-wide filters, if the method has any."""
        return next((t.operator for t in self.prior if t.operator), None)


Solver = Generator[Step, None, str]  # returns why it stopped
Progress = Callable[[Step], object]
