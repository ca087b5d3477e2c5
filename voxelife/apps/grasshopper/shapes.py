"""Geometry from Grasshopper, and the recipe keys that can hold it."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.notes import note
from voxelife.core.wording import counted
from voxelife.geometry.cad.drawn import Points, size_of
from voxelife.geometry.cad.joining import join_curves
from voxelife.geometry.cad.linework import find_outlines, find_outlines_in_plane, no_outline
from voxelife.geometry.meshes.mending import Triangles
from voxelife.geometry.placement.curve import FEW_POINTS
from voxelife.geometry.solids import Meshed
from voxelife.pipeline.overrides import Keys
from voxelife_exporters.model import Units
from voxelife_exporters.model.drawing import is_closed

POINT, CURVE, MESH = 1, 2, 3  # the number of axes of each one's array
WORDS = {POINT: "points", CURVE: "curves", MESH: "surfaces or meshes"}
LEVEL = 1e-4  # of the curves' size: heights that differ by less are the same


class Shapes(NamedTuple):
    """What is connected to one input, in the recipe's units."""

    name: str
    items: list[Points]  # each is a point, the points of a polyline, or the corners of triangles

    def only(self, *kinds: int) -> "Shapes":
        """Return itself, or raise if it holds another kind of geometry."""
        if others := {item.ndim for item in self.items} - {*kinds}:
            wanted = " or ".join(WORDS[kind] for kind in kinds)
            raise InputError(f"{self.name} takes {wanted}, not {WORDS[min(others)]}")
        return self

    def of_kind(self, kind: int) -> list[Points]:
        return [item for item in self.items if item.ndim == kind]

    def triangles(self) -> Triangles:
        meshes = self.only(MESH).items
        objects = tuple((f"item {number}", len(mesh)) for number, mesh in enumerate(meshes))
        return Triangles(np.concatenate(meshes), self.name, objects)

    def is_off_level(self, z: float) -> bool:
        """Return whether any of the curves lies above or below a height."""
        points = np.concatenate(self.only(CURVE).items)
        return bool(np.abs(points[:, 2] - z).max() > LEVEL * size_of(points))

    def plans(self) -> dict[float, list[Points]]:
        """Return the curves by their height, from the lowest up. Each must be level."""
        tolerance = LEVEL * size_of(np.concatenate(self.only(CURVE).items))
        plans: dict[float, list[Points]] = defaultdict(list)
        height = -np.inf
        for curve in sorted(self.items, key=lambda curve: curve[:, 2].min()):
            if np.ptp(curve[:, 2]) > tolerance:
                raise InputError(f"{self.name}: a curve is not level; draw each at one height")
            if curve[:, 2].min() > height + tolerance:
                height = float(curve[:, 2].min())
            plans[height].append(curve)
        return plans

    def outlines(self, units: str, *, in_own_plane: bool = False) -> list[Points]:
        """Return the closed curves that the curves form."""
        find = find_outlines_in_plane if in_own_plane else find_outlines
        curves = find(self.only(CURVE).items, units)
        if not (closed := list(filter(is_closed, curves))):
            raise InputError(f"{self.name} needs a closed curve, but {no_outline(curves, units)}")
        if count := len(curves) - len(closed):
            note(f"{self.name} has {counted(count, 'open curve')}; only closed curves count")
        return closed


def guide_keys(curve: Points) -> Keys:
    """Return a placement along a polyline. It is subdivided, as few points would give a spline."""
    if not (guides := join_curves([curve])):
        raise InputError("Guide: the curve has no length")
    guide = guides[0]
    each = FEW_POINTS // (len(guide) - 1) + 1
    steps = np.linspace(guide[:-1], guide[1:], each, endpoint=False, axis=1)
    points = np.concatenate([steps.reshape(-1, 3), guide[-1:]])
    return {"placement.kind": "curve", "placement.points": points.tolist()}


def surface_keys(surface: Shapes) -> Keys:
    from voxelife.geometry.flattening.chart import Chart
    from voxelife.geometry.flattening.open_mesh import OpenMesh

    chart = Chart.of(OpenMesh.of(surface.triangles()))
    return {"placement.kind": "surface", "placement.flattened": chart.packed()}


def solid_table(solids: Shapes) -> Keys:
    """Return an item for a list of solids, such as `finish.cut`."""
    return {"kind": "mesh", "mesh": str(Meshed().holding(solids.triangles()).mesh)}


def site_keys(site: Shapes, units: Units) -> Keys:
    """Return the outline, holes and level of the one piece of land that the curves enclose."""
    import shapely

    from voxelife.geometry.cad.regions import enclosed_region
    from voxelife.housing.site.coordinates import level_of
    from voxelife.housing.site.drawn_lots import heights_along

    region = enclosed_region([curve[:, :2] for curve in site.outlines(units)])
    if not isinstance(region, shapely.Polygon) or region.is_empty:
        raise InputError(f"{site.name} must enclose one piece of land; graft it to solve for each")
    outline, *holes = (_corners(ring.coords) for ring in (region.exterior, *region.interiors))
    level = level_of(heights_along(region, site.only(CURVE).items), units)
    keys = {"site.outline": outline, "site.holes": holes, "site.level": level}
    return {key: value for key, value in keys.items() if value}


def pin_tables(dwellings: Shapes, floors: list[int]) -> list[Keys]:
    """Return an item of `engine.pinned` for each curve. The last floor serves the rest."""
    if not all(map(is_closed, dwellings.only(CURVE).items)):
        raise InputError(f"{dwellings.name}: a curve is open; draw each dwelling as a closed curve")
    if len(floors) > len(dwellings.items):
        raise InputError(f"there are more floors than curves in {dwellings.name}")
    return [
        {"corners": _corners(curve), "floor": floors[min(number, len(floors) - 1)]}
        for number, curve in enumerate(dwellings.items)
    ]


def _corners(ring: object) -> object:
    return np.array(ring)[:-1, :2].tolist()
