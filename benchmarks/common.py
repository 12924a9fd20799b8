"""Cases, timing and tables."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import napari_cosparse as cs
from napari_cosparse.io.record import stem

SLAB = 8


def cases(files: list[Path]) -> Iterator[tuple[str, cs.Scan]]:
    """Radial scans at acceleration 6: of each volume's middle slices, or of each whole scan."""
    sources = {"phantom": cs.samples.head(), "epi": cs.samples.epi()}
    sources |= {stem(file): cs.read(file, **cs.read(file).guesses) for file in files}
    for name, source in sources.items():
        if isinstance(source, cs.Scan):
            yield name, cs.simulate(source, acceleration=6)
        else:
            first = max(len(source.data) - SLAB, 0) // 2
            yield name, cs.simulate(source.data[first : first + SLAB], acceleration=6)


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
