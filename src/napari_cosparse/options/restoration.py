"""The settings of denoising, inpainting and deblurring."""

from collections.abc import Sequence
from dataclasses import dataclass

from napari_cosparse.options.declaration import option, same_as
from napari_cosparse.options.limits import JobOptions
from napari_cosparse.options.reconstruction import ReconstructOptions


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
