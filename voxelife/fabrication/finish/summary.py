"""What a finish adds to the report and to the model's tables."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from voxelife.core.attachment import Attachment, Summary
from voxelife.core.wording import counted, figure, significant
from voxelife_exporters.model import MILLIMETRES, Columns, Model, Units


@dataclass(frozen=True)
class FinishSummary(Attachment):
    units: Units
    crumbs: tuple[float, ...] = ()  # their volumes
    capacity: float | None = None
    floors: tuple[tuple[float, float], ...] | None = None  # the height of each top, and its area

    def added_to(self, model: Model) -> Model:
        if self.floors is None:
            return model
        levels = tuple(top for top, area in self.floors if area)
        table = partial(self._floor_table, model.origin[2])
        return replace(model, tables={**model.tables, "floors": table}, levels=levels)

    def _floor_table(self, origin: float) -> Columns:
        heights, areas = np.reshape(self.floors or (), (-1, 2)).T
        levels = origin + np.array([significant(z, 6) for z in heights.tolist()])
        return {"floor": np.arange(len(areas)), "z": levels, "area": areas}

    def summary(self) -> Summary:
        rows, values = [], dict[str, object](crumbs=len(self.crumbs))
        if self.crumbs:
            crumbs, volume = counted(len(self.crumbs), "crumb"), figure(sum(self.crumbs))
            rows += [("Finish", f"dropped {crumbs} that a cut set loose, {volume} {self.units}³")]
        if self.capacity is not None:
            millilitres = self.capacity * MILLIMETRES[self.units] ** 3 / 1000
            amount = (millilitres, "ml") if millilitres < 1000 else (millilitres / 1000, "litres")
            rows += [("Capacity", f"{figure(amount[0])} {amount[1]}")]
            values |= {"capacity": self.capacity, "capacity_ml": millilitres}
        if self.floors is not None:
            area = sum(area for _, area in self.floors)
            rows += [("Floors", f"{len(self.floors):,}, with {figure(area)} {self.units}² in all")]
            values |= {"floors": len(self.floors), "floor_area": area}
        return Summary(tuple(rows), values)
