"""The papers' experiments, from a folder of grey test images. Plots go to docs/figures."""

from pathlib import Path

from benchmarks.papers import denoising, generalisation, relaxed, restoration
from benchmarks.papers.images import Images

PARTS = {
    "denoising": denoising,
    "generalisation": generalisation,
    "relaxed": relaxed,
    "restoration": restoration,
}


def main(arguments: list[str]) -> None:
    """The folder may be followed by the names of parts; otherwise all of them run."""
    folder, *names = arguments
    for name in names or PARTS:
        print(f"\n## {name}\n")
        PARTS[name].main(Images(Path(folder)))
