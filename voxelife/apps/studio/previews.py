"""Build a draft or the final design for the page, and pack it as binary data."""

import json
from dataclasses import dataclass
from operator import attrgetter
from typing import Self

import numpy as np

from voxelife.apps.studio.keys import without
from voxelife.core.limits import budget
from voxelife.core.wording import counted
from voxelife.forms.smooth import Smooth
from voxelife.pipeline.build import build
from voxelife.pipeline.design import Design
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.model import MILLIMETRES
from voxelife_exporters.model.curves import Curves
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.runtime.progress import track

MAX_SHOWN_TRIANGLES = 4_000_000
STEPS = 0xFFFF  # positions and levels are rounded to two bytes


@dataclass(frozen=True, eq=False)
class Preview:
    source: Recipe  # as the user has it, before it was drafted or resolved
    design: Design
    is_draft: bool
    generations: list[int]  # the generation of each layer of the form
    packed: bytes | None  # None if it is too large to show

    @classmethod
    def of(cls, source: Recipe, *, is_draft: bool) -> Self:
        design = _draft(source) if is_draft else build(source)
        generations = design.transform.stack.generations
        if not (source.engine.has_board or source.engine.has_site):  # its board shows its layers
            layers = np.arange(len(generations))
            generations = np.maximum(layers - (len(layers) - design.stack.shape[0]), 0)
        is_light = design.model.triangles <= MAX_SHOWN_TRIANGLES
        packed = _pack(design, is_draft) if is_light else None
        return cls(source, design, is_draft, generations.tolist(), packed)

    def rows(self) -> list[tuple[str, str]]:
        """Return the report's rows. A draft has only those that also hold for the real form."""
        rows = self.design.report.rows()
        if not self.is_draft:
            return rows
        size, layers = dict(rows)["Size"], counted(self.design.report.layers, "layer")
        cells = f"{self.design.report.cells:,} in {layers}"
        form = f"{self.source.form.kind}, still being built"
        return [("Size", f"about {size}"), ("Cells", f"about {cells}"), ("Form", form)]

    def layer_of(self, generation: int) -> int | None:
        """Return the layer that shows `generation`, or None at the seed and beyond the top."""
        if not self.generations[0] < generation <= max(self.generations):
            return None
        return next(at for at, shown in enumerate(self.generations) if shown >= generation)


def wants_draft(recipe: Recipe, shown: Recipe | None) -> bool:
    """Return whether to build a draft first: not for a quick form, or for cells already shown."""
    if recipe.engine.has_site or (recipe.form.is_quick and not recipe.print.support_free):
        return False
    if recipe.form.has_detail:
        return True
    cells_of = attrgetter("seed", "engine", "random_seed", "placement")
    return shown is None or cells_of(shown) != cells_of(recipe)


def _draft(recipe: Recipe) -> Design:
    """Build a draft. Give up if it is too large to show, since it would only delay the form."""
    plain = without(recipe, "form", "structure", "simplify", "print")
    too_many = MAX_SHOWN_TRIANGLES, "in a draft", "wait for the form"
    with budget("cells", *too_many), budget("triangles", *too_many):
        return build(plain.replace(form=Smooth(detail=1)))


def _pack(design: Design, is_draft: bool) -> bytes:
    """Return the length of a JSON header, the header, and four arrays for each part.

    A vertex has x, y, z and its level in layers as uint16, a normal as int8 and a colour as uint8,
    both padded to four. Indices are uint32. Lengths are fractions of the longest side.
    """
    model, layers = design.model, design.report.layers
    low, high = model.bounds()
    longest = float((high - low).max()) or 1.0
    parts, arrays = [], []
    found = [(layer, part) for layer in model.visible for part in layer.parts()]
    for layer, part in track(found, "Packing", len(found)):
        levels = (design.transform.layers_at(part.vertices) + 1) / (layers + 1)
        places = np.column_stack([(part.vertices - low) / longest, levels]).clip(0, 1)
        normals, colours = np.zeros((2, len(places), 4), np.uint8)
        colours[:, :3] = layer.colours_of(part)
        kind = "lines" if isinstance(part, Curves) else "faceted"
        if isinstance(part, Mesh) and not (part.faceted or is_draft):
            kind = "smooth"
            normals.view(np.int8)[:, :3] = np.nan_to_num(part.vertex_normals()) * 127
        indices = part.segments() if isinstance(part, Curves) else part.faces
        arrays += [(places * STEPS).round().astype("<u2"), normals, colours, indices.astype("<u4")]
        parts.append({"kind": kind, "vertices": len(places), "indices": indices.size})
    facts = {"size": (high - low).tolist(), "units": model.units, "layers": layers}
    facts["corner"] = (low + model.origin).tolist()
    header = json.dumps(facts | {"millimetres": MILLIMETRES[model.units], "parts": parts}).encode()
    header += b" " * (-len(header) % 4)
    return b"".join([len(header).to_bytes(4, "little"), header, *(a.tobytes() for a in arrays)])
