"""Where the command starts and ends."""

import gc
import os
import sys
from collections.abc import Sequence

from napari_cosparse.cli.parser import (
    build_parser,
)
from napari_cosparse.errors import InputError

COLLECTION_INTERVAL = 500_000  # new objects


def run() -> int:
    """:func:`main`, as a process of its own."""
    # Searching the libraries' objects for cycles, as they load and again on exit, takes a third
    # of a small job's time.
    gc.set_threshold(COLLECTION_INTERVAL)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # jobs use no more, so start no more
    try:
        return main()
    finally:
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand and give the exit status."""
    values = vars(build_parser().parse_args(arguments))
    try:
        from napari_cosparse.cli.commands import COMMANDS

        COMMANDS[values.pop("command")](**values)
    except (InputError, OSError) as error:
        print(f"cosparse: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interruption:
        kept = getattr(interruption, "kept_in", None)
        print(
            f"cosparse: interrupted.{f' What there is so far is in {kept}' * bool(kept)}",
            file=sys.stderr,
        )
        return 130
    return 0
