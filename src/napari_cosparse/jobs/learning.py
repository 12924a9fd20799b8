"""Learning filters from examples."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from napari_cosparse.acquisition.describing import as_volume
from napari_cosparse.errors import InputError
from napari_cosparse.images.overlay import laid_over
from napari_cosparse.images.volume import Image
from napari_cosparse.jobs.progress import reporting
from napari_cosparse.judging.figures import figures
from napari_cosparse.learning.autoencoder import autoencoder
from napari_cosparse.learning.learner import Learner, validated
from napari_cosparse.learning.relaxed import relaxed_descent
from napari_cosparse.learning.stochastic import stochastic_descent
from napari_cosparse.learning.training_set import TrainingSet, sample_patches
from napari_cosparse.machine.devices import ON_CPU
from napari_cosparse.machine.threads import limited_to
from napari_cosparse.model.operator import (
    FullOperator,
    Operator,
    SeparableOperator,
    mosaic,
    require_operator,
)
from napari_cosparse.options.learning import LearnOptions
from napari_cosparse.options.limits import MAX_OPERATOR_SIZE
from napari_cosparse.priors.analysis import AnalysisTerm
from napari_cosparse.solvers.result import Result, drain
from napari_cosparse.solvers.steps import Output, Progress, Solver, Step

LEARNERS: dict[str, Learner] = {
    "sgd": stochastic_descent,
    "relaxed": relaxed_descent,
    "autoencoder": autoencoder,
}
USUAL = {"count": 10_000, "batch": 50, "step": 1e-3, "tolerance": 1e-4, "tightness_weight": 6.0}
BY_METHOD: dict[str, dict[str, Any]] = {
    "sgd": {"count": 50_000, "iterations": 10_000},
    "relaxed": {"iterations": 2_000},
    "autoencoder": {"iterations": 15_000, "tolerance": 0},  # its sparsity falls, then rises
}
FOR_FULL: dict[str, dict[str, Any]] = {
    "sgd": {"batch": 200, "step": 0.05},
    "relaxed": {"tightness_weight": 2.0},
}
# For 100 filters, by whether the penalties are on each factor; thesis section 4.5.
PENALTY_WEIGHTS = {True: (35.0, 0.5), False: (100.0, 0.02)}
L1_SCALE = 0.25  # of a normalised patch's l1 measure, against the logarithmic one


@LearnOptions.document
def learn(
    images: Image | Sequence[Image] | None = None,
    *,
    regions: Sequence[Image | None] | None = None,
    channel_axis: int | None = None,
    patches: ArrayLike | Iterable[ArrayLike] | None = None,
    operator: Operator | None = None,
    progress: Progress | bool = False,
    **options: Any,
) -> Result:
    """Learn filters under which clean images are co-sparse.

    The result's ``operator`` holds them, and its ``image`` is a picture of them. The cost in its
    history is the sparsity of patches that were set aside.

    Parameters
    ----------
    images
        A list of images or volumes. Patches of two dimensions are taken from each slice.
    regions
        For each image, a mask of where to centre patches, or None.
    channel_axis
        The axis of plain arrays along which to take each channel as an image.
    patches
        In place of images: an array of shape (count, *patch), used as it is; or a stream of such
        arrays, which need not fit in memory together.
    operator
        Filters to start from, in place of random ones.
    progress
        As for :func:`reconstruct`.
    """
    if (images is None) == (patches is None):
        raise InputError("Give either images or patches to learn from.")
    asked = dict(options)
    if isinstance(patches, np.ndarray):
        options.setdefault("patch", patches.shape[1:])
    settings = LearnOptions(**options)
    if operator is not None:
        require_operator(operator)
    start = operator or _random_start(settings)
    settings = _completed(settings, start)
    if images is not None:
        patches = _sampled(images, regions, channel_axis, settings)
    training = TrainingSet.of(patches, start.taps, np.random.default_rng(settings.seed))
    values = asdict(settings)

    def steps() -> Solver:
        lessons = validated(LEARNERS[settings.method], start, training, settings)
        while True:
            try:
                iteration, learned, sparsity = next(lessons)
            except StopIteration as stop:
                return stop.value
            learned.settings = values
            prior = (AnalysisTerm(learned, 0, 0),)
            yield Step(
                iteration, settings.iterations or 0, sparsity, prior, mosaic(learned.tiles())
            )

    output = Output(np.nan_to_num, "yx", is_filters=True, figure="Validation sparsity")
    with reporting(progress) as report, limited_to(settings.threads):
        result = drain(steps(), report, values, output, asked)
    assert result.operator
    return replace(
        result,
        notes=_beside_cosines(result.operator, training) + (ON_CPU,) * (settings.device == "cuda"),
    )


def _beside_cosines(operator: Operator, training: TrainingSet) -> tuple[str, ...]:
    patches = training.validation.reshape(-1, *operator.taps)
    own, dct = (figures(each, patches) for each in (operator, SeparableOperator.dct(operator.taps)))
    return (
        f"Sparsity for each filter {own.sparsity:.3f} (DCT {dct.sparsity:.3f}), "
        f"condition number {own.condition_number:.2f} (1), coherence {own.coherence:.2f} (0), "
        f"singular values {own.singular_values[-1]:.2f} to {own.singular_values[0]:.2f} (1).",
    )


def _sampled(
    images: Image | Sequence[Image],
    regions: Sequence[Image | None] | None,
    channel_axis: int | None,
    settings: LearnOptions,
) -> Any:
    """Patches along the images' spatial axes, from every channel and frame."""
    listed: Sequence[Any] = images if isinstance(images, list | tuple) else [images]
    regions = [None] * len(listed) if regions is None else regions
    if len(regions) != len(listed):
        raise InputError(f"There are {len(listed)} training images but {len(regions)} regions.")
    arrays, masks = [], []
    for image, region in zip(listed, regions, strict=True):
        volume = as_volume(image, channel_axis=channel_axis)
        order = "c" + "".join(axis for axis in "tzyx" if axis in volume.image_axes)
        channels = volume.arranged(order)
        arrays += list(channels)
        masks += [
            None if region is None else laid_over(volume, region, "A region").arranged(order)[0]
        ] * len(channels)
    patch = np.atleast_1d(settings.patch or ()).tolist()
    return sample_patches(arrays, patch, settings.count or 0, regions=masks, seed=settings.seed)


def _random_start(settings: LearnOptions) -> Operator:
    taps = np.atleast_1d(settings.patch or 7).tolist()
    taps = taps * 2 if len(taps) == 1 else taps
    extra = 3 if len(taps) == 2 else 1
    filters = np.atleast_1d(settings.filters or np.minimum(np.add(taps, extra), 16)).tolist()
    if settings.form == "full":
        count = math.prod(filters)
        _check_shapes([(count, math.prod(taps))], len(taps))
        return FullOperator(np.random.default_rng(settings.seed).normal(size=(count, *taps)))
    filters = filters * len(taps) if len(filters) == 1 else filters
    return SeparableOperator.random(taps, filters, seed=settings.seed)


def _completed(settings: LearnOptions, start: Operator) -> LearnOptions:
    """With every automatic value filled in."""
    _check_shapes([factor.shape for factor in start.factors], len(start.taps))
    form = "full" if isinstance(start, FullOperator) else settings.form
    scale = math.prod(start.filters) / 100 * (L1_SCALE if settings.measure == "l1" else 1)
    rank_weight, coherence_weight = PENALTY_WEIGHTS[form == "separable"]
    automatic: dict[str, Any] = USUAL | BY_METHOD[settings.method]
    automatic |= FOR_FULL.get(settings.method, {}) if form == "full" else {}
    automatic |= {
        "rank_weight": scale * rank_weight,
        "coherence_weight": scale * coherence_weight,
    }
    lacking = {name: value for name, value in automatic.items() if getattr(settings, name) is None}
    return replace(settings, patch=start.taps, filters=start.filters, form=form, **lacking)


def _check_shapes(shapes: Sequence[tuple[int, ...]], dimensions: int) -> None:
    if dimensions not in (2, 3):
        raise InputError(f"Patches have two or three dimensions, not {dimensions}.")
    for filters, taps in shapes:
        if filters < taps:
            raise InputError(
                f"{filters} filters are fewer than their {taps} taps, so some patterns would go "
                "unseen. Ask for at least as many filters as taps."
            )
    if (size := math.prod(map(math.prod, shapes))) > MAX_OPERATOR_SIZE:
        raise InputError(
            f"The filters have {size:,} taps in all; the limit is {MAX_OPERATOR_SIZE:,}."
        )
