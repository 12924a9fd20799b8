from dataclasses import replace

import numpy as np
import oracles
import pytest
from oracles import psnr

import napari_cosparse as cs
from napari_cosparse.acquisition.coils import coil_mixing
from napari_cosparse.acquisition.encoding import GridEncoding, TrajectoryEncoding
from napari_cosparse.acquisition.receivers import ring_maps
from napari_cosparse.priors.total_variation import TotalVariation
from napari_cosparse.reconstruction.preparation import prepare

RANDOM = np.random.default_rng(0)


def off_grid(frames, grid):
    points = RANDOM.uniform(-0.5, 0.5, (*frames, 40, len(grid)))
    return points, TrajectoryEncoding(points, np.ones(points.shape[:-1], bool), (*frames, *grid))


def lines(shape, every, centre=24):
    mask = np.zeros(shape[-2:], bool)
    mask[::every] = mask[(shape[-2] - centre) // 2 : (shape[-2] + centre) // 2] = True
    return mask


@pytest.fixture(scope="module")
def image(slab):
    return slab.data[2]


@pytest.mark.parametrize(
    ("shape", "encoding"),
    [
        ((2, 7, 8), GridEncoding(np.ones((2, 7, 8), bool), (1, 2))),
        ((3, 7, 8), GridEncoding(np.ones((3, 7, 8), bool), (0, 1, 2))),
        ((9, 8), off_grid((), (9, 8))[1]),
        ((2, 9, 8), off_grid((2,), (9, 8))[1]),
        ((7, 9, 8), off_grid((), (7, 9, 8))[1]),
    ],
)
def test_every_encoding_has_its_adjoint(shape, encoding):
    x, y = (
        oracles.noise(shape, is_complex=True),
        oracles.noise(encoding.sampled.shape, 1, is_complex=True),
    )
    assert np.vdot(y, encoding.forward(x.copy())) == pytest.approx(
        np.vdot(encoding.adjoint(y.copy()), x), abs=1e-3
    )


@pytest.mark.parametrize("grid", [(9, 8), (5, 6, 7)])
def test_samples_off_the_grid_are_those_of_a_direct_dft(grid):
    (points, encoding), x = off_grid((), grid), oracles.noise(grid, is_complex=True)
    places = np.indices(grid).reshape(len(grid), -1).T - np.array(grid) // 2
    expected = np.exp(-2j * np.pi * points @ places.T) @ x.ravel() / np.sqrt(x.size)
    np.testing.assert_allclose(encoding.forward(x), expected, atol=5e-3)


@pytest.mark.parametrize(
    "options",
    [{}, {"phase": True}, {"coils": 4}, {"coils": 4, "true_radial": True}, {"true_radial": True}],
)
def test_every_data_term_has_its_gradient_and_a_norm_within_one(image, options):
    data = prepare(cs.simulate(image[::2, ::2], spokes=20, **options), keep_padding=True).data
    way = oracles.noise(data.start.shape, is_complex=np.iscomplexobj(data.start))
    expected = oracles.derivative(lambda step: data.misfit(step * way)[0], 0.1)
    at_zero = data.misfit(0 * way)[1]
    assert np.vdot(at_zero, way).real == pytest.approx(expected, rel=1e-2, abs=1e-2)
    for _ in range(20):
        way = (data.misfit(way / np.linalg.norm(way))[1] - at_zero) / 2
    assert 0.8 < np.linalg.norm(way) < 1.1


def test_total_variation_has_its_gradient():
    x, way, term = (
        oracles.noise((3, 6, 7)).astype(float),
        oracles.noise((3, 6, 7), 1),
        TotalVariation(3),
    )
    half = np.zeros_like(x)
    term.descend(x, 5, -1, half)
    expected = oracles.derivative(
        lambda step: term.descend(x + step * way.astype(float), 5, 0, 0 * x)
    )
    assert 2 * np.vdot(half, way) == pytest.approx(expected, rel=1e-5)


def test_estimated_maps_are_the_true_ones(image):
    maps = cs.reconstruct(
        cs.simulate(image, lines(image.shape, 3), coils=6), method="zero-filled"
    ).maps.data
    scan = cs.simulate(image, lines(image.shape, 3), coils=6)
    true = np.tensordot(
        coil_mixing(scan.data[:, scan.mask], None).forward, ring_maps(6, image.shape, (0, 1)), 1
    )
    assert np.abs(np.sum(maps.conj() * true, axis=0))[image > 0.2].min() > 0.99


@pytest.mark.parametrize(
    "options", [{"spokes": 16}, {"spokes": 24, "true_radial": True}, {"pattern": "poisson"}]
)
def test_the_methods_rank_as_they_should(image, options):
    scan = cs.simulate(image, coils=8, noise=0.01, **options)
    methods = "zero-filled", "sense", "tv", "cosparse"
    scores = [psnr(abs(cs.reconstruct(scan, method=m).image), image) for m in methods]
    assert scores == sorted(scores)
    assert scores[-1] > scores[0] + 6


@pytest.mark.parametrize(
    ("axes", "encoded"), [("zyx", "yx"), ("tyx", "yx"), ("zyx", "zx"), ("zyx", "zyx")]
)
def test_slices_frames_and_3d_scans_with_coils(axes, encoded):
    volume = cs.samples.head((24, 33, 28)).data
    volume = volume if "z" in encoded else volume[10:14]
    scan = cs.simulate(volume, axes=axes, encoded=encoded, coils=4, spokes=16)
    assert psnr(abs(cs.reconstruct(scan).image), volume) > psnr(scan.zero_filled(), volume) + 4


def test_the_coil_axis_may_be_anywhere_and_the_scale_anything(image):
    scan = cs.simulate(image, coils=4, spokes=30)
    fixed = {"adapt": False, "stacks": False}
    expected = cs.reconstruct(scan, **fixed).image
    for factor in 1e-12, 1e12:
        moved = cs.reconstruct(np.moveaxis(scan.data, 0, -1) * factor, axes="yxc", **fixed)
        np.testing.assert_allclose(moved.image / factor, expected, atol=2e-3)


def test_regular_sampling_needs_maps_and_given_ones_keep_phase_and_scale(image):
    truth, maps = image * 1j, ring_maps(6, image.shape, (0, 1)) * np.linspace(2, 4, 84)
    kspace = oracles.centred_dft(maps * truth, (1, 2)) * lines(image.shape, 2, centre=0)
    with pytest.raises(cs.InputError, match="no calibration region"):
        cs.reconstruct(kspace, axes="cyx")
    assert psnr(cs.reconstruct(kspace, axes="cyx", maps=maps).image, truth) > 40
    with pytest.raises(cs.InputError, match="coil maps have shape"):
        cs.reconstruct(kspace, axes="cyx", maps=maps[:3])


def test_a_folded_head_gets_two_sets_of_maps(image):
    seen = np.pad(ring_maps(8, image.shape, (0, 1)) * image, ((0, 0), (16, 16), (0, 0)))
    folded = seen[:, 32:96] + np.concatenate([seen[:, 96:], seen[:, :32]], axis=1)
    result = cs.reconstruct(
        oracles.centred_dft(folded, (1, 2)) * lines(folded.shape, 2), axes="cyx"
    )
    assert "second set" in result.summary
    assert psnr(abs(result.image), np.linalg.norm(folded, axis=0)) > 35


def test_whitening_tames_a_noisy_coil_and_many_coils_are_compressed(image):
    scan = cs.simulate(image, coils=32, spokes=30)
    levels = np.where(np.arange(32) < 4, 0.2, 0.002)[:, None]
    noisy = replace(
        scan, data=scan.data + levels[..., None] * oracles.noise(scan.data.shape, is_complex=True)
    )
    whitened = cs.reconstruct(noisy, noise=levels * oracles.noise((32, 2000), 1, is_complex=True))
    assert "32 coils were compressed" in whitened.summary
    assert psnr(abs(whitened.image), image) > psnr(abs(cs.reconstruct(noisy).image), image) + 3


@pytest.mark.parametrize("real", [True, False])
def test_zero_padding_stays_zero(image, real):
    mask = cs.radial_mask(image.shape, 40)
    mask[:, :16] = mask[:, 69:] = False
    scan = cs.simulate(image, mask, real=real)
    assert "Zero padding along x: 31 of 84" in scan.summary
    kept, filled = (
        abs(oracles.centred_dft(cs.reconstruct(scan, keep_padding=on).image, (0, 1)))
        for on in (True, False)
    )
    assert kept[:, :16].max() < 1e-5 < 1e-2 < filled[:, :16].max()


def test_partial_fourier_is_recovered(image):
    mask = np.zeros(image.shape, bool)
    mask[:58] = True
    scan = cs.simulate(image, mask, phase=True)
    assert "Partial Fourier along y" in scan.summary
    assert (
        psnr(cs.reconstruct(scan).image, scan.reference)
        > psnr(scan.zero_filled(), scan.reference) + 10
    )


@pytest.mark.parametrize("phase", [False, True])
@pytest.mark.parametrize("gap", [1, 3, 9])
def test_coupling_slices_does_no_harm(gap, phase):
    volume = cs.samples.head((48, 64, 56)).data[10 : 10 + 4 * gap : gap]
    scan = cs.simulate(volume, spokes=24, phase=phase)
    alone = [cs.reconstruct(scan.part(np.s_[z : z + 1, :, :])).image for z in range(4)]
    assert (
        psnr(cs.reconstruct(scan).image, scan.reference)
        > psnr(np.concatenate(alone), scan.reference) - 0.1
    )


def test_a_fully_sampled_scan_can_be_undersampled(image):
    full = cs.as_scan(cs.simulate(image, np.ones(image.shape), coils=4).data, axes="cyx")
    scan = cs.simulate(full, spokes=30)
    np.testing.assert_array_equal(scan.data, full.data * cs.radial_mask(image.shape, 30))
    assert psnr(scan.reference, image) > 45
    with pytest.raises(cs.InputError, match="undersampled already"):
        cs.simulate(scan)


def test_a_3d_trajectory():
    volume = cs.samples.head((16, 20, 18)).data
    points = RANDOM.normal(0, 0.18, (60, 80, 3)).clip(-0.5, 0.5)
    samples = TrajectoryEncoding(points, np.ones((60, 80), bool), volume.shape).forward(volume)
    scan = cs.as_scan(samples, trajectory=points, shape=volume.shape, axes="zyx")
    assert psnr(cs.reconstruct(scan).image, volume) > psnr(scan.zero_filled(), volume) + 5


def test_trajectory_units_are_recognised_or_refused_but_never_wrapped(image):
    radial = cs.simulate(image, spokes=12, true_radial=True, real=False)

    def described(factor, **options):
        return cs.as_scan(
            radial.data, trajectory=radial.trajectory * factor, shape=image.shape, **options
        )

    for factor in 2 * np.pi, np.array(image.shape):
        np.testing.assert_allclose(described(factor).trajectory, radial.trajectory, atol=1e-6)
    with pytest.raises(cs.InputError, match="State its trajectory_units"):
        described(2)
    with pytest.raises(cs.InputError, match="grid ends at"):
        described(2, trajectory_units="cycles-per-pixel")
    assert 0 < np.count_nonzero(~described(1.015).mask) < 24


def test_a_mask_that_contradicts_the_samples_is_refused(slab):
    scan = cs.simulate(slab.data[2, :84], pattern="lines", acceleration=3)
    for kspace in scan, scan.data:
        with pytest.raises(cs.InputError, match="transposed"):
            cs.reconstruct(kspace, mask=scan.mask.T)
    partial = cs.simulate(slab.data[2, :84], np.tri(84, 1, -36)).data
    assert cs.as_scan(partial, mask=scan.mask).mask.sum() == scan.mask.sum()


def test_a_slice_with_no_samples_leaves_the_others(slab):
    scan = cs.simulate(slab, coils=4, acceleration=3)
    image = cs.reconstruct(scan.data * (np.arange(5) > 0)[:, None, None], axes="czyx").image
    assert not image[0].any()
    assert psnr(abs(image[1:]), scan.reference[1:]) > 30


def test_a_scanners_padding_is_no_acceleration(slab):
    padded = cs.as_scan(np.pad(cs.simulate(slab.data[2], np.ones((96, 84))).data, 24))
    scan = cs.simulate(padded, pattern="lines", acceleration=4)
    assert 96 * 84 / scan.mask.sum() == pytest.approx(4, rel=0.05)
    assert scan.sampling.acceleration == pytest.approx(4, rel=0.1)
