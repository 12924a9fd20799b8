"""Running a restoration, whole or tile by tile, into memory or into Zarr."""

from collections.abc import Callable
from dataclasses import asdict, replace
from os import PathLike
from typing import Any

import numpy as np

from napari_cosparse.acquisition.describing import as_volume
from napari_cosparse.images.volume import Image
from napari_cosparse.io.streaming import into_zarr
from napari_cosparse.jobs.progress import reporting
from napari_cosparse.machine.devices import ON_CPU, require_gpu
from napari_cosparse.machine.threads import limited_to
from napari_cosparse.model.operator import FullOperator, Operator
from napari_cosparse.options.restoration import DenoiseOptions, RestoreOptions
from napari_cosparse.restoration import plans
from napari_cosparse.restoration.layout import Layout, unnamed_channel_axis
from napari_cosparse.restoration.tiles import sample_of, tiles_within
from napari_cosparse.solvers.pieces import Piece, Region, budget, one_by_one
from napari_cosparse.solvers.result import Result, drain
from napari_cosparse.solvers.steps import Output, Progress

Target = str | PathLike[str] | None
Planner = Callable[[Layout, Region, Any], plans.Plan]  # for a part of the image, with settings


class Restoration:
    """What the four restoring functions share: from a way to plan a part, to the whole result."""

    def __init__(
        self,
        image: Image,
        kind: type[RestoreOptions],
        options: dict[str, Any],
        operator: Operator | None,
        progress: Progress | bool,
        *,
        is_linear: bool = False,
    ) -> None:
        self._settings = settings = kind(**options)
        self.volume = self._given = as_volume(
            image, axes=settings.axes, channel_axis=settings.channel_axis
        )
        self._asked = options | ({} if operator is None else {"operator": operator})
        suits_gpu = settings.method == "cosparse" and not (
            is_linear or settings.effort == "best" or isinstance(operator, FullOperator)
        )
        self._notes: tuple[str, ...] = ()
        self._device = settings.device
        if settings.device == "cuda":
            require_gpu()
            if not suits_gpu:
                self._device, self._notes = "cpu", (ON_CPU,)
        self._progress, self._limit = progress, budget(settings.memory_limit)

    def find_channels(self) -> None:
        """Restore apart what seems to be channels, and say so. The result keeps its axes."""
        if self._settings.axes or "operator" in self._asked:
            return
        is_noisy = isinstance(self._settings, DenoiseOptions)
        if (axis := unnamed_channel_axis(self.volume, is_noisy=is_noisy)) is not None:
            named = as_volume(self.volume.data, channel_axis=axis)
            self.volume = replace(self.volume, axes=named.axes)
            self._notes += (
                f"Axis {axis} was taken for channels; the setting axes overrules that.",
            )

    def tiles(self, job: str, out: Target, reach: int = 0) -> list[Piece]:
        """The pieces that fit in memory."""
        return tiles_within(self._limit, self.volume, job, keeps_output=out is None, reach=reach)

    def run(self, plan: Planner, tiles: list[Piece], out: Target, overwrite: bool) -> Result:
        """Plan and solve each tile."""
        volume = self._given
        kind = np.result_type(volume.data.dtype, np.float32)
        with limited_to(self._settings.threads):
            if out is not None:
                return into_zarr(
                    out,
                    volume,
                    kind,
                    lambda image: self._tiled(plan, tiles, image),
                    overwrite=overwrite,
                )
            if len(tiles) > 1:
                return self._tiled(plan, tiles, np.zeros(volume.shape, kind))
            whole = self._planned(plan, tiles[0].solved, self._settings)
            return self._drained(whole)

    def _planned(self, plan: Planner, region: Region, settings: RestoreOptions) -> plans.Plan:
        part = Layout(self.volume.part(region))
        made = plan(part, region, replace(settings, device=self._device))
        return made._replace(finish=lambda image: part.restored(made.finish(image)))

    def _tiled(self, plan: Planner, tiles: list[Piece], image: Any) -> Result:
        settings, found = self._settings, {"memory_limit": self._limit}
        if len(tiles) == 1:
            whole = self._planned(plan, tiles[0].solved, settings)
            solver = one_by_one(tiles, lambda _: whole[:2], image)
            return self._drained(whole._replace(solver=solver, finish=_unchanged))
        notes: tuple[str, ...] = ()
        if isinstance(settings, DenoiseOptions):  # the tiles must agree on the noise
            sample = Layout(sample_of(self.volume))
            survey = plans.denoising(
                sample.pixels(), sample.channels, replace(settings, device="cpu"), None
            )
            settings, notes = replace(settings, **survey.found), survey.notes
            found.update(survey.found)
        solver = one_by_one(tiles, lambda at: self._planned(plan, at, settings)[:2], image)
        return self._drained(plans.Plan(solver, _unchanged, found, notes))

    def _drained(self, plan: plans.Plan) -> Result:
        operator = {k: v for k, v in self._asked.items() if k == "operator"}
        values = asdict(self._settings) | dict(plan.found) | operator
        given, notes = self._given, plan.notes + self._notes
        output = Output(
            plan.finish,
            given.image_axes,
            given.geometry,
            notes,
            figure=plan.figure,
            source_type=given.data.dtype,
        )
        with reporting(self._progress) as report:
            return drain(plan.solver, report, values, output, self._asked)


def _unchanged(image: Any) -> Any:
    """Unlike ``np.asarray``, this does not read a Zarr array."""
    return image
