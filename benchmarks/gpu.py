"""On a GPU: the prior's value and gradient beside PyTorch's, and a whole reconstruction."""

from functools import partial

import cupy
import numpy as np
import torch

import napari_cosparse as cs
from benchmarks.common import heading, row, seconds
from napari_cosparse.model.sparsity import image_sparsity

SHAPE, TAPS, SLOPE = (256, 256, 256), (3, 4, 4), 1000


def main(_: list[str]) -> None:
    """Both timings end by reading a number, which waits for the GPU."""
    volume, operator = cs.samples.head(SHAPE), cs.SeparableOperator.dct(TAPS)
    image = cupy.asarray(volume.data)
    ours = partial(image_sparsity, operator.factors, image, SLOPE, gradient=cupy.zeros_like(image))
    pixels = torch.tensor(volume.data[None, None], device="cuda", requires_grad=True)
    kernels = torch.tensor(operator.matrix.reshape(-1, 1, *TAPS).astype(np.float32), device="cuda")

    def theirs() -> float:
        value = torch.log1p(SLOPE * torch.nn.functional.conv3d(pixels, kernels) ** 2).sum()
        return torch.autograd.grad(value, pixels)[0].sum().item()

    scan = cs.simulate(volume)
    there, here = (cs.reconstruct(scan, device=device).image for device in ("cuda", "cpu"))
    gap = cs.quality(there, volume.data).psnr - cs.quality(here, volume.data).psnr
    whole = seconds(partial(cs.reconstruct, scan, device="cuda"))
    heading("Prior (ms)", "PyTorch (ms)", "Reconstruction (s)", "Over the CPU's (dB)")
    row(1000 * seconds(ours, 10), 1000 * seconds(theirs, 10), whole, gap)
