"""Made-up coil sensitivities and phase, for simulations."""

from typing import Any

import numpy as np

from napari_cosparse.arrays import Array

RING_RADIUS = 1.3  # in half fields of view


def ring_maps(count: int, shape: tuple[int, ...], plane: tuple[int, ...]) -> Array:
    """Coils in a ring about the image's plane, as (count, ...); their squares sum to 1."""
    y, x = _coordinates(shape, plane)
    centres = RING_RADIUS * np.exp(2j * np.pi * np.arange(count) / count)
    # The field of a long wire, which falls with distance and turns around it.
    maps = np.stack([1 / (1.3 * centre - (x + 1j * y)) for centre in centres])
    return (maps / np.linalg.norm(maps, axis=0)).astype(np.complex64)


def random_phase(shape: tuple[int, ...], encoded: tuple[int, ...], seed: int) -> Array:
    """A quadratic phase, unrelated from one separately encoded slice or frame to the next."""
    frames = [1 if axis in encoded else size for axis, size in enumerate(shape)]
    places = _coordinates(shape, encoded)
    terms: list[Any] = [np.pi, *places, *(place**2 for place in places), places[0] * places[-1]]
    generator = np.random.default_rng(seed)
    angle = sum(generator.uniform(-1, 1, frames) * term for term in terms)
    return np.exp(1j * angle).astype(np.complex64)


def _coordinates(shape: tuple[int, ...], axes: tuple[int, ...]) -> list[Array]:
    grids = np.ix_(*(np.linspace(-1, 1, size) for size in shape))
    return [grids[axis] for axis in axes]
