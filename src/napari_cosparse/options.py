"""Every setting of every job, declared once for Python, the command line and the docks.

This module imports nothing heavy, so that ``cosparse --help`` is instant.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from napari_cosparse.declaring import Options, option, same_as

RADIAL_PATTERNS = ("radial", "radial-fixed", "radial-golden", "radial-3d")
PATTERNS = (*RADIAL_PATTERNS, "lines", "random", "poisson")
METHODS = ("cosparse", "thesis", "zero-filled", "sense", "tv")
DEFAULT_ACCELERATION = 6.0
ENCODINGS = ("yx", "zx", "zy", "zyx")
MAX_FACTOR_SIZE = 16  # the kernel unrolls each factor, so compile time grows with its area
MAX_OPERATOR_SIZE = 2**20  # filters times taps, where all filters are written out


@dataclass(frozen=True, kw_only=True)
class MaskOptions(Options):
    """Which samples of k-space to keep."""

    pattern: str = option(
        "radial",
        str,
        "Spokes that rotate from slice to slice, stay fixed, follow the golden angle or fill 3D; "
        "or Cartesian lines, variable-density random points, or a Poisson disc.",
        choices=PATTERNS,
    )
    spokes: int | Sequence[int] | None = option(
        None,
        int,
        "Radial lines through the centre of k-space: one count, or a count for each slice.",
        least=1,
        most=100_000,
        several=True,
    )
    acceleration: float | None = option(
        None,
        float,
        "How many times fewer samples to keep than the grid holds; "
        f"{DEFAULT_ACCELERATION:g} unless spokes are given.",
        least=1,
        most=1000,
    )
    seed: int = option(0, int, "The same seed gives the same mask and noise.", advanced=True)


@dataclass(frozen=True, kw_only=True)
class SimulateOptions(MaskOptions):
    """How to turn a finished image into an undersampled scan."""

    encoded: str | None = option(
        None,
        str,
        "The axes to transform: yx for slices along z (the usual), zx or zy for slices along "
        "y or x, zyx for a 3D scan.",
        choices=ENCODINGS,
    )
    noise: float = option(
        0.0,
        float,
        "Standard deviation of the complex noise on each sample, as a share of the image's peak.",
        most=10,
    )
    real: bool | None = option(
        None,
        bool,
        "Assume a real image, which makes the mask's mirror image known too. On for real input; "
        "a scanner's images are complex.",
    )
    coils: int = option(
        1, int, "Simulate this many receive coils around the image.", least=1, most=128
    )
    phase: bool = option(
        False, bool, "Give each slice a smooth phase of its own, as a scanner does."
    )
    true_radial: bool = option(
        False, bool, "Sample golden-angle spokes off the grid, as a radial scan really does."
    )


@dataclass(frozen=True, kw_only=True)
class ScanOptions(Options):
    """What plain k-space does not say about itself."""

    axes: str | None = option(
        None, str, "A letter for each array axis, such as cyx: c is coil, t time, z y x space."
    )
    encoded: str | None = option(
        None,
        str,
        "The Fourier-encoded axes: yx (the usual) for 2D slices, zyx for a 3D scan.",
        choices=ENCODINGS,
    )
    real: bool | None = option(None, bool, "Assume that the image has no imaginary part.")
    shape: Sequence[int] | None = option(
        None, int, "The image grid for a trajectory, such as 256 256.", least=1, several=True
    )
    trajectory_units: str | None = option(
        None,
        str,
        "Needed only where the trajectory's extent does not tell.",
        choices=("cycles-per-pixel", "cycles-per-fov", "radians"),
    )


@dataclass(frozen=True, kw_only=True)
class ReadOptions(ScanOptions):
    """What a file may not say about itself."""

    variable: str | None = option(None, str, "The array to read from a file that holds several.")
    holds: str | None = option(
        None, str, "Whether complex values are k-space or an image.", choices=("kspace", "image")
    )
    mask: Path | None = option(None, Path, "A file with a mask: nonzero where k-space is sampled.")
    trajectory: Path | None = option(None, Path, "A file with the places of samples off the grid.")
    maps: Path | None = option(None, Path, "A file with coil maps; without it they are estimated.")


@dataclass(frozen=True, kw_only=True)
class JobOptions(Options):
    """What a job may use."""

    device: str = option(
        "cpu",
        str,
        "cuda uses an NVIDIA GPU where the job can.",
        choices=("cpu", "cuda"),
        advanced=True,
    )
    threads: int | None = option(
        None,
        int,
        "Threads to use; else as many as this process has cores.",
        least=1,
        most=256,
        advanced=True,
    )
    memory_limit: float | None = option(
        None,
        float,
        "Gigabytes to use besides the input; else 80 % of what is free. A larger job is split.",
        least=1e-3,
        advanced=True,
    )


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
        0.5, float, "The thesis's gamma: keeps filters from becoming alike.", advanced=True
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


@dataclass(frozen=True, kw_only=True)
class RestoreOptions(JobOptions):
    """How to restore an image. Nothing needs setting."""

    method: str = option(
        "cosparse",
        str,
        "cosparse filters groups of similar patches with learned filters; thesis is the published, "
        "slower Algorithm 6.1; l1 is the thesis's denoiser (4.21) with fixed filters.",
        choices=("cosparse", "thesis", "l1"),
    )
    effort: str = same_as(ReconstructOptions, "effort")
    adapt: bool = option(
        True, bool, "Learn filters from the image. Off keeps the first ones.", advanced=True
    )
    stacks: bool = option(True, bool, "Filter groups of similar patches.", advanced=True)
    axes: str | None = option(
        None,
        str,
        "A letter for each array axis, such as zcyx: c is channel, t time, z y x space.",
        advanced=True,
    )
    channel_axis: int | None = option(
        None, int, "Or just the index of the channel axis.", least=-5, most=4, advanced=True
    )
    sparsity_slope: float | None = same_as(ReconstructOptions, "sparsity_slope")
    data_weight: float | None = option(
        None,
        float,
        "Higher stays closer to the input: for thesis its lambda, else a factor on the usual.",
        least=1e-3,
        advanced=True,
    )
    iterations: int | None = same_as(ReconstructOptions, "iterations")
    seed: int = same_as(ReconstructOptions, "seed")


@dataclass(frozen=True, kw_only=True)
class DenoiseOptions(RestoreOptions):
    """How to remove noise. Nothing needs setting but its kind."""

    noise: str = option(
        "gaussian",
        str,
        "gaussian is the usual; rician for magnitude MRI; poisson for photon counts, as in "
        "fluorescence; speckle multiplies, as in ultrasound; impulsive is salt and pepper.",
        choices=("gaussian", "rician", "poisson", "speckle", "impulsive"),
    )
    noise_level: float | Sequence[float] | None = option(
        None,
        float,
        "For all channels or for each: the deviation in the image's units; for speckle relative to "
        "the brightness; for poisson the gain; for impulsive the share of pixels hit.",
        several=True,
    )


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
