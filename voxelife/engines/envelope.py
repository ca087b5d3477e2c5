"""The `Envelope`: a solid that growth stays inside."""

import json
from dataclasses import replace
from functools import lru_cache
from math import prod
from pathlib import Path
from typing import Annotated, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from voxelife.core.embedded import Embedded, from_text, to_text
from voxelife.core.errors import InputError
from voxelife.core.file_keys import FileKeys
from voxelife.core.limits import MAX_SPAN, require_within
from voxelife.core.notes import no_effect, note
from voxelife.core.options import InputPath
from voxelife.core.stack import Lattice
from voxelife.core.units import FileUnitsKey
from voxelife.core.unused_keys import Ignored
from voxelife.core.vox_file import is_vox
from voxelife.core.voxels import Voxels
from voxelife.engines.skin import IN_A_LAYER, Closed, Solid
from voxelife.engines.stepping.volume import Side
from voxelife.geometry.placement.scale import Coordinate, Length

MAX_SITES = 30_000_000
DAMAGED = "engine.envelope.{} is damaged; give the envelope's file"

Offset = Annotated[int, Field(ge=-2 * MAX_SPAN, le=2 * MAX_SPAN)]

OF_VOXELS = Ignored("the envelope is a .vox file", lambda at: is_vox(at.group.file))
TRIMMED = Ignored("finish.keep names the envelope", lambda at: at.given.finish.keeps_envelope)
NO_SURFACE = Ignored(
    "the envelope has no file or profile", lambda at: not (at.group.file or at.group.profile)
)


def _rises(points: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    if (np.diff(points, axis=0)[:, 1] <= 0).any():
        raise InputError("list the profile's points from the lowest up, each at its own height")
    if not any(radius for radius, _ in points):
        raise InputError("a profile needs a radius above 0")
    return points


Profile = Annotated[
    tuple[tuple[Annotated[Coordinate, Field(ge=0)], Coordinate], ...],
    Field(min_length=2, max_length=200),
    AfterValidator(_rises),
]


class Envelope(FileKeys):
    """A closed mesh outside which nothing lives. You may give just the file name."""

    key: ClassVar[str] = "engine.envelope"  # what notes call it

    file: InputPath | None = Field(
        default=None,
        description="A .3dm, STL, OBJ, PLY, GLB, 3MF or OFF file. The form is placed inside it. "
        "Or a profile in a DXF, SVG or .3dm file, which is revolved. "
        "Or a .vox file, whose voxels are the cells that may live.",
    )
    cad_layer: Annotated[str | None, Ignored.without("file"), OF_VOXELS] = Field(
        default=None, description="Take only this layer of a .3dm file or a drawing."
    )
    profile: Annotated[Profile | None, Ignored.beside("file")] = Field(
        default=None,
        description="In place of a file: [radius, height] points, from the lowest up. A smooth "
        "curve through them is revolved about the z axis, as for a vessel.",
    )
    margin: Annotated[float, NO_SURFACE, OF_VOXELS, TRIMMED] = Field(
        default=1,
        ge=0,
        le=100,
        description="The least distance from a cell's centre to the surface, in cells. It leaves "
        "room for the form's thickness. At 0, centres may lie on the surface.",
    )
    skin: Length | None = Field(
        default=None,
        description="Grow only this deep under the surface, as for a facade or a vessel. The "
        "margin is part of the depth. Unset, the whole inside grows.",
    )
    closed: Annotated[Closed, Ignored.without("skin")] = Field(
        default="none",
        description="Whether the skin also covers the envelope's flat floor and top. With none, "
        "it is an open tube. It always covers domes, pitched roofs and terraces. Steering makes a "
        "closed floor solid.",
    )
    file_units: Annotated[FileUnitsKey, Ignored.without("file"), OF_VOXELS] = None
    cells: Annotated[str | Embedded[NDArray[np.bool_]] | None, Ignored.beside("file")] = Field(
        default=None, description="In place of a file: the cells inside, as exports pack them."
    )
    size: Annotated[tuple[Side, Side, Side] | None, Ignored.beside("file")] = Field(
        default=None, description="With cells: their box, as columns, rows and layers."
    )
    corner: Annotated[tuple[Offset, Offset, Offset] | None, Ignored.beside("file")] = Field(
        default=None, description="With cells: the corner of their box, relative to the seed's."
    )
    solid: Annotated[str | Embedded[Solid] | None, Ignored.beside("file")] = Field(
        default=None,
        description="With cells: the whole solid, which exports store for a skin or a sun field.",
    )

    @classmethod
    def table_for(cls, word: str | Path) -> dict[str, object]:
        return {"file": word}

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not (self.file or self.profile or (self.cells and self.size and self.corner)):
            raise InputError("an envelope needs a file that holds a closed mesh, or a profile")
        return self

    @classmethod
    def of(cls, voxels: Voxels, solid: Solid | None = None) -> Self:
        """Make an envelope from voxels, positioned relative to the seed's bounding box."""
        cells, corner = voxels
        whole = solid and replace(solid, voxels=solid.voxels.relative_to(corner))
        return cls(
            cells=Embedded(cells, _encode),
            size=cells.shape[::-1],
            corner=corner[::-1].tolist(),
            solid=whole and Embedded(whole, _encode_solid),
        )

    @property
    def voxels(self) -> Voxels:
        """The sites that may live, positioned relative to the seed's bounding box."""
        room = self._room
        if not self.skin:
            return room
        if not self.solid:
            raise InputError("engine.envelope.skin needs more than cells; give the envelope's file")
        cells, is_widened = _skin(self.replace(corner=(0, 0, 0)))
        if np.array_equal(cells, room.cells):
            note(no_effect(["engine.envelope.skin"], "no cell of the envelope lies deeper"))
        elif is_widened:
            note(
                f"engine.envelope.skin = {self.skin:g} is too thin for these cells, so the wall "
                "is kept one cell thick; set a deeper skin or a smaller placement.cell"
            )
        return Voxels(cells, room.corner)

    @property
    def whole(self) -> Voxels:
        """All the sites inside, with no margin and no hollow, positioned as `voxels` are."""
        return self._solid.voxels.relative_to(-self._room.corner) if self.solid else self._room

    @property
    def lattice(self) -> Lattice:
        return self._solid.lattice if self.solid else "square"

    @property
    def open_tops(self) -> NDArray[np.bool_] | None:
        """The sites of `whole` that lie under a top that the skin leaves open."""
        return self._solid.open_ends(self.closed)[1] if self.skin and self.solid else None

    @property
    def closed_floor(self) -> Voxels | None:
        """The sites of `voxels` in a floor that the skin covers, out to the wall."""
        if not (self.skin and self.closed in ("floor", "both")):
            return None
        from scipy.ndimage import binary_propagation

        cells, corner = self.voxels
        opened = self.replace(corner=(0, 0, 0), closed="top" if self.closed == "both" else "none")
        return Voxels(binary_propagation(cells & ~_skin(opened)[0], IN_A_LAYER, cells), corner)

    def floored(self, layers: int) -> Voxels:
        """Return `voxels`, with the hollow of a skin filled in the lowest `layers`, for a base."""
        cells, corner = self.voxels
        return Voxels(np.concatenate([self._room.cells[:layers], cells[layers:]]), corner)

    def holds(self, sites: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Return which z, y, x are inside. They are relative to the seed's bounding box."""
        return self.voxels.holds(sites)

    def scaled_solid(self, factor: float) -> Embedded[Solid]:
        """Return `solid` with the size of its cells multiplied, as other units need."""
        x, y, z = (side * factor for side in self._solid.cell)
        return Embedded(replace(self._solid, cell=(x, y, z)), _encode_solid)

    @property
    def _room(self) -> Voxels:
        """The sites that are inside by the margin."""
        cells = self.cells
        if self.file or not (cells and self.size and self.corner):
            raise InputError("an envelope's file is read only when a whole recipe is grown")
        inside = cells.value if isinstance(cells, Embedded) else _decode(cells, self.size)
        return Voxels(inside, np.array(self.corner[::-1]))

    @property
    def _solid(self) -> Solid:
        solid = self.solid
        return solid.value if isinstance(solid, Embedded) else _decode_solid(solid or "")


@lru_cache(maxsize=2)
def _skin(envelope: Envelope) -> tuple[NDArray[np.bool_], bool]:
    return envelope._solid.skin(envelope._room, envelope.skin or 0, envelope.closed)


def _encode(inside: NDArray[np.bool_]) -> str:
    return to_text(np.packbits(inside).tobytes())


@lru_cache(maxsize=4)
def _decode(cells: str, size: tuple[int, int, int], key: str = "cells") -> NDArray[np.bool_]:
    require_within(count := prod(size), MAX_SITES, "cells in an envelope", "use larger cells")
    try:
        packed = from_text(cells, count // 8 + 1)
        return np.unpackbits(np.frombuffer(packed, np.uint8))[:count].view(bool).reshape(size[::-1])
    except ValueError:
        raise InputError(DAMAGED.format(key)) from None


class _SolidText(BaseModel):
    """A `Solid` as JSON. Its corner is relative to that of the envelope's cells."""

    model_config = ConfigDict(defer_build=True)

    size: tuple[Side, Side, Side]
    corner: tuple[Offset, Offset, Offset]
    cell: tuple[Length, Length, Length]
    lattice: Lattice
    flags: tuple[str, str, str]


def _encode_solid(solid: Solid) -> str:
    cells, corner = solid.voxels
    flags = [_encode(one) for one in (cells, solid.level_below, solid.level_above)]
    keys = cells.shape[::-1], corner[::-1].tolist(), solid.cell, solid.lattice, flags
    return json.dumps(dict(zip(_SolidText.model_fields, keys, strict=True)))


def _decode_solid(text: str) -> Solid:
    try:
        keys = _SolidText.model_validate_json(text)
    except ValidationError:
        raise InputError(DAMAGED.format("solid")) from None
    cells, below, above = (_decode(one, keys.size, "solid") for one in keys.flags)
    return Solid(Voxels(cells, np.array(keys.corner[::-1])), below, above, keys.cell, keys.lattice)
