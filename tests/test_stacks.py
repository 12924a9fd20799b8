import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st

from napari_cosparse.learning.principal import oriented_factors, regional_factors
from napari_cosparse.model.placement import along_planes, by_likeness
from napari_cosparse.model.stacks import Factors, StackOperator, as_parts


def rotations(count, size, stacks, *, is_complex=False):
    matrices = np.linalg.qr(oracles.noise((count, size, size), size, is_complex=is_complex))[0]
    return Factors(matrices, np.arange(stacks) % count)


def pixels_of(placement):
    return placement.corners[:, :, np.newaxis] + placement.offsets(placement.patch)


@pytest.mark.parametrize(
    ("is_complex", "complex_factor", "by_parts"),
    [(False, False, False), (True, False, False), (True, False, True), (True, True, False)],
)
@pytest.mark.parametrize("members", [3, 8, 11])
def test_shrinkage_is_that_of_a_dense_kronecker_product(
    is_complex, complex_factor, by_parts, members
):
    image = oracles.noise((2, 12, 37, 9), is_complex=is_complex)
    placement = along_planes(as_parts(image, image.shape), (3, 4), 2, members, turn=1)
    within = rotations(3, 12, len(placement.corners))
    across = rotations(2, members, len(placement.corners), is_complex=complex_factor)
    cost, removed = StackOperator(placement, within, across).shrinkage(
        as_parts(image, image.shape), 3.0, by_parts=by_parts
    )

    total, sums, counts = 0, np.zeros(image.size, complex), np.zeros(image.size)
    for stack, pixels in enumerate(pixels_of(placement).reshape(len(placement.corners), -1)):
        matrix = np.kron(across.of(stack), within.of(stack))
        responses = matrix @ image.ravel()[pixels]
        for part in (responses.real, 1j * responses.imag) if by_parts else (responses,):
            total += np.log1p(3 * np.abs(part) ** 2).sum() / 3
            sums[pixels] += matrix.conj().T @ (part / (1 + 3 * np.abs(part) ** 2))
        counts[pixels] += 1
    assert cost == pytest.approx(total / counts.mean(), rel=1e-4)
    found = removed[0] + 1j * removed[-1] * is_complex
    np.testing.assert_allclose(found.ravel(), sums / counts, atol=1e-5)


@given(st.integers(1, 4), st.integers(11, 150), st.integers(19, 40), st.integers(0, 8))
def test_groups_cover_the_image_and_bands_that_run_together_never_meet(planes, rows, width, turn):
    parts = oracles.noise((1, 1, planes, rows, width))
    placement = by_likeness(parts, (1, 4, 4), (1, 4, 4), (5, 16, 16), 8, turn)
    pixels = pixels_of(placement)
    assert np.array_equal(np.unique(pixels[:, 0]), np.arange(parts.size))
    assert (np.ptp(pixels % width, axis=2) == 3).all()  # no patch wraps round
    for band, later in zip(placement.bands, placement.bands[2:], strict=False):
        assert not np.intersect1d(pixels[band], pixels[later]).size


@pytest.mark.parametrize("is_complex", [False, True])
def test_matching_finds_what_a_full_search_does(is_complex):
    image = oracles.noise((1, 2, 11, 19), is_complex=is_complex)  # as large as the window
    placement = by_likeness(as_parts(image, image.shape), (1, 4, 4), (1, 4, 4), (5, 16, 16), 8, 0)
    everywhere = np.lib.stride_tricks.sliding_window_view(image, (4, 4), (2, 3)).reshape(-1, 16)
    for group in image.ravel()[pixels_of(placement)]:
        best = np.sort(np.linalg.norm(everywhere - group[0], axis=1))[:8]
        np.testing.assert_allclose(np.linalg.norm(group - group[0], axis=1), best, rtol=1e-3)


def test_each_region_learns_its_own_complex_time_course():
    courses = oracles.noise((2, 10), is_complex=True)
    halves = oracles.noise((2, 1, 32, 16), 1, is_complex=True) * courses[:, :, None, None]
    image = np.concatenate(halves, axis=1)[np.newaxis]
    placement = along_planes(as_parts(image, image.shape), (4, 4), 2, 10, turn=0)
    factors = regional_factors(as_parts(image, image.shape), placement, 2, 0, real=False)
    for row, course in zip((5, 58), courses, strict=True):
        responses = factors.of(placement.nearest((0, 0, row, 8))) @ course
        assert abs(responses[0]) == pytest.approx(np.linalg.norm(course), rel=1e-4)


def test_oriented_filters_are_sparser_than_cosines_on_slanted_stripes():
    rows, columns = np.indices((64, 64))
    image = np.sin(0.9 * np.where(rows < 32, rows + columns, rows - 2 * columns))
    parts = image.astype(np.float32).reshape(1, 1, 1, 64, 64)
    placement = by_likeness(parts, (1, 4, 4), (1, 4, 4), (1, 16, 16), 8, 0)
    learned, cosines = (
        StackOperator(placement, within, Factors.cosines((8,), placement)).shrinkage(
            parts, 100.0, by_parts=False
        )[0]
        for within in (oriented_factors(parts, placement), Factors.cosines((4, 4), placement))
    )
    assert learned < 0.6 * cosines
