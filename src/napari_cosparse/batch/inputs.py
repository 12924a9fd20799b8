"""Finding a batch's inputs, and a distinct name for each."""

import glob
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from napari_cosparse.errors import InputError
from napari_cosparse.io.formats.cfl import canonical
from napari_cosparse.io.record import SUFFIX, stem


def named_inputs(patterns: Sequence[str]) -> dict[str, Path]:
    """Each file once, by its stem; by its folders and suffix too where that is not enough."""
    found: dict[Path, None] = {}
    for pattern in patterns:
        globbed = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
        matches = [pattern] if Path(pattern).exists() else globbed
        if not matches:
            raise InputError(f"No file matches {pattern}")
        for match in (Path(os.path.abspath(each)) for each in matches if not each.endswith(SUFFIX)):  # noqa: PTH100
            found[canonical(match)] = None
    root = Path(os.path.commonpath([path.parent for path in found])) if found else Path()

    # Names go from short to long only for those that clash, on disks that ignore case too.
    names = {path: stem(path) for path in found}
    for longer in stem, lambda path: path.name.replace(".", "_"):
        counts = Counter(name.casefold() for name in names.values())
        for path, name in names.items():
            if counts[name.casefold()] > 1:
                names[path] = "_".join([*path.parent.relative_to(root).parts, longer(path)])
    counts = Counter(name.casefold() for name in names.values())
    if clashing := [str(path) for path, name in names.items() if counts[name.casefold()] > 1]:
        raise InputError(f"These inputs would get the same name: {', '.join(clashing)}")
    return {name: path for path, name in names.items()}
