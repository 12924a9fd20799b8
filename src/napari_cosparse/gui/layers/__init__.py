"""Between napari's layers and volumes, scans and filters."""
