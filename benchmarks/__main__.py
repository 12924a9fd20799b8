"""Measure quality and speed. Each part prints a Markdown table."""

import argparse
from importlib import import_module

PARTS = {
    "kernel": "the prior's kernel, as a share of the float32 matrix-product rate",
    "bart": "the defaults beside tuned BART, on the samples and on the given files",
    "learning": "learned against frozen filters",
    "settings": "the automatic settings against a sweep",
    "detail": "planted lesions beside tuned BART, and the uncertainty against the true error",
    "learner": "the stochastic learner beside the same algorithm in NumPy, on the given images",
    "papers": "the papers' tables and figures: FOLDER of grey PNG images, and perhaps PART...",
    "bm3d": "blind denoising beside BM3D (pip install bm3d), on the given images",
    "large": "time, memory, threads and splitting on whole volumes",
    "gpu": "the prior beside PyTorch, and a whole volume, on a GPU (pip install torch)",
    "thesis": "the thesis's two experiments, on the given BrainWeb T1 volume",
    "interfaces": "the same jobs through Python, the command line and the dock (needs a display)",
}

if __name__ == "__main__":  # child processes import this module too
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("part", choices=PARTS, help="; ".join(map(": ".join, PARTS.items())))
    parser.add_argument("files", nargs="*", help="volumes or full scans, as FILE[,KEY=VALUE...]")
    arguments = parser.parse_args()
    import_module(f"benchmarks.{arguments.part}").main(arguments.files)
