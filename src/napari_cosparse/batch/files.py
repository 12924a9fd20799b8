"""One job over many files, skipping what is done."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from napari_cosparse.batch.cluster import outcomes
from napari_cosparse.batch.inputs import named_inputs
from napari_cosparse.errors import InputError
from napari_cosparse.io.atomic import check_writable, staged
from napari_cosparse.io.digest import digest
from napari_cosparse.options.batch import ClusterOptions
from napari_cosparse.scoring.tables import write_rows

SUMMARY, LEDGER = "summary.csv", ".cosparse-batch"
RESOURCES = ("threads", "memory_limit")


class Line(NamedTuple):
    """One input's line of the summary."""

    input: str
    output: str
    status: str  # done, skipped, failed or not run
    seconds: float = 0.0
    message: str = ""


def run_batch(
    job: Callable[..., None],
    settings: Mapping[str, Any],
    patterns: Sequence[str],
    folder: Path,
    suffix: str,
    options: ClusterOptions,
    *,
    overwrite: bool,
    quiet: bool,
) -> list[Line]:
    """Call ``job(source=, output=, overwrite=, **settings)`` for each file, and write a summary."""
    folder = folder.resolve()
    inputs = named_inputs(patterns)
    outputs = [folder / (name + suffix) for name in inputs]
    if shared := {path.resolve() for path in inputs.values()} & set(outputs):
        raise InputError(f"{min(shared)} is both an input and an output; choose another folder.")
    is_ours = (folder / LEDGER).is_dir()
    folder.mkdir(parents=True, exist_ok=True)
    check_writable(folder / SUMMARY, overwrite=overwrite or is_ours)
    (folder / LEDGER).mkdir(exist_ok=True)

    pairs = list(zip(inputs.values(), outputs, strict=True))
    whole = {k: v.resolve() if isinstance(v, Path) else v for k, v in settings.items()}
    tasks = [partial(_once, job, whole, *pair, overwrite) for pair in pairs]
    lines = [Line(str(source), str(output), "not run") for source, output in pairs]
    try:
        for index, (status, seconds, error) in outcomes(tasks, options, quiet=quiet):
            lines[index] = Line(*lines[index][:2], status or "failed", seconds, error)
    finally:
        with staged(folder / SUMMARY, overwrite=True) as scratch:
            write_rows(scratch, [Line._fields, *lines])
    return lines


def _once(
    job: Callable[..., None],
    settings: Mapping[str, Any],
    source: Path,
    output: Path,
    overwrite: bool,
    **share: Any,
) -> str:
    """Run on a worker, unless the ledger says that this output came from the same job."""
    plain = {
        k: digest(v) if isinstance(v, Path) else v
        for k, v in settings.items()
        if k not in RESOURCES
    }
    claim = {"input": digest(source), "settings": repr(sorted(plain.items()))}
    entry = output.parent / LEDGER / f"{output.name}.json"
    earlier = json.loads(entry.read_bytes()) if entry.exists() else {}
    if output.exists() and earlier == claim | {"output": digest(output)}:
        return "skipped"

    def note(contents: dict[str, Any]) -> None:
        with staged(entry, overwrite=True) as scratch:
            scratch.write_text(json.dumps(contents))

    # A bare claim is that of a worker which died before it could note its output.
    overwrite = overwrite or earlier == claim
    check_writable(output, overwrite=overwrite)
    note(claim)
    try:
        job(source=source, output=output, overwrite=overwrite, **(share | dict(settings)))
    except Exception:
        entry.unlink()
        raise
    note(claim | {"output": digest(output)})
    return "done"
