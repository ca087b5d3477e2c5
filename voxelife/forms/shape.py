"""The `Form` base class: what a form declares, what it is given, and what it returns."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.attachment import Attachment
from voxelife.core.colour import ColourBy, Colours, Painter
from voxelife.core.limits import MAX_SAMPLES_ACROSS, MAX_TRIANGLES, require_within
from voxelife.core.options import Options
from voxelife.core.stack import Stack
from voxelife.forms.isosurface.weld import GridMesh
from voxelife.forms.panels import Panels
from voxelife.geometry.placement.transform import GridTransform, Points
from voxelife_exporters.model import Columns, ModelLayer, Table, Units
from voxelife_exporters.model.instances import Instances
from voxelife_exporters.model.mesh import Mesh, slabs
from voxelife_exporters.runtime.progress import track
from voxelife_exporters.runtime.threads import in_parallel

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry as Region

    from voxelife.forms.structure.options import Structure

# Which pieces repair has joined: none, the floating ones to those on the ground, or all into one.
Joining = Literal["none", "floating", "all"]

GROUND = -0.5  # the underside of layer 0, in grid space
QUADS_LOST = (
    "simplify, finish, or a base under a bent form turned the quads into triangles; "
    "leave that out to subdivide the cage"
)
HEIGHT_COLUMNS = ("z", "z1", "z2")


@dataclass(frozen=True)
class FormContext:
    """The inputs of a form. Most forms need only the first two."""

    transform: GridTransform  # it also holds the stack
    painter: Painter
    units: Units = "mm"
    structure: "Structure | None" = None
    attachments: tuple[Attachment, ...] = ()  # those of the engine
    joining: Joining = "none"
    fields: Mapping[str, Points] = field(default_factory=dict)  # at the cells, or a plate's sites
    buried_layers: int = 0  # the lowest layers, if a base takes their place
    wall: Callable[[Points], Points] | None = None  # of a liner or a rim; see `onto_wall`
    outline: "Region | None" = None  # as in `Growth`
    kerf: float = 0.0  # for a form that has its own cut file
    panels: Panels | None = None  # for a plate
    is_blank: bool = False  # a plate gets no openings, since only its size is wanted

    def at_cells(self, form: "Form", key: str) -> Points:
        """Return the value at each cell of a key that takes a field, and is marked `within`."""
        if key in self.fields:
            return self.fields[key]
        return np.full(len(self.transform.stack), getattr(form, key), float)

    def at_points(
        self, form: "Form", key: str, points: NDArray[np.floating | np.integer]
    ) -> Points:
        """Return such a key's value at grid points, blended from the nearest cells."""
        if key not in self.fields:
            return np.full(len(points), getattr(form, key), float)
        from scipy.spatial import KDTree

        cells = self.transform.stack.cells
        ranks = list(range(1, min(8, len(cells)) + 1))
        distances, near = map(np.asarray, KDTree(cells).query(points, k=ranks))
        weights = np.exp(2 * (distances[:, :1] ** 2 - distances**2))
        return np.asarray(np.average(self.fields[key][near], axis=1, weights=weights))


class Form(Options):
    """The options of one kind of form. A kind needs only `kind` and `shape`."""

    stands_on_cells: ClassVar[bool] = False  # it can make a flat base from a plate of cells
    can_be_support_free: ClassVar[bool] = False  # its first layer is one solid around the cells
    is_lines: ClassVar[bool] = False  # it traces its own lines, so no family tree is added
    leaves_cells: ClassVar[bool] = False  # it may lie far from its cells; see `Shape.centres`
    has_structure: ClassVar[bool] = False  # it takes the `structure` keys
    is_plate: ClassVar[bool] = False  # it is cut from a whole wall of sites, which needs no repair
    needs_site: ClassVar[bool] = False  # it needs a housing or commons scheme
    has_detail: ClassVar[bool] = False  # it has a `detail` key, and a low one gives a draft
    default_colour: ClassVar[ColourBy | None] = None  # None leaves it to the engine

    if TYPE_CHECKING:
        kind: str

    @property
    def is_quick(self) -> bool:
        """Whether it builds about as fast as a draft."""
        return False

    @property
    def default_contact(self) -> Literal["corner", "face"]:
        """The value of `repair.contact`, if that is unset."""
        return "corner"

    def in_tubes_of(self, structure: "Structure | None") -> Self:
        """Return a copy with the keys that `structure` decides."""
        return self

    def resolved(self, transform: GridTransform) -> Self:
        """Return a copy with the defaults that depend on the cells filled in."""
        return self

    def cell_colours(self, painter: Painter) -> Colours:
        """Return each cell's colour, for formats that hold cells."""
        colours = painter.of_cells()
        if colours is None:
            return np.full((len(painter.stack), 3), painter.overall, np.uint8)
        return colours

    @abstractmethod
    def shape(self, context: FormContext) -> "Shape":
        """Build the geometry. Call this only on the result of `resolved`."""


@dataclass(frozen=True)
class Shape:
    """The result of a form: its geometry, tables and facts for the report."""

    layers: tuple[ModelLayer, ...]
    pieces: int
    tables: Mapping[str, Table] = field(default_factory=dict)
    facts: Mapping[str, float] = field(default_factory=dict)  # for the report
    modules: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    overlap: float = 0.0  # the volume that two of its layers share
    lift: float = 0.0  # how far it was raised after the transform
    centres: NDArray[np.floating] | None = None  # grid points that it holds, if not just the cells
    # If the layers are solids that touch: the options that make their union, for printing.
    fused_form: Form | None = None
    is_union: bool = False  # its one instance is the union of its modules
    checked: ModelLayer | None = None  # a layer that the form has found to be a valid solid

    @property
    def is_checked(self) -> bool:
        """Whether it is only that layer, unchanged since."""
        return self.layers == (self.checked,) and not self.lift

    def noting_lost_quads(self) -> Self:
        """Return this shape, with a note if it was made of quads and no longer is."""
        if "quads" not in self.facts or all(m.has_quads for m in self.layers[0].meshes()):
            return self
        facts = {name: value for name, value in self.facts.items() if name != "quads"}
        return replace(self, facts=facts, notes=(*self.notes, QUADS_LOST))

    def raised(self, height: float) -> Self:
        """Return this shape moved up by `height`. Its arrays are changed in place."""
        for content in (layer.content for layer in self.layers):
            if isinstance(content, Instances):
                content.transforms[:, 2, 3] += height
            else:
                content.vertices[:, 2] += height
        tables = {name: partial(_raise_table, table, height) for name, table in self.tables.items()}
        attachments = tuple(one.raised(height) for one in self.attachments)
        return replace(self, tables=tables, attachments=attachments, lift=self.lift + height)


def require_meshable(stack: Stack, detail: int, triangles_per_face: int, advice: str) -> None:
    """Raise if the surface would be too large, or too fine for single precision."""
    across = max(stack.shape) * detail
    require_within(across, MAX_SAMPLES_ACROSS, "samples from end to end", advice)
    if 6 * len(stack) * triangles_per_face > MAX_TRIANGLES:
        triangles = exposed_faces(stack) * triangles_per_face
        require_within(triangles, MAX_TRIANGLES, "triangles", advice)


def exposed_faces(stack: Stack) -> int:
    """Count the faces of cells that have no cell beyond them."""
    steps = (0, 0, 1), (0, 1, 0), (1, 0, 0)
    return 2 * sum(int((stack.neighbours(step) < 0).sum()) for step in steps)


def place_mesh(
    surface: GridMesh,
    transform: GridTransform,
    painter: Painter,
    knots: Points | None = None,
    *,
    faceted: bool = False,
) -> Mesh:
    """Return `surface` as a coloured mesh in world coordinates. Its points are overwritten."""
    points = surface.points
    colours = np.empty(points.shape, np.uint8) if painter.varies else None

    def place(rows: slice) -> None:
        if colours is not None:
            colours[rows] = painter.at(points[rows])
        for axis, along in enumerate(transform.to_world(points[rows], knots).T):
            points[rows, axis] = along  # NumPy is slow to copy rows of three

    batches = list(slabs(len(points)))
    list(track(in_parallel(place, batches, fewest=16), "Placing and colouring", len(batches)))
    return Mesh(points, surface.faces, colours, faceted)


def _raise_table(table: Table, height: float) -> Columns:
    return {
        name: column + height if name in HEIGHT_COLUMNS else column
        for name, column in table().items()
    }
