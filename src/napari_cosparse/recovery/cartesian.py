"""The data term of one coil's samples on the Cartesian grid."""

import numpy as np
from scipy import fft

from napari_cosparse.acquisition.fourier import UNITARY, mirrored
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.errors import InputError
from napari_cosparse.kernels.vectors import blend, inner_product
from napari_cosparse.recovery.data_term import Array
from napari_cosparse.recovery.noise import noise_floor


class CartesianTerm:
    """A masked Fourier transform, whose normal operator is a weight on each frequency.

    The samples are kept as the plain, uncentred spectrum of the zero-filled image, so no
    iteration shifts anything. A real image needs only half of that spectrum, where a sample
    weighs 1 if its mirror image was measured too and 1/2 if not.
    """

    def __init__(self, scan: Scan) -> None:
        self._axes, self._real = scan.encoded_positions, scan.real
        zero_filled = scan.zero_filled()
        self.scale = float(np.abs(zero_filled).max())
        if not self.scale:
            raise InputError("Every measured sample is zero, so there is nothing to reconstruct.")
        self.start = zero_filled / self.scale
        self.sample_count = int(np.count_nonzero(scan.mask))

        weights: Array = scan.mask.astype(np.float32)
        if scan.real:
            weights = (weights + mirrored(scan.mask, self._axes)) / 2
        self.known_share = float(np.count_nonzero(weights) / weights.size)
        self._measured = self._transform(self.start)
        kept = tuple(map(slice, self._measured.shape))
        self._weights = np.ascontiguousarray(fft.ifftshift(weights, self._axes)[kept])

    def noise_energy(self) -> float:
        """Estimated from the outer part of the measured spectrum."""
        sampled = np.nonzero(self._weights)
        frequencies = (fft.fftfreq(self.start.shape[axis])[sampled[axis]] for axis in self._axes)
        radii = np.sqrt(sum(frequency**2 for frequency in frequencies))
        return noise_floor(np.abs(self._measured[sampled]) ** 2 * self._weights[sampled], radii)

    def misfit(self, image: Array) -> tuple[float, Array]:
        """The misfit, less the constant that no real image can explain, and its gradient."""
        half = self._restore((self._transform(image) - self._measured) * self._weights)
        return inner_product(half, image - self.start), 2 * half

    def pull(self, image: Array, slack: float) -> tuple[float, Array]:
        """Exact, in one transform each way."""
        spectrum = self._transform(image)
        remainder = blend(spectrum, self._measured, self._weights, slack)
        # Half a spectrum holds about half of the misfit.
        return remainder * (1 + self._real), self._restore(spectrum)

    def _transform(self, image: Array) -> Array:
        forward = fft.rfftn if self._real else fft.fftn
        return np.ascontiguousarray(forward(image, axes=self._axes, **UNITARY))

    def _restore(self, spectrum: Array) -> Array:
        inverse = fft.irfftn if self._real else fft.ifftn
        sizes = [self.start.shape[axis] for axis in self._axes]
        return inverse(spectrum, sizes, self._axes, overwrite_x=True, **UNITARY)
