"""With CuPy these run on the GPU. Without it they run on Numba's simulator and a stand-in."""

import sys
from importlib.util import find_spec

import numpy as np
import oracles
import pretend_cupy
import pytest
from oracles import psnr

import napari_cosparse as cs
from napari_cosparse.kernels import cuda, log_sparsity, matching, moments, stacks
from napari_cosparse.learning.principal import oriented_factors, regional_factors
from napari_cosparse.machine import devices
from napari_cosparse.machine.devices import on_gpu, on_host
from napari_cosparse.model.placement import along_planes, by_likeness
from napari_cosparse.model.sparsity import image_sparsity
from napari_cosparse.model.stacks import StackOperator, as_parts

IS_REAL = bool(find_spec("cupy"))


@pytest.fixture(autouse=True)
def gpu(monkeypatch):
    if not IS_REAL:
        for name, module in pretend_cupy.MODULES.items():
            monkeypatch.setitem(sys.modules, name, module)
        monkeypatch.setattr(cuda, "BLOCK", 4)  # each simulated thread is a Python thread
    devices.gpu_obstacle.cache_clear()
    yield
    devices.gpu_obstacle.cache_clear()


@pytest.fixture
def quick_kernels(monkeypatch):
    """Whole jobs would take the simulator hours, so the CPU's kernels work on the stand-in."""

    def on_stand_in(kernel):
        return lambda *arguments: kernel(*pretend_cupy.unwrapped(arguments, strict=False))

    kernels = log_sparsity.measure_band, stacks.shrink_stacks, stacks.spread, matching.match
    for kernel in () if IS_REAL else (*kernels, moments.add_moments, moments.edge_directions):
        monkeypatch.setattr(cuda, kernel.__name__, on_stand_in(kernel))


@pytest.mark.parametrize("kind", ["real", "complex", "by parts"])
@pytest.mark.parametrize("taps", [(3, 2), (2, 3, 3)])
def test_the_priors_kernel_matches_the_oracle(taps, kind):
    image = oracles.noise((3, 7, 5)[-len(taps) :], is_complex=kind != "real")
    factors = cs.SeparableOperator.random(taps, np.add(taps, 1)).factors
    gradient = on_gpu(np.zeros_like(image))
    found = image_sparsity(
        factors, on_gpu(image), 5, gradient=gradient, by_parts=kind == "by parts"
    )
    parts = (image.real, 1j * image.imag) if kind == "by parts" else (image,)
    assert found.value == pytest.approx(sum(oracles.sparsity(factors, p, 5) for p in parts), 1e-4)
    expected = sum(oracles.sparsity_gradient(factors, part, 5) for part in parts)
    np.testing.assert_allclose(on_host(gradient), expected, atol=1e-5)


@pytest.mark.parametrize("is_complex", [False, True])
def test_the_stacks_kernels_match_the_cpus(is_complex):
    image = oracles.noise((1, 3, 4, 5), is_complex=is_complex)
    parts, outcomes = as_parts(image, image.shape), []
    placement = along_planes(parts, (2, 3), 2, 3, turn=0)
    factors = (
        oriented_factors(parts, placement),
        regional_factors(parts, placement, 2, 0, real=False),
    )
    for there in parts, on_gpu(parts):
        operator = StackOperator(along_planes(there, (2, 3), 2, 3, turn=0), *factors, taper=2)
        cost, removed = operator.shrinkage(there, 2.0, by_parts=False)
        cleaned = operator.denoised(there, None, 1.0), operator.denoised(there, there * 0.7, 1.0)
        found = [
            cost,
            oriented_factors(there, placement).choice,
            *map(on_host, (removed, *cleaned)),
        ]
        for of_taps, size in (True, 6), (False, 3):
            found.append(np.zeros((2, size, size), np.float32))
            taps, sets = placement.offsets(placement.patch), np.arange(len(placement.corners)) % 2
            add = devices.version_for(there, moments.add_moments)
            add(there.ravel(), placement.corners, taps, sets, of_taps, found[-1])
        outcomes.append(found)
    for on_cpu, on_device in zip(*outcomes, strict=True):
        np.testing.assert_allclose(on_device, on_cpu, atol=1e-4, rtol=1e-4)


def test_matching_finds_the_same_patches():
    parts = oracles.noise((1, 1, 1, 9, 17))
    found = [
        by_likeness(each, (1, 2, 2), (1, 4, 8), (1, 8, 16), 8, 0) for each in (parts, on_gpu(parts))
    ]
    np.testing.assert_array_equal(found[0].corners, found[1].corners)


@pytest.mark.parametrize(
    "kind", [{}, {"phase": True}, {"coils": 4, "noise": 0.02}, {"axes": "tyx"}]
)
def test_reconstruction_agrees_with_the_cpu(slab, quick_kernels, kind):
    scan = cs.simulate(slab, spokes=40, **kind)
    there, here = (cs.reconstruct(scan, device=each, effort="fast") for each in ("cuda", "cpu"))
    assert "CPU" not in there.summary
    assert psnr(there.image, scan.reference) == pytest.approx(
        psnr(here.image, scan.reference), abs=0.05
    )


@pytest.mark.parametrize("noise", ["gaussian", "impulsive"])
def test_denoising_agrees_with_the_cpu(slab, quick_kernels, noise):
    noisy = slab.data + 0.1 * oracles.noise(slab.shape)
    noisy = noisy if noise == "gaussian" else np.where(noisy > slab.data + 0.1, 2, slab.data)
    there, here = (cs.denoise(noisy, noise=noise, device=each) for each in ("cuda", "cpu"))
    assert psnr(there.image, slab.data) == pytest.approx(
        psnr(here.image, slab.data), abs=0.05 if noise == "gaussian" else 0.2
    )


@pytest.mark.skipif(IS_REAL, reason="only the stand-in counts transfers")
def test_the_image_stays_on_the_gpu_between_steps(scan, quick_kernels):
    before, counts = pretend_cupy.DeviceArray.downloaded, []
    options = {"device": "cuda", "adapt": False, "iterations": 30}
    cs.reconstruct(
        scan, **options, progress=lambda _: counts.append(pretend_cupy.DeviceArray.downloaded)
    )
    assert before <= counts[0] == counts[-1]


def test_what_cannot_run_there_says_so(slab):
    radial = cs.simulate(slab.data[2], true_radial=True)
    assert "ran on the CPU" in cs.reconstruct(radial, device="cuda", iterations=2).summary
    assert "ran on the CPU" in cs.denoise(slab, device="cuda", method="l1", iterations=1).summary
    assert "ran on the CPU" in cs.learn([slab], device="cuda", iterations=1).summary


def test_a_missing_gpu_is_an_error(scan, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(cs.InputError, match="needs an NVIDIA GPU"):
        cs.reconstruct(scan, device="cuda")
