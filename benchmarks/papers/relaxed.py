"""Yaghoobi and Davies' experiments on a 24 x 16 operator, with the settings of their table 1."""

from collections import deque
from itertools import islice

import numpy as np

import napari_cosparse as cs
from benchmarks.common import heading, row
from benchmarks.papers.images import Images, save, sheet
from napari_cosparse import judging
from napari_cosparse.learning.relaxed import subgradient_steps

SHAPE, SAMPLES, COSPARSITY, STEPS = (24, 16), 576, 10, 100_000
DISTURBANCE = 0.8  # the start is each true row plus a random one this many times as long
RUNS = [(0, 1e5, 0), (0, 0, 1e5), (0, 1e3, 1e5), (0.2, 100, 1e5), (0.2, 500, 1e5), (0.2, 1e3, 1e5)]


def uniform(matrix: np.ndarray) -> np.ndarray:
    """With the rows of a uniform tight frame's length."""
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True) * np.sqrt(SHAPE[1] / SHAPE[0])


def frame(slack: float) -> np.ndarray:
    """A random operator with equal rows, and singular values within ``slack`` of 1."""
    matrix = np.random.default_rng(0).normal(size=SHAPE)
    for _ in range(500):
        left, values, right = np.linalg.svd(uniform(matrix), full_matrices=False)
        matrix = left * values.clip(1 - slack, 1 + slack) @ right
    return matrix


def main(_: Images) -> None:
    """A row counts as recovered if its cosine with the true one is above 0.99."""
    figure, plots = sheet(3)
    heading("Truth", "gamma", "lambda", "Rows that vanish", "Singular values", "Rows recovered")
    for slack, tightness, length in RUNS:
        truth = frame(slack)
        signals = judging.cosparse_signals(cs.FullOperator(truth), SAMPLES, COSPARSITY, seed=1)
        start = uniform(truth + DISTURBANCE * uniform(np.random.default_rng(3).normal(size=SHAPE)))
        weights = tightness / SAMPLES, length / SAMPLES
        steps = subgradient_steps([start], signals.astype(np.float32), *weights, 1e-6 * SAMPLES)
        (learned,) = deque(islice(steps, STEPS), maxlen=1)[0]
        lengths, values = np.linalg.norm(learned, axis=1), np.linalg.svd(learned, compute_uv=False)
        cosines = np.abs(np.vecdot(learned, truth)) / lengths / np.linalg.norm(truth, axis=1)
        name = f"within {slack}" if slack else "tight"
        spread = f"{values[-1]:.2f} to {values[0]:.2f}"
        row(
            name,
            f"{tightness:g}",
            f"{length:g}",
            np.sum(lengths < 0.2),
            spread,
            np.sum(cosines > 0.99),
        )
        for plot, curve in zip(plots, (lengths, values, cosines), strict=True):
            plot.plot(np.sort(curve)[::-1], label=f"{name}, {tightness:g}, {length:g}")
    for plot, title in zip(
        plots, ("Row lengths", "Singular values", "Cosines with the truth"), strict=True
    ):
        plot.set_title(title)
    plots[1].legend(fontsize=7, title="truth, gamma, lambda")
    save(figure, "relaxed")
