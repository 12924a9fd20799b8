"""Quality against acceleration, for several masks and methods over a set of scans."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from napari_cosparse.batch.cluster import outcomes
from napari_cosparse.batch.inputs import named_inputs
from napari_cosparse.io.atomic import check_writable, staged
from napari_cosparse.io.files import read
from napari_cosparse.jobs.reconstruction import reconstruct
from napari_cosparse.jobs.simulation import simulate
from napari_cosparse.options.batch import ClusterOptions, StudyOptions
from napari_cosparse.scoring.metrics import quality
from napari_cosparse.scoring.tables import write_rows

TABLE, PLOT = "study.csv", "study.png"


class Trial(NamedTuple):
    """One line of the table. The scores are missing if it failed."""

    input: str
    pattern: str
    acceleration: float
    method: str
    achieved: float | None = None
    psnr: float | None = None
    ssim: float | None = None
    seconds: float | None = None
    simulated: bool | None = None
    message: str = ""


def run_study(
    patterns: Sequence[str],
    folder: Path,
    reading: Mapping[str, Any],
    study: StudyOptions,
    options: ClusterOptions,
    *,
    overwrite: bool,
    quiet: bool,
) -> list[Trial]:
    """Undersample and reconstruct in every combination, and write the table and the plot."""
    inputs = named_inputs(patterns)
    folder.mkdir(parents=True, exist_ok=True)
    for name in TABLE, PLOT:
        check_writable(folder / name, overwrite=overwrite)
    lists = (
        np.atleast_1d(each).tolist()
        for each in (study.patterns, study.accelerations, study.methods)
    )
    trials = [Trial(*combination) for combination in product(inputs, *lists)]
    tasks = [partial(_tried, trial, inputs[trial.input], reading, study) for trial in trials]
    for index, (trial, _, error) in outcomes(tasks, options, quiet=quiet):
        trials[index] = trial or trials[index]._replace(message=error)
    with staged(folder / TABLE, overwrite=overwrite) as scratch:
        write_rows(scratch, [Trial._fields, *trials])
        _plot(trials).savefig(scratch.with_name(PLOT), dpi=150)
    return trials


def _tried(
    trial: Trial, source: Path, reading: Mapping[str, Any], study: StudyOptions, **share: Any
) -> Trial:
    sampling: Any = {
        "pattern": trial.pattern,
        "acceleration": trial.acceleration,
        "seed": study.seed,
    }
    scan = simulate(read(source, **reading), noise=study.noise, **sampling)
    result = reconstruct(scan, method=trial.method, effort=study.effort, **share)
    assert scan.reference is not None
    scores = quality(result.image, scan.reference)
    return trial._replace(
        achieved=scan.sampling.acceleration,
        psnr=scores.psnr,
        ssim=scores.ssim,
        seconds=result.history[-1].seconds,
        simulated=scan.simulated,
    )


def _plot(trials: Sequence[Trial]) -> Figure:
    """Means over the inputs for which every trial worked, so that the points compare."""
    failed = {trial.input for trial in trials if trial.message}
    points: dict[str, dict[float, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for trial in (each for each in trials if each.input not in failed):
        scores = trial.achieved, trial.psnr, trial.ssim
        points[f"{trial.method}, {trial.pattern}"][trial.acceleration].append(scores)
    figure = Figure((9, 4), layout="constrained")
    for column, (plot, label) in enumerate(
        zip(figure.subplots(1, 2), ("PSNR (dB)", "SSIM"), strict=True), 1
    ):
        for name, by_acceleration in points.items():
            means = np.array([np.mean(each, axis=0) for _, each in sorted(by_acceleration.items())])
            plot.plot(means[:, 0], means[:, column], "o-", label=name)
        plot.set(xlabel="Acceleration", ylabel=label)
    if points:
        plot.legend()
    kind = "simulated scans" if any(trial.simulated for trial in trials) else "scans"
    figure.suptitle(f"Mean of {len({trial.input for trial in trials} - failed)} {kind}")
    return figure
