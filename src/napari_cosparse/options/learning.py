"""The settings of the learners."""

from collections.abc import Sequence
from dataclasses import dataclass

from napari_cosparse.options.declaration import Options, option, same_as
from napari_cosparse.options.limits import MAX_FACTOR_SIZE, JobOptions


@dataclass(frozen=True, kw_only=True)
class LearnOptions(Options):
    """How to learn filters from examples."""

    device: str = same_as(JobOptions, "device")
    threads: int | None = same_as(JobOptions, "threads")
    method: str = option(
        "sgd",
        str,
        "sgd is the thesis's geometric stochastic descent; relaxed is Yaghoobi and Davies' "
        "subgradient method; autoencoder is the thesis's co-sparse auto-encoder.",
        choices=("sgd", "relaxed", "autoencoder"),
    )
    form: str = option(
        "separable",
        str,
        "separable has a factor for each axis; kronecker too, with sgd's penalties on their "
        "product; full has filters of any form, which are slower to learn and to use.",
        choices=("separable", "kronecker", "full"),
    )
    patch: int | Sequence[int] | None = option(
        None,
        int,
        "Taps along each axis: two numbers, or three for volumes. 7 by 7 unless given.",
        least=1,
        most=MAX_FACTOR_SIZE,
        several=True,
    )
    filters: int | Sequence[int] | None = option(
        None,
        int,
        "Filters along each axis, at least as many as taps; a full operator has their product.",
        least=1,
        most=4096,
        several=True,
    )
    count: int | None = option(
        None, int, "The most patches to draw.", least=1, most=10_000_000, advanced=True
    )
    iterations: int | None = option(
        None, int, "The most steps to take.", least=1, most=10_000_000, advanced=True
    )
    tolerance: float | None = option(
        None,
        float,
        "Stop when the validation sparsity is within this share of its last 500 steps' mean.",
        advanced=True,
    )
    batch: int | None = option(
        None, int, "Patches for each step.", least=1, most=100_000, advanced=True
    )
    step: float | None = option(None, float, "The first step size.", least=1e-12, advanced=True)
    line_search: bool = option(
        True, bool, "For sgd: adapt the step size (Algorithm 4.2), or keep it (4.1).", advanced=True
    )
    measure: str = option(
        "log", str, "For sgd: the sparsity measure.", choices=("log", "l1"), advanced=True
    )
    sparsity_slope: float = option(
        1000.0,
        float,
        "The thesis's nu, for patches of unit length.",
        least=1,
        most=1e6,
        advanced=True,
    )
    rank_weight: float | None = option(
        None, float, "For sgd, kappa: keeps the operator well conditioned.", advanced=True
    )
    coherence_weight: float | None = option(
        None, float, "For sgd, gamma: keeps filters from becoming alike.", advanced=True
    )
    tightness_weight: float | None = option(
        None,
        float,
        "For relaxed, gamma over the patch count: towards a tight frame.",
        advanced=True,
    )
    length_weight: float = option(
        20.0, float, "For relaxed, lambda over the patch count: towards equal rows.", advanced=True
    )
    activation: str = option(
        "softsign",
        str,
        "The auto-encoder's activation function.",
        choices=("softsign", "tanh", "bent-identity", "linear"),
        advanced=True,
    )
    sparsity_weight: float = option(
        0.05, float, "The auto-encoder's gamma: the weight of its l1 term.", advanced=True
    )
    decoder_bound: float = option(
        0.5,
        float,
        "The auto-encoder's c: the longest a decoder row may be.",
        least=1e-3,
        advanced=True,
    )
    seed: int = option(0, int, "The same seed gives the same result.", advanced=True)
