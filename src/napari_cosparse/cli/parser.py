"""Argument parsing. The work, and every slow import, is in ``commands``."""

import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from napari_cosparse.errors import InputError
from napari_cosparse.options import (
    DenoiseOptions,
    LearnOptions,
    Options,
    ReadOptions,
    ReconstructOptions,
    RestoreOptions,
    SimulateOptions,
)

IMAGE_READING = ("variable", "holds")
SIMULATE_READING = (*IMAGE_READING, "axes")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand and give the exit status."""
    values = vars(build_parser().parse_args(arguments))
    from napari_cosparse.cli import commands

    try:
        getattr(commands, values.pop("command"))(**values)
    except (InputError, OSError) as error:
        print(f"cosparse: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("cosparse: interrupted.", file=sys.stderr)
        return 130
    return 0


def build_parser() -> ArgumentParser:
    """Every subcommand and its arguments."""
    parser = ArgumentParser(
        prog="cosparse",
        description="Reconstruct MRI and restore images, with filters learned from the data.",
    )
    parser.add_argument("--version", action="version", version=version("napari-cosparse"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str, *, writes: bool = True) -> ArgumentParser:
        added = commands.add_parser(name, help=text, description=text)
        if writes:
            added.add_argument("--overwrite", action="store_true", help="Replace existing files.")
        return added

    demo = command("demo", "Reconstruct a simulated scan of a head phantom, live in napari.")
    demo.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FOLDER",
        help="Open no window, and write the volume and a picture here. "
        "With no display, they go to ./cosparse-demo.",
    )

    view = command("view", "Open files in napari, with the docks.", writes=False)
    view.add_argument("files", nargs="*", type=Path, help="Images, masks or scans.")

    info = command("info", "Say how a file is read, and what had to be guessed.", writes=False)
    info.add_argument("source", type=Path, metavar="INPUT", help="An image or a scan.")
    _add_options(info, "reading the file", ReadOptions)

    simulate = command("simulate", "Undersample an image's k-space, or a fully sampled scan.")
    _add_files(simulate, "An image or a fully sampled scan.", "The scan to write, as .npz or .cfl.")
    simulate.add_argument("--mask", type=Path, metavar="FILE", help="Use this mask.")
    simulate.add_argument("--save-mask", type=Path, metavar="FILE", help="Also write the mask.")
    _add_options(simulate, "reading the file", ReadOptions, only=SIMULATE_READING)
    _add_options(simulate, "mask and simulation", SimulateOptions)

    reconstruct = command("reconstruct", "Recover an image from undersampled k-space.")
    _add_files(reconstruct, "A file with k-space.", "The image to write.")
    reconstruct.add_argument(
        "--like",
        type=Path,
        metavar="RESULT",
        help="Take the settings of an earlier result, or of its .cosparse.json.",
    )
    reconstruct.add_argument(
        "--picture", type=Path, metavar="FILE", help="Also draw a comparison, as PNG, PDF or SVG."
    )
    reconstruct.add_argument(
        "--uncertainty",
        type=Path,
        metavar="FILE",
        help="Also write each pixel's spread over runs that leave out some samples.",
    )
    _add_job(reconstruct)
    _add_options(reconstruct, "reading the file", ReadOptions)
    _add_options(reconstruct, "reconstruction", ReconstructOptions)

    def restoration(name: str, text: str, options: type[Options]) -> ArgumentParser:
        added = command(name, text)
        _add_files(added, "An image or volume.", "The image to write.")
        added.add_argument(
            "--removed", type=Path, metavar="FILE", help="Also write the input less the result."
        )
        _add_job(added)
        _add_options(added, "reading the file", ReadOptions, only=IMAGE_READING)
        _add_options(added, "restoration", options)
        return added

    restoration("denoise", "Remove noise, whose level is estimated.", DenoiseOptions)
    inpaint = restoration(
        "inpaint", "Fill in missing pixels, and any that are NaN.", RestoreOptions
    )
    masks = inpaint.add_mutually_exclusive_group()
    for flag, which in ("--known", "to keep"), ("--missing", "to fill in"):
        masks.add_argument(flag, type=Path, metavar="FILE", help=f"A mask of the pixels {which}.")
    deblur = restoration("deblur", "Undo a known blur.", DenoiseOptions)
    deblur.add_argument(
        "--psf", type=Path, metavar="FILE", required=True, help="The point-spread function."
    )

    learn = command("learn", "Learn filters from clean images or volumes.")
    learn.add_argument("sources", nargs="+", type=Path, metavar="INPUT", help="Clean images.")
    learn.add_argument(
        "-o", "--output", type=Path, required=True, help="The .filters file to write."
    )
    learn.add_argument(
        "--regions",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="For each image, a mask to learn in.",
    )
    _add_job(learn, gives_image=False)
    _add_options(learn, "reading the files", ReadOptions, only=SIMULATE_READING)
    _add_options(learn, "learning", LearnOptions)
    return parser


def _add_job(parser: ArgumentParser, *, gives_image: bool = True) -> None:
    parser.add_argument(
        "--operator", type=Path, metavar="FILE", help="Start from this .filters file."
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="Print only errors.")
    if gives_image:
        parser.add_argument(
            "--magnitude",
            action=BooleanOptionalAction,
            help="Drop a complex image's phase. By default NIfTI and TIFF files get magnitudes.",
        )


def _add_files(parser: ArgumentParser, source: str, output: str) -> None:
    parser.add_argument("source", type=Path, metavar="INPUT", help=source)
    parser.add_argument("-o", "--output", type=Path, required=True, help=output)


def _add_options(
    parser: ArgumentParser, title: str, options: type[Options], only: Sequence[str] = ()
) -> None:
    group = parser.add_argument_group(title)
    for name, option in options.declared():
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
