"""The reader, writer and samples that napari.yaml names."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import napari_cosparse as cs
from napari_cosparse.gui.layers import KEY, LayerData, scan_layers, to_volume, volume_layer
from napari_cosparse.io.record import stem


def get_reader(path: str | list[str]) -> Callable[[str], list[LayerData]] | None:
    """Read single files; stacking several is napari's own business."""
    return read_layers if isinstance(path, str) else None


def write_layer(path: str, data: Any, settings: dict[str, Any]) -> list[str]:
    """Save a layer on its source's grid. As .npz, a zero-filled layer saves its whole scan."""
    scan = getattr(settings["metadata"].get(KEY), "scan", None)
    thing = scan if scan and path.lower().endswith(".npz") else to_volume(data, settings)
    cs.write(path, thing, overwrite=True)  # napari's dialog has asked
    return [path]


def head() -> list[LayerData]:
    """The head phantom."""
    return _layers(cs.samples.head(), "head")


def undersampled_head() -> list[LayerData]:
    """A simulated scan of the head phantom."""
    return _layers(cs.samples.undersampled_head(), "head")


def epi() -> list[LayerData]:
    """NiBabel's echo-planar scan."""
    return _layers(cs.samples.epi(), "epi")


def read_layers(path: str) -> list[LayerData]:
    """The layers that show a file."""
    return _layers(cs.read(path), stem(Path(path)))


def _layers(thing: cs.Scan | cs.Volume, name: str) -> list[LayerData]:
    if isinstance(thing, cs.Volume):
        return [volume_layer(thing, name)]
    layers = list(scan_layers(thing, name).values())
    if thing.reference is not None:
        layers.insert(0, volume_layer(cs.Volume(thing.reference, thing.axes, thing.geometry), name))
    return layers
