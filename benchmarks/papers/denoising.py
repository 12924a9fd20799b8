"""Thesis tables 4.1, 4.3 and 7.1, and figure 7.1: learned operators in the l1 denoiser."""

from functools import cache

import numpy as np

import napari_cosparse as cs
from benchmarks.common import heading, row
from benchmarks.papers.images import TESTS, Images, save, sheet

AUTOENCODER = {"method": "autoencoder"}
ROWS = {
    "SEP (4.3)": ({}, (28.13, 29.92, 29.88)),
    "SEP-kron (4.3)": ({"form": "kronecker"}, (28.13, 29.91, 29.89)),
    "NSEP (4.3)": ({"form": "full"}, (28.19, 29.89, 29.94)),
    "SEP Log (7.1)": ({"count": 10_000}, (28.09, 29.88, 29.86)),
    "SEP L1 (7.1)": ({"count": 10_000, "measure": "l1"}, (27.89, 29.65, 29.76)),
    "SAE (7.1)": (AUTOENCODER, (27.36, 29.54, 29.71)),
    "SAE linear (7.1)": (AUTOENCODER | {"activation": "linear"}, (27.52, 29.54, 29.62)),
    "SAE, bound 0.75": (AUTOENCODER | {"decoder_bound": 0.75}, (27.36, 29.54, 29.71)),
    "Relaxed, separable": ({"method": "relaxed"}, None),
    "Relaxed, full": ({"method": "relaxed", "form": "full"}, None),
}


def scores(images: Images, operator: cs.Operator, sigma: float, tau: float) -> list[float]:
    """The PSNR of each test image under (4.21)."""
    weight = 1.25 * sigma / (tau * len(operator.matrix))
    options = {"method": "l1", "operator": operator, "noise_level": sigma, "data_weight": weight}
    found = []
    for clean in images.tests:
        noisy = np.random.default_rng(0).normal(clean, sigma)
        found.append(cs.quality(cs.denoise(noisy, **options).image, clean).psnr)
    return found


def swept(images: Images, operator: cs.Operator) -> tuple[float, list[float]]:
    """Raise tau from 0.25 while that helps the mean."""
    at, tau = cache(lambda tau: scores(images, operator, 20, tau)), 0.25
    while np.mean(at(tau * 1.15)) > np.mean(at(tau)):
        tau *= 1.15
    return tau, at(tau)


def main(images: Images) -> None:
    """Published values are in brackets."""
    heading("Operator (table)", "tau", *map(str.capitalize, TESTS))
    for name, (options, published) in ROWS.items():
        tau, found = swept(images, cs.learn(images.training, **options).operator)
        pairs = zip(found, published or [None] * 3, strict=True)
        row(
            name,
            tau,
            *(f"{own:.2f}" + (f" ({other:.2f})" if other else "") for own, other in pairs),
        )

    options = {"filters": 9, "rank_weight": 25, "coherence_weight": 0.5}
    starts = (cs.learn(images.training, seed=seed, **options).operator for seed in range(10))
    found = [scores(images, operator, 10, 0.125) for operator in starts]
    print(
        "\nTable 4.1: mean",
        np.mean(found, 0).round(2),
        "deviation",
        np.std(found, 0, ddof=1).round(3),
    )
    decoder_bounds(images)


def decoder_bounds(images: Images) -> None:
    """Figure 7.1b."""
    figure, (plot,) = sheet(1)
    for bound in 0.5, 0.75, 1, 2, 1e6:
        steps = []
        cs.learn(images.training, decoder_bound=bound, progress=steps.append, **AUTOENCODER)
        conditions = [np.linalg.cond(step.operator.matrix) for step in steps]
        label = f"c = {bound:g}" if bound < 1e6 else "no bound"
        plot.semilogy([step.iteration for step in steps], conditions, label=label)
        print(f"Figure 7.1, {label}: condition number {conditions[-1]:.1f}")
    plot.set(xlabel="Iteration", ylabel="Condition number of the encoder")
    plot.legend()
    save(figure, "decoder-bound")
