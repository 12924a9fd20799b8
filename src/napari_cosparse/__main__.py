"""``python -m napari_cosparse`` is the ``cosparse`` command."""

from napari_cosparse.cli.parser import main

raise SystemExit(main())
