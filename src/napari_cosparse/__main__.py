"""``python -m napari_cosparse`` is the ``cosparse`` command."""

from napari_cosparse.cli.entry import run

if __name__ == "__main__":  # a batch's workers import this module too
    raise SystemExit(run())
