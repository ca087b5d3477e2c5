"""Checks of a solid: whether it balances, needs supports, fits the bed and has thin parts."""

from dataclasses import replace
from itertools import combinations, pairwise, product

import numpy as np
from numpy.typing import NDArray

from voxelife.apps.studio.previews import MAX_SHOWN_TRIANGLES
from voxelife.apps.studio.verdicts.verdict import Fix, Highlights, Remedy, Verdict, resizing
from voxelife.core.limits import require_within
from voxelife.core.schema import value_at
from voxelife.core.wording import counted, lengths
from voxelife.fabrication.printability import unstable_pieces
from voxelife.fabrication.printer import fits_bed
from voxelife.geometry.meshes.necks import thinnest_neck
from voxelife.geometry.meshes.overhangs import mid_air_starts, on_bed, overhangs
from voxelife.geometry.meshes.shells import label_shells
from voxelife.geometry.placement.surface import Surface
from voxelife.pipeline.design import Design
from voxelife_exporters.model import MILLIMETRES
from voxelife_exporters.model.mesh import Mesh, cone_volumes

LARGEST_PRINT = 1000  # mm; a larger design counts as a building, unless its recipe names a printer
FEW_OVERHANGS = 0.01  # of the surface, which a support-free form stays under
PLUMB_LINES = 12
SCALES = (2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000, 10_000)
SPARE = 0.85  # of the bed; the rest is room for a base
SUPPORT_FREE = Remedy("It now has braces and a plate.", {"print.support_free": True})


def is_printed(design: Design) -> bool:
    """Return whether the whole design is meant for a 3D printer, at its true size."""
    recipe = design.recipe
    if not design.model.triangles or design.scheme or recipe.is_kit or recipe.print.scale:
        return False
    is_small = max(design.report.size) * MILLIMETRES[recipe.units] <= LARGEST_PRINT
    is_stock = bool(recipe.structure and recipe.structure.tubes) or recipe.form.is_plate
    return bool(recipe.print.bed or recipe.print.support_free) or (is_small and not is_stock)


def _has_print(design: Design) -> bool:
    """Return whether the design is printed, at its true size or as a scale model."""
    return is_printed(design) or bool(design.recipe.print.scale and design.model.triangles)


def check_balance(design: Design) -> Verdict | None:
    recipe = design.recipe
    is_mounted = recipe.form.is_plate or isinstance(recipe.placement, Surface)
    is_fixed = design.scheme or design.truss or is_mounted
    if not design.model.triangles or (is_fixed and not _has_print(design)):
        return None
    mesh = _solid(design)
    shells = label_shells(len(mesh.vertices), mesh.faces)
    floats, topples = unstable_pieces(mesh, shells)
    if not (floats.any() or topples.any()):
        detail = "Its centre of mass is over its feet. Its strength is not checked."
        return Verdict("good", "Stands", detail)

    piece_of_face, is_one = shells[mesh.faces[:, 0]], design.report.pieces == 1
    tipping = np.flatnonzero(topples)[:PLUMB_LINES]
    lines = [_plumb_line(Mesh(mesh.vertices, mesh.faces[piece_of_face == n])) for n in tipping]
    marks = Highlights(
        faces=() if is_one else mesh.corners()[(floats | topples)[piece_of_face]],
        bars=np.concatenate(lines) if lines else (),
        dots=[line[0, 0] for line in lines],
    )
    faults = {"hang in the air": floats.sum(), "tip over": topples.sum()}
    counts = (f"{counted(int(n), 'piece')} would {fault}" for fault, n in faults.items() if n)
    detail = "Its centre of mass, the dot, is not over the outline of its feet."
    base: dict[str, object] = {"repair.base": True}
    if floats.any():
        base["repair.floating"] = "link"
    changes = [Remedy("It now stands on a base.", base)]
    for margin in (3, 6, 12, 24):
        wide = base | {"repair.base_margin": recipe.repair.base_margin + margin}
        changes.append(Remedy("It now stands on a wide base.", wide))
    changes += [SUPPORT_FREE] * recipe.form.can_be_support_free
    # A base joins modules only where they touch it.
    is_loose = floats.any() and design.report.modules
    solid = Remedy("It is now one smooth solid, on a base.", base | {"form.kind": "smooth"})
    return Verdict(
        "bad",
        "Has loose pieces" if floats.any() else "Tips over",
        detail if is_one else f"{' and '.join(counts)}.",
        marks,
        (Fix("Make it one solid", [solid]) if is_loose else Fix("Add a base", changes),),
    )


def check_overhangs(design: Design) -> Verdict | None:
    if not _has_print(design):
        return None
    mesh, angle = _solid(design), design.recipe.print.overhang
    steep, starts = overhangs(mesh, angle), _lone_starts(design)
    share = f"{steep.share:.1%} of the surface leans past {angle:g}°"
    if steep.share < FEW_OVERHANGS and not len(starts):
        return Verdict("good", "Prints", f"It needs no supports: {share}.")
    detail = share + (f", with {counted(len(starts), 'start')} in mid-air." if len(starts) else ".")
    fixes: tuple[Fix, ...] = (Fix("Make it support-free", [SUPPORT_FREE]),)
    if design.recipe.print.support_free or not design.recipe.form.can_be_support_free:
        detail, fixes = f"{detail} Turn on supports in your slicer.", ()
    marks = Highlights(faces=mesh.vertices[mesh.faces[steep.faces]], dots=mesh.vertices[starts])
    return Verdict("warning", "Needs supports", detail, marks, fixes)


def check_bed(design: Design) -> Verdict | None:
    printer, units = design.recipe.print, design.recipe.units
    if not _has_print(design):
        return None
    width, depth, height = (side * (printer.scale or 1) for side in printer.bed_in(units))
    bed = width, depth, height
    sizes = f"It is {_printed(design, design.report.size)}, and the bed {_printed(design, bed)}."
    if fits_bed(_solid(design), bed):
        return Verdict("good", "Fits the bed", sizes)
    if is_in_parts(design):
        parts = counted(len(design.parts.separate_models(design.model)), "part")
        return Verdict("good", f"Fits the bed in {parts}", f"{sizes} Export has the parts.")
    scale = scale_to_bed(design)
    in_parts = {"print.bed": printer.bed_in(units), "print.fit_bed": False}
    cut = Remedy("Export now gives parts with pegs.", in_parts)
    shrink = resizing(design, "Shrink it to fit", [scale * spare for spare in (0.97, 0.9, 0.75)])
    if printer.scale:
        shrink = _rescaling("Shrink it to fit", usual_scales(design))
    low, high = design.model.bounds()
    corner = np.append((low + high)[:2] / 2 - np.divide(bed[:2], 2), low[2])
    corners = np.array(list(product((0, 1), repeat=3)))
    edges = [pair for pair in combinations(corners, 2) if abs(pair[0] - pair[1]).sum() == 1]
    marks = Highlights(bars=corner + np.multiply(edges, bed))
    fixes = (*shrink, Fix("Cut it into parts", [cut]))
    return Verdict("bad", "Too large for the bed", sizes, marks, fixes)


def scale_to_bed(design: Design) -> float:
    """Return the factor that makes the design just fit the bed."""
    size, bed = design.report.size, design.recipe.print.bed_in(design.recipe.units)
    return float(min(np.divide([*sorted(bed[:2]), bed[2]], [*sorted(size[:2]), size[2]])))


def usual_scales(design: Design) -> list[int]:
    """Return N for each usual scale 1:N at which the design fits the bed, largest model first."""
    return [scale for scale in SCALES if 1 / scale <= SPARE * scale_to_bed(design)]


def _rescaling(label: str, scales: list[int]) -> tuple[Fix, ...]:
    changes = [Remedy(f"The model is now at 1:{n}.", {"print.scale": n}) for n in scales[:3]]
    return (Fix(label, changes),) if changes else ()


def _printed(design: Design, sizes: tuple[float, ...]) -> str:
    """Return lengths of the design as they are in its print."""
    printer, units = design.recipe.print, design.recipe.units
    if not printer.scale:
        return lengths(sizes, units)
    return lengths(tuple(size * printer.millimetres_per(units) for size in sizes), "mm")


def is_in_parts(design: Design) -> bool:
    """Return whether the recipe accepts a design that is larger than its bed."""
    return bool(design.recipe.print.bed) and not design.recipe.print.fit_bed


def check_necks(design: Design) -> Verdict | None:
    recipe, report = design.recipe, design.report
    least = recipe.print.neck_in(recipe.units)
    # This takes seconds, and a plain form's necks are about half a cell wide.
    is_thinned = value_at(recipe, "form.thickness") not in (None, 1)
    is_slender = recipe.form.leaves_cells or design.truss or is_thinned
    is_fine = min(report.cell) < least * (8 if is_slender else 3)
    if not (_has_print(design) and is_fine):
        return None
    neck = thinnest_neck(_solid(design), report.volume, report.pieces)
    shown, units = neck, recipe.units
    if recipe.print.scale:
        factor, units = recipe.print.millimetres_per(units), "mm"
        shown = replace(neck, width=neck.width * factor, uncertainty=neck.uncertainty * factor)
    detail = f"Its thinnest neck is {shown.described(units)}."
    if neck.width + neck.uncertainty >= least:
        is_sure = neck.width >= least
        return Verdict("good", "Thick enough", detail) if is_sure else None
    scale = least / (neck.width or neck.uncertainty / 2)
    fixes = resizing(design, "Make it larger", [scale * spare for spare in (1.1, 1.5, 2.2)])
    if now := recipe.print.scale:
        fixes = _rescaling("Make it larger", [n for n in SCALES[::-1] if n <= now / scale])
    detail += f" A print needs {_printed(design, (least,))}."
    return Verdict("warning", "Has thin parts", detail, Highlights(dots=[neck.at]), fixes)


def _solid(design: Design) -> Mesh:
    advice = "lower the detail, or run voxelife check on the export"
    require_within(design.model.triangles, MAX_SHOWN_TRIANGLES, "triangles to check", advice)
    return design.solid


def _lone_starts(design: Design) -> list[int]:
    """Return the starts in mid-air, except small ones that touch lower material nearby."""
    from scipy.spatial import KDTree

    points, starts = design.solid.vertices, mid_air_starts(design.solid)
    if not len(starts):
        return []
    reach = min(design.recipe.print.neck_in(design.recipe.units), min(design.report.cell) / 2)
    around = KDTree(points, balanced_tree=False).query_ball_point(points[starts], reach)
    lowest = np.array([points[near, 2].min() for near in around])
    return list(starts[points[starts, 2] <= lowest])


def _plumb_line(piece: Mesh) -> NDArray[np.float64]:
    """Return the line from a piece's centre of mass to the ground, then its footprint's sides."""
    import shapely

    corners, apex = piece.corners(), piece.vertices[0]
    volumes = cone_volumes(corners, apex)
    centre = volumes @ (corners.sum(axis=1) + apex) / 4 / volumes.sum()
    used = np.unique(piece.faces)
    feet = piece.vertices[used[on_bed(piece)[used]]]
    ground = feet[:, 2].min()
    outline = shapely.get_coordinates(shapely.multipoints(feet[:, :2]).convex_hull)  # type: ignore[union-attr]
    ring = np.column_stack([outline, np.full(len(outline), ground)])
    return np.array([[centre, [*centre[:2], ground]], *pairwise(ring)])
