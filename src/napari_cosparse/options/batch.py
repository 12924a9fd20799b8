"""The settings of batches and studies."""

from collections.abc import Sequence
from dataclasses import dataclass

from napari_cosparse.options.declaration import Options, option, same_as
from napari_cosparse.options.reconstruction import METHODS, ReconstructOptions
from napari_cosparse.options.simulation import PATTERNS, MaskOptions, SimulateOptions


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(Options):
    """Where many jobs run."""

    workers: int | None = option(
        None, int, "Local processes to start; else one for each core.", least=1, most=256
    )
    scheduler: str | None = option(
        None,
        str,
        "The address of a Dask scheduler, whose workers see the same files, to use instead.",
    )


@dataclass(frozen=True, kw_only=True)
class StudyOptions(Options):
    """What a study varies, and what it keeps fixed."""

    patterns: Sequence[str] = option(("radial",), str, "The masks.", choices=PATTERNS, several=True)
    accelerations: Sequence[float] = option(
        (2, 4, 6, 8), float, "The accelerations.", least=1, most=1000, several=True
    )
    methods: Sequence[str] = option(
        ("cosparse", "tv", "zero-filled"), str, "The methods.", choices=METHODS, several=True
    )
    effort: str = same_as(ReconstructOptions, "effort")
    noise: float = same_as(SimulateOptions, "noise")
    seed: int = same_as(MaskOptions, "seed")
