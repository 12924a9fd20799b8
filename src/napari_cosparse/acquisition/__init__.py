"""Images, scans, sampling masks and the transforms between them."""
