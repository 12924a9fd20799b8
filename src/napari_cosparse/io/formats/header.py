"""The JSON header that carries axes and geometry in formats with no place for them."""

import json
from typing import Any

from napari_cosparse.errors import InputError
from napari_cosparse.images.geometry import Geometry

KEY = "cosparse_format"
VERSION = 1


def encode(axes: str | None, geometry: Geometry, **details: Any) -> str:
    """The header as text."""
    place = vars(geometry) | {"affine": geometry.affine.tolist()}
    return json.dumps({KEY: VERSION, "axes": axes, "geometry": place, **details})


def decode(text: str) -> dict[str, Any]:
    """What :func:`encode` was given, by name; nothing if the text is someone else's."""
    if not text.startswith(f'{{"{KEY}"'):
        return {}
    header: dict[str, Any] = json.loads(text)
    check_version(header.pop(KEY))
    return header | {"geometry": Geometry(**header["geometry"])}


def check_version(version: int) -> None:
    """Refuse what a later release wrote."""
    if version > VERSION:
        raise InputError(f"It has format version {version}, which needs a newer napari-cosparse.")
