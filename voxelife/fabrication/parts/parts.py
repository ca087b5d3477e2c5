"""Cut a solid into parts, and make the exploded model that shows how they fit together."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, groupby, pairwise
from math import prod, remainder
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.wording import counted, figure, lengths, significant
from voxelife.fabrication.parts.cuts import (
    Peg,
    PegSize,
    PlainFace,
    cuts_along,
    joints_on,
    parts_along,
    peg_volume,
    upright_rotation,
    upright_solid,
)
from voxelife.fabrication.printer import Printer, fits_bed
from voxelife.geometry.meshes.booleans import as_solid, bounds, to_valid_mesh
from voxelife.geometry.meshes.shells import split_shells
from voxelife_exporters.model import MILLIMETRES, Columns, Model, ModelLayer, Units
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.render.camera import z_rotation
from voxelife_exporters.runtime.progress import track

if TYPE_CHECKING:
    from manifold3d import Manifold

Box = tuple[int, ...]  # which stretch between the cuts, along x, y and z

MAX_BOXES = 500
MAX_TRIANGLES = 5_000_000
NUDGES = (0.0, 0.013, 0.029)  # of the cuts, if one lands too near a vertex for single precision
SLIVER = 0.125  # of a peg's volume; a long piece is a chip only if it is as small as this
THINNEST_PEG = 3  # mm, unless print.peg is less; a thinner one snaps
PEG_SIDES = 24
SPREAD = 0.6  # of a box, between the parts of the exploded model
COLOURS = (
    (232, 176, 122),
    (127, 166, 201),
    (160, 196, 150),
    (222, 140, 140),
    (188, 164, 208),
    (232, 214, 140),
)


@dataclass(frozen=True)
class PrintPart:
    mesh: Mesh  # in its place in the whole, along the axes of the cuts
    box: Box
    is_cut: bool  # False for a piece of the model that no cut touches


@dataclass(frozen=True)
class TieredSolid:
    """A solid, cut level into tiers. Each tier has its own vertical cuts, if it needs any."""

    solids: "dict[Box, Manifold]"  # from the ground up
    cuts: list[list[list[float]]]  # for each tier, along x, y and z
    joints: list[Peg | PlainFace]

    @classmethod
    def of(cls, solid: "Manifold", bed: tuple[float, ...], peg: PegSize, nudge: float) -> Self:
        levels = cuts_along(solid, bed[2], peg, nudge)
        solids, cuts, joints = dict[Box, "Manifold"](), [], list[Peg | PlainFace]()
        for z, tier in enumerate(_split_at(solid, 2, levels)):
            if tier.is_empty():
                cuts.append([[], [], levels])
                continue
            room = _turned_to_suit(bed, np.ptp(bounds(tier), axis=0), peg.diameter)[1]
            uprights = [upright_solid(tier, axis) for axis in range(2)]
            xs, ys = (cuts_along(uprights[axis], room[axis], peg, nudge) for axis in range(2))
            cuts.append([xs, ys, levels])
            for axis in range(2):
                joints += joints_on(uprights[axis], axis, cuts[z], peg)
            for y, row in enumerate(_split_at(tier, 1, ys)):
                solids |= {(x, y, z): block for x, block in enumerate(_split_at(row, 0, xs))}
        for level, (below, above) in zip(levels, pairwise(cuts), strict=True):
            both = [below[0] + above[0], below[1] + above[1], [level]]
            joints += joints_on(solid, 2, both, peg)
        return cls(solids, cuts, joints)

    def box_at(self, point: NDArray[np.float64]) -> Box:
        tier = self.cuts[np.searchsorted(self.cuts[0][2], point[2])]
        return tuple(int(np.searchsorted(cuts, at)) for cuts, at in zip(tier, point, strict=True))

    def parts(self, clearance: float) -> list[PrintPart] | None:
        """Return the pieces with their pegs and sockets, or None if one could not be made valid."""
        solids, parts = dict(self.solids), []
        for peg in (joint for joint in self.joints if isinstance(joint, Peg)):
            along = np.eye(3)[peg.axis] * peg.length / 2
            solids[self.box_at(peg.at - along)] += _pin(peg, 0)
            solids[self.box_at(peg.at + along)] -= _pin(peg, clearance)
        for box, solid in track(solids.items(), "Cutting parts", len(solids)):
            if not solid.is_empty():
                if (made := to_valid_mesh(solid)) is None:
                    return None
                for mesh in split_shells(made[0]):
                    sides = zip(self.cuts[box[2]], *_padded_bounds(mesh), strict=True)
                    is_cut = any(low <= cut <= high for cuts, low, high in sides for cut in cuts)
                    parts.append(PrintPart(mesh, box, is_cut))
        return parts


@dataclass(frozen=True)
class Parts:
    """The parts of a print and their pegs. Parts are numbered from 1, from the ground up."""

    parts: list[PrintPart]
    joints: list[Peg | PlainFace]
    crumbs: int  # chips that were left out
    bed: tuple[float, float, float]
    units: Units
    turn: float  # degrees anticlockwise from the model's axes to those of the cuts

    @classmethod
    def of(cls, mesh: Mesh, printer: Printer, units: Units, turn: float = 0) -> Self:
        """Cut `mesh` square to a building's grid, which is `turn` degrees from the x axis."""
        require_within(len(mesh.faces), MAX_TRIANGLES, "triangles to cut", "set simplify.triangles")
        diameter, clearance = printer.joint_in(units)
        bed, spans = printer.bed_in(units), np.ptp(mesh.bounds(), axis=0)
        if min(bed) < 4 * diameter:
            raise InputError(
                f"a bed of {min(bed):g} is too small for pegs of {diameter:g}; "
                "see print.bed and print.peg"
            )
        is_whole = _turned_to_suit(bed, spans, diameter)[0] == 1
        turn = 0 if is_whole else remainder(turn, 90)
        solid = as_solid(mesh).rotate((0, 0, -turn))
        boxes = _turned_to_suit(bed, np.ptp(bounds(solid), axis=0), diameter)[0]
        require_within(boxes, MAX_BOXES, "bed volumes", "check print.bed and placement.cell")
        size = PegSize(diameter, min(diameter, THINNEST_PEG / MILLIMETRES[units]), clearance)
        for nudge in NUDGES:
            blocks = TieredSolid.of(solid, bed, size, nudge)
            while (parts := blocks.parts(clearance)) is not None:
                is_chip = np.array([_is_chip(part.mesh, diameter) for part in parts])
                is_chip &= not is_chip.all()
                chips = [_padded_bounds(part.mesh) for part in compress(parts, is_chip)]
                joints = [
                    one
                    for one in blocks.joints
                    if not any(
                        (low <= one.at).all() and (high >= one.at).all() for low, high in chips
                    )
                ]
                if all(one in joints for one in blocks.joints if isinstance(one, Peg)):
                    kept = list(compress(parts, ~is_chip))
                    return cls(kept, joints, len(chips), bed, units, turn)
                blocks = replace(blocks, joints=joints)  # a chip that is left out needs no peg
        raise InputError(
            "the cuts leave slivers too thin for a valid solid; change print.bed a little"
        )

    @property
    def pegs(self) -> list[Peg]:
        return [joint for joint in self.joints if isinstance(joint, Peg)]

    def __str__(self) -> str:
        text = f"{counted(len(self.parts), 'part')} and {counted(len(self.pegs), 'peg')}"
        if widths := sorted(significant(2 * peg.radius, 2) for peg in self.pegs):
            ends = dict.fromkeys(map(figure, (widths[0], widths[-1])))
            text += f", {' to '.join(ends)} {self.units} thick"
        return text + (f"; {counted(self.crumbs, 'tiny chip')} left out" if self.crumbs else "")

    def rows(self) -> list[tuple[str, str]]:
        fit = all(fits_bed(part.mesh, self.bed) for part in self.parts)
        verdict = "yes, each part fits" if fit else "no, a part is larger than"
        return [
            ("Parts", str(self)),
            ("Fits the bed", f"{verdict} {lengths(self.bed, self.units)}"),
        ]

    def notes(self) -> list[str]:
        """Return warnings about loose pieces and faces with no peg."""
        notes = []
        boxes = groupby((part for part in self.parts if part.is_cut), lambda part: part.box)
        if loose := sum(len(list(parts)) - 1 for _, parts in boxes):
            notes.append(
                f"the cuts free {counted(loose, 'loose piece')}, where something joins the rest "
                "only beyond a cut; glue each in as a part of its own, or make the print smaller, "
                "so that it needs fewer cuts"
            )
        if plain := len(self.joints) - len(self.pegs):
            notes.append(
                f"the cuts leave {counted(plain, 'plain face')} to glue, where a wall or limb is "
                "too thin for a peg that would hold"
            )
        return notes

    @property
    def names(self) -> list[str]:
        digits = max(2, len(str(len(self.parts))))
        return [f"{number + 1:0{digits}}" for number in range(len(self.parts))]

    def separate_models(self, whole: Model) -> dict[str, Model]:
        """Return a model for each part by its number, moved down to z = 0."""
        models = {}
        for name, part in zip(self.names, self.parts, strict=True):
            drop = np.array([0, 0, part.mesh.bounds()[0, 2]], np.float32)
            mesh = replace(part.mesh, vertices=part.mesh.vertices - drop)
            models[name] = Model((ModelLayer(f"part-{name}", COLOURS[0], mesh),), whole.units)
        return models

    def exploded(self, whole: Model) -> Model:
        """Return the exploded model: a numbered layer for each part, moved apart."""
        counts = np.max([part.box for part in self.parts], axis=0) + 1
        gap = SPREAD * (np.ptp(whole.bounds(), axis=0) / counts).max()
        tiers = groupby((part.box for part in self.parts), lambda box: box[2])
        middles = {z: np.max(list(boxes), axis=0) * [0.5, 0.5, 0] for z, boxes in tiers}
        layers, labels = [], []
        for number, (name, part) in enumerate(zip(self.names, self.parts, strict=True)):
            shift = gap * (part.box - middles[part.box[2]])
            vertices = (part.mesh.vertices + shift) @ z_rotation(self.turn).T
            colour = COLOURS[number % len(COLOURS)]
            layers.append(ModelLayer(f"part-{name}", colour, replace(part.mesh, vertices=vertices)))
            labels.append((str(number + 1), layers[-1].name))
        tables = {"parts": partial(_table, self.parts)}
        bare = replace(whole, key=(), drawings={}, surroundings=None)
        return replace(bare, layers=tuple(layers), labels=tuple(labels), tables=tables)


def _turned_to_suit(
    bed: tuple[float, ...], spans: NDArray[np.floating], peg: float
) -> tuple[int, tuple[float, ...]]:
    """Return the fewest bed volumes that hold `spans`, and the bed turned to give them."""
    return min(
        (prod(parts_along(*pair, peg) for pair in zip(spans, room, strict=True)), room)
        for room in (bed, (bed[1], bed[0], bed[2]))
    )


def _is_chip(mesh: Mesh, peg: float) -> bool:
    """Return whether a piece is too small to glue. A long, thin limb is not."""
    is_short = np.ptp(mesh.bounds(), axis=0).max() < 2 * peg
    return mesh.volume() < peg_volume(peg) * (1 if is_short else SLIVER)


def _padded_bounds(mesh: Mesh) -> NDArray[np.float64]:
    """Return the bounding box, widened to allow for rounding."""
    box = mesh.bounds()
    return np.asarray(box + np.array([[-1e-4], [1e-4]]) * np.abs(box).max())


def _split_at(solid: "Manifold", axis: int, cuts: list[float]) -> "list[Manifold]":
    """Split `solid` at the cuts. The middle cut comes first, so that the rest are cheap."""
    if not cuts:
        return [solid]
    middle = len(cuts) // 2
    beyond, before = solid.split_by_plane(tuple(np.eye(3)[axis]), cuts[middle])
    return _split_at(before, axis, cuts[:middle]) + _split_at(beyond, axis, cuts[middle + 1 :])


def _pin(peg: Peg, clearance: float) -> "Manifold":
    """Return the peg, or with a `clearance` its socket. Each starts a little behind the cut."""
    from manifold3d import Manifold

    root = peg.radius / 8
    radius = peg.radius + clearance / np.cos(np.pi / PEG_SIDES)
    pin = Manifold.cylinder(root + peg.length + clearance, radius, radius, PEG_SIDES)
    frame = np.column_stack([upright_rotation(peg.axis).T, peg.at])
    return pin.translate((0, 0, -root)).transform(frame)


def _table(parts: list[PrintPart]) -> Columns:
    """Return a row for each part: the lowest corner of its bounding box, its size and volume."""
    boxes: NDArray[np.float64] = np.array([part.mesh.bounds() for part in parts])
    (x, y, z), (width, depth, height) = boxes[:, 0].T, np.ptp(boxes, axis=1).T
    sizes = {"width": width, "depth": depth, "height": height}
    volumes = np.array([part.mesh.volume() for part in parts])
    return {"part": np.arange(len(parts)) + 1, "x": x, "y": y, "z": z, **sizes, "volume": volumes}
