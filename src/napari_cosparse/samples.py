"""Example volumes that need no download."""

from importlib.resources import as_file, files

import numpy as np
from scipy import fft

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.arrays import Array
from napari_cosparse.images.geometry import Geometry
from napari_cosparse.images.volume import Volume
from napari_cosparse.io.files import read
from napari_cosparse.jobs.simulation import simulate

HEAD_FIELD_OF_VIEW = (144.0, 208.0, 182.0)  # millimetres along z, y, x


def head(shape: tuple[int, int, int] = (48, 160, 140), seed: int = 0) -> Volume:
    """A synthetic T2-like head: folded cortex, ventricles, eyes, and a lesion on its left."""
    generator = np.random.default_rng(seed)
    spacing = np.divide(HEAD_FIELD_OF_VIEW, shape)
    along = [
        (np.arange(n, dtype="f") - (n - 1) / 2) * d for n, d in zip(shape, spacing, strict=True)
    ]
    up, forward, right = np.meshgrid(*along, indexing="ij", sparse=True)

    def ripples(wavelength: float) -> Array:
        """Noise of unit variance whose features have about this size in millimetres."""
        z, y, x = np.meshgrid(*map(fft.fftfreq, shape, spacing), indexing="ij", sparse=True)
        band = np.exp(-8 * (wavelength * np.sqrt(z * z + y * y + x * x) - 1) ** 2)
        field = fft.ifftn(band * np.exp(2j * np.pi * generator.random(shape))).real
        return field / field.std()

    def depth(centre: tuple[float, float, float], radii: tuple[float, float, float]) -> Array:
        """About how many millimetres each voxel lies inside an ellipsoid."""
        terms = zip((up, forward, right), centre, radii, strict=True)
        return np.asarray(
            (1 - np.sqrt(sum(((at - c) / r) ** 2 for at, c, r in terms))) * min(radii)
        )

    image = np.zeros(shape)

    def paint(inside: Array, brightness: float | Array) -> None:
        cover = np.clip(inside / spacing[-1] + 0.5, 0, 1)  # partial volumes at the edge
        image[:] += cover * (brightness - image)

    grain, warp = ripples(7), ripples(55)
    skull = depth((-8, -2, 0), (78, 96, 78)) + 0.5 * warp
    paint(skull, 0.5 + 0.07 * grain)
    paint(skull - 4, 0.08 + 0.02 * grain)
    brain = np.minimum(skull - 9, up + 42 - 0.3 * forward + warp)
    paint(np.minimum(skull - 9, -brain - 3), 0.27 + 0.07 * ripples(24) + 0.03 * grain)
    paint(brain, 0.9)
    sulci = 3.5 * np.abs(ripples(30)) + np.maximum(brain - 15, 0) / 2.5
    cortex = np.minimum(
        np.minimum(brain - 1.5, sulci - 0.6), np.abs(right) - 1 + np.maximum(brain - 35, 0)
    )
    paint(cortex, 0.56 + 0.015 * grain)
    paint(cortex - 2.8, 0.37 + 0.012 * grain + 0.012 * warp)
    for side in (-1, 1):
        paint(depth((-4, 2, 24 * side), (12, 17, 7)) + 0.6 * warp, 0.48 + 0.02 * grain)
        paint(depth((5, -3, 8 * side), (10, 29, 5.5)) + 0.6 * warp, 0.95)
        paint(depth((-38, 62, 28 * side), (12, 12, 12)), 0.92)
    paint(depth((2, -34, -27), (6, 5, 5)), 0.75)

    affine = np.diag([*spacing[::-1], 1])
    affine[:3, 3] = [positions[0] for positions in along[::-1]]
    return Volume(image.clip(0, 1).astype(np.float32), "zyx", Geometry(affine, space=2, unit="mm"))


def undersampled_head() -> Scan:
    """A simulated scan of :func:`head` with 24 rotating spokes a slice."""
    return simulate(head(), spokes=24)


def epi() -> Volume:
    """The first frame of the real echo-planar scan that comes with NiBabel (MIT licence)."""
    with as_file(files("nibabel") / "tests" / "data" / "example4d.nii.gz") as path:
        series = read(path)
    return Volume(series.data[0], "zyx", series.geometry)
