"""Exact solids, for a finish or a clear volume: a box, a cylinder, a sphere or a user's mesh."""

from abc import abstractmethod
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, Protocol, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from voxelife.core.deferred import BY_KIND
from voxelife.core.embedded import Embedded
from voxelife.core.errors import InputError
from voxelife.core.file_keys import NO_FILE, FileKeys
from voxelife.core.limits import require_within
from voxelife.core.notes import collecting_notes
from voxelife.core.options import InputPath, Options, as_list
from voxelife.core.reading import reading
from voxelife.core.unused_keys import Ignored
from voxelife.geometry.meshes.half_edges import HalfEdgeMesh
from voxelife.geometry.placement.placement import Axis, Placement
from voxelife.geometry.placement.scale import Coordinate, Length, triple
from voxelife.geometry.placement.transform import GridTransform, Points, Triple
from voxelife_exporters.model import Units
from voxelife_exporters.model.mesh import area_vectors, unit

if TYPE_CHECKING:
    from manifold3d import Manifold

    from voxelife.geometry.meshes.mending import Triangles

How = Literal["add", "cut", "keep"]

TRIANGLE_LIMIT = 2_000_000, "triangles in a mesh of a finish"
MAX_SOLIDS, MAX_VOLUMES = 10_000, 500  # in one list
SIDES = 192  # of a circle; it is then round within 0.014% of its radius
SPHERE_SIDES = 128
ROUNDING = 2e-5  # of a radius: a cut is this much wider, so that rounding never narrows it
TURNS = {"x": (0, 90, 0), "y": (90, 0, 0), "z": (0, 0, 0)}  # that lay the z axis along each


class CellFrame(NamedTuple):
    """The board's position and cell size. A mesh that is measured in it follows the form."""

    at: Triple
    cell: Triple

    @classmethod
    def of(cls, placement: Placement) -> Self:
        return cls(getattr(placement, "at", None) or WORLD.at, triple(placement.cell or 1.0))


WORLD = CellFrame((0, 0, 0), (1, 1, 1))


class Subject(Protocol):
    """The form that a solid acts on. A solid's unset size and place follow from it."""

    @property
    def transform(self) -> GridTransform: ...
    @property
    def box(self) -> Points: ...
    @property
    def centre(self) -> Points: ...
    @property
    def cell(self) -> float: ...
    @property
    def axis(self) -> Axis | None: ...


def extent_of(piece: Subject, units: Units) -> str:
    """Return where the form lies in the model's coordinates, for a message."""
    corners = (piece.box + piece.transform.origin).round(2 - int(np.log10(piece.cell))) + 0.0
    low, high = (", ".join(f"{x:.12g}" for x in one) for one in corners)
    return f"the model runs from [{low}] to [{high}] {units}"


class Primitive(Options):
    """The base of the simple shapes."""

    centre: tuple[Coordinate, Coordinate, Coordinate] | None = Field(
        default=None,
        description="Its middle, as [x, y, z]. By default that is the middle of the model's axis.",
    )

    def solid(self, piece: Subject, how: How, span: Points) -> "Manifold":
        """Return it in its place. A length that is unset runs through the box `span`."""
        centre = np.subtract(self.centre, piece.transform.origin) if self.centre else piece.centre
        return self._around(centre, piece, how, span)

    @abstractmethod
    def _around(self, centre: Points, piece: Subject, how: How, span: Points) -> "Manifold": ...


class BoxSolid(Primitive):
    """A box with its sides along the axes."""

    kind: Literal["box"] = "box"
    size: Length | tuple[Length, Length, Length] | None = Field(
        default=None, description="One length, or [x, y, z]. By default half the model's size."
    )

    def _around(self, centre: Points, piece: Subject, how: How, span: Points) -> "Manifold":
        from manifold3d import Manifold

        size = np.broadcast_to(self.size or np.ptp(piece.box, axis=0) / 2, 3)
        return Manifold.cube(size.tolist()).translate((centre - size / 2).tolist())


class RoundSolid(Primitive):
    """The base of the round shapes. Their facets never narrow a cut, nor widen anything else."""

    radius: Length | None = Field(
        default=None, description="By default a quarter of the width of the model."
    )

    def _radius(self, piece: Subject) -> float:
        return self.radius or float(np.ptp(piece.box, axis=0)[:2].min()) / 4


class CylinderSolid(RoundSolid):
    """A cylinder. With only a radius, it runs through the whole model on its axis."""

    kind: Literal["cylinder"] = "cylinder"
    height: Length | None = Field(
        default=None, description="Its length along its axis. Unset, it runs through the model."
    )
    axis: Axis | None = Field(
        default=None, description="Its direction. By default z, or y for an upright ring."
    )

    def _around(self, centre: Points, piece: Subject, how: How, span: Points) -> "Manifold":
        from manifold3d import Manifold

        axis, radius = self.axis or piece.axis or "z", self._radius(piece)
        along, centre, height = "xyz".index(axis), centre.copy(), self.height
        if not height:
            centre[along] = span[:, along].mean()
            height = float(np.ptp(span[:, along])) + 2 * piece.cell * (how != "add")
        if how == "cut":
            radius *= (1 + ROUNDING) / np.cos(np.pi / SIDES)
        upright = Manifold.cylinder(height, radius, radius, SIDES, center=True)
        return upright.rotate(TURNS[axis]).translate(centre.tolist())


class Sphere(RoundSolid):
    """A sphere."""

    kind: Literal["sphere"] = "sphere"

    def _around(self, centre: Points, piece: Subject, how: How, span: Points) -> "Manifold":
        (ball, nearest), radius = _unit_ball(), self._radius(piece)
        if how == "cut":
            radius *= (1 + ROUNDING) / nearest
        return ball.scale([radius] * 3).translate(centre.tolist())


@cache
def _unit_ball() -> "tuple[Manifold, float]":
    """Return a sphere of radius 1, and the distance from its centre to its nearest face."""
    from manifold3d import Manifold

    from voxelife.geometry.meshes.booleans import as_mesh

    ball = Manifold.sphere(1, SPHERE_SIDES)
    corners = as_mesh(ball).corners()
    return ball, float(np.vecdot(unit(area_vectors(corners)), corners[:, 0]).min())


class Meshed(Options):
    """The base of the solids that a saved recipe holds as a mesh."""

    mesh: str | Embedded[HalfEdgeMesh] | None = Field(
        default=None,
        description="The envelope as OBJ text, in cells from placement.at, as a saved recipe "
        "embeds it.",
    )

    def holding(self, triangles: "Triangles", frame: CellFrame = WORLD, **keys: object) -> Self:
        """Return a copy that holds these triangles, mended, and measured in `frame`."""
        from voxelife.geometry.meshes.files import obj_text
        from voxelife.geometry.meshes.mending import mended

        surface = mended(triangles)
        surface = replace(surface, vertices=(surface.vertices - frame.at) / frame.cell)
        return self.replace(mesh=Embedded(surface, obj_text), **keys)

    def solid(self, piece: Subject, key: str, frame: CellFrame = WORLD) -> "Manifold":
        from voxelife.geometry.meshes.files import ADVICE, triangles_in_obj
        from voxelife.geometry.meshes.fusing import fused_in_place
        from voxelife.geometry.meshes.mending import Triangles

        if isinstance(self.mesh, Embedded):
            corners = self.mesh.value.corners()
        else:
            with reading(f"{key}.mesh"):
                corners = triangles_in_obj(self.mesh or "")
        require_within(len(corners), *TRIANGLE_LIMIT, ADVICE)
        with collecting_notes():  # it was mended, with notes, when its file was read
            solid = fused_in_place(Triangles(corners * frame.cell + frame.at, key))
        return solid.translate(np.negative(piece.transform.origin).tolist())


class MeshSolid(Meshed, FileKeys):
    """A closed mesh, where it was drawn. You may give just the file name."""

    kind: Literal["mesh"] = "mesh"
    file: InputPath | None = Field(
        default=None, description="A .3dm, STL, OBJ, PLY, GLB, 3MF or OFF file."
    )
    mesh: Annotated[str | Embedded[HalfEdgeMesh] | None, Ignored.beside("file")] = Field(
        default=None, description="In place of a file: OBJ text, as a saved recipe embeds it."
    )

    @classmethod
    def table_for(cls, word: str | Path) -> dict[str, object]:
        """Expand a file name to a mesh. Any other word names a kind of solid."""
        return {"kind": "mesh", "file": word} if Path(word).suffix else {"kind": str(word)}

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not (self.file or self.mesh):
            raise InputError("a mesh needs a file")
        return self

    def embedded(self, units: Units) -> Self:
        """Return a copy that needs no file."""
        if not self.file:
            return self
        from voxelife.geometry.meshes.files import read_mesh_file

        file = read_mesh_file(
            self.file, *TRIANGLE_LIMIT, cad_layer=self.cad_layer, file_units=self.file_units
        )
        return self.holding(file.named(self.file.name, units), WORLD, **NO_FILE)


class EnvelopeSolid(Meshed):
    """The solid of engine.envelope. You may give just the word envelope."""

    kind: Literal["envelope"] = "envelope"


def _with_kind(given: object) -> object:
    """Expand a word, give a file its kind, and mark an object's kind as given."""
    if isinstance(given, BoxSolid | CylinderSolid | Sphere | MeshSolid | EnvelopeSolid):
        return given if "kind" in given.model_fields_set else given.replace(kind=given.kind)
    keys = MeshSolid.table_for(given) if isinstance(given, str | Path) else given
    return {"kind": "mesh"} | keys if isinstance(keys, dict) and "file" in keys else keys


Solid = Annotated[
    CylinderSolid | BoxSolid | Sphere | MeshSolid | EnvelopeSolid,
    BY_KIND,
    BeforeValidator(_with_kind),
]
Solids = Annotated[tuple[Solid, ...], Field(max_length=MAX_SOLIDS), BeforeValidator(as_list)]
Volume = Annotated[
    CylinderSolid | BoxSolid | Sphere | MeshSolid, BY_KIND, BeforeValidator(_with_kind)
]
Volumes = Annotated[tuple[Volume, ...], Field(max_length=MAX_VOLUMES), BeforeValidator(as_list)]
