"""Linear analysis of a truss as a welded frame of Euler–Bernoulli beams, in newtons and metres.

A round tube bends alike about every axis, so bars need no local frames: all is in world axes.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.structure.options import Structure
from voxelife.structure.solving import factorised
from voxelife.truss import Truss

Floats = NDArray[np.float64]

GRAVITY = 9.80665
SIDES = tuple(range(0, 360, 45))
STATIONS = np.linspace(0, 1, 17)  # along a bar; a parabola's peak is then missed by under 0.4%


@dataclass(frozen=True, eq=False)
class Sections:
    radii: Floats
    bores: Floats  # inner radii

    @classmethod
    def of(cls, truss: Truss) -> Self:
        return cls(
            truss.radii, 0 * truss.radii if truss.walls is None else truss.radii - truss.walls
        )

    @property
    def areas(self) -> Floats:
        return np.pi * (self.radii**2 - self.bores**2)

    @property
    def inertias(self) -> Floats:
        """Second moments of area. The torsion constant is twice as much."""
        return np.pi / 4 * (self.radii**4 - self.bores**4)

    def stresses(self, force: Floats, moment: Floats, torque: Floats) -> Floats:
        """Von Mises stress at the outermost fibre."""
        modulus = self.inertias / self.radii
        normal, shear = abs(force) / self.areas + moment / modulus, torque / (2 * modulus)
        return np.asarray(np.sqrt(normal**2 + 3 * shear**2))

    def euler_loads(self, lengths: Floats, structure: Structure) -> Floats:
        stiffness = structure.properties.stiffness * 1e9 * self.inertias
        return np.pi**2 * stiffness / (structure.effective_length * lengths) ** 2


@dataclass(frozen=True, eq=False)
class Frame:
    """A truss under load. Each bar has its worst over all cases, or NaN if nothing holds it up."""

    cases: tuple[float | None, ...]  # self-weight alone, then with the side load from each side
    movements: Floats  # (cases, nodes, 6): along and about x, y and z
    reactions: Floats  # (cases, nodes, 6)
    tension: Floats
    compression: Floats
    moment: Floats
    torque: Floats
    stress: Floats
    deflection: Floats  # of any point on the bar
    euler_load: Floats
    utilisation: Floats  # 1 where, with the safety factor, a bar yields or buckles

    @classmethod
    def of(cls, truss: Truss, structure: Structure) -> Self:
        """`truss` is in metres."""
        sides = SIDES if structure.side_from is None else (structure.side_from,)
        cases = (None, *(sides if structure.side_load else ()))
        loads = np.stack([_load(truss, structure, side) for side in cases])
        matrices, at_ends = _stiffnesses(truss, structure), _at_ends(truss, loads)
        standing = _standing(truss, structure)
        movements = _solve(truss, structure, standing, matrices, at_ends)
        ends = movements[:, truss.bars].reshape(at_ends.shape)
        forces = np.einsum("bij,cbj->cbi", matrices, ends) - at_ends  # of the nodes on the bars
        worst = np.max(
            [_peaks(truss, structure, *case) for case in zip(loads, ends, forces, strict=True)], 0
        )
        worst[:, ~standing[truss.bars[:, 0]]] = movements[:, ~standing] = np.nan
        tension, compression, moment, torque, stress, deflection = worst
        euler = Sections.of(truss).euler_loads(truss.lengths, structure)
        reactions = _summed(truss, forces) * _restrained(truss, structure) * standing[:, None]
        used = utilisation(structure, stress, compression / euler)
        peaks = tension, compression, moment, torque, stress, deflection
        return cls(cases, movements, reactions, *peaks, euler, used)

    @property
    def force(self) -> Floats:
        """The larger of tension and compression, which is negative."""
        return np.where(self.tension >= self.compression, self.tension, -self.compression)

    @property
    def buckling(self) -> Floats:
        return self.compression / self.euler_load


def utilisation(structure: Structure, stress: Floats, buckling: Floats) -> Floats:
    return structure.safety * np.maximum(stress / (structure.properties.strength * 1e6), buckling)


def _load(truss: Truss, structure: Structure, side: float | None) -> Floats:
    """The load on a metre of each bar."""
    weights = Sections.of(truss).areas * structure.properties.density * GRAVITY
    load = np.outer(weights, [0, 0, -1.0])
    if side is not None:
        push = np.array([-np.sin(np.radians(side)), np.cos(np.radians(side)), 0])
        outlines = 2 * truss.radii * np.linalg.norm(np.cross(truss.directions, push), axis=1)
        load += np.outer(structure.side_load * 1e3 * outlines, push)
    return load


def _at_ends(truss: Truss, loads: Floats) -> Floats:
    """The forces and moments at a bar's two ends that stand for an even load along it."""
    lengths = truss.lengths[:, None]
    forces, moments = loads * lengths / 2, np.cross(truss.directions, loads) * lengths**2 / 12
    return np.concatenate([forces, moments, forces, -moments], axis=2)


def _stiffnesses(truss: Truss, structure: Structure) -> Floats:
    """Each bar's matrix, shape (bars, 12, 12)."""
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


def _standing(truss: Truss, structure: Structure) -> NDArray[np.bool_]:
    """Which nodes are in a piece with a fixed support, or with pinned ones that are not in line."""
    pieces = truss.node_pieces
    stands = np.zeros(pieces.max() + 1, bool)
    points, their_pieces = truss.nodes[truss.held], pieces[truss.held]
    for piece in np.unique(their_pieces):
        supports = points[their_pieces == piece]
        spread = np.linalg.matrix_rank(supports - supports[0], rtol=1e-6)
        stands[piece] = structure.supports == "fixed" or spread > 1
    return stands[pieces] & (truss.valences > 0)


def _solve(
    truss: Truss, structure: Structure, standing: NDArray[np.bool_], matrices: Floats, loads: Floats
) -> Floats:
    from scipy.sparse import csc_array

    freedoms = (6 * truss.bars[:, :, None] + np.arange(6)).reshape(-1, 12).astype(np.int32)
    places = freedoms.repeat(12, axis=1).ravel(), np.tile(freedoms, 12).ravel()
    whole = csc_array((matrices.ravel(), places), shape=(6 * len(truss.nodes),) * 2)
    free = np.flatnonzero(standing[:, None] & ~_restrained(truss, structure))
    at_nodes = _summed(truss, loads).reshape(len(loads), -1)
    movements = np.zeros_like(at_nodes)
    movements[:, free] = factorised(whole[:, free][free]).solve(at_nodes[:, free].T).T
    return movements.reshape(len(loads), -1, 6)


def _summed(truss: Truss, at_ends: Floats) -> Floats:
    """(cases, bars, 12) as (cases, nodes, 6)."""
    totals = np.zeros((len(at_ends), len(truss.nodes), 6))
    for total, case in zip(totals, at_ends, strict=True):
        np.add.at(total, truss.bars, case.reshape(-1, 2, 6))
    return totals


def _peaks(
    truss: Truss, structure: Structure, load: Floats, ends: Floats, forces: Floats
) -> Floats:
    """In one case, each bar's most tension, compression, moment, torque, stress and deflection."""
    sections, e = Sections.of(truss), truss.directions
    push, turn = forces[:, :3], forces[:, 3:6]
    x = STATIONS[:, None] * truss.lengths
    tension = -np.vecdot(push, e) - x * np.vecdot(load, e)
    torque = np.vecdot(turn, e)
    terms = turn - torque[:, None] * e, np.cross(push, e), np.cross(load, e) / 2
    moment = np.linalg.norm(terms[0] + x[..., None] * (terms[1] + x[..., None] * terms[2]), axis=2)
    stress = sections.stresses(tension, moment, torque)
    deflection = np.linalg.norm(_deflected(truss, structure, load, ends), axis=2)
    peaks = [values.max(axis=0) for values in (tension, -tension, moment, stress, deflection)]
    return np.maximum([*peaks[:3], abs(torque), *peaks[3:]], 0)


def _deflected(truss: Truss, structure: Structure, load: Floats, ends: Floats) -> Floats:
    """How far each station moves: a cubic between the ends, and the bar's own sag."""
    sections, young = Sections.of(truss), structure.properties.stiffness * 1e9
    e, length, s = truss.directions, truss.lengths[:, None], STATIONS[:, None, None]
    start, start_turn, end, end_turn = np.split(ends, 4, axis=1)
    chord = end - start
    sideways = chord - np.vecdot(chord, e)[:, None] * e
    leaving, arriving = (np.cross(turn, e) * length - sideways for turn in (start_turn, end_turn))
    lengthwise = np.vecdot(load, e)[:, None] * e
    sag = (load - lengthwise) * length**4 / (24 * young * sections.inertias[:, None])
    creep = lengthwise * length**2 / (2 * young * sections.areas[:, None])
    bulge = s * (1 - s)
    off_chord = bulge * ((1 - s) * leaving - s * arriving + bulge * sag + creep)
    return np.asarray(start + s * chord + off_chord)
