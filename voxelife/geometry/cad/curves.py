"""Read curves and points from .3dm, DXF and SVG files, in the recipe's units."""

from pathlib import Path

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.notes import note
from voxelife.core.reading import reading
from voxelife.core.units import FileUnits, scale_to
from voxelife.core.wrong_files import reads
from voxelife.geometry.cad.drawn import (
    SUFFIXES,
    Drawn,
    Mark,
    Points,
    is_on_layer,
    no_such_layer,
    within_limits,
)
from voxelife.geometry.cad.joining import join_across_hairlines, join_curves
from voxelife_exporters.model import Units

MAX_KINDS = 6  # of unread objects, in one message


@reads(*SUFFIXES)
def read_drawing(
    path: Path,
    units: Units,
    layer: str | None = None,
    file_units: FileUnits | None = None,
    *,
    painted: bool = True,
    in_own_plane: bool = False,
) -> tuple[list[Points], Points]:
    """Return the visible curves as (n, 3) polylines, and the separate points, of one layer or all.

    Lines that enclose an area become a closed curve, which ends where it starts. A file that
    states no unit is assumed to be in `units`. `file_units` overrides both.
    If `painted`, an SVG gives the edges of what it paints, as a seed or a mask needs.
    Lines are seen from above, unless `in_own_plane`.
    """
    from voxelife.geometry.cad.linework import find_outlines, find_outlines_in_plane

    pieces, points, is_outlined = read_pieces(path, units, layer, file_units, painted)
    find = find_outlines_in_plane if in_own_plane else find_outlines
    return pieces if is_outlined else find(pieces, units), points


@reads(*SUFFIXES)
def read_paths(
    path: Path, units: Units, layer: str | None = None, file_units: FileUnits | None = None
) -> list[Points]:
    """Return the curves as they were drawn, joined only where they meet end to end."""
    return join_across_hairlines(join_curves(read_pieces(path, units, layer, file_units)[0]))


def declared_in_drawing(path: Path) -> float | None:
    """Return the millimetres in the unit that a drawing declares, if it declares one."""
    with reading(path):
        return _read_file(path, None, painted=False).millimetres


def layers_in(path: Path) -> set[str]:
    """Return the layers that show curves, points or fills."""
    with reading(path), np.errstate(all="ignore"):
        marks = within_limits(_read_file(path, None, painted=False).marks)
        return {mark.layer for mark in marks if len(mark.points)}


def read_pieces(
    path: Path, units: Units, layer: str | None, file_units: FileUnits | None, painted: bool = False
) -> tuple[list[Points], Points, bool]:
    """Return the curves as drawn, the separate points, and whether all areas are outlined."""
    with reading(path), np.errstate(all="ignore"):  # NaN and infinity are refused later
        drawn = _read_file(path, layer, painted)
        marks = _readable(_on_layer(list(within_limits(drawn.marks)), layer), path)
    scale = scale_to(units, drawn.millimetres, file_units)
    curves = [mark.points * scale for mark in marks if mark.is_curve]
    points = [mark.points * scale for mark in marks if not mark.is_curve]
    return curves, np.concatenate([np.empty((0, 3)), *points]), drawn.is_outlined


def _read_file(path: Path, layer: str | None, painted: bool) -> Drawn:
    match path.suffix.lower():
        case ".3dm":
            from voxelife.geometry.cad.rhino import read_3dm

            return read_3dm(path, layer)
        case ".dxf":
            from voxelife.geometry.cad.dxf import read_dxf

            return read_dxf(path)
        case ".svg" | ".svgz" if painted:
            from voxelife.geometry.cad.svg_paint import read_painted_svg

            return read_painted_svg(path, layer)
        case ".svg" | ".svgz":
            from voxelife.geometry.cad.svg import read_svg

            return read_svg(path, layer)
        case _:
            raise InputError(f"curves come from files that end in {', '.join(SUFFIXES)}")


def _on_layer(marks: list[Mark], layer: str | None) -> list[Mark]:
    if not marks:
        raise InputError("it shows no curves or points")
    chosen = [mark for mark in marks if is_on_layer(mark.layer, layer)]
    if not chosen:
        raise no_such_layer(layer, {mark.layer for mark in marks})
    return chosen


def _readable(marks: list[Mark], path: Path) -> list[Mark]:
    """Return the curves and points, or else the outlines of fills. The rest gets a note."""
    has_curves = any(not mark.kind for mark in marks)
    used = [mark for mark in marks if len(mark.points) and not (has_curves and mark.kind)]
    kinds = sorted({mark.kind for mark in marks} - {mark.kind for mark in used})
    more = [f"and {len(kinds) - MAX_KINDS:,} more"] if len(kinds) > MAX_KINDS else []
    others = "; ".join([*kinds[:MAX_KINDS], *more])
    if not used:
        raise InputError(f"it shows no curves or points, only {others}")
    if others:
        note(f"not read from {path.name}: {others}")
    return used
