"""Deciding what an array from a file means, and owning up to what was guessed."""

from dataclasses import replace
from typing import Any

import numpy as np

from napari_cosparse.acquisition.describing import as_scan
from napari_cosparse.acquisition.recognition import (
    PEAKED,
    SPREAD,
    central_shares,
    has_echo,
    is_uncentred,
)
from napari_cosparse.acquisition.scan import Scan
from napari_cosparse.errors import InputError
from napari_cosparse.images.volume import Volume, is_lazy
from napari_cosparse.options.reading import ReadOptions, ScanOptions


def interpret(thing: Scan | Volume, options: ReadOptions, arrays: dict[str, Any]) -> Scan | Volume:
    """Apply the user's options, and ``arrays`` (mask, trajectory, maps), to a file's contents."""
    keywords = {name: getattr(options, name) for name, _ in ScanOptions.declared()} | arrays
    if isinstance(thing, Scan):
        return as_scan(thing, **keywords)

    if options.axes and len(options.axes) == thing.data.ndim:
        thing = thing.named(options.axes)
    data, guesses = thing.data, dict(thing.guesses)
    axes = options.axes or thing.axes
    if options.axes:
        guesses.pop("axes", None)
    if is_lazy(data):
        if options.holds != "kspace" and not arrays:
            return replace(thing, axes=axes)
        data = thing.part(()).data
    if axes is None or len(axes) < data.ndim:
        data = data.squeeze() if np.iscomplexobj(data) and data.squeeze().ndim >= 2 else data
    holds = options.holds or ("kspace" if arrays else None)
    shares = central_shares(data) if np.iscomplexobj(data) and data.ndim > 1 else [0.0, 0.0]
    if holds is None:
        second = sorted(shares)[-2]
        holds = "kspace" if second > (PEAKED + SPREAD) / 2 else "image"
        if holds == "kspace" and not has_echo(data, np.argsort(shares)[-2:].tolist()):
            holds = guesses["holds"] = "image"
        elif SPREAD < second < PEAKED:
            guesses["holds"] = holds
        elif holds == "image" and np.iscomplexobj(data) and data.ndim > 1 and is_uncentred(data):
            holds = "kspace"  # so that describing it says what is wrong
    if holds == "image":
        return replace(thing, data=data, axes=axes, guesses=guesses)

    if not np.iscomplexobj(data):
        raise InputError("It holds real values, but k-space is complex.")
    if data.ndim > 2 and (axes is None or "axes" in guesses):
        axes = guesses["axes"] = _guessed_axes(shares, "trajectory" in arrays)
    axes = axes or "yx"
    if "trajectory" in arrays:
        if arrays["trajectory"].shape[-1] == 3 and "z" not in axes:
            axes = axes.replace("yx", "zyx")
    elif "z" in axes and options.encoded is None:
        keywords["encoded"] = "zyx" if shares[axes.index("z")] > PEAKED else "yx"
        if shares[axes.index("z")] > SPREAD:
            guesses["encoded"] = keywords["encoded"]
    scan = as_scan(data, **(keywords | {"axes": axes}))
    return replace(scan, geometry=thing.geometry, guesses=guesses)


def _guessed_axes(shares: list[float], has_trajectory: bool) -> str:
    """The peaked axes are the encoded ones; the others are taken for coils, slices and time."""
    ranked = np.argsort(shares, kind="stable")[::-1]
    count = 3 if len(shares) > 2 and shares[ranked[2]] > PEAKED else 2
    encoded = range(len(shares))[-2:] if has_trajectory else ranked[:count]
    letters, others = iter("zyx"[-len(encoded) :]), iter("ct" if len(encoded) == 3 else "czt")
    return "".join(next(letters if axis in encoded else others, "?") for axis in range(len(shares)))
