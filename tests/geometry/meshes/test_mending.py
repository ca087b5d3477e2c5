"""Damaged solids give the same cells as clean ones."""

from itertools import pairwise

import numpy as np
import pytest
from manifold3d import Manifold

from voxelife.core.errors import InputError
from voxelife.core.notes import collecting_notes
from voxelife.geometry.meshes.fusing import fused
from voxelife.geometry.meshes.mending import Triangles, mended
from voxelife.geometry.meshes.merging import merged_by_position
from voxelife.geometry.meshes.validity import inspect_solid
from voxelife.geometry.meshes.voxelise import clear_of_surface, voxelise

SHAPE = 12, 14, 14
OFFSET = np.array([0.31, 0.43, -0.5])  # keeps walls off the grid's points
POINTS = np.moveaxis(np.indices(SHAPE), 0, -1)[..., ::-1].reshape(-1, 3).astype(float)


def box(low, high):
    return Manifold.cube(np.subtract(high, low).tolist()).translate(low)


def corners_of(solid):
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties)[np.array(mesh.tri_verts), :3]


def cubes(cells, side=4):
    return [box(cell * side, (cell + 1) * side) for cell in np.argwhere(cells)]


def wedges():
    """Two halves of a block, which touch along a sloping face."""
    halves = box((0, 0, 0), (12, 12, 10)).split_by_plane((0.6, 0.48, 0.64), 9)
    return [halves[0], halves[1].refine(2)]


BLOCK = box((0, 0, 0), (12, 12, 10))
SOLIDS = {
    "box": [BLOCK],
    "ball": [Manifold.sphere(5, 24).translate((6, 6, 5))],
    "cone": [Manifold.cylinder(10, 6, 1, 20).translate((6, 6, 0))],
    "courtyard": [BLOCK - box((4, 4, -1), (8, 8, 11))],
    "hollow": [BLOCK - box((3, 3, 3), (9, 9, 7))],
    "apart": [box((0, 0, 0), (5, 12, 10)), box((7, 0, 0), (12, 12, 6))],
    "overlapping": [box((0, 0, 0), (8, 8, 6)), box((3, 4, 0), (12, 12, 10))],
    "ell": [box((0, 0, 0), (12, 5, 8)), box((0, 0, 0), (5, 12, 8))],
    "stacked": [box((0, 0, 0), (12, 12, 4.5)), box((0, 0, 4.5), (12, 12, 10)).refine(3)],
    "podium": [box((0, 0, 0), (12, 12, 4)), box((2, 2, 4), (10, 10, 10))],
    "one footprint": [BLOCK.trim_by_plane((-1, 0, -2), -20), BLOCK.trim_by_plane((0, -1, -2), -20)],
    "terrace": cubes(np.ones((3, 1, 1))),
    "cubes": cubes(np.ones((3, 3, 2))),
    "wedges": wedges(),
}
LIGHT_WELL = cubes(np.arange(27).reshape(3, 3, 3) // 3 != 4)


def flip(share):
    def damage(parts, rng):
        return [np.where(rng.random((len(p), 1, 1)) < share, p[:, ::-1], p) for p in parts]

    return damage


def flip_a_shell(parts, rng):
    chosen = rng.integers(len(parts))
    return [part[:, ::-1] if number == chosen else part for number, part in enumerate(parts)]


def t_junctions(parts, rng):
    def split(a, b, c):
        stops = [a, *(a + (b - a) * t for t in np.sort(rng.uniform(0.1, 0.9, 3))), b]
        return [[start, end, c] for start, end in pairwise(stops)]

    return [
        np.array([new for old in part for new in (split(*old) if rng.random() < 0.3 else [old])])
        for part in parts
    ]


def a_hole(parts, rng):
    return [np.delete(parts[0], rng.integers(len(parts[0])), axis=0), *parts[1:]]


def no_bottom(parts, rng):
    return [part[np.abs(part[..., 2]).max(axis=1) > 1e-9] for part in parts]


def noise(size):
    return lambda parts, rng: [part + rng.uniform(-size, size, part.shape) for part in parts]


def duplicates(parts, rng):
    return [np.r_[part, part[rng.random(len(part)) < 0.2]] for part in parts]


def two_sided(parts, rng):
    return [np.r_[part, part[:, ::-1]] for part in parts]


def degenerate(parts, rng):
    a, b, _ = parts[0][rng.integers(len(parts[0]))]
    return [*parts, np.array([[a, a, b], [a, (a + b) / 2, b], [a + 50, a + 50, a + 50]])]


def sheet(heights):
    x, y = np.meshgrid(*[np.linspace(-30, 42, len(heights))] * 2)
    grid = np.dstack([x, y, heights])
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def ground(parts, rng):
    return [*parts, sheet(np.zeros((rng.choice([2, 7]),) * 2))]  # the finer shares edges


def terrain(parts, rng):
    return [*parts, sheet(rng.uniform(-3, 1, (8, 8)))]


DAMAGE = {
    "few flipped": [flip(0.1)],
    "half flipped": [flip(0.5)],
    "shell flipped": [flip_a_shell],
    "t-junctions": [t_junctions],
    "hole": [a_hole],
    "no bottom": [no_bottom],
    "one bottom missing": [lambda parts, rng: [*no_bottom(parts[:1], rng), *parts[1:]]],
    "noise": [noise(3e-16)],
    "cracks": [noise(1e-5)],
    "duplicates": [duplicates],
    "two-sided": [two_sided],
    "degenerate": [degenerate],
    "ground": [ground],
    "terrain": [terrain],
    "no bottom on ground": [no_bottom, ground],
    "several": [a_hole, t_junctions, duplicates, flip(0.1), terrain, noise(3e-16)],
}


def damaged(name, damage, seed):
    rng, parts = np.random.default_rng(seed), list(map(corners_of, SOLIDS[name]))
    for step in DAMAGE[damage]:
        parts = step(parts, rng)
    return Triangles(rng.permutation(np.concatenate(parts)), "it")


def cells(triangles, margin=0):
    solid = mended(triangles)
    vertices = solid.vertices + OFFSET
    inside = voxelise(vertices, solid.faces, SHAPE)
    if margin:
        plan = POINTS[: SHAPE[1] * SHAPE[2], :2]
        inside &= clear_of_surface(vertices, solid.faces, plan, SHAPE[0], margin).reshape(SHAPE)
    return inside


def union(name):
    return BLOCK if name == "wedges" else sum(SOLIDS[name], Manifold())


def assert_same_cells(name, damage, seed):
    whole, triangles = union(name), damaged(name, damage, seed)
    expected = np.reshape(whole.winding_number(POINTS - OFFSET), SHAPE) > 0
    assert np.array_equal(cells(triangles), expected)
    assert np.array_equal(cells(triangles, 1), cells(Triangles(corners_of(whole), "it"), 1))
    vertices = mended(triangles).vertices
    assert np.allclose([*vertices.min(0), *vertices.max(0)], whole.bounding_box(), atol=1e-4)


def assert_valid_solid(name, damage, seed):
    mesh, whole = fused(damaged(name, damage, seed)), union(name)
    verdict = inspect_solid(merged_by_position(mesh.corners().reshape(-1, 3)))
    side = np.ptp(np.reshape(whole.bounding_box(), (2, 3)), axis=0).max()
    assert verdict.valid
    assert verdict.volume * side**3 == pytest.approx(whole.volume(), rel=0.005)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", SOLIDS)
def test_a_damaged_solid_has_the_cells_of_the_clean_one(name, damage):
    assert_same_cells(name, damage, seed=0)


@pytest.mark.parametrize("damage", ["half flipped", "no bottom on ground", "several"])
@pytest.mark.parametrize("name", SOLIDS)
def test_a_damaged_solid_becomes_a_valid_one(name, damage):
    assert_valid_solid(name, damage, seed=0)


def test_a_hull_with_no_volume_is_no_error():
    assert_same_cells("stacked", "several", seed=21)


def notes_on(corners, objects=()):
    with collecting_notes() as notes:
        mended(Triangles(np.concatenate(corners), "a.stl", objects))
    return notes


@pytest.mark.parametrize("name", sorted(SOLIDS.keys() - {"one footprint"}))  # that repeats faces
def test_a_clean_solid_gets_no_note(name):
    assert notes_on(list(map(corners_of, SOLIDS[name]))) == []


def test_notes_and_refusals_name_the_object_and_the_place():
    tower, flat = no_bottom([corners_of(BLOCK)], None)[0], sheet(np.zeros((2, 2)))
    assert notes_on([flat, tower], (("Ground", 2), ("Tower", 10))) == [
        "a.stl was mended: filled 1 hole in Tower, from (0, 0, 0) to (12, 12, 0)",
        "a.stl: left out 1 open surface in Ground, from (-30, -30, 0) to (42, 42, 0)",
    ]
    with pytest.raises(InputError, match=r"a.stl holds no closed solid, .* in Ground, from \(-30"):
        notes_on([flat], (("Ground", 2),))
    with pytest.raises(InputError, match="only faces with no area"):
        notes_on([np.ones((2, 3, 3))])


def test_a_ground_sheet_that_is_joined_to_the_walls_is_left_out():
    whole = corners_of(BLOCK + box((-30, -30, -1), (40, 40, 0)))
    triangles = Triangles(whole[whole[..., 2].min(axis=1) >= 0], "it")
    assert np.ptp(mended(triangles).vertices, axis=0).tolist() == [12, 12, 10]
    assert cells(triangles).sum() == 12 * 12 * 10


def test_a_solid_in_a_solid_is_no_cavity_unless_it_faces_the_other_way():
    outer, inner = corners_of(BLOCK), corners_of(box((3, 3, 3), (9, 9, 7)))
    core = corners_of(box((5, 5, 4), (7, 7, 6)))
    for parts, count in ([outer, inner], 1440), ([outer, inner[:, ::-1], core], 1440 - 144 + 8):
        for way in 1, -1:
            assert cells(Triangles(np.concatenate(parts)[:, ::way], "it")).sum() == count


def test_a_void_among_touching_solids_is_kept_and_no_other_is_made():
    for missing, count in (13, 26), (None, 27):
        parts = list(map(corners_of, cubes(np.arange(27).reshape(3, 3, 3) != missing)))
        assert cells(Triangles(np.concatenate(parts), "it")).sum() == count * 4**3


def test_a_wide_ground_sheet_does_not_widen_the_tolerances():
    ball = damaged("ball", "t-junctions", 0)
    both = Triangles(np.r_[ball.corners, 300 * sheet(np.zeros((2, 2)))], "it")
    assert np.array_equal(cells(both), cells(ball))


def test_a_low_building_may_have_an_uneven_foot():
    corners = no_bottom([corners_of(box((0, 0, 0), (12, 12, 1)))], None)[0]
    corners[(corners == 0).all(axis=2), 2] = -0.2
    assert cells(Triangles(corners, "it")).sum() == 12 * 12


def test_the_margin_ignores_a_hairline_between_solids():
    for low in (6 + 1e-5, 0, 0), (0, 0, 4.5 + 1e-5):
        high = np.where(low, np.subtract(low, 2e-5), (12, 12, 10))
        parts = corners_of(box((0, 0, 0), high)), corners_of(box(low, (12, 12, 10)))
        expected = cells(Triangles(corners_of(BLOCK), "it"), 1)
        assert np.array_equal(cells(Triangles(np.concatenate(parts), "it"), 1), expected)


def test_cubes_that_meet_at_an_edge_become_one_valid_solid():
    corners = np.concatenate(list(map(corners_of, cubes(np.eye(2)[..., None]))))
    verdict = inspect_solid(
        merged_by_position(fused(Triangles(corners, "it")).corners().reshape(-1, 3))
    )
    assert verdict.valid and verdict.pieces == 1


@pytest.mark.parametrize("sides", [4, 32])
@pytest.mark.parametrize("has_ground", [False, True])
def test_a_shallow_roof_with_no_bottom_is_a_solid(sides, has_ground):
    roof = Manifold.cylinder(1, 6, 0, sides)
    parts = no_bottom([corners_of(roof)], None)
    solid = mended(
        Triangles(
            np.concatenate(ground(parts, np.random.default_rng(0)) if has_ground else parts), "it"
        )
    )
    assert np.linalg.det(solid.corners()).sum() / 6 == pytest.approx(roof.volume())


def test_terrain_alone_is_no_solid():
    with pytest.raises(InputError, match="no closed solid"):
        notes_on(terrain([], np.random.default_rng(0)))


def test_holes_among_shared_walls_lose_no_cube():
    assert_same_cells("cubes", "several", seed=1)


def test_a_ground_sheet_that_is_mostly_hidden_is_noted():
    (note,) = notes_on([corners_of(box((-29, -29, 0), (41, 41, 9))), sheet(np.zeros((2, 2)))])
    assert "left out 1 open surface" in note


def test_the_ground_does_not_hide_a_part_that_is_left_out():
    a, b, c, d = np.array([[20, 0, 1], [24, 0, 5], [24, 4, 1], [20, 4, 5]])
    fold = np.array([[a, b, c], [a, c, d]])
    assert notes_on([corners_of(BLOCK), sheet(np.zeros((2, 2))), fold]) == [
        "a.stl: left out 1 open surface from (-30, -30, 0) to (42, 42, 0)",
        "a.stl: could not close, and so left out, 1 open surface from (20, 0, 1) to (24, 4, 5)",
    ]


def without(name, *holes):
    """Return a solid's triangles, less the first one that has each set of corners."""
    corners = np.concatenate(list(map(corners_of, SOLIDS[name])))
    sets = [set(map(tuple, triangle)) for triangle in corners.tolist()]
    return np.delete(corners, [sets.index(hole) for hole in holes], axis=0)


def test_holes_in_inner_walls_do_not_cut_a_corner_off():
    corners = without(
        "cubes",
        {(8, 4, 8), (8, 4, 4), (8, 0, 4)},
        {(4, 4, 4), (4, 0, 4), (4, 4, 0)},
        {(12, 4, 4), (12, 0, 4), (12, 4, 0)},
        {(12, 4, 0), (12, 0, 0), (8, 4, 0)},
    )
    assert cells(Triangles(corners, "it")).sum() == 12 * 12 * 8
    assert "filled 2 holes" in notes_on([corners])[0]


@pytest.mark.parametrize("seed", range(6))
def test_a_missing_bottom_stays_level_beside_a_hole_in_a_wall(seed):
    (corners,) = no_bottom([corners_of(box((0, 0, 0), (12, 12, 10)).refine(4))], None)
    at_foot = np.flatnonzero((corners[..., 2] == 0).any(axis=1))
    holes = np.random.default_rng(seed).choice(at_foot, 3, replace=False)
    assert cells(Triangles(np.delete(corners, holes, axis=0), "it")).sum() == 12 * 12 * 10


def some_missing(parts, rng):
    count = sum(map(len, parts))
    gone = rng.choice(count, max(1, int(count * rng.uniform(0, 0.08))), replace=False)
    kept = np.split(
        ~np.isin(np.arange(count), gone), np.cumsum([len(part) for part in parts[:-1]], dtype=int)
    )
    return [part[rows] for part, rows in zip(parts, kept, strict=True)]


def damaged_at_random(seed):
    """Return a solid's name and its triangles, with several kinds of damage."""
    rng, name = np.random.default_rng(seed), list(SOLIDS)[seed % len(SOLIDS)]
    parts = list(map(corners_of, SOLIDS[name]))
    steps = a_hole, some_missing, no_bottom, t_junctions, duplicates, flip(0.1), flip_a_shell
    for step in *steps, ground, noise(1e-5):
        if rng.random() < (0.7 if step is some_missing else 0.3):
            parts = step(parts, rng)
    return name, Triangles(rng.permutation(np.concatenate(parts)), "it")


@pytest.mark.parametrize(
    "seed", [40, 166, 236, 740, 838, 3517, 3853, 10106, 10909, *range(5000, 5014)]
)
def test_a_solid_with_random_damage_has_the_cells_of_the_clean_one(seed):
    name, triangles = damaged_at_random(seed)
    expected = np.reshape(union(name).winding_number(POINTS - OFFSET), SHAPE) > 0
    assert np.array_equal(cells(triangles), expected)


@pytest.mark.parametrize(
    ("seeds", "cause"),
    [
        ((464, 699, 1132, 20201), r"has a hole from \(.*do not show what shape is missing"),
        ((594, 3410, 4124), r"too many holes to close: 1 open surface from \(0, 0, 0\)"),
    ],
)
def test_damage_that_hides_the_shape_is_refused(seeds, cause):
    for seed in seeds:
        with pytest.raises(InputError, match=cause):
            mended(damaged_at_random(seed)[1])


@pytest.mark.parametrize("damage", [no_bottom, some_missing])
def test_a_light_well_among_touching_solids_stays_open(damage):
    parts = damage(list(map(corners_of, LIGHT_WELL)), np.random.default_rng(0))
    assert cells(Triangles(np.concatenate(parts), "it")).sum() == 24 * 4**3


def test_a_missing_face_of_a_roof_is_filled_although_none_is_parallel_to_it():
    roof = Manifold.hull_points([(0, 0, 4), (12, 0, 4), (12, 12, 4), (0, 12, 4), (5, 7, 10)])
    walls, faces = corners_of(box((0, 0, 0), (12, 12, 4))), corners_of(roof)
    holed = np.delete(faces, faces[..., 2].max(axis=1).argmax(), axis=0)
    assert np.array_equal(*(cells(Triangles(np.r_[walls, x], "it")) for x in (holed, faces)))


def test_touching_buildings_may_have_uneven_feet():
    corners = np.concatenate(no_bottom(list(map(corners_of, SOLIDS["terrace"])), None))
    x, y, z = corners.transpose(2, 0, 1)
    z[z == 0] = -0.1 - np.sin(x + 2 * y)[z == 0] ** 2 / 3
    assert cells(Triangles(corners, "it")).sum() == 12 * 4 * 4


@pytest.mark.parametrize("seed", range(4))
def test_a_bumpy_solid_may_have_holes_of_several_faces(seed):
    rng, ball = np.random.default_rng(seed), Manifold.sphere(5, 64).to_mesh64()
    points = np.array(ball.vert_properties)[:, :3]
    points *= 1 + 0.1 * np.sin(points @ rng.normal(size=(3, 3))).prod(axis=1, keepdims=True)
    corners = points[np.array(ball.tri_verts)]
    gaps = np.linalg.norm(corners.mean(axis=1)[:, None] - rng.choice(points, 5), axis=2).min(axis=1)
    solid = mended(Triangles(corners[gaps > 1], "it"))
    assert np.linalg.det(solid.corners()).sum() == pytest.approx(
        np.linalg.det(corners).sum(), rel=0.01
    )
