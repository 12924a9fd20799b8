"""Build the wheel, install it outside the checkout, and use it there without any Qt binding.

Its dependencies are those of the Python that runs this.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

USE = """
import sys
from pathlib import Path

import npe2

bindings = dict.fromkeys(["PyQt5", "PyQt6", "PySide2", "PySide6"])
sys.modules.update(bindings)
import napari_cosparse
from napari_cosparse.cli.entry import main

assert Path(napari_cosparse.__file__).is_relative_to(Path.cwd())
assert all(getattr(napari_cosparse, name) for name in napari_cosparse.__all__)
assert main(["demo", "-o", "demo"]) == 0
assert main(["denoise", "demo/head.nii.gz", "-o", "clean.tif"]) == 0

for name in bindings:
    del sys.modules[name]
manifest = npe2.PluginManifest.from_distribution("napari-cosparse")
assert Path(manifest._source_file).is_relative_to(Path.cwd())
manifest.validate_imports()
"""

with TemporaryDirectory() as name:
    folder, pip = Path(name).resolve(), [sys.executable, "-m", "pip", "--quiet"]
    subprocess.check_call([*pip, "wheel", "--no-deps", "-w", folder, Path(__file__).parents[1]])
    subprocess.check_call(
        [*pip, "install", "--no-deps", "-t", folder / "site", *folder.glob("*.whl")]
    )
    settings = {"PYTHONPATH": str(folder / "site"), "QT_QPA_PLATFORM": "offscreen"}
    subprocess.check_call([sys.executable, "-c", USE], cwd=folder, env=os.environ | settings)
