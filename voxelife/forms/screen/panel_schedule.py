"""A screen's panels as they are handed on: a table, named objects, and rows of the report."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import shapely

from voxelife.core.attachment import Attachment, Summary
from voxelife.core.wording import counted, figure, lengths, significant
from voxelife.forms.screen.cutting import Plate, ScreenPlates
from voxelife.forms.screen.panel_drawing import panel_drawing
from voxelife.forms.screen.panelling import Panel, Panelling
from voxelife.forms.structure.materials import MATERIALS
from voxelife_exporters.model import MILLIMETRES, Columns, Model
from voxelife_exporters.model.drawing import Drawing
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.model.objects import NamedObject, Value, rows_of, submesh

FLAT = 0.001  # of its longer side; a panel that is less out of flat needs no forming
ROLLABLE = 0.001  # strain; mild steel starts to yield at about this
NAMED = 4  # panels in a note


@dataclass(frozen=True, eq=False)
class PanelSchedule(Attachment):
    panelling: Panelling
    screen: ScreenPlates  # it has a plate for each panel
    fixings: list[int]  # how many of each plate's first holes are for fixings
    faces: list[slice]  # of each panel, in the screen's mesh
    lift: float = 0

    def raised(self, height: float) -> Self:
        return replace(self, lift=self.lift + height)

    @cached_property
    def flat(self) -> list[Plate]:
        """Each panel as it lies on the sheet, with the corner of its bounding box at 0, 0."""
        return [
            Plate(*map(panel.development.laid, plate))
            for panel, plate in zip(self.panelling.panels, self.screen.plates, strict=True)
        ]

    @cached_property
    def table(self) -> Columns:
        rows = list(map(self._row, self.panelling.panels, self.flat, self.fixings))
        return {key: np.array([row[key] for row in rows]) for key in rows[0]}

    def _row(self, panel: Panel, flat: Plate, fixings: int) -> dict[str, Value]:
        options, screen, wall = self.panelling.options, self.screen, self.screen.wall
        metre, (width, height) = 1000 / MILLIMETRES[screen.units], flat.outline.bounds[2:]
        area, holes = flat.outline.area, float(shapely.area(flat.holes).sum())
        density = options.density or MATERIALS[options.material].density
        depth, strain = self._out_of_flat(panel), panel.development.strain
        forming = "rolled" if strain <= ROLLABLE else "pressed"
        middle = wall.to_world(shapely.get_coordinates(panel.outline.centroid))[0]
        digits = int(np.ceil(np.log10(MILLIMETRES[screen.units]))) + 2  # to 0.01 mm or finer
        sizes = {
            "width": width,
            "height": height,
            "thickness": screen.thickness,
            "cut_length": flat.outline.length + shapely.length(flat.holes).sum(),
            "out_of_flat": depth,
            **dict(zip("xyz", middle + wall.transform.origin + [0, 0, self.lift], strict=True)),
        }
        sizes = {key: round(float(value), digits) + 0 for key, value in sizes.items()}
        return {
            "panel": panel.name,
            "row": panel.row,
            "column": panel.column,
            **{key: sizes.pop(key) for key in ("width", "height", "thickness")},
            "mass_kg": significant((area - holes) * screen.thickness / metre**3 * density, 5),
            "open_share": round(holes / area, 4),
            "openings": len(flat.holes) - fixings,
            "fixing_holes": fixings,
            "forming": "flat" if depth <= FLAT * max(width, height) else forming,
            "strain_percent": round(100 * strain, 3),
            **sizes,
        }

    def _out_of_flat(self, panel: Panel) -> float:
        """Return the depth of the panel's middle surface, across the plane that best fits it."""
        low, high = np.reshape(panel.outline.bounds, (2, 2))
        inner = low + np.mgrid[:21, :21].reshape(2, -1).T / 20 * (high - low)
        edge = shapely.get_coordinates(panel.outline.segmentize(panel.outline.length / 80))
        inner = inner[shapely.intersects_xy(panel.outline, *inner.T)]
        points = self.screen.wall.to_world(np.vstack([inner, edge]))
        normal = np.linalg.eigh(np.cov(points.T))[1][:, 0]
        return float(np.ptp(points @ normal))

    def objects(self, mesh: Mesh) -> Iterator[NamedObject]:
        for faces, row in zip(self.faces, rows_of(self.table), strict=True):
            yield NamedObject(str(row["panel"]), submesh(mesh, faces), row)

    def added_to(self, model: Model) -> Model:
        drawings = {"panels": self._drawing, "sheets": self._drawing}
        return replace(
            model,
            layers=(model.layers[0].divided(self.objects), *model.layers[1:]),
            drawings=drawings | {**model.drawings} | drawings,
            unlisted=("sheets",),
            tables={"panels": lambda: self.table, **model.tables},
        )

    def _drawing(self) -> Drawing:
        self.screen.require_room_for_kerf()
        return panel_drawing(self.panelling, self.flat, self.table["forming"], self.screen)

    def summary(self) -> Summary:
        table, options, screen = self.table, self.panelling.options, self.screen
        largest = float(table["width"].max()), float(table["height"].max())
        masses, strain = table["mass_kg"], float(table["strain_percent"].max())
        counts, depth = Counter(table["forming"].tolist()), float(table["out_of_flat"].max())
        material = f"at {options.density:g} kg/m³" if options.density else f"of {options.material}"
        forming = ", ".join(f"{count:,} {how}" for how, count in counts.most_common())
        if counts["flat"] < len(masses):
            forming += f"; up to {screen.small(depth)} out of flat, and {strain:.2f}% of strain"
        rows = (
            (
                "Panels",
                f"{len(masses):,}, within {lengths(largest, screen.units)}; "
                f"{figure(masses.sum())} kg {material}, the heaviest {figure(masses.max())} kg",
            ),
            ("Forming", forming),
        )
        values = {
            "count": len(masses),
            "largest": largest,
            "mass_kg": float(masses.sum()),
            "out_of_flat": depth,
            "strain_percent": strain,
            **{how: counts[how] for how in ("flat", "rolled", "pressed")},
        }
        return Summary(rows, {"panels": values}, tuple(self._notes()))

    def _notes(self) -> Iterator[str]:
        table = self.table
        if (is_pressed := table["forming"] == "pressed").any():
            worst = table["strain_percent"].argmax()
            yield (
                f"{is_pressed.sum():,} of {counted(len(is_pressed), 'panel')} cannot be rolled "
                f"from flat sheet: {table['panel'][worst]} curves both ways, and must stretch by "
                f"{table['strain_percent'][worst]:.2f}%. Press them, or lower panels.size"
            )
        is_loose = table["fixing_holes"] < 2
        if self.panelling.options.fixing_hole and (loose := table["panel"][is_loose].tolist()):
            names = ", ".join(loose[:NAMED]) + ", …" * (len(loose) > NAMED)
            yield f"two fixing holes do not fit into {names}; lower panels.fixing_hole"
