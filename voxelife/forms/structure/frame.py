"""Linear analysis of a truss as a welded frame of Euler–Bernoulli beams, in newtons and metres.

A round tube bends alike about every axis, so bars need no local frames: all is in world axes.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.truss import Truss
from voxelife.forms.structure import resistance
from voxelife.forms.structure.assembly import Assembly
from voxelife.forms.structure.options import Structure
from voxelife.forms.structure.resistance import DesignForces
from voxelife.forms.structure.roof import roof_areas, wall_areas
from voxelife.forms.structure.sections import Floats, Sections
from voxelife.forms.structure.stability import Stability

GRAVITY = 9.80665
SIDES = tuple(range(0, 360, 45))
STATIONS = np.linspace(0, 1, 17)  # along a bar; a parabola's peak is then missed by under 0.4%


class LoadCase(NamedTuple):
    """Self-weight, and what acts with it."""

    side: float | None  # where the side load comes from
    has_roof: bool
    has_lift: bool

    @property
    def name(self) -> str:
        side = "" if self.side is None else f" and side {self.side:g}"
        return "weight" + " and roof" * self.has_roof + " and lift" * self.has_lift + side


def load_cases(structure: Structure) -> tuple[LoadCase, ...]:
    """Return self-weight alone, then with the roof load, and then the cases with a side load."""
    sides = SIDES if structure.side_from is None else (structure.side_from,)
    roofs = (False, True) if structure.roof_load else (False,)
    winds = (None, *(sides if structure.side_load else ()))
    return tuple(
        LoadCase(side, has_roof, bool(structure.uplift) and side is not None and not has_roof)
        for side in winds
        for has_roof in roofs
    )


def calm_cases(cases: tuple[LoadCase, ...]) -> int:
    return sum(case.side is None for case in cases)


@dataclass(frozen=True, eq=False)
class LoadedFrame:
    """A truss under load. Each bar has its worst value of all cases, or NaN if unsupported."""

    cases: tuple[LoadCase, ...]
    movements: Floats  # (cases, nodes, 6): along and about x, y and z
    reactions: Floats  # (cases, nodes, 6)
    tension: Floats
    compression: Floats
    moment: Floats
    torque: Floats
    stress: Floats
    deflection: Floats  # of any point on the bar
    euler_load: Floats
    # The rest are for the design loads.
    design_forces: DesignForces
    critical_factor: float  # load factor for global buckling; infinite from `STIFF` up
    buckling: Floats  # compression over the buckling resistance
    utilisation: Floats  # over 1 fails

    @classmethod
    def of(cls, truss: Truss, structure: Structure) -> Self:
        """Analyse `truss`, which must be in metres."""
        cases = load_cases(structure)
        calm, at_nodes = calm_cases(cases), _node_loads(truss, structure, cases)
        loads = np.stack([_load(truss, structure, case.side) for case in cases])
        at_ends, standing = _equivalent_end_loads(truss, loads), _supported_nodes(truss, structure)
        free = np.flatnonzero(standing[:, None] & ~_restrained(truss, structure))
        assembly = Assembly(truss, _stiffnesses(truss, structure), free)
        movements = assembly.movements(_sum_at_nodes(truss, at_ends) + at_nodes)
        ends = movements[:, truss.bars].reshape(at_ends.shape)
        # The forces that the nodes exert on the bars.
        forces = np.einsum("bij,cbj->cbi", assembly.stiffnesses, ends) - at_ends
        reactions = _sum_at_nodes(truss, forces) - at_nodes
        reactions *= _restrained(truss, structure) * standing[:, None]
        peaks = np.max(
            [_peaks(truss, structure, *case) for case in zip(loads, ends, forces, strict=True)], 0
        )
        design, stability = _design_forces(truss, structure, assembly, loads, forces, calm)
        bars = structure.properties, Sections.of(truss), structure.effective_length * truss.lengths
        buckling = resistance.buckling(*bars, design.compression, calm).max(axis=0)
        used = np.maximum(resistance.utilisation(*bars, design, calm), stability.utilisation)
        falls = ~standing[truss.bars[:, 0]]
        peaks[:, falls] = buckling[falls] = used[falls] = movements[:, ~standing] = np.nan
        tension, compression, moment, torque, stress, deflection = peaks
        worst = tension, compression, moment, torque, stress, deflection
        checks = design, float(stability.critical_factors.min()), buckling, used
        return cls(cases, movements, reactions, *worst, resistance.euler_loads(*bars), *checks)

    @property
    def force(self) -> Floats:
        """The larger axial force of each bar. Compression is negative."""
        return np.where(self.tension >= self.compression, self.tension, -self.compression)


def _design_forces(
    truss: Truss, structure: Structure, assembly: Assembly, loads: Floats, forces: Floats, calm: int
) -> tuple[DesignForces, Stability]:
    """Return the bars' forces in each combination of factored loads, amplified for sway."""
    # Weight may relieve a bar, so each side load is also tried with the weight unfactored.
    factors = structure.safety * np.eye(len(loads))
    relieved = factors[calm:].copy()
    relieved[:, 0] = 1 - structure.safety  # every case holds the weight once
    peaks, compression = [], []
    for combination in (*factors, *relieved):
        load, at_start = (np.tensordot(combination, of, 1) for of in (loads, forces[..., :6]))
        tension, moment, torque, shear = _along_bars(truss, load, at_start)
        peaks.append([part.max(axis=0) for part in (tension, -tension, moment, torque, shear)])
        compression.append(-tension.mean(axis=0))
    axial = np.array(compression) / structure.properties.buckling_stiffness
    stability = Stability.of(truss, assembly, axial)
    first_order = DesignForces(*np.maximum(peaks, 0).swapaxes(0, 1))
    return first_order.scaled(stability.amplification[:, None]), stability


def _load(truss: Truss, structure: Structure, side: float | None) -> Floats:
    """Return the load per metre on each bar."""
    weights = Sections.of(truss).areas * structure.properties.density * GRAVITY
    load = np.outer(weights, [0, 0, -1.0])
    if side is not None:
        push = _wind_from(side)
        outlines = 2 * truss.radii * np.linalg.norm(np.cross(truss.directions, push), axis=1)
        load += np.outer(structure.side_load * 1e3 * outlines, push)
    return load


def _wind_from(side: float) -> Floats:
    return np.array([-np.sin(np.radians(side)), np.cos(np.radians(side)), 0])


def _node_loads(truss: Truss, structure: Structure, cases: tuple[LoadCase, ...]) -> Floats:
    """Return the loads of the roof and the cladding on the nodes, shape (cases, nodes, 6)."""
    loads = np.zeros((len(cases), len(truss.nodes), 6))
    if structure.roof_load:
        upward = [x.has_lift * structure.uplift - x.has_roof * structure.roof_load for x in cases]
        loads[..., 2] = np.outer(upward, roof_areas(truss))
    for load, case in zip(loads, cases, strict=True):
        if structure.cladding and case.side is not None:
            wind, pressure = _wind_from(case.side), structure.cladding * structure.side_load
            load[:, :3] += np.outer(pressure * wall_areas(truss, wind), wind)
    return 1e3 * loads


def _equivalent_end_loads(truss: Truss, loads: Floats) -> Floats:
    """Return the end forces and moments that are equivalent to a uniform load on each bar."""
    lengths = truss.lengths[:, None]
    forces, moments = loads * lengths / 2, np.cross(truss.directions, loads) * lengths**2 / 12
    return np.concatenate([forces, moments, forces, -moments], axis=2)


def _stiffnesses(truss: Truss, structure: Structure) -> Floats:
    """Return each bar's stiffness matrix, shape (bars, 12, 12)."""
    sections, material, e = Sections.of(truss), structure.properties, truss.directions
    length = truss.lengths[:, None, None]
    axial = material.stiffness * 1e9 * sections.areas[:, None, None] / length
    bending = material.stiffness * 1e9 * sections.inertias[:, None, None] / length
    along = e[:, :, None] * e[:, None]
    across = np.eye(3) - along
    shift = axial * along + 12 * bending / length**2 * across
    sway = 6 * bending / length * np.cross(e[:, None], np.eye(3))
    twist = 2 * material.shear * bending * along
    near, far = 4 * bending * across + twist, 2 * bending * across - twist
    return np.block(
        [
            [shift, sway, -shift, sway],
            [-sway, near, sway, far],
            [-shift, -sway, shift, -sway],
            [-sway, far, sway, near],
        ]
    )


def _restrained(truss: Truss, structure: Structure) -> NDArray[np.bool_]:
    return np.outer(truss.held, np.repeat([True, structure.supports == "fixed"], 3))


def _supported_nodes(truss: Truss, structure: Structure) -> NDArray[np.bool_]:
    """Mark the nodes whose piece has a fixed support, or pinned ones that are not collinear."""
    pieces = truss.node_pieces
    stands = np.zeros(pieces.max() + 1, bool)
    points, their_pieces = truss.nodes[truss.held], pieces[truss.held]
    for piece in np.unique(their_pieces):
        supports = points[their_pieces == piece]
        spread = np.linalg.matrix_rank(supports - supports[0], rtol=1e-6)
        stands[piece] = structure.supports == "fixed" or spread > 1
    return stands[pieces] & (truss.valences > 0)


def _sum_at_nodes(truss: Truss, at_ends: Floats) -> Floats:
    """Sum values at the bars' ends, (cases, bars, 12), into (cases, nodes, 6)."""
    totals = np.zeros((len(at_ends), len(truss.nodes), 6))
    for total, case in zip(totals, at_ends, strict=True):
        np.add.at(total, truss.bars, case.reshape(-1, 2, 6))
    return totals


def _peaks(
    truss: Truss, structure: Structure, load: Floats, ends: Floats, forces: Floats
) -> Floats:
    """Return each bar's peak tension, compression, moment, torque, stress and deflection."""
    tension, moment, torque, _ = _along_bars(truss, load, forces)
    stress = Sections.of(truss).stresses(tension, moment, torque)
    deflection = _deflections(truss, structure, load, ends)
    values = tension, -tension, moment, torque, stress, deflection
    return np.maximum([value.max(axis=0) for value in values], 0)


def _along_bars(truss: Truss, load: Floats, forces: Floats) -> tuple[Floats, ...]:
    """Return tension, and the magnitudes of moment, torque and shear, each (stations, bars)."""
    e, push, turn = truss.directions, forces[:, :3], forces[:, 3:6]
    x = STATIONS[:, None] * truss.lengths
    tension = -np.vecdot(push, e) - x * np.vecdot(load, e)
    torque = np.vecdot(turn, e)
    a, b, c = turn - torque[:, None] * e, np.cross(push, e), np.cross(load, e) / 2
    length, s = truss.lengths[:, None], STATIONS
    moment = _magnitudes([s**0, s, s**2], [a, b * length, c * length**2])
    shear = _magnitudes([s**0, 2 * s], [b, c * length])
    return tension, moment, np.broadcast_to(abs(torque), x.shape), shear


def _deflections(truss: Truss, structure: Structure, load: Floats, ends: Floats) -> Floats:
    """Return how far each station moves: a cubic between the ends, plus the bar's own sag."""
    sections, young = Sections.of(truss), structure.properties.stiffness * 1e9
    e, length, s = truss.directions, truss.lengths[:, None], STATIONS
    start, start_turn, end, end_turn = np.split(ends, 4, axis=1)
    chord = end - start
    sideways = chord - np.vecdot(chord, e)[:, None] * e
    leaving, arriving = (np.cross(turn, e) * length - sideways for turn in (start_turn, end_turn))
    lengthwise = np.vecdot(load, e)[:, None] * e
    sag = (load - lengthwise) * length**4 / (24 * young * sections.inertias[:, None])
    stretch = lengthwise * length**2 / (2 * young * sections.areas[:, None])
    bulge = s * (1 - s)
    shapes = [s**0, s, bulge * (1 - s), -bulge * s, bulge**2, bulge]
    return _magnitudes(shapes, [start, chord, leaving, arriving, sag, stretch])


def _magnitudes(shapes: list[Floats], vectors: list[Floats]) -> Floats:
    """Return the length of the sum of each shape, (stations,), times its vectors, (bars, 3)."""
    weights = np.column_stack(shapes)
    return np.asarray(np.sqrt(sum((weights @ axis) ** 2 for axis in np.stack(vectors, axis=1).T)))
