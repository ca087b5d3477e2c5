"""One entry in a list of modules: a built-in shape or a user's mesh, and how it is turned."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from voxelife.core.embedded import Embedded
from voxelife.core.errors import InputError, suggestion
from voxelife.core.limits import require_within
from voxelife.core.options import InputPath, Options
from voxelife.core.unused_keys import Ignored
from voxelife.forms.modules.shapes import BUILT_IN, PIPES, built_in
from voxelife.forms.modules.sides import Side, mask_of
from voxelife.geometry.meshes.booleans import as_solid, union_solids
from voxelife.geometry.meshes.files import mesh_from_obj, obj_text, read_mesh_file
from voxelife.geometry.meshes.fusing import fused
from voxelife.geometry.meshes.mending import Triangles
from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.meshes.validity import inspect_solid
from voxelife_exporters.model.mesh import Mesh, area_vectors, unit

MAX_MODULE_TRIANGLES = 200_000
CREASE = np.cos(np.radians(30))  # a mesh with sharper folds than this is shaded flat

Share = Annotated[float, Field(ge=0.01, le=10)]
Degrees = Annotated[float, Field(ge=-360, le=360)]


class Module(Options):
    """A shape for some of the cells. A name or a file name can replace this table."""

    shape: str | None = Field(
        default=None,
        description=f"One of {', '.join(BUILT_IN)}. With a file or mesh, a name for it.",
    )
    file: InputPath | None = Field(
        default=None, description="A closed mesh. It is centred, and its longest side fits a cell."
    )
    mesh: str | Embedded[Mesh] | None = Field(
        default=None, description="In place of a file: OBJ text, as a saved recipe embeds it."
    )
    scale: Share | tuple[Share, Share, Share] = Field(
        default=1,
        validate_default=True,
        description="Its size as a share of the cell: one number, or [x, y, z].",
    )
    turn: Degrees | tuple[Degrees, Degrees, Degrees] = Field(
        default=0,
        validate_default=True,
        description="Degrees about the vertical, or about [x, y, z] in that order.",
    )
    joins: Annotated[tuple[Side, ...] | None, Ignored.if_key("form.by", "state", "age")] = Field(
        default=None,
        description="With by = neighbours: the sides on which it connects to other modules. It is "
        "turned to fit. Pipes have this built in. Any other shape without this key fits every "
        "cell.",
    )

    @classmethod
    def table_for(cls, word: str | Path) -> dict[str, object]:
        return {"file": word} if isinstance(word, Path) or Path(word).suffix else {"shape": word}

    @model_validator(mode="after")
    def _is_known(self) -> Self:
        if self.file and self.mesh:
            raise InputError("a module has a file or a mesh, not both")
        if not (self.file or self.mesh) and self.name not in BUILT_IN:
            hint = suggestion(self.name, BUILT_IN) or f"; use a mesh file, or {', '.join(BUILT_IN)}"
            raise InputError(f"there is no built-in shape called {self.name!r}{hint}")
        return self

    @property
    def name(self) -> str:
        if self.file or self.mesh:
            return self.shape or (self.file.stem if self.file else "mesh")
        return (self.shape or "cube").lower()

    @property
    def mask(self) -> int | None:
        """The sides on which it meets its neighbours, or None if it fits any cell."""
        joins = self.joins
        if joins is None and not (self.file or self.mesh):
            joins = PIPES.get(self.name)
        return None if joins is None else mask_of(joins)

    def embedded(self) -> Self:
        """Return a copy that holds the mesh itself instead of a file name."""
        if not self.file:
            return self
        file = read_mesh_file(self.file, MAX_MODULE_TRIANGLES, "triangles in a module")
        mesh = _solid(fused(file.named(f"the module {self.file.name}")), self.name)
        return self.replace(shape=self.name, file=None, mesh=Embedded(mesh, obj_text))

    def prototype(self) -> Mesh:
        """Return the mesh in a unit cell, scaled and rotated."""
        from scipy.spatial.transform import Rotation

        own = self.embedded().mesh
        if isinstance(own, Embedded):  # order the vertices as in a saved recipe
            mesh = _solid(merged_by_position(own.value.corners().reshape(-1, 3)), self.name)
        else:
            mesh = _solid(mesh_from_obj(own, self.name), self.name) if own else built_in(self.name)
        angles = self.turn if isinstance(self.turn, tuple) else (0, 0, self.turn)
        turn = Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
        return replace(mesh, vertices=((mesh.vertices * self.scale) @ turn.T).astype(np.float32))


def _solid(given: Mesh, name: str) -> Mesh:
    """Return a user's mesh fused, facing outward and in the unit cube."""
    from voxelife.geometry.meshes.self_intersections import crossing_triangles

    advice = "use a coarser mesh"
    require_within(
        len(given.faces), MAX_MODULE_TRIANGLES, f"triangles in the module {name}", advice
    )
    low, high = given.bounds()
    vertices = (given.vertices - (low + high) / 2) / max((high - low).max(), 1e-30)
    mesh = Mesh(vertices.astype(np.float32), given.faces)
    if mesh.volume() < 0:
        mesh = replace(mesh, faces=mesh.faces[:, ::-1].copy())
    whole = mesh if inspect_solid(mesh, crossings=False).valid else None
    if whole and crossing_triangles(mesh).any():
        union = union_solids(as_solid(mesh).decompose())
        whole = union[0] if union else None
    mesh = whole or fused(Triangles(given.corners().astype(float), f"the module {name}"))
    face_normals = unit(area_vectors(mesh.corners()))
    cosines = np.einsum("fca,fa->fc", mesh.vertex_normals()[mesh.faces], face_normals)
    return replace(mesh, faceted=bool(cosines.min() < CREASE))
