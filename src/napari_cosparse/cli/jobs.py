"""The subcommands that turn one input into one output. Arguments arrive by name from ``parser``."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import napari_cosparse as cs
from napari_cosparse.cli.outputs import check_distinct, check_outputs, keeping_unfinished, wrote
from napari_cosparse.errors import InputError
from napari_cosparse.images.upright import Upright
from napari_cosparse.io.atomic import staged
from napari_cosparse.io.files import PNG, ZARR, check_output, read_array
from napari_cosparse.io.record import read_settings
from napari_cosparse.options.declaration import Options
from napari_cosparse.options.learning import LearnOptions
from napari_cosparse.options.limits import JobOptions
from napari_cosparse.options.reading import IMAGE_READING, SOURCE_READING, ReadOptions
from napari_cosparse.options.reconstruction import ReconstructOptions
from napari_cosparse.options.restoration import DenoiseOptions, RestoreOptions
from napari_cosparse.options.simulation import SimulateOptions


def simulate(
    source: Path,
    output: Path,
    mask: Path | None,
    overwrite: bool,
    quiet: bool,
    save_mask: Path | None = None,
    **options: Any,
) -> None:
    """Write a simulated scan of an image."""
    check_output(output, cs.Scan, overwrite=overwrite)
    if save_mask:
        check_output(save_mask, cs.Volume, overwrite=overwrite)
    check_distinct([source, mask], output, save_mask)
    volume = cs.read(source, **{name: options.pop(name, None) for name in SOURCE_READING})
    scan = cs.simulate(volume, read_array(mask) if mask else None, **options)
    cs.write(output, scan, overwrite=overwrite)
    if save_mask:
        cs.write(save_mask, scan.mask_volume, overwrite=overwrite)
    if not quiet:
        print(scan.summary, wrote(output, save_mask), sep="\n")


def reconstruct(
    source: Path,
    output: Path,
    like: Path | None,
    operator: Path | None,
    overwrite: bool,
    quiet: bool,
    magnitude: bool | None,
    picture: Path | None = None,
    uncertainty: Path | None = None,
    **options: Any,
) -> None:
    """Write the reconstruction of a scan."""
    check_outputs(output, picture, overwrite)
    if uncertainty:
        check_output(uncertainty, cs.Volume, overwrite=overwrite)
    check_distinct(
        [source, operator, *map(options.get, ("mask", "maps", "trajectory"))],
        output,
        picture,
        uncertainty,
    )
    reading, earlier = read_settings(like, source) if like else ({}, {})
    if like and not quiet:
        taken = {k: v for k, v in (reading | earlier).items() if k not in options}
        print(f"Taken from {like}: {', '.join(f'{k}={v}' for k, v in taken.items()) or 'nothing'}")
    options = reading | earlier | options | _filters(operator)
    scan = cs.read(source, **{name: options.pop(name, None) for name, _ in ReadOptions.declared()})
    scan = cs.as_scan(scan)
    solve(scan, output, picture, overwrite, quiet=quiet, magnitude=magnitude, **options)
    if uncertainty:
        spread = cs.uncertainty(scan, progress=not quiet, **options)
        cs.write(uncertainty, spread.volume, overwrite=overwrite)
        if not quiet:
            print(wrote(uncertainty))


def _restore(
    function: str,
    source: Path,
    output: Path,
    operator: Path | None,
    overwrite: bool,
    quiet: bool,
    magnitude: bool | None,
    removed: Path | None = None,
    **options: Any,
) -> None:
    """Write a restored image."""
    kind = check_output(output, cs.Result, overwrite=overwrite, may_be_picture=True)
    streams = kind is ZARR and not magnitude
    if removed:
        check_output(removed, cs.Volume, overwrite=overwrite)
    files = {
        name: file for name in ("known", "missing", "psf") if (file := options.pop(name, None))
    }
    check_distinct([source, operator, *files.values()], output, removed)
    reading = {name: options.pop(name, None) for name in IMAGE_READING}
    volume = cs.read(source, axes=options.get("axes"), **reading)
    if kind is PNG:
        PNG.load().check_fit(volume)
    inputs = {name: cs.read(file) for name, file in files.items()} | _filters(operator)
    if "missing" in inputs:
        if not isinstance(missing := inputs.pop("missing"), cs.Volume):
            raise InputError(f"{files['missing']} holds no mask.")
        inputs["known"] = replace(missing, data=missing.data == 0)
    inputs |= {"out": output, "overwrite": overwrite} if streams else {}
    with keeping_unfinished(output, magnitude):
        result = getattr(cs, function)(volume, progress=not quiet, **inputs, **options)
    if not streams:
        cs.write(output, result, magnitude=magnitude, overwrite=overwrite)
    if removed:
        cs.write(
            removed, replace(result.volume, data=volume.data - result.image), overwrite=overwrite
        )
    if not quiet:
        print(result.summary, wrote(output, removed), sep="\n")


def learn(
    source: list[Path],
    output: Path,
    operator: Path | None,
    overwrite: bool,
    quiet: bool,
    regions: list[Path] | None = None,
    **options: Any,
) -> None:
    """Write filters learned from images."""
    check_output(output, cs.Operator, overwrite=overwrite)
    check_distinct([operator], output)
    reading = {name: options.pop(name, None) for name in SOURCE_READING}
    images = [cs.read(each, **reading) for each in source]
    masks = [cs.read(region) for region in regions] if regions else None
    with keeping_unfinished(output):
        result = cs.learn(
            images, regions=masks, progress=not quiet, **_filters(operator), **options
        )
    cs.write(output, result, overwrite=overwrite)
    if not quiet:
        print(result.summary, wrote(output), sep="\n")


JOBS: dict[str, tuple[Callable[..., None], type[Options]]] = {
    "simulate": (simulate, SimulateOptions),
    "reconstruct": (reconstruct, ReconstructOptions),
    "denoise": (partial(_restore, "denoise"), DenoiseOptions),
    "inpaint": (partial(_restore, "inpaint"), RestoreOptions),
    "deblur": (partial(_restore, "deblur"), DenoiseOptions),
    "learn": (learn, LearnOptions),
}


def in_batch(job: str, source: Path, **arguments: Any) -> None:
    """One of the above, on a worker, which offers its share of threads and memory."""
    function, options = JOBS[job]
    for unknown in dict(JobOptions.declared()).keys() - dict(options.declared()):
        arguments.pop(unknown, None)
    function(source=[source] if function is learn else source, quiet=True, **arguments)


def _filters(file: Path | None) -> dict[str, Any]:
    return {"operator": cs.read(file)} if file else {}


def solve(
    scan: cs.Scan,
    output: Path,
    picture: Path | None,
    overwrite: bool,
    *,
    quiet: bool = False,
    magnitude: bool | None = None,
    **options: Any,
) -> None:
    """Reconstruct, write, and report."""
    with keeping_unfinished(output, magnitude):
        result = cs.reconstruct(scan, progress=not quiet, **options)
    cs.write(output, result, magnitude=magnitude, overwrite=overwrite)
    images = (
        {scan.zero_filled_name: scan.zero_filled(), "Reconstruction": result.image}
        if picture or (not quiet and scan.reference is not None)
        else {}
    )
    scores = (
        {}
        if scan.reference is None
        else {n: str(cs.quality(i, scan.reference)) for n, i in images.items()}
    )
    if picture:
        from napari_cosparse.scoring.figure import comparison_figure, middle_plane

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
        print(f"{name}: {score}")
    print(wrote(output, picture))
