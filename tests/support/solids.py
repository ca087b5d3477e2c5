"""Building solids from arrays, and judging them without the code that made them."""

import numpy as np
import shapely
from hypothesis import strategies as st
from scipy import ndimage

import voxelife as vl
from soak.judge import Solid, read_corners
from support.file_readers import read_mesh
from voxelife.geometry.meshes.slicing import solid_of
from voxelife.geometry.meshes.validity import inspect_solid


def build_array(folder, state, **keys):
    """The design of a `[z, y, x]` array, with cells of size 1 and no repair unless asked."""
    np.savez(folder / "state.npz", state=state)
    defaults = {"engine.kind": "stack", "repair.floating": "keep", "placement.cell": 1}
    keys = {name.replace("__", "."): value for name, value in keys.items()}
    return vl.build(vl.Recipe.load(None, defaults | keys | {"engine.file": folder / "state.npz"}))


def reloaded(design, path):
    """The mesh as it comes back from a file, and the verdict on it."""
    design.save(path)
    mesh = read_mesh(path)
    return mesh, inspect_solid(mesh)


def centres(design):
    cells = design.model.tables["cells"]()
    return np.column_stack([cells["x"], cells["y"], cells["z"]])


def pieces_of(state):
    return ndimage.label(state, np.ones((3, 3, 3)))[1]


def voids_of(state):
    return ndimage.label(np.pad(state, 1) == 0)[1] - 1


def winding(mesh, points):
    """How many times the surface wraps each point: 1 inside a solid and 0 outside.

    It counts the faces above the point, those facing up as +1 and the others as −1.
    """
    corners = mesh.corners().astype(float)
    columns, which = np.unique(points[:, :2], axis=0, return_inverse=True)
    low, high = corners[:, :, :2].min(axis=1), corners[:, :, :2].max(axis=1)
    wraps = np.zeros(len(points), int)
    for x in np.unique(columns[:, 0]):
        strip = np.flatnonzero((low[:, 0] <= x + 1e-3) & (high[:, 0] >= x))
        for column in np.flatnonzero(columns[:, 0] == x):
            at = columns[column] + [1.37e-4, 0.61e-4]  # off every edge
            near = corners[strip[(low[strip, 1] <= at[1]) & (high[strip, 1] >= at[1])]]
            u, v = (np.roll(near[:, :, :2] - at, turn, axis=1) for turn in (-1, 1))
            areas = u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]
            hit = (areas > 0).all(axis=1) | (areas < 0).all(axis=1)
            heights = (areas[hit] * near[hit, :, 2]).sum(axis=1) / areas[hit].sum(axis=1)
            here = which == column
            wraps[here] = (heights > points[here, 2:]) @ np.sign(areas[hit, 0]).astype(int)
    return wraps


@st.composite
def noise(draw, side=9):
    """A small volume, from nearly empty to nearly full, with at least one cell."""
    shape = [draw(st.integers(1, side)) for _ in range(3)]
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    state = random.random(shape) < draw(st.sampled_from([0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9]))
    state.flat[random.integers(state.size)] = True
    return state


@st.composite
def life_stacks(draw):
    rule = draw(st.sampled_from(["B3/S23", "B36/S23", "B3678/S34678", "B3/S12345", "B2/S"]))
    engine = vl.Life(
        rule=rule, layers=12, size=12, boundary=draw(st.sampled_from(["dead", "wrap"]))
    )
    seed = vl.Seed(soup=vl.Soup(size=12))
    return vl.grow(vl.Recipe(seed=seed, engine=engine, random_seed=draw(st.integers(0, 999)))).state


def judged(design, path):
    design.save(path)
    solid = Solid(read_corners(path))
    assert solid.faults() == {}
    assert solid.pieces == design.report.pieces
    return solid


NOISE = np.random.default_rng(0).random((9, 4, 4)) < 0.4


def clearance(mesh, axis=2, centre=(0, 0)):
    """The distance from a line along `axis` to the mesh."""
    shadows = shapely.linestrings(np.delete(mesh.corners()[:, [0, 1, 2, 0]], axis, axis=2))
    return shapely.distance(shadows, shapely.Point(centre)).min()


def flooded(mesh, step):
    """The volume of water that stays in the mesh when it is lifted out of a bath."""
    solid, (low, high) = solid_of(mesh.vertices, mesh.faces, "it"), mesh.bounds()
    x, y = np.meshgrid(*(np.arange(low[n] - 1.3 * step, high[n] + 2 * step, step) for n in (0, 1)))
    air = []
    for z in [low[2] - 1, *np.arange(low[2] + step / 2, high[2], step)]:
        loops = map(shapely.Polygon, solid.slice(z).to_polygons())
        air.append(sum((shapely.contains_xy(loop, x, y) for loop in loops), 0 * x) % 2 == 0)
    air = np.array(air)
    pools, _ = ndimage.label(air[:-1])  # filled to just under the top
    is_open = np.isin(pools, pools[-1][air[-1] & air[-2]]) & air[:-1]
    return np.count_nonzero(is_open & (pools != pools[0, 0, 0])) * step**3
