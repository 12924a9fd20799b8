"""Argument parsing. The work, and every slow import, is in ``commands`` and ``jobs``."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from napari_cosparse.options.batch import ClusterOptions, StudyOptions
from napari_cosparse.options.declaration import Options
from napari_cosparse.options.learning import LearnOptions
from napari_cosparse.options.reading import IMAGE_READING, SOURCE_READING, ReadOptions
from napari_cosparse.options.reconstruction import ReconstructOptions
from napari_cosparse.options.restoration import DenoiseOptions, RestoreOptions
from napari_cosparse.options.simulation import SimulateOptions


def build_parser() -> ArgumentParser:
    """Every subcommand and its arguments."""
    parser = ArgumentParser(
        prog="cosparse",
        description="Reconstruct MRI and restore images, with filters learned from the data.",
    )
    parser.add_argument("--version", action="version", version=version("napari-cosparse"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    demo = _command(
        commands, "demo", "Reconstruct a simulated scan of a head phantom, live in napari."
    )
    demo.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FOLDER",
        help="Open no window, and write the volume and a picture here. "
        "With no display, they go to ./cosparse-demo.",
    )
    _add_overwrite(demo)

    view = _command(commands, "view", "Open files in napari, with the docks.")
    view.add_argument("files", nargs="*", type=Path, help="Images, masks, scans or filters.")

    info = _command(commands, "info", "Say how a file is read, and what had to be guessed.")
    info.add_argument("source", type=Path, metavar="INPUT", help="An image, a scan or filters.")
    _add_options(info, "reading the file", ReadOptions)

    _add_jobs(commands, is_batch=False)
    batch = _command(commands, "batch", "Run a job on each of many files, in parallel.")
    _add_jobs(batch.add_subparsers(dest="job", required=True, metavar="JOB"), is_batch=True)

    study = _command(commands, "study", "Tabulate and plot quality against acceleration.")
    _add_many(study, "Images or fully sampled scans")
    _add_options(study, "reading the files", ReadOptions, only=SOURCE_READING)
    _add_options(study, "the study", StudyOptions)
    return parser


def _add_jobs(commands: Any, *, is_batch: bool) -> None:
    """In a batch, a job takes many inputs and a folder, and writes no side outputs."""

    def job(name: str, text: str, source: str, suffix: str, **side_outputs: str) -> ArgumentParser:
        added = _command(commands, name, text)
        if is_batch:
            _add_many(added, source)
            added.add_argument(
                "--suffix", default=suffix, help=f"The outputs' format (default: {suffix})."
            )
        else:
            many = "+" if name == "learn" else None
            added.add_argument("source", nargs=many, type=Path, metavar="INPUT", help=f"{source}.")
            added.add_argument(
                "-o",
                "--output",
                type=Path,
                required=True,
                help=f"The file to write, such as NAME{suffix}.",
            )
            _add_overwrite(added)
            _add_quiet(added)
            _add_files(added, **side_outputs)
        if name != "simulate":
            _add_files(added, operator="Start from this .filters file.")
        if suffix == ".nii.gz":
            added.add_argument(
                "--magnitude",
                action=BooleanOptionalAction,
                help="Drop a complex image's phase. By default NIfTI and TIFF get magnitudes.",
            )
        return added

    simulate = job(
        "simulate",
        "Undersample an image's k-space, or a fully sampled scan.",
        "An image or a fully sampled scan",
        ".npz",
        save_mask="Also write the mask.",
    )
    _add_files(simulate, mask="Use this mask.")
    _add_options(simulate, "reading the file", ReadOptions, only=SOURCE_READING)
    _add_options(simulate, "mask and simulation", SimulateOptions)

    reconstruct = job(
        "reconstruct",
        "Recover an image from undersampled k-space.",
        "A file with k-space",
        ".nii.gz",
        picture="Also draw a comparison, as PNG, PDF or SVG.",
        uncertainty="Also write each pixel's spread over runs that leave out some samples.",
    )
    _add_files(
        reconstruct, like="Take the settings of an earlier result, or of its .cosparse.json."
    )
    _add_options(reconstruct, "reading the file", ReadOptions)
    _add_options(reconstruct, "reconstruction", ReconstructOptions)

    def restoration(name: str, text: str, settings: type[Options]) -> ArgumentParser:
        added = job(
            name,
            text,
            "An image or volume",
            ".nii.gz",
            removed="Also write the input less the result.",
        )
        _add_options(added, "reading the file", ReadOptions, only=IMAGE_READING)
        _add_options(added, "restoration", settings)
        return added

    restoration("denoise", "Remove noise, whose level is estimated.", DenoiseOptions)
    _add_files(
        restoration(
            "inpaint", "Fill in missing pixels, and any NaN.", RestoreOptions
        ).add_mutually_exclusive_group(),
        known="A mask of the pixels to keep.",
        missing="A mask of the pixels to fill in.",
    )
    restoration("deblur", "Undo a known blur.", DenoiseOptions).add_argument(
        "--psf", type=Path, metavar="FILE", required=True, help="The point-spread function."
    )

    learn = job("learn", "Learn filters from clean images or volumes.", "Clean images", ".filters")
    if not is_batch:
        learn.add_argument(
            "--regions",
            nargs="+",
            type=Path,
            metavar="FILE",
            help="For each image, a mask to learn in.",
        )
    _add_options(learn, "reading the files", ReadOptions, only=SOURCE_READING)
    _add_options(learn, "learning", LearnOptions)


def _command(commands: Any, name: str, text: str) -> ArgumentParser:
    return commands.add_parser(name, help=text, description=text)


def _add_many(parser: ArgumentParser, sources: str) -> None:
    parser.add_argument("sources", nargs="+", metavar="INPUT", help=f"{sources}: files or globs.")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FOLDER", help="Where to write."
    )
    _add_overwrite(parser)
    _add_quiet(parser)
    _add_options(parser, "the cluster", ClusterOptions)


def _add_overwrite(parser: ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="Replace existing files.")


def _add_quiet(parser: ArgumentParser) -> None:
    parser.add_argument("-q", "--quiet", action="store_true", help="Print only errors.")


def _add_files(parser: Any, **helps: str) -> None:
    for name, text in helps.items():
        parser.add_argument("--" + name.replace("_", "-"), type=Path, metavar="FILE", help=text)


def _add_options(
    parser: ArgumentParser, title: str, settings: type[Options], only: Sequence[str] = ()
) -> None:
    group = parser.add_argument_group(title)
    for name, option in settings.declared():
        if only and name not in only:
            continue
        details: dict[str, Any] = {"action": BooleanOptionalAction}
        if option.kind is not bool:
            details = {"type": option.kind, "choices": option.choices or None}
        if option.kind in (int, float, Path):
            details["metavar"] = "FILE" if option.kind is Path else "N"
        if option.several:
            details["nargs"] = "+"
        text = option.help + ("" if option.default is None else f" (default: {option.default})")
        flag = "--" + name.replace("_", "-")
        group.add_argument(flag, default=SUPPRESS, help=text.replace("%", "%%"), **details)
