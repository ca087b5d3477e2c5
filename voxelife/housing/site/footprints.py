"""Raise the building footprints of a GeoJSON file into blocks around a site."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from voxelife.core.errors import InputError
from voxelife.core.notes import no_effect, note
from voxelife.core.wording import counted, figure
from voxelife.housing.site.building_tags import STOREY, Tags, plain
from voxelife.housing.site.coordinates import FARTHEST, SLACK, metres
from voxelife.housing.site.geojson import Area
from voxelife.housing.site.polygons import mended, polygons_in
from voxelife_exporters.model import Units

USUAL_HEIGHT = 9.0  # m, if no building nearby has a height
LOWEST_ANGLE = 2  # degrees: a building that is lower, as seen from the site, is left out
ON_SITE = 0.5  # of a footprint: with more on the site, the scheme replaces the building
REPLACED = 0.9  # of a footprint: if its parts cover this much, they are the whole building


class Block(NamedTuple):
    shape: BaseGeometry
    tags: Tags
    feature: int
    top: float  # 0 if it is not known


def raised_footprints(
    path: Path,
    areas: Sequence[Area],
    land: Polygon,
    units: Units,
    height: float | str | None,
    has_lots: bool,
) -> NDArray[np.float64]:
    """Return the triangles of the buildings that matter to `land`, standing on z = 0.

    `areas` are in the site's coordinates. `height` is that of buildings that have none, or the
    name of the property that holds it. `has_lots` says that the site came from the same file.
    """
    metre = metres(1, units)
    name, assumed = (height, None) if isinstance(height, str) else (None, height)
    buildings = _buildings(path, areas, name, metre, has_lots)
    gaps = shapely.distance(land, [block.shape for block in buildings])
    if gaps.min() > FARTHEST * metre:
        raise InputError(
            f"the nearest building in {path} is {gaps.min():,.0f} {units} from the site; "
            "check that both are of the same place, and in the coordinate system that they name"
        )
    near = [block for block, gap in zip(buildings, gaps, strict=True) if gap <= FARTHEST * metre]
    around = _off_site(path, near, land, metre)
    known = [block.top for block in around if block.top and not block.tags.is_part]
    usual = assumed or (round(float(np.median(known)), 1) if known else USUAL_HEIGHT * metre)
    tops = [x.top or (STOREY * metre if x.tags.is_low and not assumed else usual) for x in around]
    slope = np.tan(np.radians(LOWEST_ANGLE))
    seen = [
        (block, top)
        for block, top in zip(around, tops, strict=True)
        if top >= slope * land.distance(block.shape)
    ]
    blocks = [block for block, _ in seen]
    far = _count(buildings) - _count(near) + _count(around) - _count(blocks)
    words = [f"{path} gives {counted(_count(blocks), 'neighbour')}"]
    if seen:
        low, high = (figure(end(top for _, top in seen)) for end in (min, max))
        words[0] += f", {low if low == high else f'{low} to {high}'} {units} high"
    if missing := [block for block in blocks if not block.top]:
        sheds = not assumed and any(block.tags.is_low for block in missing)
        words.append(
            f"{_count(missing):,} had no height or levels, so {figure(usual)} {units} was assumed"
            + f", or {figure(STOREY * metre)} {units} for sheds and garages" * sheds
            + " (set site.neighbour_height)" * (height is None)
        )
    elif assumed:
        note(no_effect(["site.neighbour_height"], "every neighbour has its own height"))
    if far:
        words.append(f"{far:,} more, too far away to cast shade on the site, left out")
    note("; ".join(words))
    prisms = [
        _prism(polygon, base if (base := block.tags.base * metre) < top else 0, top)
        for block, top in _with_parts(seen)
        for polygon in polygons_in(shapely.set_precision(block.shape, metre / 1000))
        if polygon.area > (metre / 10) ** 2
    ]
    return np.concatenate([np.empty((0, 3, 3)), *prisms]).round(6)


def _buildings(
    path: Path, areas: Sequence[Area], name: str | None, metre: float, has_lots: bool
) -> list[Block]:
    """Return the areas that are buildings. In a file of plain footprints, all of them are."""
    blocks = []
    for area in areas:
        tags = Tags.of(area.properties)
        if (shape := mended(area.shape)).area:
            blocks.append(Block(shape, tags, area.feature, (tags.height(name) or 0) * metre))
    if name and not any(plain(name) in block.tags.values for block in blocks):
        names = ", ".join([*{repr(x): 0 for area in areas for x in area.properties}][:20])
        raise InputError(
            f"site.neighbour_height is {name!r}, but {path} has only: {names or 'no properties'}"
        )
    is_mixed = has_lots or any(block.tags.is_named_building for block in blocks)
    buildings = [
        block
        for block in blocks
        if (block.tags.is_named_building or block.top or not is_mixed)
        and not (block.tags.is_something_else or block.tags.is_underground)
    ]
    if not buildings:
        raise InputError(
            f"{path} has no buildings for site.neighbours: no area has a building tag or a height; "
            "if a property holds the height, name it in site.neighbour_height"
        )
    if others := _count(blocks) - _count(buildings):
        note(f"{path} has {counted(others, 'area')} with no building above ground, left out")
    if any(area.heights for area in areas):
        note(no_effect(["z in site.neighbours"], "footprints stand at the site's level"))
    return buildings


def _off_site(path: Path, blocks: list[Block], land: Polygon, metre: float) -> list[Block]:
    """Leave out the buildings that stand on the site, and cut those that cross its boundary."""
    kept, removed, cut, inland = [], [], [], land.buffer(-SLACK * metre)
    for block in blocks:
        if not block.shape.intersects(inland):
            kept.append(block)
        elif (rest := block.shape - land).area < (1 - ON_SITE) * block.shape.area:
            removed.append(block)
        else:
            kept.append(block._replace(shape=rest))
            cut.append(block)
    if removed:
        note(
            f"the scheme replaces {counted(_count(removed), 'building')} of {path} on the site "
            "itself; to keep one, put its land in site.holes"
        )
    if cut:
        note(f"the site's boundary cuts off part of {counted(_count(cut), 'building')} of {path}")
    return kept


def _with_parts(seen: list[tuple[Block, float]]) -> list[tuple[Block, float]]:
    """Replace each building by its parts, where it has any. A part's default height is its own."""
    parts = [(block, top) for block, top in seen if block.tags.is_part]
    tree, result = shapely.STRtree([block.shape.point_on_surface() for block, _ in parts]), []
    for block, top in seen:
        if block.tags.is_part:
            continue
        numbers = tree.query(block.shape, "contains").tolist()
        own = [parts[n][0] for n in numbers]
        for n, part in zip(numbers, own, strict=True):
            parts[n] = part, part.top or top
        if not own:
            result.append((block, top))
            continue
        covered = block.shape & shapely.union_all([part.shape for part in own])
        if covered.area < REPLACED * block.shape.area:
            standing = shapely.union_all([part.shape for part in own if not part.tags.base])
            result.append((block._replace(shape=block.shape - standing), top))
    return result + parts


def _prism(polygon: Polygon, base: float, top: float) -> NDArray[np.float64]:
    """Return the triangles of a closed prism, facing outward."""
    polygon = shapely.orient_polygons(polygon)
    cap = shapely.orient_polygons(shapely.constrained_delaunay_triangles(polygon))
    caps = shapely.get_coordinates(cap).reshape(-1, 4, 2)[:, :3]
    rings = [np.array(ring.coords) for ring in (polygon.exterior, *polygon.interiors)]
    sides = np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])
    faces = (
        (caps, [top] * 3),
        (caps[:, ::-1], [base] * 3),
        (sides[:, [0, 1, 1]], [base, base, top]),
        (sides[:, [0, 1, 0]], [base, top, top]),
    )
    return np.concatenate([np.dstack([plan, np.tile(z, (len(plan), 1))]) for plan, z in faces])


def _count(blocks: Sequence[Block]) -> int:
    return len({block.feature for block in blocks})
