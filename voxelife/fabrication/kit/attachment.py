"""What a kit adds to its design: tables, the assembly page and rows of the report."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np

from voxelife.core.attachment import Attachment, Summary
from voxelife.core.wording import counted, lengths
from voxelife.fabrication.kit.workshop_units import workshop_length
from voxelife.forms.structure.attachment import TrussAttachment
from voxelife_exporters.model import MILLIMETRES, Columns, Model, Page, Table, Units

if TYPE_CHECKING:
    from voxelife.fabrication.kit.kit import Kit

SMALLEST_LETTER = 2.0  # mm
SECTIONS = 4  # that the report lists


@dataclass(frozen=True, eq=False)
class KitAttachment(Attachment):
    kit: "Kit"
    frame: TrussAttachment  # its truss moves with the model; the kit's does not
    layer_height: float

    def raised(self, height: float) -> Self:
        return replace(self, frame=self.frame.raised(height))

    def added_to(self, model: Model) -> Model:
        def page() -> Page:
            from voxelife.fabrication.kit.page import kit_page

            return kit_page(self.kit, self.frame.analysis, model, self.layer_height)

        tables: dict[str, Table] = {
            **self.frame.truss.tables(),
            "sockets": self.kit.socket_table,
            "nesting": self.kit.nesting.table,
        }
        tables = {name: partial(_with_units, one, self.kit.units) for name, one in tables.items()}
        tables["connectors"] = lambda: self.kit.plates.table()
        return replace(model, tables={**model.tables, **tables}, page=page)

    def summary(self) -> Summary:
        from voxelife.fabrication.kit.solids import letter_height

        kit, units, sticks = self.kit, self.kit.units, self.kit.nesting.sticks
        marks, first = int(kit.truss.marks.bars.max()), kit.types[0].hub
        sizes = 2 * first.bores[0], first.depths[0], first.sleeves[0] - first.bores[0]
        bore, depth, wall = (workshop_length(units, size) for size in sizes)
        bed = lengths(tuple(side * MILLIMETRES[units] for side in kit.bed), "mm")
        bought = Counter(stick.name(units) for stick in sticks)
        stock = [f"{count:,} of {name}" for name, count in bought.items()]
        listed = "; ".join(stock) if len(stock) <= SECTIONS else counted(len(sticks), "length")
        rows = (
            (
                "Kit",
                f"{counted(kit.hubs, 'hub')} of {counted(len(kit.types), 'type')}, and "
                f"{counted(len(kit.truss.bars), 'bar')} with {counted(marks, 'mark')}",
            ),
            ("Hubs", f"socket A of H1 is {bore} wide and {depth} deep, with a wall of {wall}"),
            ("Bed", f"{bed}; the .connectors files are in millimetres"),
            ("Stock", f"{listed}; {kit.nesting.waste:.1%} is waste"),
        )
        values = {
            "hubs": kit.hubs,
            "hub_types": len(kit.types),
            "bar_marks": marks,
            "stock_lengths": len(sticks),
            "waste": kit.nesting.waste,
        }
        letter = min(letter_height(kind.hub) for kind in kit.types) * MILLIMETRES[units]
        note = (
            f"the smallest marks are {letter:.1f} mm high, which needs a fine nozzle or resin; "
            "raise structure.tube or structure.socket_depth"
        )
        return Summary(rows, {"kit": values}, (note,) if letter < SMALLEST_LETTER else ())


def _with_units(table: Table, units: Units) -> Columns:
    """Return the table with a last column that names the unit of its lengths."""
    columns = table()
    return {**columns, "units": np.full(len(next(iter(columns.values()))), units)}
