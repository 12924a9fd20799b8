"""NAME.filters: an operator, with the settings that made it, as JSON."""

import json
from pathlib import Path
from typing import Any

from napari_cosparse.errors import InputError
from napari_cosparse.io.formats import header
from napari_cosparse.model.operator import FullOperator, Operator, SeparableOperator
from napari_cosparse.options.limits import MAX_OPERATOR_SIZE
from napari_cosparse.options.reading import ReadOptions

MAX_BYTES = 64 * MAX_OPERATOR_SIZE


def read(path: Path, options: ReadOptions) -> Operator:
    """The operator, with its ``settings``."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"It is over the limit of {MAX_BYTES:,} bytes.")
    contents = json.loads(path.read_bytes())
    if not isinstance(contents, dict) or not {header.KEY, "operator"} <= set(contents):
        raise InputError(f'It is JSON, but lacks the keys "{header.KEY}" and "operator".')
    header.check_version(contents[header.KEY])
    operator = decoded(contents["operator"])
    operator.settings = dict(contents.get("settings", {}))
    return operator


def write(path: Path, operator: Operator) -> None:
    """Numbers are written in full, so they come back exactly."""
    contents = {
        header.KEY: header.VERSION,
        "settings": operator.settings,
        "operator": encoded(operator),
    }
    path.write_text(json.dumps(contents) + "\n")


def encoded(operator: Operator) -> Any:
    """A list of factors; for a full operator, its filters under the key "kernels"."""
    if isinstance(operator, FullOperator):
        return {"kernels": operator.kernels().tolist()}
    return [factor.tolist() for factor in operator.factors]


def decoded(value: Any) -> Operator:
    """Undo :func:`encoded`."""
    try:
        return (
            FullOperator(value["kernels"]) if isinstance(value, dict) else SeparableOperator(value)
        )
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"The saved filters are damaged: {error}") from None
