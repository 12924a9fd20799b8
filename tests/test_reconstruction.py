import subprocess
import sys
from dataclasses import replace

import numpy as np
import oracles
import pytest
from oracles import psnr

import napari_cosparse as cs


@pytest.fixture(scope="module")
def result(scan):
    return cs.reconstruct(scan)


def test_the_default_is_far_better_than_zero_filling(scan, result):
    assert result.image.dtype == np.float32
    assert psnr(result.image, scan.reference) > psnr(scan.zero_filled(), scan.reference) + 7
    assert result.history[-1].cost < result.history[0].cost / 5


def test_clean_samples_are_kept(slab):
    scan = cs.simulate(slab, spokes=24)
    image = cs.reconstruct(scan, noise_level=0).image
    np.testing.assert_allclose(oracles.centred_dft(image, (1, 2)) * scan.mask, scan.data, atol=1e-4)


def test_the_reference_is_never_used_and_the_seed_repeats(scan, result):
    again = cs.reconstruct(scan.data, mask=scan.mask, axes="zyx", real=True)
    np.testing.assert_array_equal(again.image, result.image)


def test_the_settings_repeat_the_run(scan, result):
    assert result.settings["iterations"] == len(result.history)
    np.testing.assert_allclose(
        cs.reconstruct(scan, **result.settings).image, result.image, atol=1e-3
    )


@pytest.mark.parametrize("factor", [1e-6, 1e6, 1e-25, 1e25])
def test_the_output_scales_with_the_input(scan, result, factor):
    scaled = cs.reconstruct(replace(scan, data=scan.data * factor))
    # Rounding can change which patches are grouped, so the images agree only closely.
    assert psnr(scaled.image / factor, result.image) > psnr(result.image, scan.reference) + 8


@pytest.mark.parametrize("seed", [0, 1])
def test_learning_is_real(scan, result, seed):
    start = cs.SeparableOperator.random(result.operator.taps, seed=seed)
    cosines, learned, frozen = (
        cs.reconstruct(scan, operator=first, adapt=on, stacks=False)
        for first, on in ((None, True), (start, True), (start, False))
    )
    scores = [psnr(each.image, scan.reference) for each in (cosines, learned, frozen)]
    assert scores[1] > scores[0] - 0.3
    assert scores[1] > scores[2] + 3
    assert frozen.operator is start
    assert learned.prior[0].operator is learned.operator


@pytest.mark.parametrize("real", [True, False])
def test_strong_noise_is_removed(slab, real):
    scan = cs.simulate(slab, spokes=60, noise=0.15, real=real)
    cleaned, kept = cs.reconstruct(scan), cs.reconstruct(scan, noise_level=0)
    assert cleaned.settings["noise_level"] == pytest.approx(0.15 * slab.data.max(), rel=0.15)
    assert psnr(cleaned.image, slab.data) > psnr(kept.image, slab.data) + 3


@pytest.mark.parametrize(
    ("region", "axes"),
    [
        (np.s_[:3, 1:, 3:], "zyx"),
        (np.s_[:1], "zyx"),
        (np.s_[:2], "zyx"),
        (np.s_[2, :-1], "yx"),
        (np.s_[:], "tyx"),
        (np.s_[[[0, 1], [1, 2], [2, 3]], ...], "tzyx"),
    ],
)
def test_other_shapes_improve_on_zero_filling(slab, region, axes):
    scan = cs.simulate(slab.data[region], axes=axes, spokes=32)
    image = cs.reconstruct(scan).image
    assert psnr(image, scan.reference) > psnr(scan.zero_filled(), scan.reference) + 3


def test_the_order_of_axes_does_not_matter(scan, result):
    turned = cs.reconstruct(scan.data.transpose(1, 2, 0), axes="yxz", real=True)
    assert psnr(turned.image.transpose(2, 0, 1), result.image) > 42


def test_a_complex_image_keeps_its_phase(slab):
    image = slab.data * np.exp(1j * np.linspace(0, 3, slab.shape[-1]))
    scan = cs.simulate(image, spokes=32)
    result = cs.reconstruct(scan)
    assert result.image.dtype == np.complex64
    assert psnr(result.image, image) > psnr(scan.zero_filled(), image) + 5


def test_a_constant_image_comes_back():
    image = cs.reconstruct(cs.simulate(np.full((3, 16, 16), 7.0), spokes=3)).image
    np.testing.assert_allclose(image, 7, rtol=1e-3)


def test_progress_can_stop_a_run_and_keep_the_image(scan):
    steps = []

    def watch(step):
        steps.append((step, step.unit_image.copy()))
        if step.iteration == 5:
            raise StopIteration

    result = cs.reconstruct(scan, progress=watch)
    assert "stopped" in result.stop_reason
    assert len(result.history) == 5
    np.testing.assert_array_equal(result.image, steps[-1][0].image)
    assert all(np.array_equal(step.unit_image, then) for step, then in steps)


@pytest.mark.parametrize(
    ("kspace", "options", "cause"),
    [
        (np.full((4, 4), np.nan + 0j), {}, "k-space holds NaN"),
        (np.zeros((4, 4), complex), {}, "mask is empty"),
        (np.zeros((4, 4), complex), {"mask": np.ones((4, 4))}, "Every measured sample is zero"),
        (np.ones((4, 4), complex), {"mask": np.ones((3, 3))}, "does not match"),
        (np.ones((3, 4, 4), complex), {}, "ambiguous: name its axes"),
        (np.ones((4, 4), complex), {"axes": "zyx"}, "do not match"),
        (np.ones((4, 4), complex), {"encoded": "zyx"}, "not all among"),
        (np.ones((4, 4)), {}, "not k-space"),
        (np.ones((4, 4), complex), {"effort": "huge"}, "one of fast, normal, best"),
        (np.ones((4, 4), complex), {"taps": (3, 3, 3)}, "has 2 axes"),
        (np.ones((4, 4), complex), {"operator": cs.SeparableOperator.dct([3])}, "has 1 axes"),
    ],
)
def test_bad_input_names_its_cause(kspace, options, cause):
    with pytest.raises(cs.InputError, match=cause):
        cs.reconstruct(kspace, **options)


def test_the_library_imports_no_gui():
    code = (
        "import sys, napari_cosparse as cs; cs.reconstruct, cs.read, cs.simulate, cs.quality;"
        "assert not {'napari', 'qtpy', 'magicgui'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("level", [0, 0.01, 0.05])
def test_a_real_images_noise_is_found_however_rough_the_image(level):
    rough = np.random.default_rng(0).random((40, 36))
    result = cs.reconstruct(
        cs.simulate(rough, pattern="random", acceleration=2, noise=level), iterations=1
    )
    assert result.settings["noise_level"] == pytest.approx(level, rel=0.1, abs=1e-5)
