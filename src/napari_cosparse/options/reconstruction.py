"""The settings of a reconstruction."""

from collections.abc import Sequence
from dataclasses import dataclass

from napari_cosparse.options.declaration import option
from napari_cosparse.options.limits import MAX_FACTOR_SIZE, JobOptions

COHERENCE_WEIGHT = 0.5
METHODS = ("cosparse", "thesis", "zero-filled", "sense", "tv")


@dataclass(frozen=True, kw_only=True)
class ReconstructOptions(JobOptions):
    """How to recover the image. Nothing needs setting."""

    method: str = option(
        "cosparse",
        str,
        "cosparse learns filters from the scan as it reconstructs it; thesis is the published, "
        "slower Algorithm 6.1; zero-filled, sense (CG-SENSE) and tv (total variation) are "
        "baselines.",
        choices=METHODS,
    )
    effort: str = option(
        "normal", str, "Trade time against quality.", choices=("fast", "normal", "best")
    )
    adapt: bool = option(True, bool, "Learn the filters from the scan. Off keeps the first ones.")
    start: str | None = option(
        None,
        str,
        "The first filters: cosines, or random ones as in the thesis.",
        choices=("dct", "random"),
        advanced=True,
    )
    taps: int | Sequence[int] | None = option(
        None,
        int,
        "Filter length, for all axes or for each.",
        least=1,
        most=MAX_FACTOR_SIZE,
        several=True,
        advanced=True,
    )
    filters: int | Sequence[int] | None = option(
        None,
        int,
        "Number of filters, for all axes or for each; at least as many as taps.",
        least=1,
        most=MAX_FACTOR_SIZE,
        several=True,
        advanced=True,
    )
    stacks: bool = option(
        True,
        bool,
        "Also filter stacks of patches: groups of similar ones, or each region through time.",
        advanced=True,
    )
    sparsity_slope: float | None = option(
        None,
        float,
        "The thesis's nu at the end, for an image with a peak of 1: higher keeps fainter detail.",
        least=1,
        most=1e6,
        advanced=True,
    )
    rank_weight: float | None = option(
        None, float, "The thesis's kappa: keeps each factor well conditioned.", advanced=True
    )
    coherence_weight: float = option(
        COHERENCE_WEIGHT,
        float,
        "The thesis's gamma: keeps filters from becoming alike.",
        advanced=True,
    )
    data_weight: float | None = option(
        None,
        float,
        "The thesis's lambda, for a unitary transform: higher stays closer to the samples.",
        least=1e-3,
        advanced=True,
    )
    noise_level: float | None = option(
        None,
        float,
        "Standard deviation of the complex noise on a sample, in the data's units.",
        advanced=True,
    )
    keep_padding: bool = option(
        True,
        bool,
        "Take symmetric empty borders of k-space for zero padding, which stays zero.",
        advanced=True,
    )
    iterations: int | None = option(
        None, int, "The most steps to take.", least=1, most=1_000_000, advanced=True
    )
    seed: int = option(0, int, "The same seed gives the same result.", advanced=True)
