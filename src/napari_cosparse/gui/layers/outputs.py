"""The layers that one dock or job keeps up to date."""

from typing import Any

import numpy as np
from napari.layers import Image

from napari_cosparse.gui.layers.contents import LayerData
from napari_cosparse.gui.layers.origin import origin_of


class Outputs:
    """Layers by role: each is added the first time that it is shown, and updated after that."""

    def __init__(self, viewer: Any) -> None:
        self._viewer = viewer
        self._layers: dict[str, Any] = {}
        self._limits: dict[str, Any] = {}

    def get(self, role: str) -> Any:
        """The role's layer, or None if there is none or the user has deleted it."""
        layer = self._layers.get(role)
        return layer if layer in self._viewer.layers else None

    def was_deleted(self, role: str) -> bool:
        """Whether the user has deleted the role's layer."""
        return role in self._layers and self.get(role) is None

    def show(self, role: str, new: LayerData, **overrides: Any) -> Any:
        """Put new contents on screen, keeping what the user has set on the layer."""
        settings = new.settings | overrides
        layer, limits = self.get(role), settings.get("contrast_limits")
        if layer is None:
            layer = add_layer(self._viewer, new, **overrides)
            self._layers[role] = layer
        else:
            layer.metadata.update(settings["metadata"])
            if not np.array_equal(overrides.get("translate", layer.translate), layer.translate):
                layer.translate = overrides["translate"]
            layer.data = new.data
            # Limits follow the data until the user moves them.
            if limits is None or list(layer.contrast_limits) != self._limits.get(role):
                return layer
            if not 0.8 < limits[1] / (layer.contrast_limits[1] or 1) < 1.25:
                layer.contrast_limits_range = layer.contrast_limits = limits
        self._limits[role] = limits and list(layer.contrast_limits)
        return layer

    def release(self, role: str) -> Any:
        """Hand the role's layer over to the user, and give it."""
        layer = self.get(role)
        self._layers.pop(role, None)
        return layer

    def remove(self, role: str) -> None:
        """Take the role's layer out of the viewer."""
        if (layer := self.release(role)) is not None:
            self._viewer.layers.remove(layer)


def add_layer(viewer: Any, new: LayerData, **overrides: Any) -> Any:
    """Add a layer and give it."""
    return getattr(viewer, f"add_{new.kind}")(new.data, **(new.settings | overrides))


def bring_forward(viewer: Any, layer: Any) -> None:
    """Show a layer, and hide the images that would cover it or be drawn under it in vain."""
    if layer not in viewer.layers:
        return
    if not layer.visible:
        layer.visible = True
    if viewer.canvas.grid.enabled:
        return
    place = viewer.layers.index(layer)
    for index, other in enumerate(viewer.layers):
        covers = index > place and isinstance(other, Image)
        if other is not layer and other.visible and (covers or origin_of(other)):
            other.visible = False
