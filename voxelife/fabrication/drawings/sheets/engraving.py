"""What is engraved on a piece: its number, and where the next slice lies on it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from voxelife.fabrication.drawings.sheets.slices import CutPiece, Slice
from voxelife.fabrication.drawings.sheets.stock import Stock
from voxelife_exporters.model.drawing import Label, Line

LARGEST_TEXT, SMALLEST_TEXT = 4.0, 1.5  # mm; a wide kerf gets larger text, for a router
FLUSH = 0.1  # mm; an edge above that is this near to the piece's own edge needs no guide


class Engraving(NamedTuple):
    numbers: list[Label]  # its own, or none if that has no room
    guides: list[Line]  # the edges and joints of the next slice
    names: list[Label]  # of the pieces of the next slice


def engravings(slice_: Slice, above: Slice | None, stock: Stock) -> Iterator[Engraving]:
    """Yield the engraving of each piece of a slice, in the model's position."""
    largest = max(LARGEST_TEXT * stock.millimetre, 2 * stock.kerf)
    flush, smallest = FLUSH * stock.millimetre, max(SMALLEST_TEXT * stock.millimetre, stock.kerf)
    others = above.pieces if above else []
    tree = shapely.STRtree([other.face for other in others])
    for piece, numbers in zip(slice_.pieces, _numbers(slice_, smallest, largest), strict=True):
        on_it = [others[n] for n in sorted(tree.query(piece.face, "intersects"))]
        names = []
        if above and not above.is_together:
            free = piece.face - shapely.union_all([_disc_around(one) for one in numbers])
            spots = [(f"+{other.name}", free & other.face) for other in on_it]
            names = [_label(text, spot, 0.7 * largest) for text, spot in spots if spot.area]
        names = [name for name in names if name.height >= smallest]
        yield Engraving(numbers, _guides(piece, on_it, flush), names)


def _numbers(slice_: Slice, smallest: float, largest: float) -> list[list[Label]]:
    """Return the number of each piece. On a narrow piece, it runs over onto the waste.

    It is left out if it would run onto another piece or number. That can only happen in a slice
    that lies as in the model, where a piece is known by its place.
    """
    fitted = [_label(piece.name, piece.face, largest) for piece in slice_.pieces]
    labels = [replace(one, height=max(one.height, smallest)) for one in fitted]
    numbers = [[one] for one in labels]
    if slice_.is_together and labels:
        boxes = np.array([shapely.box(*one.corners().ravel()) for one in labels])
        faces = shapely.STRtree([piece.face for piece in slice_.pieces])
        for one, other in faces.query(boxes, "intersects").T:
            if one != other:
                numbers[one] = []
        for one, other in shapely.STRtree(boxes).query(boxes, "intersects").T:
            if one > other and numbers[other]:
                numbers[one] = []
    return numbers


def _guides(piece: CutPiece, on_it: list[CutPiece], flush: float) -> list[Line]:
    if not on_it:
        return []
    inner = piece.face.buffer(-flush, join_style="mitre")
    edges = shapely.intersection([other.face.boundary for other in on_it], inner)
    lines = shapely.get_parts(shapely.line_merge(edges))
    return [shapely.get_coordinates(line) for line in lines if line.length > 5 * flush]


def _label(text: str, area: BaseGeometry, largest: float) -> Label:
    """Return a label at the widest point of `area`. It stays inside, however `area` is turned."""
    widest = max(shapely.get_parts(area), key=lambda part: part.area)
    tolerance = max(widest.area / widest.length / 4, widest.length / 2000)
    radius = shapely.maximum_inscribed_circle(widest, tolerance)
    return Label(text, radius.coords[0], min(radius.length / _reach(text), largest))


def _disc_around(label: Label) -> BaseGeometry:
    return shapely.Point(label.at).buffer(label.height * _reach(label.text), quad_segs=4)


def _reach(text: str) -> float:
    """Return the distance from the middle of a label of height 1 to its corners."""
    return float(np.hypot(*Label(text, (0, 0), 1).corners()[1]))
