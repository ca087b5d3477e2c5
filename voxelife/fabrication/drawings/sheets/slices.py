"""Slices a model into numbered pieces, each of which fits the sheet."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from manifold3d import CrossSection, OpType
from shapely import MultiLineString, MultiPolygon, Polygon

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.wording import lengths
from voxelife.fabrication.drawings.drafter import solids_of
from voxelife.fabrication.drawings.sheets.splitting import split
from voxelife.fabrication.drawings.sheets.stock import Stock
from voxelife.geometry.meshes.slicing import islands
from voxelife_exporters.formats.sheet_layout import standard_scale
from voxelife_exporters.model import Model
from voxelife_exporters.runtime.progress import track

MAX_SLICES = MAX_SHEETS = 5_000
MAX_SPAN = 10  # sheets along a slice; a larger model is most likely meant to be cut to a scale
FINEST, CRUMB = 0.01, 0.5  # mm
SPECK = 0.5  # of the thickness: the side of a square that is too small to handle
USUAL = 0.25  # of the median area; a larger piece is no speck, or a truss would lose its bars
SMALL_SLICE = 0.25  # of a sheet's area


class CutPiece(NamedTuple):
    """One piece to cut, where it lies in the model."""

    name: str
    face: Polygon | MultiPolygon  # what is left after cutting
    outline: Polygon  # the path of the beam or the bit


class Slice(NamedTuple):
    number: int
    pieces: list[CutPiece]
    is_together: bool  # its pieces lie on the sheet as they do in the model
    joints: MultiLineString
    specks: int  # pieces that were too small to cut


def slices_of(model: Model, stock: Stock) -> Iterator[Slice]:
    """Yield every slice from the bottom up, including the empty ones."""
    (low, high), step = model.bounds()[:, 2], stock.thickness * stock.scale
    count = round((high - low) / step)
    require_within(count, MAX_SLICES, "slices", "raise drawing.thickness")
    if (stock.room <= 0).any():
        raise InputError("drawing.gap and drawing.kerf leave no room on drawing.sheet")
    solids, joints = [solid for _, solid in solids_of(model)], MultiLineString()
    area = sum(solid.volume() for solid in solids) / step / stock.scale**2
    levels = []
    for index in track(range(count), "Slicing", count):
        cuts = [solid.slice(low + (index + 0.5) * step) for solid in solids]
        cut = CrossSection.batch_boolean(cuts, OpType.Add).scale((1 / stock.scale,) * 2)
        faces = islands(cut.simplify(FINEST * stock.millimetre))
        _require_few_sheets(faces, area, stock)
        levels.append(faces)
    least = _speck_area([face.area for faces in levels for face in faces], stock)
    for number, faces in enumerate(track(levels, "Dividing the slices", count), 1):
        yield (made := _slice(number, faces, stock, joints, least))
        joints = made.joints


def _speck_area(areas: list[float], stock: Stock) -> float:
    """Return the area up to which a piece is a speck, in a model with pieces of these areas."""
    usual = float(np.median(areas or 0))
    return max(min((SPECK * stock.thickness) ** 2, USUAL * usual), (CRUMB * stock.millimetre) ** 2)


def _slice(
    number: int, whole: list[Polygon], stock: Stock, below: MultiLineString, least: float
) -> Slice:
    faces = [face for face in whole if not _is_speck(face, stock, least)]
    specks, joints = len(whole) - len(faces), []
    if is_together := not faces or _stays_together(faces, stock):
        pairs = _merged(faces, stock)
    else:
        parts = []
        for face in faces:
            more, lines = split(face, stock, below)
            parts += more
            joints += lines
        pairs = [(x, _outline(x, stock)) for x in parts if not _is_speck(x, stock, least)]
        specks += len(parts) - len(pairs)
    pairs.sort(key=lambda pair: (-pair[1].bounds[3], pair[1].bounds[0]))
    pieces = [
        CutPiece(f"{number}.{n}" if len(pairs) > 1 else str(number), *pair)
        for n, pair in enumerate(pairs, 1)
    ]
    return Slice(number, pieces, is_together, MultiLineString(joints), specks)


def _is_speck(face: Polygon, stock: Stock, least: float) -> bool:
    """Return whether `face` has at most the `least` area, or is nowhere wider than the kerf."""
    if face.area <= least:
        return True
    is_surely_wider = face.area > stock.kerf * face.length
    return not is_surely_wider and face.buffer(-stock.kerf / 2).is_empty


def _stays_together(faces: list[Polygon], stock: Stock) -> bool:
    size = np.ptp(shapely.total_bounds(faces).reshape(2, 2), axis=0)
    is_small = size.prod() <= SMALL_SLICE * stock.room.prod()
    return bool((size <= stock.room).all() and (is_small or not stock.nests))


def _outline(face: Polygon, stock: Stock) -> Polygon:
    """Return `face`, moved out by half of the kerf and without holes that are too small to cut."""
    if stock.kerf:
        grown = face.buffer(stock.kerf / 2, quad_segs=4)
        (face,) = shapely.get_parts(grown.simplify(FINEST * stock.millimetre))
    least = (CRUMB * stock.millimetre) ** 2
    return Polygon(face.exterior, [hole for hole in face.interiors if Polygon(hole).area > least])


def _merged(faces: list[Polygon], stock: Stock) -> list[tuple[Polygon | MultiPolygon, Polygon]]:
    """Return each face with its outline. Faces that the beam cannot pass between share one."""
    outlines = [_outline(face, stock) for face in faces]
    if not stock.kerf or not faces:
        return list(zip(faces, outlines, strict=True))
    bare = stock._replace(kerf=0)
    merged = [_outline(one, bare) for one in shapely.get_parts(shapely.union_all(outlines))]
    tree = shapely.STRtree(faces)
    return [(MultiPolygon([faces[n] for n in tree.query(x, "intersects")]), x) for x in merged]


def _require_few_sheets(faces: list[Polygon], area: float, stock: Stock) -> None:
    """Refuse a piece that spans too many sheets, or slices whose whole `area` fills too many."""
    boxes = shapely.bounds(faces).reshape(-1, 2, 2)
    size = np.ptp(boxes, axis=1).max(axis=0, initial=0)
    if size.max() > MAX_SPAN * stock.room.max():
        scale = standard_scale(stock.scale * (size / stock.room).max())
        raise InputError(
            f"pieces of {lengths(tuple(size), stock.units)} are over {MAX_SPAN} times as long as a "
            f"sheet of {lengths(stock[:2], stock.units)}; set a larger drawing.sheet, or "
            f"drawing.scale={scale}"
        )
    advice = "set a larger drawing.sheet, drawing.thickness or drawing.scale"
    require_within(int(area / stock.room.prod()), MAX_SHEETS, "sheets", advice)
