"""From each kind of damage to a solver, and from the solver's image back to the input's units."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.machine.threads import split
from napari_cosparse.model.operator import Operator, require_operator
from napari_cosparse.options.restoration import DenoiseOptions, RestoreOptions
from napari_cosparse.restoration import linear_term, methods
from napari_cosparse.restoration.impulses import find_impulses, usual_range
from napari_cosparse.restoration.linear_term import LinearTerm
from napari_cosparse.restoration.noise_models import MODELS, gaussian
from napari_cosparse.restoration.pixel_term import PixelTerm
from napari_cosparse.restoration.published import NOISE, SETTINGS, PixelLoss, blind_descent
from napari_cosparse.solvers.pieces import Piece, one_by_one
from napari_cosparse.solvers.schedule import Schedule
from napari_cosparse.solvers.steps import Solver

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator

ITERATIONS = {"fast": 24, "normal": 50, "best": 150}
FIRST_SLOPE, STEEPEST = 30.0, 1e5
LINEAR_SLOPE, LINEAR_SLACK = 5, 0.3  # over the noise's energy, and times both of those
LEVEL_NAMES = {
    "gaussian": "Noise deviation",
    "rician": "Noise deviation",
    "speckle": "Relative noise deviation",
    "poisson": "Gain",
    "impulsive": "Share of pixels hit",
}


class Plan(NamedTuple):
    """A solver, with what it takes to report on it."""

    solver: Solver
    finish: Callable[[Array], Array]
    found: Mapping[str, Any] = {}
    notes: tuple[str, ...] = ()
    figure: str = ""


def denoising(
    noisy: Array, channels: int, options: DenoiseOptions, operator: Operator | None
) -> Plan:
    """Each channel has its own level of noise."""
    _check_fit(operator, noisy)
    pieces = np.split(noisy, channels)
    levels = _for_each_channel(options.noise_level, channels)
    if options.noise == "impulsive":
        return _without_impulses(noisy, pieces, levels, options, operator)
    stable = [MODELS[options.noise](*pair) for pair in zip(pieces, levels, strict=True)]
    unit = _single(np.concatenate([each.image for each in stable]))
    report = _reported(options, [each.level for each in stable])

    def finish(image: Array) -> Array:
        pairs = zip(stable, np.split(image, channels), strict=True)
        return np.concatenate([each.restored(piece) for each, piece in pairs])

    if options.method != "thesis":
        method = methods.l1_denoising if options.method == "l1" else methods.denoising
        trust = math.sqrt(options.data_weight or 1) if options.method == "cosparse" else 1
        figure = "" if options.method == "l1" else "Energy removed, over the noise's"
        return Plan(
            method(np.multiply(unit, trust, out=unit), options, operator),
            lambda image: finish(image / trust),
            *report,
            figure,
        )
    if options.noise == "speckle":
        peak = float(noisy.max()) or 1
        lit = _single(np.maximum(noisy / peak, 1e-4))
        data = PixelLoss(linear_term.gamma_of_logarithm, lit, options.seed, -3, -1)
        published = SETTINGS["speckle"]
        looks = 1 / max(float(np.mean([each.level**2 for each in stable])), 1e-4)
        published = published._replace(data_weight=published.data_weight * looks / 10)
        return Plan(
            blind_descent(data, published, options, operator), lambda u: peak * np.exp(u), *report
        )
    data = PixelLoss(linear_term.squares, unit * np.float32(NOISE), options.seed, -0.5, 0.5)
    solver = blind_descent(data, SETTINGS["gaussian"], options, operator)
    return Plan(solver, lambda image: finish(image / NOISE), *report)


def inpainting(
    pixels: Array, known: Array, options: RestoreOptions, operator: Operator | None
) -> Plan:
    """The pixels are zero where they are not known."""
    _check_fit(operator, pixels)
    _refuse_l1(options)
    if not known.any(axis=(1, 2, 3)).all():
        raise InputError("A whole image, channel or frame is missing, so nothing can fill it.")
    unit, restored = _to_unit_range(pixels, known)
    data = PixelTerm(unit * known, known)
    if options.method == "thesis":
        solver = blind_descent(data, SETTINGS["inpaint"], options, operator)
    else:
        last = options.sparsity_slope or STEEPEST
        steps = options.iterations or ITERATIONS[options.effort]
        schedule = Schedule(min(FIRST_SLOPE, last / 10), last, steps)
        solver = methods.completion(data, schedule, options, operator)
    notes = (f"{1 - data.known_share:.1%} of the pixels were filled in.",)
    return Plan(solver, lambda image: np.where(known, pixels, restored(image)), notes=notes)


def deblurring(
    blurred: Array, channels: int, kernel: Array, options: DenoiseOptions, operator: Operator | None
) -> Plan:
    """Channel after channel, each for its own noise."""
    if np.any(np.greater(kernel.shape, blurred.shape)):
        raise InputError("The point-spread function is larger than the image.")
    levels = _for_each_channel(options.noise_level, channels)
    parts = split(len(blurred), channels)
    each = {
        part.start: _one_deblurred(
            blurred[part], kernel, replace(options, noise_level=level), operator
        )
        for part, level in zip(parts, levels, strict=True)
    }
    if channels == 1:
        return each[0]
    regions = [(part, *(slice(0, size) for size in blurred.shape[1:])) for part in parts]

    def steps() -> Solver:
        pieces = [Piece(region, region) for region in regions]
        yield from one_by_one(pieces, lambda region: each[region[0].start][:2], blurred.copy())
        return "finished the last channel"

    found = [plan.found["noise_level"] for plan in each.values()]
    return Plan(steps(), np.copy, *_reported(options, found))


def _one_deblurred(
    blurred: Array, kernel: Array, options: DenoiseOptions, operator: Operator | None
) -> Plan:
    """What lies beyond the borders was blurred into the image too, so it is solved for as well."""
    margins = [((size - 1) // 2, size // 2) for size in kernel.shape]
    guess = np.pad(blurred, margins, "symmetric")
    whole = inverting(blurred, linear_term.blurring(kernel, guess.shape), guess, options, operator)
    inside = tuple(slice(before, -after or None) for before, after in margins)
    return whole._replace(finish=lambda image: whole.finish(image[inside]))


def inverting(
    measured: Array,
    system: LinearOperator,
    guess: Array,
    options: DenoiseOptions,
    operator: Operator | None,
) -> Plan:
    """Any linear measurement. The thesis's method also takes its other two kinds of noise."""
    _check_fit(operator, guess)
    _refuse_l1(options)
    losses = {"gaussian": linear_term.squares}
    if options.method == "thesis":
        losses |= {"impulsive": linear_term.outliers, "speckle": linear_term.gamma}
    if options.noise not in losses:
        raise InputError(f"With this method, measurements take {' or '.join(losses)} noise only.")
    level = None if options.noise_level is None else float(np.mean(options.noise_level))
    if level is None:
        is_image = measured.ndim > 1 and options.noise == "gaussian"
        level = gaussian(measured, None).level if is_image else 0.0
    data = LinearTerm(system, measured, _single(guess))
    noise = (level / data.measured_scale) ** 2
    if options.method == "thesis":
        data.loss, published = losses[options.noise], SETTINGS[options.noise]
        if options.noise == "gaussian":
            weight = published.data_weight * data.known_share * NOISE**2 / max(noise, 1e-6)
            published = published._replace(data_weight=weight)
        else:  # the usual start holds the outliers, and may be negative
            data.start = np.full_like(data.start, np.abs(data.start).mean())
        solver = blind_descent(data, published, options, operator)
    else:
        last = options.sparsity_slope or min(STEEPEST, LINEAR_SLOPE / (noise or 1e-30))
        weight = LINEAR_SLACK * noise / (options.data_weight or 1)
        steps = options.iterations or ITERATIONS[options.effort]
        schedule = Schedule(
            min(10 * FIRST_SLOPE, last / 10), last, steps, lambda slope: weight * slope
        )
        solver = methods.completion(data, schedule, options, operator)
    return Plan(solver, lambda image: image * data.scale, *_reported(options, [level]))


def _without_impulses(
    noisy: Array,
    pieces: Sequence[Array],
    rates: Sequence[float | None],
    options: DenoiseOptions,
    operator: Operator | None,
) -> Plan:
    """Find the pixels that were hit, and fill them in."""
    if np.iscomplexobj(noisy):
        raise InputError("Impulsive noise needs a real image; this one is complex.")
    if any(rate and rate >= 1 for rate in rates):
        raise InputError("The level of impulsive noise is the share of pixels hit, below 1.")
    if options.method == "thesis":
        unit, restored = _to_unit_range(noisy, np.ones(noisy.shape, bool))
        data = PixelLoss(linear_term.outliers, unit, options.seed, 0, 1)
        return Plan(blind_descent(data, SETTINGS["impulsive"], options, operator), restored)
    hits = [find_impulses(*pair) for pair in zip(pieces, rates, strict=True)]
    known = ~np.concatenate(hits)
    plan = inpainting(noisy * known, known, options, operator)
    # The share that was found is only shown: as a setting, it would overrule the estimate.
    return plan._replace(notes=_reported(options, [float(each.mean()) for each in hits])[1])


def _to_unit_range(pixels: Array, known: Array) -> tuple[Array, Callable[[Array], Array]]:
    """Each image with its known values from 0 to 1, and the way back."""
    ranges = [usual_range(image, kept) for image, kept in zip(pixels, known, strict=True)]
    low, span = np.array(ranges, pixels.real.dtype).T.reshape(2, -1, 1, 1, 1)
    return _single((pixels - low) / np.where(span, span, 1)), lambda image: image * span + low


def _single(image: Array) -> Array:
    return np.ascontiguousarray(image, np.complex64 if np.iscomplexobj(image) else np.float32)


def _for_each_channel(level: Any, channels: int) -> list[float | None]:
    if level is not None and np.size(level) not in (1, channels):
        raise InputError(f"There are {np.size(level)} noise levels for {channels} channels.")
    return [None] * channels if level is None else np.broadcast_to(level, channels).tolist()


def _reported(options: DenoiseOptions, levels: list[float]) -> tuple[dict[str, Any], tuple[str]]:
    note = f"{LEVEL_NAMES[options.noise]} {', '.join(f'{level:.3g}' for level in levels)}."
    return {"noise_level": tuple(levels) if len(levels) > 1 else levels[0]}, (note,)


def _check_fit(operator: Operator | None, image: Array) -> None:
    """An operator of two axes goes plane by plane."""
    if operator is not None:
        require_operator(operator)
        most = 2 + (image.shape[1] > 1 or operator.taps[:1] == (1,))
        if not 2 <= len(operator.taps) <= most:
            raise InputError(
                f"The operator has {len(operator.taps)} axes, but the image has {most}."
            )


def _refuse_l1(options: RestoreOptions) -> None:
    if options.method == "l1":
        raise InputError("The l1 method only removes Gaussian, speckle, Rician or Poisson noise.")
