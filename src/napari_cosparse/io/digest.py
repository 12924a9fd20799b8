"""Telling whether a file is the one that was seen before."""

import hashlib
from pathlib import Path

from napari_cosparse.io.formats.cfl import canonical


def digest(path: Path) -> str:
    """Of a file's bytes, with those of a BART header beside it; or of a folder's files."""
    path = canonical(path)
    beside = [path.with_suffix(".hdr")] if path.suffix == ".cfl" else []
    total = hashlib.sha256()
    for file in filter(Path.is_file, [path, *beside, *sorted(path.glob("**/*"))]):
        with file.open("rb") as stream:
            total.update(hashlib.file_digest(stream, "sha256").digest())
    return total.hexdigest()
