"""Learning the factors of stacks in closed form, as the principal axes of like stacks.

Among orthonormal filters, these leave the most responses with next to no energy.
"""

import math

import numpy as np

from napari_cosparse.arrays import Array, Floats, Indices
from napari_cosparse.kernels.moments import add_moments, edge_directions
from napari_cosparse.kernels.vectors import eigen_decompositions
from napari_cosparse.machine.devices import version_for
from napari_cosparse.machine.threads import in_parallel, split, thread_count
from napari_cosparse.model.placement import Placement
from napari_cosparse.model.stacks import Factors

DIRECTIONS = 16
STRAIGHT = 0.5  # edges that agree this well are kept apart from corners and texture
MOST_PATCHES = 20_000
REGION = 16  # pixels a side


def oriented_factors(parts: Floats, placement: Placement) -> Factors:
    """Filters within patches, one set for each direction of edge and for each of two strengths."""
    flat, corners = parts.ravel(), placement.with_parts(len(parts))
    planes, rows, columns = placement.patch
    cells = placement.offsets((planes, rows - 1, columns - 1))
    directions = np.empty(len(corners), np.complex64)
    in_parallel(
        lambda some: version_for(flat, edge_directions)(
            flat, corners[some], cells, placement.shape[3], directions[some]
        ),
        split(len(corners), thread_count()),
    )
    choice = np.rint(np.angle(directions) * DIRECTIONS / (2 * np.pi)).astype(np.intp) % DIRECTIONS
    choice += DIRECTIONS * (np.abs(directions) > STRAIGHT)

    # Every other member is enough, as they are alike.
    every = math.ceil(corners.size / 2 / MOST_PATCHES)
    taps = placement.offsets(placement.patch)
    moments = _moments(flat, corners[::every, ::2], taps, choice[::every], 2 * DIRECTIONS, True)
    return Factors(_principal_axes(moments, placement.patch), choice)


def regional_factors(
    parts: Floats, placement: Placement, stride: int, turn: int, *, real: bool
) -> Factors:
    """Filters across the members, one set for each region. The regions move with ``turn``."""
    images, planes, rows, columns = np.unravel_index(placement.corners[:, 0], placement.shape)
    shifts = (REGION // 2 * (phase % 2) for phase in (turn, turn + turn // 2))
    tiles = [(at + shift) // REGION for at, shift in zip((rows, columns), shifts, strict=True)]
    regions, choice = np.unique(
        np.ravel_multi_index((images, planes, *tiles), placement.shape), return_inverse=True
    )
    # The middles of the patches hold each pixel once.
    margin = (np.array(placement.patch[1:]) - stride) // 2
    taps = placement.offsets((1, stride, stride)) + margin @ (placement.shape[3], 1)
    corners, members = placement.with_parts(len(parts)), placement.corners.shape[1]
    moments = _moments(parts.ravel(), corners, taps, choice, len(regions), False)
    if len(parts) == 2:
        blocks = moments.reshape(-1, 2, members, 2, members)
        moments = blocks[:, 0, :, 0] + blocks[:, 1, :, 1]
        if not real:
            moments = moments + 1j * (blocks[:, 1, :, 0] - blocks[:, 0, :, 1])
    return Factors(_principal_axes(moments, (members,)), choice)


def _moments(
    flat: Floats, corners: Indices, taps: Indices, choice: Indices, sets: int, of_taps: bool
) -> Array:
    size = len(taps) if of_taps else corners.shape[1]

    def gather(some: slice) -> Floats:
        moments = np.zeros((sets, size, size), np.float32)
        stacks = np.ascontiguousarray(corners[some]), taps, np.ascontiguousarray(choice[some])
        version_for(flat, add_moments)(flat, *stacks, of_taps, moments)
        return moments

    return np.stack(in_parallel(gather, split(len(corners), thread_count()))).sum(0, np.float64)


def _principal_axes(moments: Array, taps: tuple[int, ...]) -> Array:
    """Strongest first. Where the stacks say nothing, a faint smooth signal gives cosines."""
    places = np.indices(taps).reshape(len(taps), -1, 1)
    smooth = 0.9 ** np.abs(places - places.mT).sum(axis=0)
    faint = 1e-7 * np.trace(moments, axis1=1, axis2=2).real + 1e-12
    moments = moments + faint[:, None, None] * smooth
    axes = eigen_decompositions(moments)[1].mT[:, ::-1].conj()
    # An eigenvector's sign is arbitrary, and would flicker in a live view.
    leading = axes[..., :1] + 1e-30
    return axes * (np.abs(leading) / leading)
