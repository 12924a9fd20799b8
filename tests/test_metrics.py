import numpy as np
import oracles
import pytest
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import napari_cosparse as cs


@pytest.mark.parametrize("unit", [1e-20, 1, 1e20])
def test_scores_match_scikit_image_in_any_unit(slab, unit):
    image, peak = np.abs(slab.data + oracles.noise(slab.shape) / 20), slab.data.max()
    found = cs.quality(image * unit, slab.data * unit)
    assert found.psnr == pytest.approx(
        peak_signal_noise_ratio(slab.data, image, data_range=peak), abs=1e-3
    )
    assert found.ssim == pytest.approx(
        structural_similarity(slab.data, image, data_range=peak, channel_axis=0), abs=1e-3
    )


def test_phase_counts_only_where_the_reference_has_one():
    ones = np.ones((8, 8))
    assert cs.quality(1j * ones, ones).psnr == np.inf
    assert cs.quality(1j * ones, ones + 0j).psnr == pytest.approx(-10 * np.log10(2))


def test_unsigned_integers_do_not_wrap():
    image, reference = np.full((8, 8), 9, np.uint8), np.full((8, 8), 10, np.uint8)
    assert cs.quality(image, reference).psnr == pytest.approx(20)
