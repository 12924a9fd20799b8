"""Running jobs live from a script. Listing the package's names must not need Qt."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from napari_cosparse.solvers.result import Result

if TYPE_CHECKING:
    from napari_cosparse.gui.running.job import Job


def run_live(
    viewer: Any, function: Callable[..., Result], *arguments: Any, **options: Any
) -> "Job":
    """Start ``function(*arguments, **options)`` and show it in a napari viewer as it goes.

    ``function`` is :func:`reconstruct`, :func:`denoise`, :func:`learn`, or any other that takes
    ``progress=`` as they do.
    The job that comes back has ``wait()``, which gives the result, and ``pause()``,
    ``resume()`` and ``stop()``.
    """
    from napari_cosparse.gui.docks.script import start_job

    return start_job(viewer, function, *arguments, **options)
