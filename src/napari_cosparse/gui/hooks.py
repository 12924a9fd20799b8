"""The reader, writer and samples that napari.yaml names."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import napari_cosparse as cs
from napari_cosparse.gui.layers.contents import LayerData, filter_layer, scan_layers, volume_layer
from napari_cosparse.gui.layers.inputs import to_volume
from napari_cosparse.gui.layers.origin import KEY
from napari_cosparse.io.files import DICOM
from napari_cosparse.io.record import stem
from napari_cosparse.jobs.calls import File


def get_reader(path: str | list[str]) -> Callable[[str], list[LayerData]] | None:
    """Read single files and DICOM or Zarr folders; napari itself stacks several files."""
    if not isinstance(path, str):
        return None
    is_other_folder = (
        Path(path).is_dir()
        and Path(path).suffix != ".zarr"
        and not any(map(DICOM.load().is_dicom, Path(path).iterdir()))
    )
    return None if is_other_folder else read_layers


def read_layers(path: str, **options: Any) -> list[LayerData]:
    """The layers that show a file."""
    thing = cs.read(path, **options)
    layers = _layers(thing, stem(Path(path)))
    for layer in layers:
        metadata = layer.settings["metadata"]
        metadata[KEY] = replace(
            metadata[KEY], file=File(Path(path), options, getattr(thing, "guesses", {}))
        )
    return layers


def write_layer(path: str, data: Any, settings: dict[str, Any]) -> list[str]:
    """Save a layer on its source's grid. As .npz, a zero-filled layer saves its whole scan."""
    origin = settings["metadata"].get(KEY)
    thing: Any = getattr(origin, "scan", None)
    if path.lower().endswith(".filters") and getattr(origin, "operator", None):
        thing = origin.operator
    elif thing is None or not path.lower().endswith(".npz"):
        thing = to_volume(data, settings)
        if result := getattr(origin, "result", None):
            thing = replace(result, image=thing.data, geometry=thing.geometry)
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


def _layers(thing: cs.Scan | cs.Volume | cs.Operator, name: str) -> list[LayerData]:
    if isinstance(thing, cs.Operator):
        return [filter_layer(thing, name)]
    if isinstance(thing, cs.Volume):
        return [volume_layer(thing, name)]
    layers = list(scan_layers(thing, name).values())
    for under in layers[:-1]:
        under.settings["visible"] = False
    if thing.reference is not None:
        reference = cs.Volume(thing.reference, thing.image_axes, thing.geometry)
        layers.insert(0, volume_layer(reference, name))
    return layers
