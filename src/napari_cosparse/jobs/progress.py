"""Turning a job's ``progress=`` argument into a function of each step."""

from collections.abc import Iterator
from contextlib import contextmanager

from napari_cosparse.solvers.steps import Progress, Step


@contextmanager
def reporting(progress: Progress | bool | None) -> Iterator[Progress | None]:
    """Pass a function through; for True, give one that draws a bar on standard error."""
    if not isinstance(progress, bool) or not progress:
        yield progress or None
        return
    from tqdm import tqdm

    with tqdm(unit="step", leave=False) as bar:

        def advance(step: Step) -> None:
            bar.total = step.total
            bar.update(step.iteration - bar.n)

        yield advance
