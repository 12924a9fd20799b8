import numpy as np
import oracles
import pytest

import napari_cosparse as cs


@pytest.mark.parametrize(
    ("encoded", "axes"), [("yx", (1, 2)), ("zx", (0, 2)), ("zy", (0, 1)), ("zyx", (0, 1, 2))]
)
def test_samples_are_those_of_a_direct_dft(encoded, axes):
    image = oracles.noise((6, 9, 8))
    scan = cs.simulate(image, spokes=3, encoded=encoded)
    np.testing.assert_allclose(scan.data, oracles.centred_dft(image, axes) * scan.mask, atol=1e-5)
    centre = tuple(
        size // 2 if axis in axes else slice(None) for axis, size in enumerate(image.shape)
    )
    assert scan.mask[centre].all()
    assert scan.simulated
    assert "Simulated" in scan.summary


@pytest.mark.parametrize("shape", [(9, 8), (8, 9)])
def test_half_of_kspace_gives_a_real_image_back(shape):
    image, mask = oracles.noise(shape), np.zeros(shape, bool)
    mask[: shape[0] // 2 + 1] = True
    scan = cs.simulate(image, mask)
    assert scan.sampling.acceleration == pytest.approx(mask.size / mask.sum())
    assert scan.sampling.effective_acceleration == 1
    assert "assuming a real image" in scan.summary
    np.testing.assert_allclose(scan.zero_filled(), image, atol=1e-5)

    unassumed = cs.simulate(image, mask, real=False)
    assert unassumed.sampling.effective_acceleration == unassumed.sampling.acceleration
    assert np.iscomplexobj(unassumed.zero_filled())


def test_noise_has_the_asked_size(slab):
    clean, noisy = (cs.simulate(100 * slab.data, spokes=60, noise=level) for level in (0, 0.05))
    assert np.std((noisy.data - clean.data)[clean.mask]) == pytest.approx(
        5 * slab.data.max(), rel=0.02
    )
    assert not noisy.data[~noisy.mask].any()


def test_a_flat_mask_lies_in_the_encoded_plane():
    mask = cs.radial_mask((6, 8), 2)
    scan = cs.simulate(oracles.noise((6, 7, 8)), mask, encoded="zx")
    np.testing.assert_array_equal(scan.mask[:, 3], mask)


def test_later_edits_to_the_inputs_do_not_reach_the_scan():
    image, mask = oracles.noise((2, 8, 8)), np.ones((2, 8, 8), bool)
    scan = cs.simulate(image[:1], mask[:1])
    image[:], mask[:] = 0, False
    assert scan.reference.all()
    assert scan.mask.all()


@pytest.mark.parametrize(
    ("image", "mask", "cause"),
    [
        (np.full((4, 4), np.nan), None, "image holds NaN"),
        (np.ones((4, 4)), np.zeros((4, 4)), "mask is empty"),
        (np.ones((4, 4)), np.ones((4, 5)), r"shape \(4, 5\) does not match .* \(4, 4\)"),
        (np.ones((4, 4)), np.full((4, 4), 0.5), "fractions"),
        (np.ones(4), None, "2 to 4 dimensions"),
        (np.ones((0, 4)), None, "empty"),
        (np.full((4, 4), "a"), None, "must hold numbers"),
    ],
)
def test_bad_input_names_its_cause(image, mask, cause):
    with pytest.raises(cs.InputError, match=cause):
        cs.simulate(image, mask)
