"""Cases, timing and tables."""

import compileall
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import napari_cosparse as cs
from napari_cosparse.io.record import stem

SLAB = 8


def cases(files: list[str], **sampling: object) -> Iterator[tuple[str, cs.Scan]]:
    """Scans of each volume's middle slices, or of each whole scan; radial at 6 unless told."""
    sources = {"phantom": cs.samples.head(), "epi": cs.samples.epi()}
    for file, *settings in (each.split(",") for each in files):
        given = dict(setting.split("=") for setting in settings)
        sources[stem(Path(file))] = cs.read(file, **cs.read(file, **given).guesses | given)
    for name, source in sources.items():
        if isinstance(source, cs.Volume) and "t" in source.image_axes:
            source = cs.Volume(source.arranged("tyx"), "tyx")
        elif isinstance(source, cs.Volume):
            first = max(len(source.data) - SLAB, 0) // 2
            source = source.data[first : first + SLAB]
        yield name, cs.simulate(source, **sampling)


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of several runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def heading(*names: str) -> None:
    """Start a table."""
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    """Print a table's row, with two decimals."""
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def command(*words: object, **environment: str) -> None:
    """Run the command line."""
    line = [sys.executable, "-m", "napari_cosparse", *words]
    subprocess.run(line, check=True, capture_output=True, env=os.environ | environment)


def compile_package() -> None:
    """Give a checkout the bytecode that an installed package has."""
    compileall.compile_dir(Path(cs.__file__).parent, quiet=1)
