"""What each subcommand does. Arguments arrive by name from ``parser``."""

import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import napari_cosparse as cs
from napari_cosparse.acquisition.upright import Upright
from napari_cosparse.cli.parser import IMAGE_READING, SIMULATE_READING
from napari_cosparse.describing import as_flags, as_volume
from napari_cosparse.errors import InputError
from napari_cosparse.io.atomic import check_writable, staged
from napari_cosparse.io.files import check_output, input_format, read_array
from napari_cosparse.io.record import read_settings
from napari_cosparse.options import ReadOptions

PICTURE_SUFFIXES = (".png", ".pdf", ".svg")


def demo(output: Path | None, overwrite: bool) -> None:
    """Reconstruct the head phantom, in napari if there is a display."""
    if output is None and _has_display():
        _window().demo()
        return
    folder = output or Path("cosparse-demo")
    folder.mkdir(parents=True, exist_ok=True)
    image, picture = folder / "head.nii.gz", folder / "comparison.png"
    _check_outputs(image, picture, overwrite)
    _solve(cs.samples.undersampled_head(), image, picture, overwrite)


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


def simulate(
    source: Path,
    output: Path,
    mask: Path | None,
    save_mask: Path | None,
    overwrite: bool,
    **options: Any,
) -> None:
    """Write a simulated scan of an image."""
    check_output(output, cs.Scan, overwrite=overwrite)
    if save_mask:
        check_output(save_mask, cs.Volume, overwrite=overwrite)
    _check_distinct([source, mask], output, save_mask)
    volume = cs.read(source, **{name: options.pop(name, None) for name in SIMULATE_READING})
    scan = cs.simulate(volume, read_array(mask) if mask else None, **options)
    cs.write(output, scan, overwrite=overwrite)
    if save_mask:
        cs.write(save_mask, scan.mask_volume, overwrite=overwrite)
    print(f"{scan.summary}\nWrote {output}")


def reconstruct(
    source: Path,
    output: Path,
    like: Path | None,
    picture: Path | None,
    uncertainty: Path | None,
    operator: Path | None,
    overwrite: bool,
    quiet: bool,
    magnitude: bool | None,
    **options: Any,
) -> None:
    """Write the reconstruction of a scan."""
    _check_outputs(output, picture, overwrite)
    if uncertainty:
        check_output(uncertainty, cs.Volume, overwrite=overwrite)
    _check_distinct(
        [source, operator, *map(options.get, ("mask", "maps", "trajectory"))],
        output,
        picture,
        uncertainty,
    )
    reading, earlier = read_settings(like) if like else ({}, {})
    options = reading | earlier | options | _filters(operator)
    scan = cs.read(source, **{name: options.pop(name, None) for name, _ in ReadOptions.declared()})
    scan = cs.as_scan(scan)
    _solve(scan, output, picture, overwrite, quiet=quiet, magnitude=magnitude, **options)
    if uncertainty:
        spread = cs.uncertainty(scan, progress=not quiet, **options)
        cs.write(uncertainty, spread.volume, overwrite=overwrite)


def _restore(
    function: str,
    source: Path,
    output: Path,
    removed: Path | None,
    operator: Path | None,
    overwrite: bool,
    quiet: bool,
    magnitude: bool | None,
    **options: Any,
) -> None:
    """Write a restored image."""
    check_output(output, cs.Result, overwrite=overwrite)
    if removed:
        check_output(removed, cs.Volume, overwrite=overwrite)
    files = {
        name: file for name in ("known", "missing", "psf") if (file := options.pop(name, None))
    }
    _check_distinct([source, operator, *files.values()], output, removed)
    reading = {name: options.pop(name, None) for name in IMAGE_READING}
    volume = cs.read(source, axes=options.get("axes"), **reading)
    inputs = {name: cs.read(file) for name, file in files.items()} | _filters(operator)
    if "missing" in inputs:
        missing = as_volume(inputs.pop("missing"))
        inputs["known"] = replace(missing, data=missing.data == 0)
    result = getattr(cs, function)(volume, progress=not quiet, **inputs, **options)
    cs.write(output, result, magnitude=magnitude, overwrite=overwrite)
    if removed:
        cs.write(
            removed, replace(result.volume, data=volume.data - result.image), overwrite=overwrite
        )
    if not quiet:
        print(f"{result.summary}\nWrote {output}")


denoise, inpaint, deblur = (partial(_restore, name) for name in ("denoise", "inpaint", "deblur"))


def learn(
    sources: list[Path],
    output: Path,
    regions: list[Path] | None,
    operator: Path | None,
    overwrite: bool,
    quiet: bool,
    **options: Any,
) -> None:
    """Write filters learned from images."""
    check_output(output, cs.Operator, overwrite=overwrite)
    _check_distinct([operator], output)
    reading = {name: options.pop(name, None) for name in SIMULATE_READING}
    images = [cs.read(source, **reading) for source in sources]
    masks = [cs.read(region) for region in regions] if regions else None
    result = cs.learn(images, regions=masks, progress=not quiet, **_filters(operator), **options)
    cs.write(output, result, overwrite=overwrite)
    if not quiet:
        print(f"{result.summary}\nWrote {output}")


def _filters(file: Path | None) -> dict[str, Any]:
    return {"operator": cs.read(file)} if file else {}


def _solve(
    scan: cs.Scan,
    output: Path,
    picture: Path | None,
    overwrite: bool,
    *,
    quiet: bool = False,
    magnitude: bool | None = None,
    **options: Any,
) -> None:
    result = cs.reconstruct(scan, progress=not quiet, **options)
    cs.write(output, result, magnitude=magnitude, overwrite=overwrite)
    images = (
        {"Zero-filled": scan.zero_filled(), "Reconstruction": result.image}
        if picture or (not quiet and scan.reference is not None)
        else {}
    )
    scores = (
        {}
        if scan.reference is None
        else {n: str(cs.quality(i, scan.reference)) for n, i in images.items()}
    )
    if picture:
        from napari_cosparse.evaluation.figure import comparison_figure, middle_plane

        upright = Upright(result.axes, result.geometry)
        shown = {
            f"{name}\n{scores.get(name, '')}".strip(): upright.show(i) for name, i in images.items()
        }
        reference = None if scan.reference is None else upright.show(scan.reference)
        plane = middle_plane(upright, upright.show(result.image).shape, scan.encoded[-2:])
        with staged(picture, overwrite=overwrite) as scratch:
            comparison_figure(shown, reference, plane, scan.summary).savefig(scratch)
    if quiet:
        return
    print(scan.summary, result.summary, sep="\n")
    for name, score in scores.items():
        print(f"{name + ':':16}{score}")
    print("Wrote", " and ".join(str(path) for path in (output, picture) if path))


def _check_outputs(image: Path, picture: Path | None, overwrite: bool) -> None:
    check_output(image, cs.Result, overwrite=overwrite)
    if picture:
        check_writable(picture, overwrite=overwrite)
        if picture.suffix.lower() not in PICTURE_SUFFIXES:
            raise InputError(f"The picture's name must end in {', '.join(PICTURE_SUFFIXES)}.")


def _check_distinct(inputs: list[Path | None], *outputs: Path | None) -> None:
    """Not even --overwrite lets an output replace an input, or another output."""

    def files(paths: Iterable[Path | None]) -> list[Path]:
        given = (path.resolve() for path in paths if path)
        return [path.with_suffix(".cfl") if path.suffix == ".hdr" else path for path in given]

    written = files(outputs)
    if len(set(written) - set(files(inputs))) < len(written):
        raise InputError("The input and each output need different file names.")


def _has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _window() -> Any:
    try:
        from napari_cosparse.gui import window
    except ImportError as error:
        raise InputError(f"napari needs a Qt binding: pip install PySide6 ({error}).") from error
    return window
