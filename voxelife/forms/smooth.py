"""The smooth form: one flowing surface around all the cells."""

from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_SAMPLES_ACROSS
from voxelife.core.notes import note_unused
from voxelife.core.stack import Stack
from voxelife.core.unused_keys import Ignored
from voxelife.forms.isosurface.blend import Blend, blended_patches
from voxelife.forms.isosurface.clustering import clustered
from voxelife.forms.isosurface.dense_blend import dense_surface, is_dense
from voxelife.forms.isosurface.draft import draft
from voxelife.forms.isosurface.marching import CLEARANCE
from voxelife.forms.isosurface.tidy import remove_stray_shells
from voxelife.forms.isosurface.weld import GridMesh, weld
from voxelife.forms.isosurface.wrapping import join_ends, with_copies
from voxelife.forms.shape import GROUND, Form, FormContext, Shape, place_mesh, require_meshable
from voxelife.geometry.fields.field import AnyField, within
from voxelife.geometry.placement.transform import GridTransform, Points
from voxelife_exporters.model import ModelLayer
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.runtime.progress import task

# The most cells for each detail: about 200,000 triangles, once decimated. Details 3 and 2 are
# allowed more, because the next step down shows.
DETAIL_UP_TO = {6: 300, 5: 1_500, 4: 3_500, 3: 25_000, 2: 250_000}
PROBES = 2_000
MAX_BEND = 0.13  # times the detail; a merged triangle then sags by a tenth of a sample at most

IN_A_DRAFT = Ignored.if_key("form.detail", 1)
NO_TOP = Ignored(
    "the form is a closed loop, or its placement or region already cuts it flat",
    lambda at: at.design and not _has_free_top(at.design.transform),
)


class Smooth(Form):
    """A flowing solid that contains every cell, and joins all cells that touch."""

    stands_on_cells = True
    can_be_support_free = True
    has_detail = True

    kind: Literal["smooth"] = "smooth"
    detail: int | None = Field(
        default=None,
        ge=1,
        le=12,
        description="Samples along a cell; triangles grow with its square. 1 is a quick, faceted "
        "draft that follows the cells exactly. By default it suits the number of cells.",
    )
    flow: Annotated[float, IN_A_DRAFT] = Field(
        default=1.1,
        ge=0.5,
        le=2.5,
        description="Over how many layers a cell blends, at a detail of 2 or more. Low values show "
        "each generation as a ripple; high values give long, smooth strands.",
    )
    thickness: Annotated[AnyField, within(0.25, 4, usual=(2, 0.7)), IN_A_DRAFT] = Field(
        default=1.0,
        description="A field, from 0.25 to 4: a multiple of the usual thickness. At 1, a strand "
        "is one cell across. A core half a cell across always remains.",
    )
    calm: Annotated[float, IN_A_DRAFT] = Field(
        default=0.0,
        ge=0,
        le=1,
        description="Fills the hollows between lumps. 0 shows every cell; 1 gives broad, flowing "
        "limbs, and closes gaps of a few cells.",
    )
    flat_top: Annotated[bool, NO_TOP] = Field(
        default=False, description="Cut the form flat at its last layer, as it is at the ground."
    )
    decimate: Annotated[bool | None, IN_A_DRAFT] = Field(
        default=None,
        description="Merge close vertices where the surface is gently curved, which removes up to "
        "half of the triangles. By default it is on if detail is unset.",
    )

    @property
    def is_quick(self) -> bool:
        return self.detail == 1

    def resolved(self, transform: GridTransform) -> Self:
        if self.detail:
            return self
        detail, form = _default_detail(transform.stack), self
        if self.decimate is None and detail > 1 and _bends_gently(transform, detail):
            form = form.replace(decimate=True)
        return form.replace(detail=detail)

    def shape(self, context: FormContext) -> Shape:
        transform, painter = context.transform, context.painter
        stack, detail = transform.stack, self.detail or 1
        if self.flat_top and _has_free_top(transform):
            transform = replace(transform, flat_ends=(transform.flat_ends[0], True))
        thickness = context.at_cells(self, "thickness")
        advice = "lower form.detail or use fewer cells" if detail > 1 else "use fewer cells"
        require_meshable(stack, detail, 2 * detail**2, advice)
        surface, pieces = _draft(stack) if detail == 1 else self._blend(transform, thickness)
        _flatten_ends(surface.points[:, 0], transform, detail)
        knots = transform.knots(detail)
        if transform.swept_axis == 0:
            _flatten_ends(knots, transform, detail)
        probes = surface.points[:: len(surface.points) // PROBES + 1].copy()
        mesh = place_mesh(surface, transform, painter, np.array(sorted(set(knots))))
        if detail > 1 and (self.calm or thickness.max() > 1):
            _require_room(mesh, probes, transform)
        layer = ModelLayer("smooth", painter.overall, mesh)
        return Shape((layer,), pieces, facts={"detail": detail})

    def _blend(self, transform: GridTransform, thickness: Points) -> tuple[GridMesh, int]:
        stack, detail, ends = transform.stack, self.detail or 1, transform.flat_ends
        varied = thickness if np.ptp(thickness) else float(thickness[0])
        blend = Blend(stack, detail, self.flow, ends, varied, self.calm)
        surface = dense_surface(blend) if is_dense(blend) else weld(blended_patches(blend))
        with task("Removing stray pieces and voids"):
            surface = join_ends(surface, stack, 0, CLEARANCE / 2 / detail)
            surface, pieces = remove_stray_shells(surface, stack, detail)
        if self.decimate and _bends_gently(transform, detail):
            with task("Decimating"):
                return clustered(surface, detail, _near_ends(surface, transform, detail)), pieces
        note_unused({"form.decimate": self.decimate}, "the placement bends too tightly for it")
        return surface, pieces


def _default_detail(stack: Stack) -> int:
    detail = next((detail for detail, most in DETAIL_UP_TO.items() if len(stack) <= most), 1)
    return max(1, min(detail, MAX_SAMPLES_ACROSS // max(stack.shape)))


def _has_free_top(transform: GridTransform) -> bool:
    return transform.stack.wrap_axis != 0 and not transform.flat_ends[1]


def _require_room(mesh: Mesh, probes: NDArray[np.float32], transform: GridTransform) -> None:
    """Raise if a swollen form folds. A placement leaves room only for the usual thickness.

    `probes` are some of its points in grid space. They show a side that is wholly past an axis.
    """
    if transform.is_axis_aligned:
        return
    from voxelife.geometry.meshes.self_intersections import crossing_triangles

    if np.linalg.det(transform.cell_axes(probes)).min() <= 0 or crossing_triangles(mesh).any():
        raise InputError(
            "the form is so thick that it passes through itself on this placement; lower "
            "form.thickness or form.calm, or use a gentler twist or bend, or squarer cells"
        )


def _bends_gently(transform: GridTransform, detail: int) -> bool:
    """Return whether triangles may span several planes of samples, and still not cross."""
    if transform.is_axis_aligned:
        return True
    cells, half = transform.stack.cells, np.eye(3)[transform.swept_axis] / 2
    before, after = (transform.cell_axes(cells + way * half) for way in (-1, 1))
    change = np.linalg.solve(transform.cell_axes(cells), after - before)
    return bool(np.abs(change).max() < MAX_BEND * detail)


def _near_ends(surface: GridMesh, transform: GridTransform, detail: int) -> NDArray[np.bool_]:
    """Return which points lie near a flat end, or near the seam of a closed placement."""
    stack, heights, margin = transform.stack, surface.points[:, 0], 2.1 / detail
    near = transform.flat_ends[0] & (heights < GROUND + margin)
    near |= transform.flat_ends[1] & (heights > stack.shape[0] + GROUND - margin)
    if (axis := stack.wrap_axis) is not None:
        along = surface.points[:, axis]
        near |= (along < margin) | (along > stack.shape[axis] - margin)
    return np.asarray(near)


def _draft(stack: Stack) -> tuple[GridMesh, int]:
    # The draft joins all 26 neighbours in the grid, whatever its lattice.
    pieces = (stack if stack.lattice == "square" else replace(stack, lattice="square")).pieces
    return join_ends(draft(with_copies(stack, 3)), stack, 0, CLEARANCE / 2), pieces


def _flatten_ends(heights: NDArray[np.floating], transform: GridTransform, detail: int) -> None:
    """Move the `heights` near a flat end onto its plane, in place, to give a clean outline."""
    step, last = 1 / detail, transform.stack.shape[0] - 1
    lowest = -((detail - 1) // 2) * step  # the lowest samples above the ground
    # On a bend, the plane of the cells' centres must stay, or the surface would cut the corner.
    rim = lowest if lowest == 0 and not transform.is_axis_aligned else GROUND + step / 10
    bottom = {lowest - 0.03 * step: GROUND, lowest - 0.02 * step: rim, lowest: rim}
    moves: dict[float, float] = {}
    near = np.zeros(len(heights), bool)
    if transform.flat_ends[0]:
        moves |= {lowest + step: lowest + step} | bottom
        near |= heights < lowest + 0.97 * step
    if transform.flat_ends[1]:
        top = {last - before: last - after for before, after in bottom.items()}
        moves = {last - lowest - step: last - lowest - step} | moves | top
        near |= heights > last - lowest - 0.97 * step
    if moves:
        heights[near] = np.interp(heights[near], *np.transpose(sorted(moves.items())))
