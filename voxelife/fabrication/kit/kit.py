"""The `Kit`: a truss whose bars are cut to length and pushed into printed hubs."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from voxelife.core.limits import require_within
from voxelife.core.truss import Joints, Truss
from voxelife.fabrication.kit.hubs import HubType, hub_types
from voxelife.fabrication.kit.lettering import socket_letters
from voxelife.fabrication.kit.nesting import Nesting
from voxelife.fabrication.kit.plates import Bed, Plates, bed_for
from voxelife.fabrication.kit.shared_lengths import with_shared_lengths
from voxelife.fabrication.kit.solids import hub_mesh
from voxelife.forms.structure.options import Structure
from voxelife.forms.structure.sockets import Sockets
from voxelife_exporters.model import MILLIMETRES, Columns, Units
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.runtime.progress import track
from voxelife_exporters.runtime.threads import in_parallel

MAX_HUBS = 5_000
GRID = 2**-12  # of the thinnest sleeve's radius: about a thousandth of a millimetre


@dataclass(frozen=True, eq=False)
class Kit:
    """The parts of a kit. The hubs' solids and their plates are made on first use."""

    truss: Truss  # with its joints
    types: list[HubType]
    nesting: Nesting
    bed: Bed
    units: Units

    @classmethod
    def of(cls, truss: Truss, structure: Structure, bed: Bed | None, units: Units) -> Self:
        """Return the kit of a truss that `make_room` has mended."""
        require_within(int((truss.valences > 0).sum()), MAX_HUBS, "hubs", "use fewer cells")
        types = hub_types(Sockets(truss, structure, units))
        if not structure.socket_depth:  # a given depth is kept exactly
            types = with_shared_lengths(_with_joints(truss, types), types)
        truss = _with_joints(truss, types)
        bed = bed or bed_for(np.array([kind.hub.size for kind in types]), units)
        return cls(truss, types, Nesting.of(truss.cut_list(), structure, units), bed, units)

    def __repr__(self) -> str:
        return f"<Kit of {self.hubs:,} hubs and {len(self.truss.bars):,} bars>"

    @property
    def hubs(self) -> int:
        return sum(len(kind.nodes) for kind in self.types)

    @cached_property
    def meshes(self) -> dict[str, Mesh]:
        """The solid of each type by its mark, as it is printed, with its node at the origin."""
        scale = MILLIMETRES[self.units]
        return {
            mark: replace(mesh, vertices=mesh.vertices / np.float32(scale))
            for mark, mesh in self._printed.items()
        }

    @cached_property
    def _printed(self) -> dict[str, Mesh]:
        """The `meshes` in millimetres. They are made so, since scaling would round them."""
        hubs = [kind.hub.scaled(MILLIMETRES[self.units]) for kind in self.types]
        meshes = track(
            in_parallel(partial(hub_mesh, grid=self._grid), hubs), "Making hubs", len(hubs)
        )
        return {hub.mark: mesh for hub, mesh in zip(hubs, meshes, strict=True)}

    @cached_property
    def plates(self) -> Plates:
        counts = [len(kind.nodes) for kind in self.types]
        width, depth, height = (side * MILLIMETRES[self.units] for side in self.bed)
        return Plates.of(self._printed, counts, (width, depth, height), self._grid)

    @cached_property
    def _grid(self) -> float:
        thinnest = min(kind.hub.sleeves.min() for kind in self.types) * MILLIMETRES[self.units]
        return float(GRID * 2 ** np.round(np.log2(thinnest)))

    def socket_table(self) -> Columns:
        """Return a row for each socket of each type, with its direction as it is printed."""
        hubs = [kind.hub for kind in self.types]
        counts = [len(hub.bores) for hub in hubs]
        dx, dy, dz = np.vstack([hub.directions for hub in hubs]).round(12).T
        return {
            "hub": np.repeat([hub.mark for hub in hubs], counts),
            "count": np.repeat([len(kind.nodes) for kind in self.types], counts),
            "socket": np.concatenate([socket_letters(count) for count in counts]),
            **{"dx": dx, "dy": dy, "dz": dz},
            "bore": 2 * np.concatenate([hub.bores for hub in hubs]),
            "setback": np.concatenate([hub.setbacks for hub in hubs]),
            "depth": np.concatenate([hub.depths for hub in hubs]),
        }


def _with_joints(truss: Truss, types: list[HubType]) -> Truss:
    hubs, letters = np.full(len(truss.nodes), "", "U8"), np.empty(truss.bars.size, "U4")
    setbacks = np.empty(truss.bars.size)
    for kind in types:
        hubs[kind.nodes], setbacks[kind.ends] = kind.hub.mark, kind.hub.setbacks
        letters[kind.ends] = socket_letters(len(kind.hub.setbacks))
    return replace(truss, joints=Joints(hubs, letters.reshape(-1, 2), setbacks.reshape(-1, 2)))
