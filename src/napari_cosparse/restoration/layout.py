"""Images as restoration sees them: separate images, planes, rows and columns."""

import math
from dataclasses import dataclass

import numpy as np

from napari_cosparse.arrays import Array
from napari_cosparse.errors import InputError
from napari_cosparse.images.axes import rearrange
from napari_cosparse.images.checks import single_precision
from napari_cosparse.images.volume import Volume
from napari_cosparse.restoration.levels import gaussian_level
from napari_cosparse.restoration.tiles import sample_of

LAGS = 3, 6  # in pixels; planes are alike or related if they differ no more than this far apart
MOST_PLANES = 16
MOST_CHANNELS, LEAST_SIDE = 4, 32
UNLIKE = 1.5  # no two slices of one acquisition differ so much in their noise


@dataclass(frozen=True, eq=False)
class Layout:
    """Between a volume's axes and (images, planes, rows, columns), channel after channel."""

    volume: Volume

    @property
    def order(self) -> str:
        """Frames are the planes of a series of pictures, and separate images of one of volumes."""
        return "ctzyx" if "z" in self.volume.image_axes else "cztyx"

    @property
    def channels(self) -> int:
        """How many there are."""
        return len(self.volume.arranged(self.order))

    def pixels(self, known: Array | None = None) -> Array:
        """The stacked volume, or its known pixels, as finite floats that hold them exactly."""
        values = self.volume.data if known is None else np.where(known, self.volume.data, 0)
        try:
            single = single_precision(values, "The image")
        except InputError as error:
            raise InputError(f"{error} Inpainting fills NaN in.") from None
        exact = np.result_type(values, np.float32)
        return self.stacked(single if single.dtype == exact else values.astype(exact))

    def stacked(self, array: Array) -> Array:
        """An array of the volume's shape, in four dimensions."""
        arranged = rearrange(array, self.volume.image_axes, self.order)
        return np.ascontiguousarray(arranged).reshape(-1, *arranged.shape[2:])

    def restored(self, stacked: Array) -> Array:
        """Undo :meth:`stacked`, in a type that holds the volume's values exactly."""
        axes, volume = self.volume.image_axes, self.volume
        complete = axes + "".join(axis for axis in self.order if axis not in axes)
        arranged = stacked.reshape(volume.arranged(self.order).shape)
        image = rearrange(arranged, self.order, complete).reshape(volume.shape)
        return np.ascontiguousarray(image, np.result_type(volume.data, np.float32))


def unnamed_channel_axis(volume: Volume, *, is_noisy: bool) -> int | None:
    """A short first or last axis that seems to hold channels: colours, or unlike noise."""
    shape = volume.shape
    if "c" in volume.image_axes or not 3 <= len(shape) <= 4:
        return None
    if 1 < shape[-1] <= MOST_CHANNELS and min(shape[-3:-1]) >= LEAST_SIDE:
        return len(shape) - 1
    for axis, size in enumerate(shape[:-2]):
        if is_noisy and 1 < size <= MOST_CHANNELS and min(shape[-2:]) >= LEAST_SIDE:
            parts = np.moveaxis(sample_of(volume).data, axis, 0)
            levels = [
                gaussian_level(np.nan_to_num(part.real, posinf=0, neginf=0)) for part in parts
            ]
            if max(levels) > UNLIKE * min(levels) > 0:
                return axis
    return None


def patch_depth(image: Array, noise: float = 0) -> int:
    """How many planes a patch should span: 4, 2 or 1, by how alike neighbouring ones are.

    Thick slices and unrelated pictures differ more from plane to plane than within one.
    """
    if image.shape[1] == 1:
        return 1
    every = math.ceil(image.shape[1] / MOST_PLANES)
    some = image[:: math.ceil(len(image) / 4)]

    def change(first: Array, second: Array) -> float:
        return float(np.mean(np.abs(first - second) ** 2)) - 2 * noise**2 if first.size else 0.0

    planes = some[:, :-1:every]
    across = change(planes, some[:, 1::every]) - 0.1 * noise**2  # what is left of the noise
    near, far = (change(planes[..., lag:], planes[..., :-lag]) for lag in LAGS)
    return min(
        4 if across <= near else 2 if across <= far else 1, 2 ** int(math.log2(image.shape[1]))
    )
