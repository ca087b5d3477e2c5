"""The drawing of the sheets, and how much of them it uses."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import shapely

from voxelife.core.errors import InputError
from voxelife.core.wording import counted, lengths
from voxelife.fabrication.drawings.sheets.engraving import Engraving, engravings
from voxelife.fabrication.drawings.sheets.nesting import Place, nest
from voxelife.fabrication.drawings.sheets.slices import CutPiece, Slice, slices_of
from voxelife.fabrication.drawings.sheets.stock import Stock
from voxelife.geometry.meshes.slicing import rings_of
from voxelife_exporters.model import Model
from voxelife_exporters.model.drawing import (
    CUT,
    ENGRAVE,
    HAIRLINE,
    Drawing,
    DrawingLayer,
    Label,
    Sheet,
)
from voxelife_exporters.runtime.progress import track

EDGE = 160, 160, 160


@dataclass(frozen=True, eq=False)
class CutFile(Drawing):
    """Sheets of nested slices, with figures for the report."""

    stock: Stock = field(kw_only=True)
    slices: list[Slice] = field(kw_only=True)

    def as_dict(self) -> dict[str, float]:
        faces = [piece.face for one in self.slices for piece in one.pieces]
        material = len(self.sheets) * self.stock.width * self.stock.height
        return {
            "sheets": len(self.sheets),
            "slices": sum(bool(one.pieces) for one in self.slices),
            "pieces": len(faces),
            "joints": sum(len(one.joints.geoms) for one in self.slices),
            "specks": sum(one.specks for one in self.slices),
            "yield": float(shapely.area(faces).sum()) / material,
        }

    def row(self) -> tuple[str, str]:
        figures = self.as_dict()
        pieces, slices, joints, specks = (
            counted(int(figures[f"{word}s"]), word) for word in ("piece", "slice", "joint", "speck")
        )
        text = (
            f"{len(self.sheets):,} of {lengths(self.stock[:2], self.stock.units)}, "
            f"{figures['yield']:.0%} used: {pieces} in {slices}"
        )
        text += f", with {joints}" * bool(figures["joints"])
        return "Sheets", text + f"; left out {specks} too small to cut" * bool(figures["specks"])


class PieceGroup(NamedTuple):
    """Pieces of one slice that are placed as one: a single piece, or all of them."""

    slice: int
    pieces: list[tuple[CutPiece, Engraving]]
    shape: shapely.Polygon
    angles: list[float]
    rank: float  # the lowest is placed first


def cut_file(model: Model, stock: Stock) -> CutFile:
    slices = list(slices_of(model, stock))
    if not any(one.pieces for one in slices):
        raise InputError(_nothing_to_cut(model, stock))
    groups = sorted(_groups(slices, stock), key=lambda group: group.rank)
    places = nest(((x.shape, x.angles) for x in track(groups, "Nesting", len(groups))), stock)
    on_sheet = defaultdict(list)
    for group, place in zip(groups, places, strict=True):
        on_sheet[place.sheet].append((group, place))
    sheets = [_sheet(number + 1, placed, stock) for number, placed in on_sheet.items()]
    return CutFile(sheets, full_size=True, stock=stock, slices=slices)


def _groups(slices: list[Slice], stock: Stock) -> Iterator[PieceGroup]:
    """Yield what is to be nested. Loose pieces rank by length, and then whole slices in order."""
    pairs = zip(slices, [*slices[1:], None], strict=True)
    for one, above in track(pairs, "Numbering", len(slices)):
        pieces = list(zip(one.pieces, engravings(one, above, stock), strict=True))
        if not one.is_together:
            for piece, engraving in pieces:
                angles = stock.turns_for(piece.face)
                size = shapely.minimum_bounding_radius(piece.outline)
                yield PieceGroup(one.number, [(piece, engraving)], piece.outline, angles, -size)
        elif pieces:
            hull = shapely.MultiPolygon([piece.outline for piece in one.pieces]).convex_hull
            assert isinstance(hull, shapely.Polygon)
            yield PieceGroup(one.number, pieces, hull, [0], one.number)


def _sheet(number: int, placed: list[tuple[PieceGroup, Place]], stock: Stock) -> Sheet:
    cuts, numbers, guides, names = [], [], [], []
    for group, place in placed:
        for piece, engraving in group.pieces:
            cuts += [place.of(ring) for ring in rings_of(piece.outline)[::-1]]
            numbers += [_moved(number, place) for number in engraving.numbers]
            guides += [place.of(line) for line in engraving.guides]
            names += [_moved(name, place) for name in engraving.names]
    edge = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * [stock.width, stock.height]
    layers = [
        DrawingLayer("sheet", EDGE, [edge]),
        DrawingLayer("guides", ENGRAVE, guides, labels=names),
        DrawingLayer("numbers", ENGRAVE, labels=numbers),
        DrawingLayer("cut", CUT, cuts, weight=HAIRLINE),  # holes first, while they are held
    ]
    slices = [group.slice for group, _ in placed]
    thickness = lengths((stock.thickness,), stock.units)
    name = f"Sheet {number}: slices {min(slices)} to {max(slices)}, {thickness} thick"
    return Sheet(name, layers)


def _moved(label: Label, place: Place) -> Label:
    return replace(label, at=tuple(place.of(np.array(label.at)).tolist()))


def _nothing_to_cut(model: Model, stock: Stock) -> str:
    is_flat = np.ptp(model.bounds()[:, 2]) < stock.thickness * stock.scale
    advice = "raise placement.cell" + ", lower drawing.kerf," * bool(stock.kerf)
    if is_flat:
        advice = "lower drawing.thickness, which is in the recipe's units,"
    thickness = lengths((stock.thickness,), stock.units)
    return (
        f"no slice is large enough to cut from sheets {thickness} thick; {advice} "
        "or lower drawing.scale"
    )
