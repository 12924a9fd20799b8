import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

import napari_cosparse as cs
from napari_cosparse.options.simulation import MaskOptions

PATTERNS = dict(MaskOptions.declared())["pattern"].choices


def test_four_spokes_are_the_axes_and_diagonals():
    y, x = np.indices((9, 9)) - 4
    np.testing.assert_array_equal(
        cs.radial_mask((9, 9), 4), (y == 0) | (x == 0) | (abs(y) == abs(x))
    )


def test_the_thesis_schemes():
    rotating = cs.radial_mask((6, 128, 128), spokes=21)
    assert len({mask.tobytes() for mask in rotating}) == 5
    np.testing.assert_array_equal(rotating[5], rotating[0])
    varying = cs.radial_mask((5, 128, 128), spokes=[25, 19, 17, 23, 21])
    np.testing.assert_allclose(varying.mean((1, 2)), [0.196, 0.152, 0.137, 0.184, 0.166], rtol=0.08)
    np.testing.assert_array_equal(varying[4], rotating[0])


def test_fixed_spokes_repeat_and_golden_ones_do_not():
    fixed, golden = (
        cs.radial_mask((8, 64, 64), 9, pattern=f"radial-{p}") for p in ("fixed", "golden")
    )
    assert len({mask.tobytes() for mask in fixed}) == 1
    assert len({mask.tobytes() for mask in golden}) == 8


def test_3d_spokes_reach_every_octant_alike():
    mask = cs.radial_mask((33, 33, 33), 300, pattern="radial-3d")
    points = np.argwhere(mask) - 16
    _, counts = np.unique(np.sign(points[points.all(axis=1)]), axis=0, return_counts=True)
    assert len(counts) == 8
    assert counts.max() < 1.2 * counts.min()


@pytest.mark.parametrize("acceleration", [1.5, 4, 12])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_the_acceleration_is_met(pattern, acceleration):
    mask = cs.make_mask((6, 120, 97), pattern=pattern, acceleration=acceleration)
    assert 1 / mask.mean() == pytest.approx(acceleration, rel=0.06)


@given(st.tuples(*3 * [st.integers(1, 20)]), st.sampled_from(PATTERNS), st.floats(1, 500))
def test_every_mask_has_its_shape_and_the_centre(shape, pattern, acceleration):
    mask = cs.make_mask(shape, pattern=pattern, acceleration=acceleration)
    assert (mask.shape, mask.dtype) == (shape, bool)
    assert mask[tuple(size // 2 for size in shape)]


def test_lines_are_whole_and_seeded():
    mask, same, other = (cs.make_mask((64, 48), pattern="lines", seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(mask.any(axis=1), mask.all(axis=1))
    assert np.array_equal(mask, same)
    assert not np.array_equal(mask, other)


def test_a_poisson_disc_keeps_outer_samples_apart():
    def crowded_share(pattern):
        points = np.argwhere(cs.make_mask((128, 128), pattern=pattern, acceleration=8)) - 64
        outer = points[np.hypot(*points.T) > 48]
        return np.mean(KDTree(outer).query(outer, 2)[0][:, 1] < 2)

    assert crowded_share("poisson") < 0.1 < 0.25 < crowded_share("random")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"spokes": 0}, "spokes must be a whole number"),
        ({"spokes": 2.5}, "spokes must be a whole number"),
        ({"spokes": [3, 4]}, "2 spoke counts do not fit 5 slices"),
        ({"spokes": 3, "acceleration": 2}, "not by both"),
        ({"acceleration": np.nan}, "acceleration must be"),
        ({"pattern": "lines", "spokes": 3}, "has no spokes"),
        ({"pattern": "spiral"}, "one of radial"),
    ],
)
def test_bad_requests_name_their_cause(options, cause):
    with pytest.raises(cs.InputError, match=cause):
        cs.make_mask((5, 16, 16), **options)


def test_an_absurd_shape_is_refused_at_once():
    with pytest.raises(cs.InputError, match="over the limit"):
        cs.radial_mask((10**5, 10**5), 3)
