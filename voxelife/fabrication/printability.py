"""Measure whether a mesh can be printed as it stands, and find where it cannot."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.wording import counted, figure, lengths
from voxelife.fabrication.printer import Printer, fits_bed
from voxelife.geometry.meshes.necks import Neck, thinnest_neck
from voxelife.geometry.meshes.overhangs import mid_air_starts, on_bed, overhangs
from voxelife.geometry.meshes.shells import label_shells, shell_volumes
from voxelife.geometry.meshes.validity import Validity, inspect_solid
from voxelife_exporters.model import MILLIMETRES, Units
from voxelife_exporters.model.mesh import Mesh, cone_volumes, slabs


@dataclass(frozen=True)
class Trouble:
    """Where on the mesh the faults are."""

    overhanging: NDArray[np.bool_]  # for each face
    unsteady: NDArray[np.bool_]  # for each vertex: whether its piece floats or falls over
    starts: NDArray[np.float32]  # points in mid-air
    neck: Neck | None


@dataclass(frozen=True)
class PrintReport:
    """The validity, overhangs, stability, size and mass of a mesh as a 3D print."""

    solid: Validity
    units: Units
    overhang: float  # degrees
    overhang_area: float
    overhang_share: float
    mid_air_starts: int
    thinnest_neck: float | None  # None if the mesh has no inside to measure
    floating_pieces: int
    toppling_pieces: int
    bed: tuple[float, float, float]
    fits_bed: bool
    mass: float  # grams
    clear_core: float  # the diameter of the empty vertical cylinder through the middle
    trouble: Trouble = field(repr=False, compare=False)

    @classmethod
    def of(cls, mesh: Mesh, printer: Printer, units: Units) -> Self:
        """Measure a mesh that is printed with z up. Its vertices must be merged by position."""
        solid = inspect_solid(mesh)
        steep = overhangs(mesh, printer.overhang)
        starts = mesh.vertices[mid_air_starts(mesh)]
        has_inside = solid.volume > 0 and not (solid.open_edges or solid.flipped_edges)
        neck = thinnest_neck(mesh, solid.volume, solid.pieces) if has_inside else None
        shells = label_shells(len(mesh.vertices), mesh.faces)
        floats, topples = unstable_pieces(mesh, shells)
        return cls(
            solid=solid,
            units=units,
            overhang=printer.overhang,
            overhang_area=steep.area,
            overhang_share=steep.share,
            mid_air_starts=len(starts),
            thinnest_neck=neck.width if neck else None,
            floating_pieces=int(floats.sum()),
            toppling_pieces=int(topples.sum()),
            bed=printer.bed_in(units),
            fits_bed=fits_bed(mesh, printer.bed_in(units)),
            mass=max(solid.volume, 0) * (MILLIMETRES[units] / 10) ** 3 * printer.density,
            clear_core=_clear_core(mesh),
            trouble=Trouble(steep.faces, (floats | topples)[shells], starts, neck),
        )

    @property
    def stands(self) -> bool:
        return self.solid.pieces > 0 and not (self.floating_pieces or self.toppling_pieces)

    def as_dict(self) -> dict[str, object]:
        metrics = {k: v for k, v in vars(self).items() if k not in ("solid", "trouble")}
        return {**self.solid.as_dict(), **metrics, "stands": self.stands}

    def rows(self) -> list[tuple[str, str]]:
        """Return the report's labels and values, apart from those of `solid`."""
        if (neck := self.trouble.neck) is None:
            return []  # without an inside, up and down mean nothing
        faults = {"start in the air": self.floating_pieces, "tip over": self.toppling_pieces}
        falls = [f"{counted(n, 'piece')} would {fault}" for fault, n in faults.items() if n]
        area = f"{figure(self.overhang_area)} {self.units}²"
        overhang = f"{self.overhang_share:.2%} of the surface ({area}) is past {self.overhang:g}°"
        return [
            ("Thinnest neck", neck.described(self.units)),
            ("Overhang", overhang),
            ("Mid-air starts", f"{self.mid_air_starts:,}"),
            ("Stands", "yes" if self.stands else f"no: {' and '.join(falls)}"),
            (
                "Fits the bed",
                f"{'yes' if self.fits_bed else 'no'}, {lengths(self.bed, self.units)}",
            ),
            ("Mass", f"{figure(self.mass)} g, printed solid"),
        ]


def _clear_core(mesh: Mesh) -> float:
    """Return twice the distance, in plan, from the bounding box's centre to the surface."""
    middle, nearest = mesh.bounds().mean(axis=0)[:2], np.inf
    for rows in slabs(len(mesh.faces)):
        starts = (mesh.corners(rows)[:, :, :2] - middle) @ [1, 1j]
        sides = np.roll(starts, -1, axis=1) - starts
        turns = (starts.conj() * sides).imag
        if ((turns >= 0).all(axis=1) & (turns.sum(axis=1) > 0)).any():
            return 0.0
        shares = (-(starts.conj() * sides).real / np.maximum(np.abs(sides) ** 2, 1e-300)).clip(0, 1)
        nearest = min(nearest, np.abs(starts + shares * sides).min())
    return 2 * float(nearest)


def unstable_pieces(
    mesh: Mesh, shells: NDArray[np.int32]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return two masks of the shells: pieces that miss the bed, and pieces that tip over."""
    import shapely

    volumes = shell_volumes(mesh, shells)
    moments = np.zeros((len(volumes), 2))
    apex = mesh.vertices[0].astype(np.float64)
    for rows in slabs(len(mesh.faces)):
        corners = mesh.corners(rows)
        cones = cone_volumes(corners, mesh.vertices[0])
        centroids = (corners - apex).sum(axis=1)[:, :2] / 4
        np.add.at(moments, shells[mesh.faces[rows, 0]], cones[:, None] * centroids)
    # A void counts against the piece with the smallest box that holds it.
    is_piece, masses = volumes > 0, volumes.copy()
    low, high = np.full((2, len(volumes), 3), np.inf) * [[[1]], [[-1]]]
    np.minimum.at(low, shells, mesh.vertices)
    np.maximum.at(high, shells, mesh.vertices)
    feet = np.flatnonzero(on_bed(mesh) & is_piece[shells])
    feet = feet[np.argsort(shells[feet], kind="stable")]
    standing, foot_of = np.unique(shells[feet], return_inverse=True)
    for void in np.flatnonzero(volumes < 0):
        holds = ((low[standing] <= low[void]) & (high[standing] >= high[void])).all(axis=1)
        if len(enclosing := standing[holds]):
            piece = enclosing[volumes[enclosing].argmin()]
            masses[piece] += volumes[void]
            moments[piece] += moments[void]

    floats, topples = is_piece.copy(), np.zeros(len(volumes), bool)
    floats[standing] = False
    if len(standing):
        hulls = shapely.convex_hull(shapely.multipoints(mesh.vertices[feet, :2], indices=foot_of))
        centres = moments[standing] / np.maximum(masses[standing, None], 1e-300) + apex[:2]
        topples[standing] = ~(shapely.contains_xy(hulls, *centres.T) & (shapely.area(hulls) > 0))
    return floats, topples
