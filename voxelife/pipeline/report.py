"""The `Report`: the size, counts and notes of a build."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from voxelife.core.attachment import Summary
from voxelife.core.wording import counted, figure, lengths
from voxelife.forms.repair.repair import RepairSummary
from voxelife.forms.shape import Form, Shape
from voxelife.geometry.meshes.shells import count_bodies
from voxelife.geometry.placement.scale import FINEST_PRINTABLE_CELL
from voxelife.geometry.placement.transform import GridTransform, Triple
from voxelife_exporters.model import MILLIMETRES, Model, Units

LENGTHS = ("length", "radius")  # a fact whose name ends like this has a unit
TOUCHING = " in an STL; other files hold {:,} separate solids"
SEAM = "between layers {:,} and {}, which do not follow each other; placement.mirror closes it"


@dataclass(frozen=True)
class Report:
    units: Units
    size: Triple
    cell: Triple
    form: str
    cells: int  # after repair
    layers: int
    pieces: int
    touching_solids: int | None  # if the pieces are made of smaller solids, as a building is
    volume: float
    triangles: int
    repair: RepairSummary
    facts: Mapping[str, float]  # particular to the form
    modules: Mapping[str, int]  # how many of each
    seam: tuple[int, int] | None  # the layers on either side
    notes: tuple[str, ...]
    summaries: tuple[Summary, ...] = ()  # of the design's attachments

    @classmethod
    def of(
        cls,
        model: Model,
        shape: Shape,
        transform: GridTransform,
        form: Form,
        repair: RepairSummary,
        seam: tuple[int, int] | None,
        *,
        is_finished: bool = False,  # a finish may make pieces that no base would join
        scale: float | None = None,  # of the print
    ) -> Self:
        shape = shape.noting_lost_quads()
        summaries = tuple(attachment.summary() for attachment in shape.attachments)
        width, depth, height = np.ptp(model.bounds(), axis=0).tolist()
        notes = list(shape.notes)
        sides = transform.cell[::2] if form.is_plate else transform.cell
        if (finest := min(sides) * MILLIMETRES[model.units] / (scale or 1)) < FINEST_PRINTABLE_CELL:
            advice = "lower print.scale" if scale else "set placement.cell or placement.height"
            notes.append(f"cells of {figure(finest)} mm are too fine for most printers; {advice}")
        has_no_base = not (form.needs_site or repair.base_cells or repair.floating == "keep")
        if shape.pieces > 1 and form.stands_on_cells and has_no_base and not is_finished:
            notes.append("repair.base = true would join the pieces")
        if any(model.origin):
            notes.append("coordinates are relative to {:.0f}, {:.0f}, {:.0f}".format(*model.origin))
        return cls(
            units=model.units,
            size=(width, depth, height),
            cell=transform.cell,
            form=form.kind,
            cells=len(transform.stack),
            layers=transform.stack.shape[0],
            pieces=shape.pieces,
            touching_solids=sum(map(count_bodies, model.meshes())) if shape.fused_form else None,
            volume=sum(mesh.volume() for mesh in model.meshes()) - shape.overlap,
            triangles=model.triangles,
            repair=repair,
            facts=shape.facts,
            modules=shape.modules,
            seam=seam,
            notes=(*notes, *(note for summary in summaries for note in summary.notes)),
            summaries=summaries,
        )

    def as_dict(self) -> dict[str, object]:
        values = asdict(self)
        del values["facts"], values["summaries"]
        for summary in self.summaries:
            values |= summary.values
        return {**values, **self.facts}

    def rows(self) -> list[tuple[str, str]]:
        """Return labels and values for people to read."""
        cell = self.cell if len(set(self.cell)) > 1 else self.cell[:1]
        layers = counted(self.layers, "layer")
        facts = [
            f"{name.replace('_', ' ')} {lengths((value,), self.units * name.endswith(LENGTHS))}"
            for name, value in self.facts.items()
        ]
        solids = self.touching_solids if (self.touching_solids or 0) > self.pieces else None
        rows = [
            ("Size", lengths(self.size, self.units)),
            ("Cells", f"{self.cells:,} in {layers}, each {lengths(cell, self.units)}"),
            ("Form", ", ".join([self.form, *facts])),
            ("Modules", ", ".join(f"{count:,} {name}" for name, count in self.modules.items())),
            ("Pieces", f"{self.pieces:,}" + (TOUCHING.format(solids) if solids else "")),
            ("Volume", self._volume() if self.triangles else ""),
            ("Triangles", f"{self.triangles:,}" + " before joining" * bool(solids)),
            ("Seam", SEAM.format(*self.seam) if self.seam else ""),
            *(("Repair", change) for change in _describe_repairs(self.repair)),
            *(row for summary in self.summaries for row in summary.rows),
            *(("Note", note) for note in self.notes),
        ]
        return [row for row in rows if row[1]]

    def __str__(self) -> str:
        return "\n".join(f"{label:<10} {value}" for label, value in self.rows())

    __repr__ = __str__

    def _volume(self) -> str:
        if self.units == "mm" and self.volume >= 1000:
            return f"{figure(self.volume / 1000)} cm³"
        return f"{figure(self.volume)} {self.units}³"


def _describe_repairs(repair: RepairSummary) -> list[str]:
    changes = []
    if repair.floating_pieces:
        pieces = counted(repair.floating_pieces, "floating piece")
        changes.append(
            {
                "link": f"linked {pieces} with {counted(repair.link_cells, 'cell')}",
                "drop": f"dropped {pieces} of {counted(repair.dropped_cells, 'cell')}",
                "keep": f"kept {pieces} of cells",
            }[repair.floating]
        )
    if repair.link_cells and not repair.floating_pieces:
        changes.append(f"linked the pieces into one with {counted(repair.link_cells, 'cell')}")
    if repair.bridge_cells:
        changes.append(
            f"bridged edge and corner contacts with {counted(repair.bridge_cells, 'cell')}"
        )
    if repair.base_cells:
        changes.append(f"added a base of {counted(repair.base_cells, 'cell')}")
    return changes
