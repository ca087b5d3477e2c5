"""The exact border of a surface: a frame along its edges, which hides the steps of the cells."""

from dataclasses import replace

import numpy as np
import shapely
from manifold3d import Manifold, Mesh64
from numpy.typing import NDArray
from scipy.spatial import Delaunay
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry as Region

from voxelife.core.notes import note
from voxelife.forms.shape import Shape
from voxelife.geometry.meshes.booleans import as_solid, evaluated, to_valid_mesh
from voxelife.geometry.meshes.colouring import colour_by_nearest
from voxelife.geometry.meshes.half_edges import HalfEdgeMesh
from voxelife.geometry.meshes.shells import label_shells, select_vertices, shell_volumes
from voxelife.geometry.placement.surface_grid import OVERHANG, SurfaceGrid
from voxelife.geometry.placement.transform import Points
from voxelife_exporters.model.mesh import Mesh, bounding_box
from voxelife_exporters.runtime.progress import task

# In cells: the frame's width, how far it stands proud, and how far past the edge the form is cut.
# If rounding pinches the solid, or the cut reaches across a slit, the next is tried.
SIZES = (1.43, 0.13, 2.0), (1.38, 0.21, 1.1)
CUT_BACK = 0.29  # to a line that lies within the frame, so that no faces coincide
NUDGE = 0.0031, 0.0073  # off the lines of symmetry, where corners would meet edges of the form
SEGMENT = 0.7
CRUMB = 0.1  # of a cell's volume
MOST_TRIANGLES = 3_000_000
STEPPED = "the border follows the steps of the cells, because {}"


def with_border(shape: Shape, grid: SurfaceGrid, centres: Points) -> Shape:
    """Return a solid shape cut to the surface's outline, and joined to a frame along it."""
    first, *others = shape.layers
    form = first.content
    assert isinstance(form, Mesh)
    if len(form.faces) > MOST_TRIANGLES:
        note(STEPPED.format(f"the form has over {MOST_TRIANGLES:,} triangles"))
        return shape
    half, row = grid.thickness / 2, grid.cell[1]
    # The cut must clear a swollen form, unless the bend leaves no room for that.
    clearance = OVERHANG if grid.tightest[0] > 0.3 else 1.5
    with task("Adding the border"):
        solid, finest = as_solid(form), min(grid.cell) / 500
        for width, proud, past in SIZES:
            beyond = _band(grid, -past, CUT_BACK, half + clearance * row)
            frame = _band(grid, 0, width, half + proud * row)
            whole = evaluated(solid - beyond + frame)
            if not whole.is_empty() and (valid := to_valid_mesh(whole, finest)):
                break
        else:
            note(STEPPED.format("an exact one gave no valid solid"))
            return shape
    mesh, pieces = _without_crumbs(valid[0], centres, float(np.prod(grid.cell)))
    mesh = colour_by_nearest(replace(mesh, is_curved=True), form.vertices, form.colours)
    return replace(shape, layers=(replace(first, content=mesh), *others), pieces=pieces)


def _without_crumbs(mesh: Mesh, centres: Points, cell_volume: float) -> tuple[Mesh, int]:
    """Drop the small bodies around no cell's centre, which the cut leaves of a swollen form."""
    shells = label_shells(len(mesh.vertices), mesh.faces)
    kept = shell_volumes(mesh, shells) >= CRUMB * cell_volume
    for shell in np.flatnonzero(~kept):
        low, high = bounding_box(mesh.vertices[shells == shell])
        kept[shell] = ((centres >= low) & (centres <= high)).all(axis=1).any()
    vertices, faces = select_vertices(mesh.vertices, mesh.faces, kept[shells])
    return replace(mesh, vertices=vertices, faces=faces), int(kept.sum())


def _band(grid: SurfaceGrid, start: float, end: float, depth: float) -> Manifold:
    """Return the solid from `start` to `end` cells inside the outline, and `depth` to each side."""
    outer, inner = (grid.outline.buffer(-inset, join_style="mitre") for inset in (start, end))
    inner = translate(inner, *NUDGE)
    band = shapely.segmentize(outer.difference(inner), SEGMENT)
    seam = _seam(band, grid) if grid.chart.is_tube else None
    if seam is not None:
        band = band.intersection(shapely.box(seam, -9, seam + grid.columns, grid.layers + 9))
    # The constrained triangulation leaves long slivers, which would cut across a curve. With
    # points this close, a plain one follows the edges too. Shapely's can fail on straight rows.
    dots = np.unique(shapely.get_coordinates(band), axis=0)
    triangles = np.asarray(shapely.polygons(dots[Delaunay(dots).simplices]))
    shapely.prepare(band)
    is_inside = shapely.contains(band, shapely.centroid(triangles))
    triangles = triangles[is_inside & (shapely.area(triangles) > 1e-6)]
    corners = shapely.get_coordinates(shapely.orient_polygons(triangles)).reshape(-1, 4, 2)[:, :3]
    places, faces = np.unique(corners.reshape(-1, 2), axis=0, return_inverse=True)
    if seam is not None:
        faces = _merged_at_seam(places, seam, seam + grid.columns)[faces]
    front = HalfEdgeMesh(places, faces.reshape(-1, 3).astype(np.int32), faces[::3])
    a, b, back = front.tails[front.uses == 1], front.heads[front.uses == 1], len(places)
    walls = np.c_[b, a, a + back], np.c_[b, a + back, b + back]
    whole = np.vstack([front.faces, front.faces[:, ::-1] + back, *walls])
    points = np.vstack([grid.points(places, -depth), grid.points(places, depth)])
    return Manifold(Mesh64(np.ascontiguousarray(points), whole.astype(np.uint64, order="C")))


def _seam(band: Region, grid: SurfaceGrid) -> float:
    """Return a column at which to cut a tube's band, where that meets little of it."""
    columns = (np.linspace(-0.25, 0.25, 16) * grid.columns + 0.0137).tolist()
    cuts = [shapely.LineString([(x, -9), (x, grid.layers + 9)]) for x in columns]
    return float(columns[shapely.length(shapely.intersection(band, cuts)).argmin()])


def _merged_at_seam(places: Points, left: float, right: float) -> NDArray[np.intp]:
    """Return new numbers for sorted places, which make those on the right the same as the left."""
    numbers = np.arange(len(places))
    first, last = (np.flatnonzero(places[:, 0] == x) for x in (left, right))
    if len(first) == len(last):
        numbers[last] = first
    return numbers
