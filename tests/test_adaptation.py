"""What the default method learns and chooses from the scan."""

import numpy as np
import oracles
import pytest
from oracles import psnr
from scipy import stats

import napari_cosparse as cs
from napari_cosparse.reconstruction import preparation


def score(scan, **options):
    return psnr(np.abs(cs.reconstruct(scan, **options).image), np.abs(scan.reference))


def test_groups_of_similar_patches_pay(scan):
    assert score(scan) > score(scan, stacks=False) + 0.7


@pytest.mark.parametrize(("frames", "axes"), [(12, "tyx"), (12, "yxt"), (52, "tyx")])
def test_learning_each_regions_time_course_pays(slab, frames, axes):
    courses = 1 + 0.3 * oracles.noise((2, frames, 1, 1), is_complex=True)
    image = slab.data[2, ::2, ::2]
    movie = image * np.where(image > 0.5, *courses)
    scan = cs.simulate(np.einsum(f"tyx->{axes}", movie), axes=axes, pattern="random")
    assert score(scan) > score(scan, adapt=False) + 1


@pytest.mark.parametrize("kind", [{}, {"real": False}, {"coils": 4}])
def test_held_out_samples_leave_no_trace_and_are_scored(slab, kind):
    scan = cs.simulate(slab.data[2], pattern="random", acceleration=2, **kind)
    whole = preparation.prepare(scan, keep_padding=True).data
    term = whole.holding_out(0.2, np.random.default_rng(0))
    assert term.pull(0 * term.start, 0).held_out_error == pytest.approx(1)
    if term.is_exact:
        assert term.pull(term.start, 0).held_out_error == pytest.approx(1, abs=1e-3)
        again = term.pull(term.pull(term.start, 0).image, 0)
        assert again.held_out_error == pytest.approx(1, abs=1e-3)
        assert term.pull(whole.start, 0).held_out_error < 1e-4
    assert whole.pull(whole.start, 0).held_out_error is None


def test_the_held_out_samples_stop_the_slope_sooner_on_a_rough_image(slab):
    rough = slab.data + 0.05 * oracles.noise(slab.shape)
    results = [cs.reconstruct(cs.simulate(each, spokes=40)) for each in (slab.data, rough)]
    clean, noisy = (result.settings["sparsity_slope"] for result in results)
    assert clean > 3 * noisy
    assert results[0].held_out_error < results[1].held_out_error
    assert "held-out" in results[1].stop_reason
    again = cs.reconstruct(cs.simulate(rough, spokes=40), **results[1].settings)
    np.testing.assert_allclose(again.image, results[1].image, atol=1e-4)


def test_the_voxels_spacing_shapes_the_patches(slab):
    def taps(spacing):
        geometry = cs.Geometry(np.diag([*spacing[::-1], 1]))
        scan = cs.simulate(cs.Volume(slab.data[:, 30:60, 30:60], "zyx", geometry), encoded="zyx")
        return [term.operator.taps for term in cs.reconstruct(scan, iterations=1).prior]

    assert taps((1, 1, 1)) == [(3, 4, 4)]
    assert taps((1, 2, 1)) == [(4, 3, 4)]
    assert taps((5, 1, 1)) == [(3, 4, 4), (1, 5, 5)]


def test_maps_from_a_thin_centre_are_refined(slab, monkeypatch):
    mask = np.zeros(slab.shape[1:], bool)
    mask[::3] = mask[45:52] = True
    scan = cs.simulate(slab.data[2], mask, coils=8)
    refined = score(scan)
    monkeypatch.setattr(preparation, "has_thin_centre", lambda scan: False)
    assert refined > score(scan) + 0.5


def test_a_small_lesion_survives_and_stays_in_its_slice(slab, scan):
    planted = slab.data.copy()
    lesions = np.zeros(slab.shape[1:], bool)
    for row, column in (30, 28), (30, 54), (62, 26), (62, 56), (72, 40):
        lesions[row : row + 3, column : column + 3] = True
    planted[2, lesions] *= 1.2
    added = cs.reconstruct(cs.simulate(planted, scan.mask)).image - cs.reconstruct(scan).image
    shares = added[:, lesions].sum(axis=1) / (planted - slab.data).sum()
    assert shares[2] > 0.6
    assert np.abs(shares[[1, 3]]).max() < 0.12


def test_the_uncertainty_follows_the_true_error(scan):
    steps = []
    spread = cs.uncertainty(scan, effort="fast", progress=lambda s: steps.append(s.iteration)).image
    error = np.abs(cs.reconstruct(scan, effort="fast").image - scan.reference)
    assert stats.spearmanr(spread, error, axis=None)[0] > 0.5
    assert np.linalg.norm(spread) == pytest.approx(np.linalg.norm(error), rel=0.5)
    assert steps == list(range(1, len(steps) + 1))
