"""Thesis figures 5.2, 5.4, 5.5 and 5.7: sample complexity, and what the penalties are worth."""

import numpy as np
from scipy import fft

import napari_cosparse as cs
from benchmarks.common import heading, row
from benchmarks.papers.images import Images, save, sheet
from napari_cosparse import judging

FORMS = {"separable": "kronecker", "full": "full"}
WEIGHTS = {"none": (0, 0), "moderate": (1, 0.0002), "proposed": (100, 0.02), "tight": (1e4, 2)}
THESIS = {"filters": (9, 9), "tolerance": 0, "rank_weight": 100, "coherence_weight": 0.02}
BATCHES, CHECKPOINTS, TRIALS = (1, 10, 100), (100, 1000, 3000), 3
COSPARSITIES = 5, 15, 25
SIGNALS = 60


def main(images: Images) -> None:
    """Each figure's numbers, and two sheets of plots."""
    sample_complexity(images)
    figure, plots = sheet(2, 2)
    penalties(images, plots[:3])
    classical(images, plots[3])
    for plot in plots:
        plot.legend(fontsize=7)
    save(figure, "generalisation")


def sample_complexity(images: Images) -> None:
    """Figure 5.2, without noise: the median error over the trials."""
    truth = cs.learn(images.training, form="kronecker", **THESIS, iterations=2000).operator
    signals = judging.cosparse_signals(truth, 100_000, 25)
    figure, plots = sheet(len(CHECKPOINTS))
    heading("Form", "Batch", *(f"Error after {count}" for count in CHECKPOINTS))
    for name, form in FORMS.items():
        errors = np.zeros((len(BATCHES), TRIALS, len(CHECKPOINTS)))
        for at, trial in np.ndindex(errors.shape[:2]):
            steps = []
            options = THESIS | {"batch": BATCHES[at], "iterations": CHECKPOINTS[-1], "step": 0.01}
            cs.learn(patches=signals, form=form, seed=trial + 1, progress=steps.append, **options)
            kept = [step.operator for step in steps if step.iteration in CHECKPOINTS]
            errors[at, trial] = [judging.recovery_error(each, truth) for each in kept]
        medians = np.median(errors, axis=1)
        for batch, values in zip(BATCHES, medians.tolist(), strict=True):
            row(name, batch, *values)
        for plot, count, values in zip(plots, CHECKPOINTS, medians.T, strict=True):
            plot.semilogx(BATCHES, values, "o-", label=name)
            plot.set(title=f"After {count} steps", xlabel="Batch", ylabel="Recovery error")
    plots[0].legend()
    save(figure, "sample-complexity")


def penalties(images: Images, plots: np.ndarray) -> None:
    """Figures 5.4 and 5.5."""
    training, test = split(images, 7)
    noise = 0.1 * np.random.default_rng(0).normal(size=test[:SIGNALS].shape)
    sensing = fft.dct(np.eye(49), norm="ortho", axis=0)[np.random.default_rng(0).permutation(49)]
    print()
    heading("Form", "Penalties", "Noise left", "Error from 30 of 49", "Divergence", "Greedy")
    for name, form in FORMS.items():
        for label, (kappa, gamma) in WEIGHTS.items():
            gamma *= 10 if (form, label) == ("full", "moderate") else 1
            options = THESIS | {"rank_weight": kappa, "coherence_weight": gamma, "batch": 500}
            operator = cs.learn(patches=training, form=form, iterations=2000, **options).operator
            # Slightly disturbed, so that dependent filters do not escape the test.
            disturbance = np.random.default_rng(0).normal(0, 1e-3, (81, 7, 7))
            operator = cs.FullOperator(operator.matrix.reshape(81, 7, 7) + disturbance)
            left = [
                np.sum((judging.greedy_pursuit(operator, s + e, None, np.linalg.norm(e)) - s) ** 2)
                / np.sum(e**2)
                for s, e in zip(test, noise, strict=False)
            ]
            sensed = [pursuit_error(operator, test[:SIGNALS], sensing[:m]) for m in (20, 30, 40)]
            random = divergences(operator, training, test)
            greedy = judging.divergence(
                training, judging.projected(operator, test, 25, greedy=True)
            )
            row(name, label, float(np.mean(left)), sensed[1], random[-1], greedy)
            style = {"label": f"{name}, {label}", "linestyle": "--" if form == "full" else "-"}
            plots[0].plot(np.sort(left), **style)
            plots[1].plot((20, 30, 40), sensed, **style)
            plots[2].plot(COSPARSITIES, random, **style)
    plots[0].set(title="Denoising (5.4)", xlabel="Patch, sorted", ylabel="Noise left")
    plots[1].set(title="Compressed sensing (5.4)", xlabel="Measurements", ylabel="Squared error")
    plots[2].set(title="Penalties (5.5)", xlabel="Co-sparsity", ylabel="Divergence")


def classical(images: Images, plot: object) -> None:
    """Figure 5.7."""
    training, test = split(images, 8)
    learned = {
        f"learned, {name}": cs.learn(patches=training, form=form, filters=(11, 11)).operator
        for name, form in FORMS.items()
    }
    print()
    heading("Operator", *(f"Divergence at {count}" for count in COSPARSITIES))
    for name, operator in (learned | judging.transforms((8, 8))).items():
        row(name, *(values := divergences(operator, training, test)))
        plot.plot(COSPARSITIES, values, label=name)
    plot.set(title="Transforms (5.7)", xlabel="Co-sparsity", ylabel="Divergence")


def split(images: Images, side: int) -> list[np.ndarray]:
    """Training and test patches."""
    patches = judging.sample_patches(images.training, (side, side), 10_000)
    return np.split(np.random.default_rng(0).permutation(patches), 2)


def divergences(operator: cs.Operator, training: np.ndarray, test: np.ndarray) -> list[float]:
    """With random co-supports of each size."""
    return [
        judging.divergence(training, judging.projected(operator, test, n)) for n in COSPARSITIES
    ]


def pursuit_error(operator: cs.Operator, patches: np.ndarray, system: np.ndarray) -> float:
    """The mean squared error of patches of unit length."""
    found = [judging.greedy_pursuit(operator, system @ each.ravel(), system) for each in patches]
    return float(np.sum((found - patches) ** 2) / len(patches))
