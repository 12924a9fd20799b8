"""The inner loops for a GPU. Each function takes and gives what its namesake for the CPU does.

Images are CuPy's arrays. Other inputs may be on the host, and so may the outputs of the functions
that run only when the prior adapts.
"""

import math
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import cuda, float32, int64

from napari_cosparse.arrays import Array
from napari_cosparse.kernels import moments as statistics
from napari_cosparse.kernels.log_sparsity import Layout, Sums, Unrolled
from napari_cosparse.kernels.stacks import Filters, Stacks
from napari_cosparse.machine.devices import on_gpu, on_host

BLOCK = 64
TOTALS = 256  # threads add to one of these, so that few wait for each other
_LAUNCHING = threading.Lock()  # the GPU queues them anyway, and the simulator needs it
ONE, ZERO = np.float32(1), np.float32(0)


def measure_band(
    image: Array,
    layout: Layout,
    first_row: int,
    last_row: int,
    across: Array,
    along_y: Unrolled,
    back_y: Unrolled,
    along_x: Unrolled,
    back_x: Unrolled,
    gradient: Array,
    gradient_scale: np.float32,
    sums: Sums,
    wants_sums: bool,
) -> float:
    """One thread a patch. It has no gradients for the factors, which learn on the host."""
    assert not wants_sums
    parts, rows = layout.tap_stride, layout.rows[first_row : last_row + len(back_y) - 1]
    shape = len(layout.planes), last_row - first_row, len(layout.columns) // parts - len(back_x) + 1
    factors = across, np.array(along_y), np.array(along_x)
    kernel = _sparsity_kernel(*(factor.shape for factor in factors), parts, layout.is_paired)
    totals = on_gpu(np.zeros(TOTALS))
    indices = layout.planes, rows, layout.columns
    _launch(
        kernel,
        math.prod(shape),
        image,
        *indices,
        *shape,
        *factors,
        gradient,
        gradient_scale,
        totals,
    )
    return float(totals.sum())


@cache
def _sparsity_kernel(
    across_shape: tuple[int, int],
    y_shape: tuple[int, int],
    x_shape: tuple[int, int],
    parts: int,
    is_paired: bool,
) -> Callable[..., None]:
    """The sizes are constants, so that the loops unroll and the small arrays become registers."""
    (across_filters, depth), (y_filters, height), (x_filters, taps) = across_shape, y_shape, x_shape
    width = taps * parts
    area = height * width
    volume = depth * area

    @cuda.jit(fastmath=True)
    def kernel(  # type: ignore[no-untyped-def]
        image,
        planes,
        rows,
        columns,
        positions,
        tops,
        lefts,
        across,
        along_y,
        along_x,
        gradient,
        scale,
        totals,
    ):
        thread = cuda.grid(1)
        if thread >= positions * tops * lefts:
            return
        position, top, left = (
            thread // (tops * lefts),
            thread // lefts % tops,
            thread % lefts * parts,
        )
        patch, for_patch = cuda.local.array(volume, float32), cuda.local.array(volume, float32)
        plane, for_plane = cuda.local.array(area, float32), cuda.local.array(area, float32)
        row, for_row = cuda.local.array(width, float32), cuda.local.array(width, float32)
        for at in range(volume):
            z, y, x = (
                planes[position, at // area],
                rows[top + at // width % height],
                columns[left + at % width],
            )
            patch[at], for_patch[at] = image[z, y, x], ZERO

        total = ZERO
        for first in range(across_filters):
            _combine(across, first, depth, patch, plane, for_plane, area)
            for second in range(y_filters):
                _combine(along_y, second, height, plane, row, for_row, width)
                for third in range(x_filters):
                    real = imaginary = ZERO
                    for tap in range(taps):
                        real += along_x[third, tap] * row[tap * parts]
                        if parts == 2:
                            imaginary += along_x[third, tap] * row[tap * parts + 1]
                    own, other = ONE + real * real, ONE + imaginary * imaginary
                    if is_paired:
                        own = other = own + imaginary * imaginary
                    total += math.log(own if is_paired else own * other)
                    for tap in range(taps):
                        for_row[tap * parts] += along_x[third, tap] * (real / own)
                        if parts == 2:
                            for_row[tap * parts + 1] += along_x[third, tap] * (imaginary / other)
                _hand_back(along_y, second, height, for_row, for_plane, width)
            _hand_back(across, first, depth, for_plane, for_patch, area)

        for at in range(volume):
            z, y, x = (
                planes[position, at // area],
                rows[top + at // width % height],
                columns[left + at % width],
            )
            cuda.atomic.add(gradient, (z, y, x), scale * for_patch[at])
        cuda.atomic.add(totals, thread % TOTALS, total)

    return kernel


@cuda.jit(device=True, fastmath=True)
def _combine(factor, index, taps, source, target, gradient, size):  # type: ignore[no-untyped-def]
    for at in range(size):
        value = ZERO
        for tap in range(taps):
            value += factor[index, tap] * source[tap * size + at]
        target[at], gradient[at] = value, ZERO


@cuda.jit(device=True, fastmath=True)
def _hand_back(factor, index, taps, gradient, earlier, size):  # type: ignore[no-untyped-def]
    for tap in range(taps):
        for at in range(size):
            earlier[tap * size + at] += factor[index, tap] * gradient[at]


def shrink_stacks(
    image: Array,
    guide: Array,
    stacks: Stacks,
    filters: Filters,
    run: tuple[int, ...],
    slope: np.float32,
    is_paired: bool,
    is_hard: bool,
    removed: Array,
    weights: Array,
) -> float:
    """One block a stack, which it holds in shared memory."""
    members, span = stacks.corners.shape[1], filters.across.shape[1]
    kernel = _stack_kernel(
        len(image), members, len(stacks.taps), span, is_paired, bool(guide.size), is_hard
    )
    totals = on_gpu(np.zeros(TOTALS))
    images = image, guide if guide.size else image
    _launch(
        kernel,
        len(stacks.corners) * BLOCK,
        *images,
        *stacks,
        *filters,
        slope,
        removed,
        weights,
        totals,
    )
    return float(totals.sum())


@cache
def _stack_kernel(
    parts: int, members: int, size: int, span: int, is_paired: bool, is_guided: bool, is_hard: bool
) -> Callable[..., None]:
    padded = members + -members % 8  # as the factors are
    count = parts * padded * size
    half = padded * size * is_paired

    @cuda.jit(device=True, fastmath=True)
    def mix(across, is_back, source, target):  # type: ignore[no-untyped-def]
        for at in range(cuda.threadIdx.x, count, BLOCK):
            row, value = at // size % span, ZERO
            for other in range(span):
                weight = across[other, row] if is_back else across[row, other]
                value += weight * source[at + (other - row) * size]
            target[at] = value
        cuda.syncthreads()

    @cuda.jit(device=True, fastmath=True)
    def analyse(image, corners, taps, within, across, scratch, target):  # type: ignore[no-untyped-def]
        for at in range(cuda.threadIdx.x, count, BLOCK):
            part, corner = at // (padded * size), corners[min(at // size % padded, members - 1)]
            value = ZERO
            for tap in range(size):
                value += image[part, corner + taps[tap]] * within[tap, at % size]
            scratch[at] = value
        cuda.syncthreads()
        mix(across, False, scratch, target)

    @cuda.jit(fastmath=True)
    def kernel(  # type: ignore[no-untyped-def]
        image,
        guide,
        corners,
        taps,
        within_set,
        across_set,
        within,
        within_back,
        across,
        slope,
        removed,
        weights,
        totals,
    ):
        stack, own = cuda.blockIdx.x, cuda.threadIdx.x
        first = cuda.shared.array(count, float32)
        second = cuda.shared.array(count, float32)
        third = cuda.shared.array(count, float32)
        kept = cuda.shared.array(1, float32)
        patches, factor, chosen = corners[stack], across[across_set[stack]], within_set[stack]
        if own == 0:
            kept[0] = ONE
        analyse(image, patches, taps, within[chosen], factor, first, second)
        if is_guided and not is_hard:
            analyse(guide, patches, taps, within[chosen], factor, first, third)

        total = ZERO
        for at in range(own, count - half, BLOCK):
            guiding = third[at] if is_guided and not is_hard else second[at]
            energy = slope * guiding * guiding
            if is_paired:
                energy += slope * second[at + half] * second[at + half]
            share = (ONE if energy < ONE else ZERO) if is_hard else ONE / (ONE + energy)
            total += (ONE - share) * (ONE - share) if is_guided else math.log(ONE + energy)
            second[at] *= ZERO if is_guided and at == 0 else share
            if is_paired:
                second[at + half] *= share
        if is_guided:
            cuda.atomic.add(kept, 0, total)
        else:
            cuda.atomic.add(totals, (stack * BLOCK + own) % TOTALS, total)
        cuda.syncthreads()
        if own == 0:
            weights[stack] = ONE / kept[0]

        mix(factor, True, second, first)
        for at in range(own, count, BLOCK):
            member, tap, value = at // size % padded, at % size, ZERO
            if member < members:
                for index in range(size):
                    value += first[at - tap + index] * within_back[chosen, index, tap]
                start = at // (padded * size) * image.shape[1] + patches[member]
                cuda.atomic.add(removed, start + taps[tap], value / kept[0])

    return kernel


def spread(corners: Array, weights: Array, taps: Array, window: Array, total: Array) -> None:
    """One thread a patch."""
    _launch(_spread, corners.size, corners, weights, taps, window, total)


@cuda.jit
def _spread(corners, weights, taps, window, total):  # type: ignore[no-untyped-def]
    stack, member = cuda.grid(1) // corners.shape[1], cuda.grid(1) % corners.shape[1]
    if stack < corners.shape[0]:
        for tap in range(taps.shape[0]):
            cuda.atomic.add(total, corners[stack, member] + taps[tap], weights[stack] * window[tap])


def match(
    image: Array,
    taps: Array,
    references: Array,
    origins: Array,
    window: Array,
    pitch: int,
    corners: Array,
) -> None:
    """One thread a reference, which keeps its best so far in order."""
    found = on_gpu(corners)
    kernel = _matching_kernel(corners.shape[1])
    _launch(kernel, len(references), image, taps, references, origins, window.ravel(), found)
    corners[...] = on_host(found)


@cache
def _matching_kernel(members: int) -> Callable[..., None]:
    @cuda.jit
    def kernel(image, taps, references, origins, window, corners):  # type: ignore[no-untyped-def]
        group = cuda.grid(1)
        if group >= references.shape[0]:
            return
        distances, places = cuda.local.array(members, float32), cuda.local.array(members, int64)
        reference = references[group]
        for member in range(members):
            distances[member], places[member] = math.inf, reference
        for index in range(window.shape[0]):
            place = origins[group] + window[index]
            distance = -ONE if place == reference else ZERO
            for tap in range(taps.shape[0]):
                gap = image[place + taps[tap]] - image[reference + taps[tap]]
                distance += gap * gap
            at = members - 1
            if distance < distances[at]:
                while at > 0 and distance < distances[at - 1]:
                    distances[at], places[at] = distances[at - 1], places[at - 1]
                    at -= 1
                distances[at], places[at] = distance, place
        for member in range(members):
            corners[group, member] = places[member]

    return kernel


def add_moments(
    image: Array, corners: Array, taps: Array, sets: Array, of_taps: bool, moments: Array
) -> None:
    """One thread for each entry of each stack's moments."""
    sums = on_gpu(moments)
    _launch(_add_moments, len(corners) * moments[0].size, image, corners, taps, sets, of_taps, sums)
    moments[...] = on_host(sums)


@cuda.jit
def _add_moments(image, corners, taps, sets, of_taps, moments):  # type: ignore[no-untyped-def]
    size, thread = moments.shape[1], cuda.grid(1)
    stack, row, column = thread // (size * size), thread // size % size, thread % size
    if stack < corners.shape[0]:
        first = taps[row] if of_taps else corners[stack, row]
        second = taps[column] if of_taps else corners[stack, column]
        total = ZERO
        for index in range(corners.shape[1] if of_taps else taps.shape[0]):
            offset = corners[stack, index] if of_taps else taps[index]
            total += image[first + offset] * image[second + offset]
        cuda.atomic.add(moments, (sets[stack], row, column), total)


def edge_directions(
    image: Array, corners: Array, cells: Array, pitch: int, directions: Array
) -> None:
    """One thread a stack."""
    found = on_gpu(directions)
    _launch(_edge_directions, len(corners), image, corners, cells, pitch, found)
    directions[...] = on_host(found)


_edge_direction = cuda.jit(device=True)(statistics.edge_direction.py_func)


@cuda.jit
def _edge_directions(image, corners, cells, pitch, directions):  # type: ignore[no-untyped-def]
    stack = cuda.grid(1)
    if stack < corners.shape[0]:
        directions[stack] = _edge_direction(image, corners[stack], cells, pitch)


def _launch(kernel: Any, threads: int, *arguments: Any) -> None:
    there = (on_gpu(np.ascontiguousarray(a)) if isinstance(a, np.ndarray) else a for a in arguments)
    with _LAUNCHING:
        kernel[max(math.ceil(threads / BLOCK), 1), BLOCK](*there)
