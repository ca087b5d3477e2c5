"""Keep volumes, such as doorways, clear of a truss's tubes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.notes import no_effect, note
from voxelife.core.truss import Truss
from voxelife.forms.structure.options import Structure
from voxelife.forms.structure.sections import Floats
from voxelife.forms.structure.sockets import FOOT, Sockets
from voxelife.geometry.placement.transform import GridTransform, Points
from voxelife.geometry.solids import Meshed, extent_of
from voxelife_exporters.model import Units
from voxelife_exporters.model.mesh import bounding_box
from voxelife_exporters.runtime.progress import track

if TYPE_CHECKING:
    from manifold3d import Manifold

KEY = "structure.clear"
# A bar's axis is given this section, in radii, because only solids can be measured.
NEEDLE = 1e-3 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])


class _Subject(NamedTuple):
    transform: GridTransform
    box: Points
    centre: Points
    cell: float
    axis: None = None


@dataclass(frozen=True, eq=False)
class ClearVolumes:
    """The solids of `structure.clear`, moved to where the truss is before it is stood up."""

    solids: "list[Manifold]"
    swell: float  # how far a bar and its joints reach from its axis, in radii
    slack: float  # how far the truss may end up above or below where it is expected
    extent: str

    @classmethod
    def of(cls, truss: Truss, structure: Structure, transform: GridTransform, units: Units) -> Self:
        swell = truss.swell
        if structure.connectors:
            sleeves = Sockets(truss, structure, units).sleeves
            swell = float(np.hypot(FOOT, 1) * (sleeves / truss.radii).max())
        # Centre lines will stand on their lowest node, and tubes on the underside of a joint.
        slack = swell * float(truss.radii.max()) / 2 if transform.stands else 0
        lift = transform.ground + slack - float(truss.nodes[:, 2].min()) if transform.stands else 0
        box = bounding_box(truss.nodes) + np.array([0, 0, lift])
        subject = _Subject(transform, box, box.mean(axis=0), min(transform.cell))
        solids = [
            one.solid(subject, KEY) if isinstance(one, Meshed) else one.solid(subject, "cut", box)
            for one in structure.clear
        ]
        extent, margin = extent_of(subject, units), 2 * swell * truss.radii.max()
        for number, solid in enumerate(solids):
            if not _boxes_meet(solid, box[None], margin).any():
                note(no_effect([f"{KEY}[{number}]"], f"it lies outside the truss; {extent}"))
        return cls([solid.translate((0, 0, -lift)) for solid in solids], swell, slack, extent)

    def entered_by(self, ends: Points, radii: Floats) -> NDArray[np.bool_]:
        """Mark the bars whose tubes or joints would enter a volume. `ends` is (bars, 2, 3)."""
        from manifold3d import Manifold

        reaches, enters = self.swell * radii + self.slack, np.zeros(len(ends), bool)
        for solid in self.solids:
            near = np.flatnonzero(_boxes_meet(solid, ends, reaches[:, None]) & ~enters)
            for bar in near if len(ends) == 1 else track(near, "Clearing", len(near)):
                axis = Manifold.hull_points(np.vstack(ends[bar, :, None] + radii[bar] * NEEDLE))
                enters[bar] = solid.min_gap(axis, 2 * reaches[bar]) < reaches[bar]
        return enters

    def cleared(self, truss: Truss) -> Truss:
        """Return the truss without the bars that enter a volume, or that then fall."""
        rest = truss.select(~self.entered_by(truss.nodes[truss.bars], truss.radii))
        falls = _is_held_up(truss) & ~_is_held_up(rest)
        return rest.select(~falls[rest.bars[:, 0]])

    def without_stubs(self, truss: Truss, before: Truss) -> Truss:
        """Remove bars that have come to end in mid-air. Tips that `before` had are kept."""
        while len(truss.bars):
            valences, held = truss.valences, truss.held[truss.bars]
            is_tip = (valences == 1) & (valences < before.valences)
            # A support may carry one bar, unless that only leads to another support.
            dangles = is_tip[truss.bars] & (~held | held[:, ::-1])
            if not dangles.any():
                return truss
            truss = truss.select(~dangles.any(axis=1))
        raise InputError(f"nothing is left standing after {KEY}; {self.extent}")


def _boxes_meet(solid: "Manifold", ends: Points, margin: Floats | float) -> NDArray[np.bool_]:
    low, high = np.reshape(solid.bounding_box(), (2, 3))
    meet = (ends.max(axis=1) + margin > low) & (ends.min(axis=1) - margin < high)
    return np.asarray(meet.all(axis=1))


def _is_held_up(truss: Truss) -> NDArray[np.bool_]:
    """Mark the nodes whose piece has a support."""
    return np.isin(truss.node_pieces, truss.node_pieces[truss.held])
