"""The napari plugin: docks, live view, and the bookkeeping of layers."""
