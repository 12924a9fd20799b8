import json

import numpy as np
import oracles
import pytest
from oracles import coherence_penalty, psnr, rank_penalty

import napari_cosparse as cs
from napari_cosparse import judging
from napari_cosparse.kernels import stochastic
from napari_cosparse.kernels.dense import Measure
from napari_cosparse.learning.autoencoder import ACTIVATIONS, autoencoder_loss
from napari_cosparse.learning.relaxed import relaxed_penalties
from napari_cosparse.model.dense import centred_sparsity
from napari_cosparse.model.operator import kronecker

SMALL = {"patch": (4, 4), "filters": (5, 5), "count": 4000}


@pytest.fixture(scope="module")
def learned(slab):
    return cs.learn([slab], **SMALL)


def directional(function, point, seed=5):
    """A function's derivative along random ways, and those ways."""
    ways = [oracles.noise(part.shape, seed + at).astype(float) for at, part in enumerate(point)]
    moved = lambda step: function([p + step * w for p, w in zip(point, ways, strict=True)])  # noqa: E731
    return oracles.derivative(moved), ways


def along(gradients, ways):
    return sum(np.vdot(g, w).real for g, w in zip(gradients, ways, strict=False))


@pytest.mark.parametrize("shapes", [[(7, 6)], [(4, 3), (5, 4)], [(3, 2), (3, 3), (4, 3)]])
@pytest.mark.parametrize("on_product", [False, True])
@pytest.mark.parametrize("is_l1", [False, True])
def test_the_stochastic_cost_is_4_11_or_4_12(shapes, on_product, is_l1):
    factors = [np.array(f) for f in cs.SeparableOperator(map(oracles.noise, shapes)).factors]
    patches = oracles.noise((70, kronecker(factors).shape[1]), 3) / 3

    def expected(factors):
        responses = patches @ kronecker(factors).T
        sparsity = np.abs(responses).sum() if is_l1 else oracles.measure(factors, patches, 30)
        each = [kronecker(factors)] if on_product else factors
        return sparsity / 70 + sum(3 * rank_penalty(f) + coherence_penalty(f) for f in each)

    objective = stochastic.Objective(
        len(factors), Measure(1e9 if is_l1 else 30.0, is_l1), 3.0, 1.0, on_product
    )
    three = (*factors, np.ones((1, 1)), np.ones((1, 1)))[:3]
    stages = stochastic.workspace(three, 70)
    stochastic.lay_out(patches, stages[0])
    value, gradients = stochastic.batch_cost(three, stages, 70, objective, True)
    slope, ways = directional(expected, factors)
    assert value == pytest.approx(expected(factors), rel=1e-5)
    assert along(gradients, ways) == pytest.approx(slope, rel=1e-3)


@pytest.mark.parametrize("is_complex", [False, True])
@pytest.mark.parametrize("taps", [(3, 4), (2, 3, 3)])
def test_centred_sparsity_matches_a_dense_product(taps, is_complex):
    factors = cs.SeparableOperator.random(taps, np.add(taps, 1)).factors
    image = oracles.noise((3, 21, 8), is_complex=is_complex)

    def expected(point):
        patches = oracles.all_patches(point[0], (1,) * (3 - len(taps)) + taps)
        return oracles.measure(point[1:], patches - patches.mean(1, keepdims=True), 5) / image.size

    gradient = np.zeros_like(image)
    value, for_factors = centred_sparsity(
        factors, taps, image, Measure(5), gradient=gradient, for_factors=True
    )
    slope, ways = directional(expected, [image.astype(complex), *factors])
    assert value == pytest.approx(expected([image, *factors]), rel=1e-5)
    assert along([gradient, *for_factors], ways) == pytest.approx(slope, rel=1e-3)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_autoencoders_gradients(activation):
    weights = [oracles.noise(shape, 1).astype(float) for shape in [(3, 2), (4, 3), (12, 6), (6,)]]
    patches = oracles.noise((9, 6)).astype(float)
    slope, ways = directional(lambda w: autoencoder_loss(w, patches, activation, 0.3)[0], weights)
    assert along(autoencoder_loss(weights, patches, activation, 0.3)[1], ways) == pytest.approx(
        slope
    )
    assert ACTIVATIONS[activation](np.zeros(1))[0] == 0


def test_the_relaxed_penalties_vanish_on_a_uniform_tight_frame():
    assert relaxed_penalties(np.vstack([np.eye(3), np.eye(3)]) / 2**0.5, 1, 1)[0] < 1e-20
    factor = oracles.noise((5, 3)).astype(float)
    slope, ways = directional(lambda f: relaxed_penalties(f[0], 2, 3)[0], [factor])
    assert along([relaxed_penalties(factor, 2, 3)[1]], ways) == pytest.approx(slope)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"line_search": False, "step": 0.01},
        {"form": "kronecker"},
        {"form": "full", "iterations": 600},
        {"measure": "l1"},
        {"method": "relaxed", "iterations": 300},
        {"method": "relaxed", "form": "full", "iterations": 300},
        {"method": "autoencoder", "iterations": 1500},
        {"patch": (2, 3, 3), "filters": (3, 4, 4)},
    ],
)
def test_every_learner_makes_patches_sparser_and_stays_well_conditioned(slab, options):
    result = cs.learn([slab], **(SMALL | options))
    assert (
        result.history[-1].cost
        < (0.95 if options.get("method") == "autoencoder" else 0.8) * result.history[0].cost
    )
    assert np.linalg.cond(result.operator.matrix) < 15
    np.testing.assert_allclose(np.linalg.norm(result.operator.matrix, axis=1), 1)


def test_a_separable_truth_is_recovered_from_a_stream():
    truth = cs.SeparableOperator.dct((4, 4), (5, 5))
    drawn = []

    def stream():
        for seed in range(1000):
            drawn.append(seed)
            yield judging.cosparse_signals(truth, 777, 10, seed=2 * seed)

    start = truth.with_factors([f + 0.2 * oracles.noise(f.shape) for f in truth.factors])
    options = {"form": "kronecker", "rank_weight": 2, "coherence_weight": 0.002, "step": 0.01}
    result = cs.learn(patches=stream(), operator=start, iterations=400, **options)
    assert (
        judging.recovery_error(result.operator, truth)
        < 0.05
        < 1
        < judging.recovery_error(start, truth)
    )
    assert len(drawn) < 32
    short = cs.learn(patches=iter([judging.cosparse_signals(truth, 2200, 10)]), patch=4)
    assert (short.stop_reason, short.history[-1].iteration) == ("the stream of patches ended", 4)


def test_the_stopping_rule_and_the_seed(slab, learned):
    costs = [record.cost for record in learned.history]
    assert learned.stop_reason == "the validation sparsity settled"
    assert costs[-1] == pytest.approx(np.mean(costs[-21:-1]), rel=1e-4)
    np.testing.assert_array_equal(
        cs.learn([slab], **learned.settings).operator.matrix, learned.operator.matrix
    )


def test_patches_come_only_from_the_region():
    image = np.hstack([np.tile(oracles.noise((40, 1)), 30), oracles.noise((40, 30))])
    region = np.broadcast_to(np.arange(60) < 25, image.shape)
    patches = judging.sample_patches([image], (5, 5), 10_000, regions=[region])
    assert len(patches) == 36 * 23
    assert np.ptp(patches, axis=2).max() == 0
    np.testing.assert_allclose(np.linalg.norm(patches, axis=(1, 2)), 1, rtol=1e-5)


@pytest.mark.parametrize("form", ["separable", "full"])
def test_learned_filters_work_in_every_job(slab, scan, learned, form):
    operator = learned.operator
    if form == "full":
        operator = cs.FullOperator(operator.matrix.reshape(-1, 4, 4))
    options = {"operator": operator, "stacks": False, "effort": "fast"}
    rebuilt = cs.reconstruct(scan, **options)
    assert rebuilt.operator.taps == (1, 4, 4)
    assert psnr(rebuilt.image, slab.data) > psnr(scan.zero_filled(), slab.data) + 2
    clean = slab.data[2]
    noisy = clean + 0.08 * oracles.noise(clean.shape)
    for method in "cosparse", "l1", "thesis":
        assert (
            psnr(cs.denoise(noisy, method=method, **options).image, clean) > psnr(noisy, clean) + 2
        )
    assert psnr(cs.inpaint(clean, oracles.noise(clean.shape) > 0, **options).image, clean) > 24


@pytest.mark.parametrize("is_full", [False, True])
def test_filters_come_back_from_their_file_exactly(tmp_path, learned, is_full):
    operator = cs.FullOperator(oracles.noise((9, 2, 3))) if is_full else learned.operator
    cs.write(tmp_path / "a.filters", operator if is_full else learned)
    again = cs.read(tmp_path / "a.filters")
    assert repr(again) == repr(operator)
    np.testing.assert_array_equal(again.matrix, operator.matrix)
    assert again.settings == json.loads(json.dumps(operator.settings))
    assert is_full or again.settings["method"] == "sgd"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[1, 2]", "lacks the keys"),
        ('{"cosparse_format": 2, "operator": []}', "newer"),
        ('{"cosparse_format": 1, "operator": [[[NaN]]]}', "finite"),
        ('{"cosparse_format": 1, "operator": [[["a"]]]}', "real"),
        ("[" * 100_000, "recursion"),
    ],
    ids=range(5),
)
def test_a_damaged_file_of_filters_is_named(tmp_path, text, cause):
    (tmp_path / "a.filters").write_text(text)
    with pytest.raises(cs.InputError, match=f"a.filters.*{cause}"):
        cs.read(tmp_path / "a.filters")


@pytest.mark.parametrize(
    ("images", "options", "cause"),
    [
        ([np.ones((40, 40))], {}, "flat"),
        ([oracles.noise((12, 12))], {}, "too few patches"),
        ([oracles.noise((5, 40))], {}, "holds no patch"),
        ([oracles.noise((40, 40))], {"filters": 6}, "fewer than their 7 taps"),
        ([oracles.noise((40, 40))], {"filters": 40, "form": "full"}, "fewer than their 49 taps"),
        ([oracles.noise((40, 40))], {"regions": [np.ones((3, 3))]}, "region has shape"),
        ([], {}, "0 training images"),
        (None, {}, "either images or patches"),
    ],
)
def test_bad_training_input_names_its_cause(images, options, cause):
    with pytest.raises(cs.InputError, match=cause):
        cs.learn(images, **options)
