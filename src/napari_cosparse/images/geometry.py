"""Where an image's voxels lie."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError


@dataclass(frozen=True, eq=False)
class Geometry:
    """Voxel size, position and orientation.

    Attributes
    ----------
    affine
        Takes the indices (x, y, z, 1) to world coordinates, as in NIfTI.
    space
        NIfTI's code for what those coordinates mean. With 0 the orientation is unknown;
        otherwise they run to the subject's right, anterior and superior.
    unit
        The unit of length, such as "mm", or None where it is unknown.
    time_step
        Seconds from one frame to the next, or None where it is unknown.
    """

    affine: NDArray[np.float64] = field(default_factory=lambda: np.eye(4))
    space: int = 0
    unit: str | None = None
    time_step: float | None = None

    def __post_init__(self) -> None:
        affine = np.array(self.affine, np.float64)
        if affine.shape != (4, 4) or not np.isfinite(affine).all() or not np.linalg.det(affine):
            raise InputError("The affine must be a finite, invertible 4 x 4 matrix.")
        object.__setattr__(self, "affine", affine)

    @property
    def is_stated(self) -> bool:
        """Whether the affine says anything; many programs write the identity for want of one."""
        return not np.array_equal(self.affine, np.eye(4))

    def renamed(self, old: str, new: str) -> "Geometry":
        """The geometry that keeps each voxel in its place when the array's axes get new names."""
        if not self.is_stated:
            return self
        sources = {now: was for was, now in zip(old, new, strict=True) if {was, now} <= set("xyz")}
        if not {"y", "x"} <= set(sources):
            raise InputError(
                f"This image's geometry goes with the axes {old}, which are in Python's order, "
                f"slowest first. As {new}, y or x would not lie in space."
            )
        (spare,) = set("xyz") - {sources["y"], sources["x"]}
        columns = ["xyz".index(axis) for axis in (sources["x"], sources["y"], spare)]
        return replace(self, affine=self.affine[:, [*columns, 3]])

    def spacing(self, axes: str) -> tuple[float, ...]:
        """The voxel's size along each named axis; 1 for axes that are not spatial."""
        sizes = dict(zip("xyz", np.linalg.norm(self.affine[:3, :3], axis=0), strict=True))
        return tuple(float(sizes.get(axis, 1)) for axis in axes)


def patient_geometry(steps: Array, corner: Array) -> Geometry:
    """From a scanner's millimetres to the left, posterior and superior, as DICOM and MRD give them.

    ``steps`` has a column for each of x, y and z, and ``corner`` is the first voxel's centre.
    """
    affine = np.vstack([np.column_stack([steps, corner]), [0, 0, 0, 1]])
    return Geometry(np.diag([-1, -1, 1, 1]) @ affine, space=1, unit="mm")
