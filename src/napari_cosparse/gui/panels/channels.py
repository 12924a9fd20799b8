"""Giving each channel of a layer contrast limits of its own, as napari has one pair a layer."""

from typing import Any
from weakref import WeakKeyDictionary

from napari.layers import Image

from napari_cosparse.gui.layers.contents import contrast_limits
from napari_cosparse.gui.layers.origin import is_result, origin_of
from napari_cosparse.gui.layers.places import index_in_view
from napari_cosparse.gui.widgets.dock import Dock


class ChannelContrast:
    """Follows the channel slider. What the user sets for a channel comes back with it."""

    def __init__(self, dock: Dock) -> None:
        self._viewer = dock.viewer
        self._shown: WeakKeyDictionary[Any, int] = WeakKeyDictionary()
        self._limits: WeakKeyDictionary[Any, dict[int, Any]] = WeakKeyDictionary()
        for event in dock.viewer.dims.events.point, dock.viewer.layers.events.inserted:
            dock.subscribe(event, self._follow)
        self._follow()

    def _follow(self) -> None:
        for layer in filter(_has_channels, self._viewer.layers):
            channel, limits = (
                index_in_view(self._viewer, layer)[0],
                self._limits.setdefault(layer, {}),
            )
            if (before := self._shown.get(layer)) == channel:
                continue
            if before is not None:
                limits[before] = layer.contrast_limits
            elif is_result(layer):  # it starts with the limits of its source
                limits[channel] = layer.contrast_limits
            self._shown[layer] = channel
            layer.contrast_limits = limits.get(channel) or contrast_limits(layer.data[channel])


def _has_channels(layer: Any) -> bool:
    origin = origin_of(layer)
    is_grey = isinstance(layer, Image) and not layer.rgb
    return is_grey and origin is not None and "c" in origin.upright.axes
