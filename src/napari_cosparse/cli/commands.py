"""What each subcommand does. Arguments arrive by name from ``parser``."""

import os
import sys
from pathlib import Path
from typing import Any

import napari_cosparse as cs
from napari_cosparse.errors import InputError
from napari_cosparse.io.atomic import check_writable, staged
from napari_cosparse.io.files import check_output
from napari_cosparse.options import ScanOptions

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


def simulate(
    source: Path,
    output: Path,
    mask: Path | None,
    save_mask: Path | None,
    overwrite: bool,
    **options: Any,
) -> None:
    """Write a simulated scan of an image."""
    check_output(output, overwrite=overwrite, is_scan=True)
    if save_mask:
        check_output(save_mask, overwrite=overwrite)
        if save_mask.resolve() == output.resolve():
            raise InputError("The scan and the mask need different file names.")
    volume = cs.read(source)
    if isinstance(volume, cs.Scan):
        raise InputError(f"{source} is a scan already, not an image.")
    scan = cs.simulate(volume, _read_mask(mask), **options)
    cs.write(output, scan, overwrite=overwrite)
    if save_mask:
        cs.write(save_mask, scan.mask_volume, overwrite=overwrite)
    print(f"{scan.summary}\nWrote {output}")


def reconstruct(
    source: Path,
    output: Path,
    mask: Path | None,
    picture: Path | None,
    overwrite: bool,
    **options: Any,
) -> None:
    """Write the reconstruction of a scan."""
    _check_outputs(output, picture, overwrite)
    description = {name: options.pop(name, None) for name, _ in ScanOptions.declared()}
    scan = cs.as_scan(cs.read(source), mask=_read_mask(mask), **description)
    _solve(scan, output, picture, overwrite, **options)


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
    if picture:
        from napari_cosparse.acquisition.upright import Upright
        from napari_cosparse.evaluation.figure import comparison_figure

        images = {"Zero-filled": scan.zero_filled(), "Reconstruction": result.image}
        upright = Upright(result.axes, result.geometry)
        figure = comparison_figure(images, scan.reference, upright, scan.encoded[-2:], scan.summary)
        with staged(picture, overwrite=overwrite) as scratch:
            figure.savefig(scratch)
    if quiet:
        return
    print(scan.summary, result.summary, sep="\n")
    if scan.reference is not None:
        print(f"Zero-filled:    {cs.quality(scan.zero_filled(), scan.reference)}")
        print(f"Reconstruction: {cs.quality(result.image, scan.reference)}")
    print("Wrote", " and ".join(str(path) for path in (output, picture) if path))


def _check_outputs(image: Path, picture: Path | None, overwrite: bool) -> None:
    check_output(image, overwrite=overwrite)
    if picture:
        check_writable(picture, overwrite=overwrite)
        if picture.suffix.lower() not in PICTURE_SUFFIXES:
            raise InputError(f"The picture's name must end in {', '.join(PICTURE_SUFFIXES)}.")


def _read_mask(path: Path | None) -> Any:
    if path is None:
        return None
    thing = cs.read(path)
    return thing.mask if isinstance(thing, cs.Scan) else thing.data


def _has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _window() -> Any:
    try:
        from napari_cosparse.gui import window
    except ImportError as error:
        raise InputError(f"napari needs a Qt binding: pip install PySide6 ({error}).") from error
    return window
