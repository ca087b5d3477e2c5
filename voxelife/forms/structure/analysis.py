"""The `Analysis` of a truss. Each result is computed on first use."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import components
from voxelife.core.truss import Truss
from voxelife.forms.structure.assembly import require_solvable
from voxelife.forms.structure.clashes import Pairs, angles_at_joints, crossings, too_tight
from voxelife.forms.structure.frame import LoadedFrame
from voxelife.forms.structure.options import Structure
from voxelife.forms.structure.rigidity import Rigidity
from voxelife.forms.structure.roof import roof_areas
from voxelife.forms.structure.sections import Floats, Sections
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model import MILLIMETRES, Units
from voxelife_exporters.runtime.progress import task

# Each is an attribute of `Analysis`.
METRICS = {
    "bars": "Bars in the truss.",
    "truss_mass": "The mass of the tubes in kg, from node centre to node centre.",
    "feet": "How many legs one piece stands on. Adjacent supports count as one leg.",
    "held_ends": "How many supported ends one piece connects: 2 for an unbroken arch.",
    "mechanisms": "Ways that the truss could move if its joints were pins.",
    "falling_bars": "Bars in pieces that the supports do not hold up.",
    "crossings": "Pairs of bars that run into each other between joints.",
    "tightest_angle": "The smallest angle between two bars at a joint, in degrees.",
    "bars_at_node": "The most bars that meet at one node.",
    "deflection": "The farthest that any point moves under load, in the recipe's units.",
    "stress": "The greatest stress in any bar, in MPa.",
    "tension": "The greatest pull in any bar, and so on any joint, in kN.",
    "buckling": "The greatest design compression in any bar, over its buckling resistance.",
    "utilisation": "Above 1, a bar or the whole truss fails its check under the design loads.",
}


@dataclass(frozen=True, eq=False)
class Analysis:
    """The structural analysis of a truss. Results under load are NaN if any part falls."""

    truss: Truss
    structure: Structure
    units: Units

    @property
    def metres(self) -> float:
        """The length of one recipe unit, in metres."""
        return MILLIMETRES[self.units] / 1000

    @cached_property
    def frame(self) -> LoadedFrame:
        """The frame analysis, in newtons and metres."""
        require_solvable(self.truss)
        with task("Analysing the frame"):
            return LoadedFrame.of(self.truss.scaled(self.metres), self.structure)

    @cached_property
    def rigidity(self) -> Rigidity:
        require_solvable(self.truss)
        return Rigidity(self.truss)

    @cached_property
    def crossed(self) -> tuple[Pairs, Points]:
        """The pairs of bars that cross, and where."""
        require_solvable(self.truss)
        return crossings(self.truss)

    @cached_property
    def joint_angles(self) -> Floats:
        """The smallest angle at each node, in degrees; 180 where fewer than two bars meet."""
        _, nodes, angles = angles_at_joints(self.truss)
        tightest = np.full(len(self.truss.nodes), 180.0)
        np.minimum.at(tightest, nodes, angles)
        return tightest

    @property
    def tight(self) -> NDArray[np.bool_]:
        """Which joints are tighter than `structure.min_angle`."""
        return too_tight(self.joint_angles, self.structure.min_angle)

    @cached_property
    def loose_groups(self) -> list[NDArray[np.intp]]:
        """The nodes that mechanisms move, in groups joined by bars, the largest first."""
        loose, bars = self.rigidity.loose, self.truss.bars
        nodes = np.flatnonzero(loose)
        labels = components(len(loose), *bars[loose[bars].all(axis=1)].T)[nodes]
        order = np.argsort(labels, kind="stable")
        groups = np.split(nodes[order], np.flatnonzero(np.diff(labels[order])) + 1)
        return sorted(filter(len, groups), key=len, reverse=True)

    @property
    def masses(self) -> Floats:
        """The mass of each bar, in kg."""
        volumes = Sections.of(self.truss).areas * self.truss.lengths * self.metres**3
        return volumes * self.structure.properties.density

    @property
    def roof_loads(self) -> Floats:
        """The roof load on each node, in kN."""
        return self.structure.roof_load * roof_areas(self.truss.scaled(self.metres))

    @property
    def bars(self) -> int:
        return len(self.truss.bars)

    @property
    def truss_mass(self) -> float:
        return float(self.masses.sum())

    @property
    def feet(self) -> int:
        return self._most_in_a_piece(self.truss.foot_numbers * self.truss.bearing)

    @property
    def sills(self) -> int:
        """How many separate groups of joined supports one piece stands on."""
        return self._most_in_a_piece(self.truss.sill_numbers * self.truss.bearing)

    @property
    def held_ends(self) -> int:
        return self._most_in_a_piece(self.truss.end_numbers)

    def _most_in_a_piece(self, numbers: NDArray[np.intp]) -> int:
        """Return the largest count of different non-zero `numbers` within one piece."""
        pairs = np.unique(np.column_stack([self.truss.node_pieces, numbers])[numbers > 0], axis=0)
        return int(np.bincount(pairs[:, 0], minlength=1).max())

    @property
    def mechanisms(self) -> int:
        return self.rigidity.mechanisms

    @property
    def falling_bars(self) -> int:
        return int(np.isnan(self.frame.stress).sum())

    @property
    def crossings(self) -> int:
        return len(self.crossed[0])

    @property
    def tightest_angle(self) -> float:
        return round(float(self.joint_angles.min()), 6)

    @property
    def bars_at_node(self) -> int:
        return int(self.truss.valences.max())

    @property
    def deflection(self) -> float:
        return float(self.frame.deflection.max()) / self.metres

    @property
    def stress(self) -> float:
        return float(self.frame.stress.max()) / 1e6

    @property
    def tension(self) -> float:
        return float(self.frame.tension.clip(0).max()) / 1e3

    @property
    def buckling(self) -> float:
        return float(self.frame.buckling.max())

    @property
    def utilisation(self) -> float:
        return float(self.frame.utilisation.max())

    def as_dict(self) -> dict[str, float | None]:
        metrics = {name: getattr(self, name) for name in METRICS}
        return {name: None if np.isnan(value) else value for name, value in metrics.items()}
