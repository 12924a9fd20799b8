"""NAME.cosparse.json: how the results named NAME.* beside it were made."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from napari_cosparse.errors import InputError
from napari_cosparse.io.atomic import staged
from napari_cosparse.io.digest import digest
from napari_cosparse.io.formats import filters, header
from napari_cosparse.model.operator import Operator
from napari_cosparse.options.reading import ReadOptions
from napari_cosparse.options.reconstruction import ReconstructOptions
from napari_cosparse.solvers.result import Result

SUFFIX = ".cosparse.json"


def stem(path: Path) -> str:
    """A file's name without its format's suffix."""
    return Path(path.name.removesuffix(".gz")).stem


def earlier_entries(output: Path, *, overwrite: bool) -> dict[str, Any]:
    """What the record beside ``output`` says so far. Nothing else is replaced unasked."""
    path = output.with_name(stem(output) + SUFFIX)
    try:
        return _entries(path) if path.exists() else {}
    except InputError:
        if overwrite:
            return {}
        raise


def add_entry(output: Path, result: Result, earlier: Mapping[str, Any]) -> None:
    """Record a result, beside those of the same name in other formats."""
    entry = {
        "version": version("napari-cosparse"),
        "input": result.reading,
        "requested": result.requested,
        "settings": result.settings,
        "stop_reason": result.stop_reason,
        "steps": result.history[-1].iteration,
        "notes": result.notes,
        "learned": [term.operator for term in result.prior if term.operator],
        "held_out_error": result.held_out_error,
    }
    record = {header.KEY: header.VERSION, "results": {**earlier, output.name: entry}}
    with staged(output.with_name(stem(output) + SUFFIX), overwrite=True) as scratch:
        scratch.write_text(json.dumps(record, indent=1, default=_plain) + "\n")


def read_settings(output: Path, source: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords given to read and reconstruct for a result file, or a record's last one.

    Coil maps are among them only if ``source`` is the scan that they were given for.
    """
    is_record = output.name.endswith(".json")
    record = output if is_record else output.with_name(stem(output) + SUFFIX)
    entries = _entries(record) if record.exists() else {}
    name = next(reversed(entries), None) if is_record else output.name
    entry = entries.get(name or "", {})
    settings, reading = entry.get("requested"), entry.get("input", {})
    if not isinstance(settings, dict) or not isinstance(reading, dict):
        raise InputError(f"There are no settings on record for {output}.")
    if "operator" in settings:
        settings["operator"] = filters.decoded(settings["operator"])
    known = {"operator", *dict(ReconstructOptions.declared()), *dict(ReadOptions.declared())}
    name, identity = reading.pop("file", None), reading.pop("digest", None)
    if "maps" in reading and not (identity == digest(source) if identity else name == source.name):
        del reading["maps"]
    if unknown := (set(settings) | set(reading)) - known:
        raise InputError(
            f"The record for {output} has unknown settings: {', '.join(sorted(unknown))}."
        )
    return reading, settings


def _entries(path: Path) -> dict[str, Any]:
    try:
        return {
            name: dict(entry) for name, entry in json.loads(path.read_bytes())["results"].items()
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} is in the way, or is not a record of results ({error})."
        ) from None


def _plain(value: Any) -> Any:
    return filters.encoded(value) if isinstance(value, Operator) else str(value)
