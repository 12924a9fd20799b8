import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import psnr
from scipy import ndimage, optimize, sparse

import napari_cosparse as cs
from napari_cosparse.restoration import linear_term
from napari_cosparse.restoration.impulses import usual_range


@pytest.fixture(scope="module")
def picture():
    return cs.samples.head((9, 160, 140)).data[4].astype(float)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("level", [5 / 255, 20 / 255, 50 / 255])
def test_gaussian_noise_is_measured_and_removed(picture, level):
    noisy = picture + level * oracles.noise(picture.shape)
    results = [cs.denoise(noisy, effort=effort) for effort in ("fast", "normal", "best")]
    assert results[1].settings["noise_level"] == pytest.approx(level, rel=0.15)
    fast, normal, best = (psnr(each.image, picture) - psnr(noisy, picture) for each in results)
    assert 3 < fast < normal < best
    again = cs.denoise(noisy, **results[1].settings)
    np.testing.assert_array_equal(again.image, results[1].image)


def test_planes_help_only_where_they_are_alike(slab):
    noise = 0.1 * oracles.noise(slab.shape)
    assert "4 x 4 x 4" in cs.denoise(slab.data[[2] * 5] + noise).prior[0].name
    unrelated = [np.roll(plane, 17 * at, (0, 1)) for at, plane in enumerate(slab.data)]
    assert "similar 8 x 8" in cs.denoise(unrelated + noise).prior[0].name


def test_rician_noise_leaves_no_bias_in_dark_tissue(random):
    clean = np.kron([[0.15, 1], [0.6, 0.3]], np.ones((60, 60)))
    noisy = np.abs(clean + 0.1 * oracles.noise(clean.shape, is_complex=True))
    result = cs.denoise(noisy, noise="rician")
    assert result.settings["noise_level"] == pytest.approx(0.1, rel=0.06)
    assert noisy[:55, :55].mean() > 0.18
    assert result.image[:55, :55].mean() == pytest.approx(0.15, abs=0.007)


@pytest.mark.parametrize(("photons", "offset", "read_noise"), [(8, 0, 0), (60, 100, 3)])
def test_poisson_gain_is_found_and_brightness_kept(picture, random, photons, offset, read_noise):
    rate = photons * ndimage.gaussian_filter(picture + 0.05, 2)
    noisy = 2.5 * random.poisson(rate) + random.normal(offset, read_noise, rate.shape)
    result = cs.denoise(noisy, noise="poisson")
    assert result.settings["noise_level"] == pytest.approx(2.5, rel=0.12)
    assert result.image.mean() == pytest.approx(noisy.mean(), abs=0.03 * 2.5 * rate.mean())
    assert psnr((result.image - offset) / 2.5, rate) > psnr((noisy - offset) / 2.5, rate) + 9


def test_speckle_is_removed_and_black_stays_black(picture, random):
    clean = np.where(picture > 0.02, picture, 0)
    noisy = clean * random.gamma(10, 0.1, clean.shape)
    result = cs.denoise(noisy, noise="speckle")
    assert result.settings["noise_level"] == pytest.approx(10**-0.5, rel=0.15)
    assert psnr(result.image, clean) > psnr(noisy, clean) + 4
    assert not result.image[:5, :5].any()


@pytest.mark.parametrize("rate", [0.002, 0.2, 0.5])
def test_impulses_go_and_black_and_white_regions_stay(picture, random, rate):
    clean = np.clip(0.2 + picture / 2, 0, 0.9)
    clean[:40], clean[100:130, 50:90] = 0, 1
    noisy = np.where(random.random(clean.shape) < rate, random.integers(0, 2, clean.shape), clean)
    image = cs.denoise(noisy, noise="impulsive").image
    assert np.abs(image - clean)[:36].max() < 0.05
    assert np.abs(image - clean)[104:126, 54:86].max() < 0.05
    assert psnr(image, clean) > psnr(noisy, clean) + 12
    untouched = (noisy > 0) & (noisy < 1)
    np.testing.assert_array_equal(image[untouched], noisy[untouched])


@pytest.mark.parametrize("noise", ["gaussian", "rician", "poisson", "speckle", "impulsive"])
@pytest.mark.parametrize("kind", ["zero", "constant", "shapes"])
def test_a_clean_image_comes_back_unharmed(noise, kind):
    image = np.full((64, 70), 0 if kind == "zero" else 40, np.uint8)
    if kind == "shapes":
        image[10:30, 12:50], image[40:55, 30:60] = 255, 0
    np.testing.assert_allclose(cs.denoise(image, noise=noise).image, image, atol=1)


@given(
    st.lists(st.integers(1, 30), min_size=2, max_size=3).map(tuple),
    st.sampled_from(["u1", ">i2", "i8", "f2", "f4", "f8", "c8", "?"]),
    st.sampled_from(["denoise", "inpaint"]),
)
def test_any_shape_type_and_stride_keeps_its_shape_and_its_input(shape, dtype, job):
    values = 100 + 10 * oracles.noise(shape[::-1]).T[::-1]
    image = values.astype(dtype, order="K")
    image.flags.writeable = False
    known = oracles.noise(shape, 1) > -1
    known.flat[0] = True
    result = (
        cs.denoise(image)
        if job == "denoise"
        else cs.inpaint(
            image, known, iterations=3, stacks=False, operator=cs.SeparableOperator.dct((3, 3))
        )
    )
    assert (result.image.shape, result.image.dtype) == (shape, np.result_type(image, np.float32))
    assert np.abs(result.image - image).max() < 100
    assert job == "denoise" or np.array_equal(result.image[known], image[known])


@pytest.mark.parametrize(("scale", "offset"), [(1e-20, 0), (1e20, 0), (1, 1e9)])
def test_units_do_not_matter(picture, scale, offset):
    noisy = picture + 0.1 * oracles.noise(picture.shape)
    image = (cs.denoise(noisy * scale + offset).image - offset) / scale
    assert psnr(image, cs.denoise(noisy).image) > 45


def test_channels_have_their_own_levels_and_geometry_is_kept(slab):
    clean = np.stack([slab.data, 100 * slab.data[::-1]], axis=1)
    noisy = clean + np.array([0.1, 20])[:, None, None] * oracles.noise(clean.shape)
    result = cs.denoise(cs.Volume(noisy, "zcyx", slab.geometry))
    assert result.settings["noise_level"] == pytest.approx((0.1, 20), rel=0.1)
    assert (result.axes, result.geometry) == ("zcyx", slab.geometry)
    last = cs.denoise(np.moveaxis(noisy, 1, -1), channel_axis=-1).image
    np.testing.assert_array_equal(np.moveaxis(last, -1, 1), result.image)


def test_a_complex_image_keeps_its_phase(picture):
    clean = picture * np.exp(1j * np.linspace(0, 4, picture.shape[1]))
    noisy = clean + 0.1 * oracles.noise(clean.shape, is_complex=True)
    result = cs.denoise(noisy)
    assert result.settings["noise_level"] == pytest.approx(0.1 * 2**0.5, rel=0.1)
    assert psnr(result.image, clean) > psnr(noisy, clean) + 8


def test_inpainting_fills_nans_holes_and_a_whole_slice(slab):
    damaged = np.where(oracles.noise(slab.shape) > 0, slab.data, np.nan)
    damaged[1, 40:52, 30:42] = damaged[3] = np.nan
    image = cs.inpaint(damaged).image
    assert psnr(image[:3], slab.data[:3]) > 28
    assert psnr(image[3], slab.data[3]) > 18
    by_mask = cs.inpaint(np.nan_to_num(damaged, nan=1e6), np.isfinite(damaged)).image
    np.testing.assert_array_equal(by_mask, image)


@pytest.mark.parametrize("size", [(5, 5), (4, 7)])
def test_deblurring_undoes_scipys_convolution(picture, random, size):
    psf = random.random(size) + np.linspace(0, 2, size[1])
    blurred = ndimage.convolve(picture, psf / psf.sum())[20:-20, 20:-20]
    blurred += 0.002 * oracles.noise(blurred.shape)
    truth = picture[20:-20, 20:-20]
    assert psnr(cs.deblur(blurred, psf).image, truth) > psnr(blurred, truth) + 6


def test_blurring_has_its_adjoint():
    system = linear_term.blurring(oracles.noise((1, 2, 3, 4)), (2, 5, 7, 9))
    image, seen = oracles.noise(system.shape[1], 1), oracles.noise(system.shape[0], 2)
    assert seen @ system.matvec(image) == pytest.approx(system.rmatvec(seen) @ image, rel=1e-4)


@pytest.mark.parametrize("factor", [1e-9, 3j])
def test_any_linear_measurement(picture, random, factor):
    clean = picture[40:88, 40:88]
    system = factor * sparse.random_array(
        (1000, clean.size), density=0.004, rng=0, data_sampler=random.normal
    )
    image = cs.recover(system @ clean.ravel(), system, clean.shape, iterations=150).image
    least_squares = sparse.linalg.lsqr(system, system @ clean.ravel())[0].reshape(clean.shape)
    assert psnr(image, clean) > psnr(least_squares, clean) + 15


@pytest.mark.parametrize("name", ["squares", "outliers", "gamma", "gamma_of_logarithm"])
def test_each_loss_has_its_derivative(name, random):
    loss, (predicted, measured, way) = getattr(linear_term, name), random.random((3, 9)) + 0.5
    expected = oracles.derivative(lambda step: loss(predicted + step * way, measured)[0])
    assert loss(predicted, measured)[1] @ way == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("noise", ["gaussian", "speckle", "impulsive"])
@pytest.mark.parametrize("is_linear", [False, True])
def test_the_published_method_learns_and_restores(picture, random, noise, is_linear):
    clean = 0.1 + 0.8 * ndimage.gaussian_filter(picture, 1.5)[30:94, 20:84]
    noisy = {
        "gaussian": random.normal(clean, 0.08),
        "speckle": clean * random.gamma(10, 0.1, clean.shape),
        "impulsive": np.where(
            random.random(clean.shape) < 0.2, random.integers(0, 2, clean.shape), clean
        ),
    }[noise]
    options = {"noise": noise, "method": "thesis", "iterations": 200}
    result = (
        cs.recover(noisy, sparse.eye(clean.size), clean.shape, **options)
        if is_linear
        else cs.denoise(noisy, **options)
    )
    assert result.operator.filters == (10, 10)
    assert psnr(result.image, clean) > psnr(noisy, clean) + 4


def test_the_l1_denoiser_reaches_the_minimum_of_4_21():
    noisy, operator = 3 * oracles.noise((6, 7)).astype(float), cs.SeparableOperator.dct((3, 3))
    pixels = oracles.all_patches(np.arange(42).reshape(6, 7), (3, 3))
    patches = np.eye(42)[pixels]
    matrix = (operator.matrix @ (patches - patches.mean(1, keepdims=True))).reshape(-1, 42)
    dual = optimize.lsq_linear(matrix.T, noisy.ravel(), (-1.25 / 9, 1.25 / 9), "bvls").x
    image = cs.denoise(noisy, method="l1", operator=operator, noise_level=1, effort="best").image
    np.testing.assert_allclose(image.ravel(), noisy.ravel() - matrix.T @ dual, atol=0.02)


@pytest.mark.parametrize(
    ("job", "arguments", "options", "cause"),
    [
        ("denoise", [np.full((9, 9), np.nan)], {}, "NaN"),
        ("denoise", [cs.SeparableOperator.dct([3, 3])], {}, "not a SeparableOperator"),
        ("denoise", [np.ones(9)], {}, "2 to 4 dimensions"),
        ("denoise", [-np.ones((9, 9))], {"noise": "rician"}, "negative"),
        ("denoise", [np.ones((9, 9), complex)], {"noise": "poisson"}, "complex"),
        ("denoise", [np.ones((9, 9))], {"noise_level": (1, 2)}, "2 noise levels for 1"),
        ("denoise", [np.ones((9, 9))], {"channel_axis": 0}, "no channel axis"),
        ("denoise", [np.ones((9, 9))], {"operator": cs.SeparableOperator.dct([3] * 3)}, "3 axes"),
        ("denoise", [np.ones((9, 9))], {"operator": "dct"}, "must be filters"),
        ("inpaint", [np.ones((9, 9))], {}, "No pixel is missing"),
        ("inpaint", [np.ones((9, 9)), np.zeros((9, 9))], {}, "nothing can fill"),
        ("inpaint", [np.ones((9, 9)), np.ones((3, 3))], {}, "has shape"),
        ("deblur", [np.ones((9, 9)), np.zeros((3, 3))], {}, "positive sum"),
        ("recover", [np.ones(3), np.ones((3, 5)), (2, 2)], {}, "3 measurements of 4 pixels"),
    ],
)
def test_bad_input_names_its_cause(job, arguments, options, cause):
    with pytest.raises(cs.InputError, match=cause):
        getattr(cs, job)(*arguments, **options)


@pytest.mark.parametrize("peak", [0.1, 0.5, 3])
def test_a_few_photons_are_all_kept(picture, random, peak):
    counts = random.poisson(peak * np.stack([picture] * 4))
    clean = cs.denoise(counts, noise="poisson", effort="fast").image
    part = picture > 0.3
    assert clean[:, part].mean() == pytest.approx(counts[:, part].mean(), rel=0.15)
    assert clean.mean() == pytest.approx(counts.mean(), rel=0.02)


@pytest.mark.parametrize("margin", [20, 300])
@pytest.mark.parametrize(("noise", "level"), [("gaussian", 0.1), ("poisson", 2)])
def test_padding_of_any_value_hides_no_noise(picture, random, margin, noise, level):
    noisy = random.normal(picture - 0.3, level)
    if noise == "poisson":
        noisy = level * random.poisson(10 + 100 * picture) + 100.0
    result = cs.denoise(np.pad(noisy, margin), noise=noise, effort="fast")
    assert result.settings["noise_level"] == pytest.approx(level, rel=0.2)


@pytest.mark.parametrize("axis", [0, 2])
def test_unnamed_channels_are_restored_as_channels(picture, random, axis):
    noisy = np.stack([random.normal(picture, 0.1) / dimming for dimming in (1, 20, 5)], axis)
    result = cs.denoise(noisy)
    np.testing.assert_array_equal(result.image, cs.denoise(noisy, channel_axis=axis).image)
    assert result.axes == "zyx"
    assert f"Axis {axis} was taken for channels" in result.summary
    assert "channels" not in cs.denoise(noisy, axes="zyx", effort="fast").summary


def test_a_hot_pixel_does_not_spoil_inpainting_elsewhere(picture, random):
    known, hot = random.random(picture.shape) < 0.5, picture.copy()
    hot[0, 0], known[0, 0] = 250, True
    scores = [psnr(cs.inpaint(each, known).image[30:], picture[30:]) for each in (picture, hot)]
    assert scores[1] > scores[0] - 0.7


def test_frames_and_slices_may_share_a_mask(random):
    image, known = random.random((2, 3, 2, 12, 10)), random.random((3, 12, 10)) < 0.7
    changed = cs.inpaint(image, cs.Volume(known, "zyx"), axes="tzcyx", iterations=2).image != image
    np.testing.assert_array_equal(changed, np.broadcast_to(~known[:, None], image.shape))


def test_each_channel_is_deblurred_for_its_own_noise(picture, random):
    psf = np.ones((3, 3))
    blurred = random.normal(ndimage.convolve(picture, psf / 9), 0.01)
    channels = np.stack([blurred, random.normal(blurred, 0.05) / 50])
    both = cs.deblur(channels, psf, channel_axis=0).image
    np.testing.assert_array_equal(both, [cs.deblur(each, psf).image for each in channels])


def test_spots_in_the_dark_keep_their_height(random):
    spots = np.zeros((256, 256))
    spots[tuple(random.integers(10, 246, (2, 8)))] = 700
    spots = ndimage.gaussian_filter(spots, 1.5)
    clean = cs.denoise(random.poisson(spots), noise="poisson").image
    assert clean[spots > 20].mean() == pytest.approx(spots[spots > 20].mean(), rel=0.08)
    assert clean[spots < 1e-6].sum() < 0.05 * spots.sum()


def test_small_objects_are_no_hot_pixels(random):
    image, known = random.normal(100, 1, (1, 128, 128)), random.random((1, 128, 128)) < 0.5
    image[0, 20:24, 30:34], image[0, 90, 90], known[0, 90, 90] = 1000, 9000, True
    low, span = usual_range(image, known)
    assert (low, low + span) == (image[known].min(), 1000)


def test_unnamed_colours_are_inpainted_as_colours(picture, random):
    colours = np.stack([picture, picture**2, 1 - picture], -1)[:40, :40]
    known = random.random(colours.shape) < 0.5
    named = cs.inpaint(colours, known, channel_axis=-1)
    np.testing.assert_array_equal(cs.inpaint(colours, known).image, named.image)
