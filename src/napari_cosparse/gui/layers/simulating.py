"""From the Undersample dock's layers to a scan and its layers."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from napari.layers import Labels

from napari_cosparse.acquisition.sampling import fitted_mask
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.arrays import Array
from napari_cosparse.gui.layers.contents import LayerData, image_layer, scan_layers
from napari_cosparse.gui.layers.inputs import input_of, to_volume
from napari_cosparse.gui.layers.origin import Origin, origin_of, scan_of, subject_of
from napari_cosparse.images.upright import Upright
from napari_cosparse.images.volume import Volume
from napari_cosparse.jobs.calls import Call, Input
from napari_cosparse.jobs.simulation import with_reference

_references: WeakKeyDictionary[Scan, Array | None] = WeakKeyDictionary()


def simulation_of(
    source: Any, painted: Any, strokes: Array | None, options: dict[str, Any]
) -> Callable[[], tuple[Call, Scan, dict[str, LayerData]]]:
    """Read the layers now; give the work that a thread can do with them.

    ``strokes`` is a copy of the Labels layer ``painted``, if that is the mask.
    """
    data, settings, _ = source.as_layer_data_tuple()
    measured, mask_origin = scan_of(source), origin_of(painted) if painted else None
    name = f"{subject_of(source)} retrospective" if measured else source.name

    def work() -> tuple[Call, Scan, dict[str, LayerData]]:
        _load_labels_support()
        full = _confirmed(measured) if measured else to_volume(data, settings)
        mask = None
        if strokes is not None and mask_origin is not None:  # it knows its own file's grid
            mask = mask_origin.upright.restore(strokes, mask_origin.frequencies)
        elif strokes is not None:  # it lies on the image as shown
            upright, encoded = Upright(full.image_axes, full.geometry), options["encoded"]
            shape = upright.show(measured.mask if measured else full.data).shape
            mask = upright.restore(
                fitted_mask(strokes, shape, upright.shown_axes, encoded), encoded
            )
        masks = {} if mask is None else {"mask": Input(Volume(mask))}
        given = {name: value for name, value in options.items() if value is not None}
        call = Call("simulate", input_of(source, full), masks, given)
        scan = call()
        layers = scan_layers(scan, name)
        if measured and scan.reference is not None:  # what the scores are taken against
            truth = Origin(Upright(scan.image_axes, scan.geometry), is_made=True)
            layers = {
                "reference": image_layer(scan.reference, truth, f"{name} reference"),
                **layers,
            }
        return call, scan, layers

    return work


def _confirmed(scan: Scan) -> Scan:
    """With its guesses accepted, and its reference, which takes too long for each slider move."""
    if scan not in _references:
        _references[scan] = with_reference(replace(scan, guesses={})).reference
    return replace(scan, guesses={}, reference=_references[scan])


@cache
def _load_labels_support() -> None:
    """Napari's first Labels layer takes seconds of imports; pay them off the window's thread."""
    Labels(np.zeros((1, 1), np.uint8))
