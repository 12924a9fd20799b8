"""Solving an image that does not fit in memory in overlapping pieces."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.machine.allowance import free_memory
from napari_cosparse.machine.devices import on_host
from napari_cosparse.machine.threads import split
from napari_cosparse.solvers.steps import Solver, Step

Region = tuple[slice, ...]
GIGABYTE = 1e9
SHARE_OF_FREE = 0.8


class Piece(NamedTuple):
    """A part of an image that is solved, and the part of that which is kept."""

    solved: Region
    kept: Region


class Demand(NamedTuple):
    """The bytes that a job takes besides its input."""

    per_pixel: float  # of what is being solved
    when_split: float  # once, if that is not the whole


def budget(limit: float | None) -> float:
    """The user's limit or the usual one, in gigabytes."""
    return limit or round(SHARE_OF_FREE * free_memory() / GIGABYTE, 3)


def pieces_within(
    limit: float, shape: Sequence[int], margins: Sequence[int | None], demand: Demand
) -> list[Piece]:
    """The whole if it fits; else pieces that overlap by the margins, along axes that have one."""
    counts = [1] * len(shape)

    def kept(axis: int) -> int:
        return math.ceil(shape[axis] / counts[axis])

    def needed() -> float:
        sizes = (min(kept(a) + 2 * (margins[a] or 0), size) for a, size in enumerate(shape))
        return (
            math.prod(sizes) * demand.per_pixel + (max(counts) > 1) * demand.when_split
        ) / GIGABYTE

    whole = needed()
    while needed() > limit:
        # Cut where the overlap costs least, but never into more margin than piece.
        room = {
            a: kept(a) / (m or 0.01)
            for a, m in enumerate(margins)
            if m is not None and kept(a) > max(m, 1)
        }
        if not room:
            least = (
                f"and {needed():.2g} GB in the smallest pieces"
                if max(counts) > 1
                else "and cannot be split"
            )
            raise InputError(
                f"This job needs about {whole:.2g} GB {least}, but may use {limit:.2g} GB. "
                "Free some memory, or raise memory_limit."
            )
        counts[max(room, key=room.__getitem__)] += 1

    def widened(part: slice, margin: int | None, size: int) -> slice:
        return slice(max(part.start - (margin or 0), 0), min(part.stop + (margin or 0), size))

    return [
        Piece(tuple(map(widened, region, margins, shape)), region)
        for region in product(*map(split, shape, counts))
    ]


def nothing(shape: Sequence[int]) -> Solver:
    """The solver of a piece in which nothing was seen."""
    yield Step(1, 1, 0.0, (), np.zeros(shape, np.float32))
    return "there was no signal"


def one_by_one(
    pieces: Sequence[Piece],
    begin: Callable[[Region], tuple[Solver, Callable[[Array], Array]]],
    image: Any,
) -> Solver:
    """Fill ``image``, which every step shows. ``begin`` gives a solver and its image's finish."""
    done = 0
    for index, (solved, kept) in enumerate(pieces):
        solver, finish = begin(solved)
        for step in solver:
            shown = replace(
                step,
                iteration=done + step.iteration,
                total=done + step.total * (len(pieces) - index),
                unit_image=image,
                found={},
            )
            if step.iteration < step.total:
                yield shown
        inside = (
            slice(k.start - s.start, k.stop - s.start) for k, s in zip(kept, solved, strict=True)
        )
        image[kept] = finish(on_host(step.unit_image))[tuple(inside)]
        done = shown.iteration
        del solver, finish, step  # the next piece needs their memory
        yield shown
    return f"solved {len(pieces)} overlapping pieces, to save memory" if pieces[1:] else "finished"
