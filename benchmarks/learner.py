"""The compiled learner beside the same algorithm in vectorised NumPy."""

import numpy as np

import napari_cosparse as cs
from benchmarks.common import heading, row, seconds
from napari_cosparse import judging

SLOPE, KAPPA, GAMMA, BATCH, FIRST_STEP = 1000, 35, 0.5, 50, 1e-3


def cost(factors: np.ndarray, patches: np.ndarray, *, with_gradient: bool = False) -> object:
    """Thesis (4.11) for two factors of one shape, both handled at once."""
    left, right = factors.astype(np.float32)
    half = patches @ right.T
    responses = left @ half
    energies, scale = 1 + SLOPE * responses**2, 1 / (len(patches) * np.log1p(SLOPE))
    filters, taps = left.shape
    gram, cosines = factors.mT @ factors, factors @ factors.mT - np.eye(filters)
    rank = KAPPA / (taps * np.log(taps))
    value = scale * np.log(energies).sum() - rank * np.linalg.slogdet(gram / filters)[1].sum()
    value -= GAMMA / 2 * np.log1p(-(cosines**2)).sum()
    if not with_gradient:
        return value
    slopes = 2 * SLOPE * scale * responses / energies
    gradient = np.stack([(slopes @ half.mT).sum(0), (slopes.mT @ (left @ patches)).sum(0)])
    gradient += 2 * GAMMA * (cosines / (1 - cosines**2)) @ factors
    gradient -= 2 * rank * factors @ np.linalg.inv(gram)
    return value, gradient - factors * np.vecdot(factors, gradient)[..., np.newaxis]


def plain_descent(patches: np.ndarray, iterations: int) -> np.ndarray:
    """Algorithm 4.2, with the validation sparsity taken as often as ours."""
    factors, step, recent = (
        np.stack(cs.SeparableOperator.random((7, 7), (10, 10)).factors),
        FIRST_STEP,
        [],
    )
    generator = np.random.default_rng(0)
    for index in range(iterations):
        batch = patches[generator.integers(2000, len(patches), BATCH)]
        value, way = cost(factors, batch, with_gradient=True)
        speed = np.linalg.norm(way, axis=-1, keepdims=True)
        average, steepness = np.mean(recent[-25:] or value), np.sum(speed**2)
        for trial in range(20):
            moved = factors * np.cos(step * speed) - way / speed * np.sin(step * speed)
            if (value := cost(moved, batch)) <= average - 1e-3 * step * steepness or trial == 19:
                break
            step *= 0.9
        factors, step = moved, FIRST_STEP if trial == 19 else step / 0.81
        recent.append(value)
        if index % 25 == 0:
            cost(factors, patches[:2000])
    return factors


def main(files: list[str]) -> None:
    """NumPy takes as many steps as ours took to meet the stopping rule."""
    images = [cs.read(file).data for file in files] or [cs.samples.head().data]
    patches = judging.sample_patches(images, (7, 7), 50_000)
    result = cs.learn(patches=patches)
    steps = result.history[-1].iteration
    ours, plain = (
        seconds(lambda: cs.learn(patches=patches)),
        seconds(lambda: plain_descent(patches, steps)),
    )
    costs = (
        cost(np.stack(f), patches) for f in (result.operator.factors, plain_descent(patches, steps))
    )
    heading(
        "Steps", "Ours (s)", "With sampling (s)", "NumPy (s)", "Speed-up", "Our cost", "NumPy's"
    )
    row(
        steps,
        f"{ours:.3f}",
        seconds(lambda: cs.learn(images)),
        plain,
        f"{plain / ours:.1f}",
        *map(float, costs),
    )
