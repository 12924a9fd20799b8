"""From a scan to its data term, and from the solver's image back to the user's."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from napari_cosparse.acquisition.coils import Mixing, coil_mixing
from napari_cosparse.acquisition.encoding import Encoding, GridEncoding, TrajectoryEncoding
from napari_cosparse.acquisition.resampling import band_limited, interpolated, resized
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.acquisition.trimming import without_oversampling, without_padding
from napari_cosparse.arrays import Array
from napari_cosparse.images.axes import mirrored
from napari_cosparse.images.volume import Volume
from napari_cosparse.machine.threads import thread_count
from napari_cosparse.reconstruction.calibration import estimate_maps, has_thin_centre
from napari_cosparse.reconstruction.coil_term import CoilTerm
from napari_cosparse.reconstruction.phase import smooth_phase
from napari_cosparse.reconstruction.real_term import RealTerm
from napari_cosparse.solvers.data_term import DataTerm, nonzero_peak
from napari_cosparse.solvers.steps import Output


@dataclass(frozen=True, eq=False)
class Prepared:
    """A scan as solvers see it."""

    scan: Scan  # on the grid that was really measured; a coil term has taken over its samples
    data: DataTerm
    output: Output
    is_nearly_real: bool = False


def prepare(scan: Scan, *, keep_padding: bool, mixing: Mixing | None = None) -> Prepared:
    """Trim the grid, whiten and compress the coils, find their maps, and take out smooth phase."""
    full = without_oversampling(scan)
    inner = without_padding(full) if keep_padding else full
    encoded = inner.encoded_positions
    sizes = [full.grid_shape[axis] for axis in encoded]

    def output(gain: Array | float, notes: list[str], maps: Array | None = None) -> Output:
        def finish(image: Array) -> Array:
            image = image * gain
            if image.ndim > len(scan.image_axes):
                image = _joined_sets(image)
            return np.ascontiguousarray(full.cropped(band_limited(image, sizes, encoded)))

        def shown() -> Volume | None:
            return None if maps is None else _maps_volume(maps, full)

        extent = np.divide(full.image_shape, full.grid_shape)
        axes, geometry = scan.image_axes, scan.geometry
        return Output(finish, axes, geometry, tuple(notes), shown, scan.reading, extent)

    coils = len(scan.coil_data)
    if scan.real and coils == 1 and scan.trajectory is None and scan.maps is None:
        real_term = RealTerm(inner.coil_data[0], inner.mask, encoded)
        return Prepared(inner, real_term, output(real_term.scale, []))

    mixing = mixing or mixing_of(inner)
    inner = _mixed(inner, mixing)
    maps, gain, notes = _maps_and_gain(inner, full, mixing)
    term = CoilTerm(_encoding(inner), inner.coil_data, maps, real=scan.real)
    is_nearly_real = False
    if not scan.real and _has_centre(inner):
        paired = mirrored(inner.mask, encoded) if scan.trajectory is None else None
        frames = tuple(at + 1 for at, axis in enumerate(scan.image_axes) if axis == "t")
        phase = smooth_phase(term.start, tuple(axis + 1 for axis in encoded), paired, frames)
        term.take_out(phase.factor)
        gain = gain * phase.factor
        # Coils leave little to gain from it, unless half of k-space depends on it.
        is_partial = any(border.missing for border in inner.borders.values())
        is_nearly_real = phase.leaves_real and (term.is_exact or is_partial)

    if coils > 1:
        if scan.maps is None and has_thin_centre(inner):
            term.refined_axes = encoded
        notes += ["The noise was whitened with the noise scan."] * (scan.noise is not None)
        notes += [f"{coils} coils were compressed to {maps.shape[1]}."] * (maps.shape[1] < coils)
    return Prepared(
        inner, term, output(gain * term.scale, notes, maps if coils > 1 else None), is_nearly_real
    )


def mixing_of(scan: Scan) -> Mixing:
    """The scan's virtual coils."""
    samples = scan.coil_data[:, scan.mask]
    nonzero_peak(samples)  # the mixing would divide by zero
    return coil_mixing(samples, scan.noise)


def _mixed(scan: Scan, mixing: Mixing) -> Scan:
    def mix(array: Array | None) -> Array | None:
        return None if array is None else np.tensordot(mixing.forward, scan.coils_first(array), 1)

    changes: dict[str, Any] = {"data": mix(scan.data), "calibration": mix(scan.calibration)}
    return replace(scan, axes="c" + scan.image_axes, noise=None, maps=None, **changes)


def _maps_and_gain(inner: Scan, full: Scan, mixing: Mixing) -> tuple[Array, Array, list[str]]:
    """Unit maps for the virtual coils, and the factor from their image to the user's."""
    if full.maps is not None:
        encoded = [axis + 2 for axis in full.encoded_positions]
        given = np.stack([np.tensordot(mixing.forward, full.coils_first(m), 1) for m in full.maps])
        given = resized(given, [full.grid_shape[axis - 2] for axis in encoded], encoded)
        given = interpolated(given, [inner.grid_shape[axis - 2] for axis in encoded], encoded)
        given /= (size := nonzero_peak(given))
        # Over all sets together, so that sets which overlap still give a norm within 1.
        overlap = np.abs(np.einsum("ac...,bc...->ab...", given.conj(), given)).sum(1).max(0)
        inverse = np.where(overlap > 1e-8, np.maximum(overlap, 1e-8) ** -0.5, 0)
        return given * inverse, inverse / size, []
    if len(inner.coil_data) == 1:
        ones = np.ones((1, 1, *[1] * len(inner.grid_shape)), np.complex64)
        return ones, np.linalg.norm(mixing.back) * np.ones(1, np.float32), []

    maps = estimate_maps(inner)
    triangle = np.linalg.qr(mixing.back, "r")  # the same lengths, from no more rows than needed
    # Whitening changed how bright each place is; go back to the real coils' sum of squares.
    brightness = np.stack(
        [np.sqrt(sum(np.abs(np.tensordot(row, m, 1)) ** 2 for row in triangle)) for m in maps]
    )
    phase = 1 if inner.real else np.exp(1j * np.angle(maps[:, 0]))
    note = "Coil maps were estimated by ESPIRiT"
    note += ", with a second set where the image folds over." if len(maps) > 1 else "."
    return maps, brightness * phase, [note]


def _encoding(scan: Scan) -> Encoding:
    if scan.trajectory is not None:
        return TrajectoryEncoding(scan.trajectory, scan.mask, scan.grid_shape)
    workers = max(thread_count() // len(scan.coil_data), 1)  # the coils share the threads first
    return GridEncoding(scan.mask, scan.encoded_positions, workers)


def _has_centre(scan: Scan) -> bool:
    """Whether every slice has the low frequencies that its phase is estimated from."""
    axes = scan.encoded_positions
    centre = resized(scan.on_grid(scan.mask), [min(3, scan.grid_shape[a]) for a in axes], axes)
    return bool(centre.all())


def _joined_sets(sets: Array) -> Array:
    """The root sum of squares, with the first set's phase."""
    if len(sets) == 1:
        return sets[0]
    phase = np.exp(1j * np.angle(sets[0])) if np.iscomplexobj(sets) else 1
    return np.hypot.reduce(np.abs(sets)) * phase


def _maps_volume(maps: Array, scan: Scan) -> Volume:
    """The maps on the image's grid, with the sets one after the other along the coil axis."""
    encoded = [axis + 1 for axis in scan.encoded_positions]
    sizes = [scan.grid_shape[axis] for axis in scan.encoded_positions]
    stacked = interpolated(maps.reshape(-1, *maps.shape[2:]), sizes, encoded)
    return Volume(scan.cropped(stacked), "c" + scan.image_axes, scan.geometry)
