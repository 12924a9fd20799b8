"""What each subcommand does. Arguments arrive by name from ``parser``."""

import os
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import napari_cosparse as cs
from napari_cosparse.acquisition.describing import as_flags
from napari_cosparse.cli.jobs import JOBS, in_batch, solve
from napari_cosparse.cli.outputs import check_outputs
from napari_cosparse.errors import InputError
from napari_cosparse.images.upright import Upright
from napari_cosparse.io.files import input_format
from napari_cosparse.options.batch import ClusterOptions, StudyOptions
from napari_cosparse.options.declaration import Options


def demo(output: Path | None, overwrite: bool) -> None:
    """Reconstruct the head phantom, in napari if there is a display."""
    if output is None and _has_display():
        _window().demo()
        return
    folder = output or Path("cosparse-demo")
    folder.mkdir(parents=True, exist_ok=True)
    image, picture = folder / "head.nii.gz", folder / "comparison.png"
    check_outputs(image, picture, overwrite)
    solve(cs.samples.undersampled_head(), image, picture, overwrite)


def view(files: list[Path]) -> None:
    """Open napari with the docks."""
    if not _has_display():
        raise InputError("There is no display to open napari on.")
    _window().view(files)


def info(source: Path, **options: Any) -> None:
    """Print how a file is read."""
    thing = cs.read(source, **options)
    if isinstance(thing, cs.Operator):
        print(f"{'Holds:':12}{thing}")
        print(f"{'Settings:':12}{', '.join(f'{k}={v}' for k, v in thing.settings.items())}")
        return
    is_scan, geometry = isinstance(thing, cs.Scan), thing.geometry
    axes = thing.image_axes
    spatial = "".join(axis for axis in axes if axis in "zyx")
    sizes = " x ".join(f"{size:.4g}" for size in geometry.spacing(spatial))
    lines = {
        "Format": input_format(source).name,
        "Holds": "k-space" if is_scan else "an image",
        "Data": f"{thing.data.dtype} {thing.data.shape}, axes {thing.axes or axes}",
        "Voxels": f"{sizes} {geometry.unit or '(no unit)'} along {spatial}",
        "Directions": ", ".join(Upright(axes, geometry).directions) or "unknown",
    }
    if isinstance(thing, cs.Scan):
        lines["Image"] = f"{thing.image_shape}, axes {axes}, encoded along {thing.encoded}"
        lines["Sampling"] = thing.summary
    if thing.guesses:
        flags = as_flags(thing.guesses)
        lines["Guessed"] = f"{flags} (the file does not say; pass these to confirm or correct)"
    print("\n".join(f"{name + ':':12}{text}" for name, text in lines.items()))


def batch(
    sources: list[str], output: Path, suffix: str, overwrite: bool, quiet: bool, **options: Any
) -> None:
    """Run a job on many files; fail at the end if any did."""
    from napari_cosparse.batch.files import SUMMARY, run_batch

    cluster = _taken(ClusterOptions, options)
    suffix = "." + suffix.removeprefix(".")
    lines = run_batch(
        in_batch, options, sources, output, suffix, cluster, overwrite=overwrite, quiet=quiet
    )
    counts = ", ".join(
        f"{count} {status}" for status, count in Counter(line.status for line in lines).items()
    )
    _conclude(
        [f"{line.input}: {line.message}" for line in lines if line.message],
        f"{counts}. See {output / SUMMARY}",
        quiet,
    )


def study(sources: list[str], output: Path, overwrite: bool, quiet: bool, **options: Any) -> None:
    """Run a study; fail at the end if any of its trials did."""
    from napari_cosparse.batch.study import PLOT, TABLE, run_study

    cluster, plan = _taken(ClusterOptions, options), _taken(StudyOptions, options)
    trials = run_study(sources, output, options, plan, cluster, overwrite=overwrite, quiet=quiet)
    failures = [f"{trial.input}: {trial.message}" for trial in trials if trial.message]
    count = f"{len(trials) - len(failures)} of {len(trials)} trials done"
    _conclude(failures, f"{count}. See {output / TABLE} and {output / PLOT}", quiet)


COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo,
    "view": view,
    "info": info,
    "batch": batch,
    "study": study,
    **{name: function for name, (function, _) in JOBS.items()},
}


def _taken(kind: type[Options], options: dict[str, Any]) -> Any:
    return kind(**{name: options.pop(name) for name, _ in kind.declared() if name in options})


def _conclude(failures: list[str], summary: str, quiet: bool) -> None:
    if failures:
        raise InputError("\n".join([summary, *dict.fromkeys(failures)]))
    if not quiet:
        print(summary)


def _has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _window() -> Any:
    try:
        from napari_cosparse.gui import window
    except ImportError as error:
        raise InputError(f"napari needs a Qt binding: pip install PySide6 ({error}).") from error
    return window
