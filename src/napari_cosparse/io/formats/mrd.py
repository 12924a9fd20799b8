"""ISMRMRD (MRD): sorting a table of readouts into a scan."""

from typing import Any, NamedTuple

import numpy as np

from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.acquisition.trajectory import normalised
from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.checks import check_size
from napari_cosparse.images.geometry import Geometry, patient_geometry
from napari_cosparse.io.formats.mrd_header import Spaces, parse_spaces
from napari_cosparse.options.reading import ReadOptions

NOISE, CALIBRATION, CALIBRATION_AND_IMAGING, REVERSED = 19, 20, 21, 22
NOT_IMAGE = (NOISE, 23, 24, *range(26, 32))  # navigators, phase correction, feedback, dummies
FRAME_COUNTERS = ["repetition", "contrast", "phase", "set"]


class Readouts(NamedTuple):
    """Rows of the table, and the frame and slice that each belongs to."""

    rows: Array
    frames: Array
    slices: Array

    def where(self, chosen: Array) -> "Readouts":
        """Some of them."""
        return Readouts(*(column[chosen] for column in self))


def assemble(table: Array, xml: bytes, options: ReadOptions) -> Scan:
    """The scan, as (coil, time, z, y, x) without those of the first three that have length 1."""
    spaces = parse_spaces(xml)
    if spaces.trajectory == "epi":
        raise InputError("It is an echo-planar scan, which needs a ghost correction first.")
    rows = table[~_flagged(table, *NOT_IMAGE) & (table["head"]["encoding_space_ref"] == 0)]
    is_image = ~_flagged(rows, CALIBRATION) | _flagged(rows, CALIBRATION_AND_IMAGING)
    if not is_image.any():
        raise InputError("It holds no imaging readouts.")
    readouts, heads = _sorted_out(rows, is_image), rows["head"][is_image]
    is_3d = spaces.encoded[2] > 1
    if is_3d and readouts.slices.any():
        raise InputError("It holds several 3D slabs, which are not supported.")
    counts = int(heads["active_channels"][0]), readouts.frames.max() + 1, readouts.slices.max() + 1

    if spaces.trajectory == "cartesian":
        fields, voxel = _on_grid(readouts, is_image, counts, spaces)
    else:
        fields, voxel = _off_grid(readouts.where(is_image), counts, spaces, options)
    sizes = np.rint(spaces.recon_view / voxel).clip(1, fields.pop("sizes")).astype(int)
    leading = dict(zip("ctz", (*counts[:2], max(counts[2], spaces.encoded[2])), strict=True))
    axes = "".join(axis for axis, size in leading.items() if size > 1) + "yx"
    for name, first in ("data", 0), ("calibration", 0), ("mask", 1), ("trajectory", 1):
        if name in fields:
            unit = [axis for axis in range(3 - first) if fields[name].shape[axis] == 1]
            fields[name] = fields[name].squeeze(tuple(unit))
    return Scan(
        axes=axes,
        encoded="zyx" if is_3d else "yx",
        crop=tuple(sizes[: 2 + is_3d][::-1].tolist()),
        noise=_noise(table, heads[0]),
        geometry=_geometry(readouts.where(is_image), voxel, sizes),
        **fields,
    )


def _flagged(rows: Array, *flags: int) -> Array:
    return rows["head"]["flags"] & np.uint64(sum(1 << (flag - 1) for flag in flags)) != 0


def _samples(row: Any) -> tuple[Array, slice]:
    """A readout as (coils, samples), and the part of it that is not to be discarded."""
    head = row["head"]
    count = int(head["number_of_samples"])
    values = row["data"].view(np.complex64).reshape(head["active_channels"], count)
    return values, slice(int(head["discard_pre"]), count - int(head["discard_post"]))


def _sorted_out(rows: Array, is_image: Array) -> Readouts:
    """Number the frames, and the slices in their order in space, which is not their counter's."""
    heads = rows["head"]
    counters = heads["idx"][FRAME_COUNTERS]
    frames = np.unique(counters[is_image])
    _, first, slices = np.unique(heads["idx"]["slice"], return_index=True, return_inverse=True)
    heights = heads["position"][first] @ heads["slice_dir"][0]
    places = np.argsort(np.argsort(heights, kind="stable"))
    return Readouts(
        rows, np.searchsorted(frames, counters).clip(max=len(frames) - 1), places[slices]
    )


def _on_grid(
    readouts: Readouts, is_image: Array, counts: tuple[int, ...], spaces: Spaces
) -> tuple[dict[str, Any], Array]:
    """K-space, zero-padded where the recon space has finer voxels; and the voxel's size."""
    finer = np.rint(spaces.encoded_view * spaces.recon / spaces.recon_view).astype(int)
    sizes = np.where(spaces.encoded > 1, np.maximum(spaces.encoded, finer), 1)
    columns, lines, partitions = sizes.tolist()
    shape = (*counts[:2], max(counts[2], partitions), lines, columns)
    check_size(shape, "The scan")

    def averaged(chosen: Readouts) -> tuple[Array, Array]:
        total, hits = np.zeros(shape, np.complex64), np.zeros(shape[1:], np.float32)
        for row, frame, z, is_reversed in zip(
            *chosen, _flagged(chosen.rows, REVERSED), strict=True
        ):
            (values, kept), head = _samples(row), row["head"]
            values = values[:, ::-1] if is_reversed else values
            y = int(head["idx"]["kspace_encode_step_1"]) - spaces.centres[0] + lines // 2
            if partitions > 1:
                z = int(head["idx"]["kspace_encode_step_2"]) - spaces.centres[1] + partitions // 2
            # Some writers leave the centre of a whole echo at 0.
            is_unset = not head["center_sample"] and values.shape[1] == spaces.encoded[0]
            x = columns // 2 - (values.shape[1] // 2 if is_unset else int(head["center_sample"]))
            if not (
                0 <= y < lines
                and 0 <= z < shape[2]
                and x + kept.start >= 0
                and x + kept.stop <= columns
            ):
                raise InputError("A readout lies outside the encoded space of its header.")
            place = frame, z, y, slice(x + kept.start, x + kept.stop)
            total[(slice(None), *place)] += values[:, kept]
            hits[place] += 1
        return total / np.maximum(hits, 1), hits > 0

    data, mask = averaged(readouts.where(is_image))
    fields = {"data": data, "mask": mask, "sizes": sizes}
    if not is_image.all():
        is_calibration = _flagged(readouts.rows, CALIBRATION, CALIBRATION_AND_IMAGING)
        fields["calibration"] = averaged(readouts.where(is_calibration))[0]
    return fields, spaces.encoded_view / sizes


def _off_grid(
    readouts: Readouts, counts: tuple[int, ...], spaces: Spaces, options: ReadOptions
) -> tuple[dict[str, Any], Array]:
    """Each slice's and frame's samples in a row, on a square grid as fine as the readout's."""
    size, partitions = spaces.encoded[[0, 2]].tolist()
    stored = int(readouts.rows["head"]["trajectory_dimensions"].min())
    if stored < 2:
        raise InputError(f"Its trajectory is {spaces.trajectory}, but its readouts carry none.")
    dimensions = 3 if partitions > 1 and stored > 2 else 2  # else a third column is a weight
    values, points = [], []
    for row in readouts.rows:
        samples, kept = _samples(row)
        values.append(samples[:, kept])
        points.append(row["traj"].reshape(samples.shape[1], -1)[kept, :dimensions][:, ::-1])
    lengths = [len(each) for each in points]
    grid = (partitions, size, size)[-dimensions:]
    path, _, notes = normalised(np.concatenate(points), grid, options.trajectory_units)
    if partitions > 1 and dimensions == 2:  # a stack of stars or spirals
        steps = readouts.rows["head"]["idx"]["kspace_encode_step_2"].astype(int)
        path = np.column_stack([np.repeat((steps - spaces.centres[1]) / partitions, lengths), path])

    owners = np.repeat(readouts.frames * counts[2] + readouts.slices, lengths)
    order, totals = (
        np.argsort(owners, kind="stable"),
        np.bincount(owners, minlength=counts[1] * counts[2]),
    )
    mask = (np.arange(totals.max()) < totals[:, np.newaxis]).reshape(*counts[1:], -1)
    data = np.zeros((counts[0], *mask.shape), np.complex64)
    trajectory = np.zeros((*mask.shape, path.shape[1]), np.float32)
    data[:, mask], trajectory[mask] = np.hstack(values)[:, order], path[order]
    fields = {"data": data, "mask": mask, "trajectory": trajectory, "notes": notes}
    fields |= {
        "grid": (partitions, size, size)[-path.shape[1] :],
        "sizes": (size, size, partitions),
    }
    return fields, spaces.encoded_view[[0, 0, 2]] / fields["sizes"]


def _noise(table: Array, imaging: Any) -> Array | None:
    same_coils = table["head"]["active_channels"] == imaging["active_channels"]
    rows = table[_flagged(table, NOISE) & same_coils]
    return np.hstack([_samples(row)[0] for row in rows]) if len(rows) else None


def _geometry(readouts: Readouts, voxel: Array, sizes: Array) -> Geometry:
    """The header gives each slice's or slab's centre."""
    heads = readouts.rows["head"]
    first, last = heads[readouts.slices.argmin()], heads[readouts.slices.argmax()]
    steps = (
        np.column_stack([first[name] for name in ("read_dir", "phase_dir", "slice_dir")]) * voxel
    )
    if not np.linalg.det(steps):
        return Geometry(np.diag([*voxel, 1]), unit="mm")
    if (span := last["position"] - first["position"]).any() and readouts.slices.any():
        steps[:, 2] = span / np.ptp(readouts.slices)
    return patient_geometry(steps, first["position"] - steps @ (sizes // 2))
