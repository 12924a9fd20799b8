"""The co-sparse auto-encoder, thesis (7.9): a bounded decoder keeps the filters apart."""

from collections.abc import Callable, Sequence

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.learning.descent import Parts
from napari_cosparse.learning.learner import INTERVAL, Progression
from napari_cosparse.learning.training_set import TrainingSet
from napari_cosparse.model.manifolds import Euclidean, Manifold, Oblique
from napari_cosparse.model.operator import Operator, kronecker
from napari_cosparse.model.sparsity import kronecker_gradients
from napari_cosparse.options.learning import LearnOptions

DECAY, FLOOR = 0.95, 1e-6  # Adadelta's rho and epsilon

# Each gives its value and its derivative, and is zero only at zero, as (7.4) asks.
ACTIVATIONS: dict[str, Callable[[Array], tuple[Array, Array | float]]] = {
    "softsign": lambda a: (a / (grown := 1 + np.abs(a)), 1 / grown**2),
    "tanh": lambda a: (value := np.tanh(a), 1 - value**2),
    "bent-identity": lambda a: (((root := np.sqrt(a * a + 1)) - 1) / 2 + a, a / (2 * root) + 1),
    "linear": lambda a: (a, 1.0),
}


def autoencoder_loss(
    weights: Parts, patches: Array, activation: str, sparsity_weight: float
) -> tuple[float, Parts]:
    """The mean loss and its gradients, for the weights (*encoder's factors, decoder, bias)."""
    *factors, decoder, bias = weights
    hidden, steepness = ACTIVATIONS[activation](patches @ kronecker(factors).T)
    errors = hidden @ decoder + bias - patches
    value = (np.sum(errors**2) + sparsity_weight * np.abs(hidden).sum()) / len(patches)
    errors *= 2 / len(patches)
    slopes = (errors @ decoder.T + sparsity_weight / len(patches) * np.sign(hidden)) * steepness
    for_factors = kronecker_gradients(factors, slopes.T @ patches)
    return float(value), [*for_factors, hidden.T @ errors, errors.sum(axis=0)]


def autoencoder(
    start: Operator, training: TrainingSet, options: LearnOptions, generator: np.random.Generator
) -> Progression:
    """Adadelta, from the encoder's pseudo-inverse as the decoder."""
    decoder = _bounded(np.linalg.pinv(start.matrix).T, options.decoder_bound)
    weights: list[Array] = [*start.factors, decoder, generator.normal(0, 0.01, decoder.shape[1:])]
    spaces: Sequence[Manifold] = [*[Oblique()] * len(start.factors), Euclidean(), Euclidean()]
    slope_energy, move_energy = ([np.zeros_like(part) for part in weights] for _ in range(2))
    done, size = 0, options.batch or 1
    for chunk in training.chunks(INTERVAL * size, generator):
        count = min(len(chunk) // size, (options.iterations or 0) - done)
        for batch in chunk[: count * size].reshape(count, size, chunk.shape[1]):
            _, slopes = autoencoder_loss(
                weights, batch.astype(float), options.activation, options.sparsity_weight
            )
            for index, (space, part) in enumerate(zip(spaces, weights, strict=True)):
                slope = space.project(part, slopes[index])
                slope_energy[index] += (1 - DECAY) * (slope**2 - slope_energy[index])
                move = (
                    -np.sqrt((move_energy[index] + FLOOR) / (slope_energy[index] + FLOOR)) * slope
                )
                move_energy[index] += (1 - DECAY) * (move**2 - move_energy[index])
                weights[index] = space.geodesic(part, space.project(part, move), 1.0)
            weights[-2] = _bounded(weights[-2], options.decoder_bound)
        if count:
            done += count
            yield done, weights[:-2]
    return "the stream of patches ended"


def _bounded(decoder: Array, bound: float) -> Array:
    lengths = np.sqrt(np.vecdot(decoder, decoder))[:, np.newaxis]
    return decoder * (bound / np.maximum(lengths, bound))
