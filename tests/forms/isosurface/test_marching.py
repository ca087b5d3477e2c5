import runpy
from pathlib import Path

import numpy as np
import pytest
from skimage import measure

from voxelife.forms.isosurface.cases import TABLE_FILE, triangle_table
from voxelife.forms.isosurface.draft import draft_patches
from voxelife.forms.isosurface.marching import CLEARANCE, march, march_field
from voxelife.forms.isosurface.weld import weld, welded_slabs
from voxelife.geometry.meshes.validity import inspect_solid
from voxelife_exporters.model.mesh import Mesh

ONE_BRICK = np.zeros((1, 3), int)


def as_mesh(patch):
    surface = weld([patch])
    return Mesh(surface.points, surface.faces)


def test_it_matches_scikit_image_on_a_smooth_field():
    z, y, x = np.indices((30, 30, 30)) - 14.4
    torus = 4.3 - np.hypot(np.hypot(x, y) - 9, z)
    ours = as_mesh(march_field(torus[None], ONE_BRICK, 1))
    points, faces, *_ = measure.marching_cubes(torus, 0, gradient_direction="ascent")
    assert (len(ours.vertices), len(ours.faces)) == (len(points), len(faces))
    apart = np.linalg.norm(ours.vertices[:, None] - points, axis=2).min(axis=1)
    assert apart.max() <= CLEARANCE + 1e-4
    assert ours.volume() == pytest.approx(Mesh(points, faces).volume(), rel=0.01)


@pytest.mark.parametrize("extreme", [False, True])
def test_no_triangles_cross_wherever_the_points_slide(extreme):
    random = np.random.default_rng(1)
    inside = np.pad(random.random((50, 50, 50)) < 0.5, 1).astype(np.uint8)

    def crossing(inner, outer):
        shares = random.random(len(inner))
        return (shares.round() if extreme else shares).clip(CLEARANCE, 1 - CLEARANCE)

    verdict = inspect_solid(as_mesh(march(inside[None], crossing, ONE_BRICK, 1)))
    assert verdict.valid, verdict


def test_the_stored_table_is_the_one_that_the_rule_gives():
    script = runpy.run_path(str(Path(__file__).parents[3] / "scripts/marching_table.py"))
    assert TABLE_FILE.read_text("ascii") == script["table_text"]()


def test_no_triangle_has_a_side_in_a_wall_unless_the_surface_ends_there():
    counts, edges = triangle_table()
    for case in range(256):
        middles = (
            2 * edges[case, : counts[case], :, 1:]
            + np.eye(3, dtype=int)[edges[case, : counts[case], :, 0]]
        )
        sides = {(tuple(t[i - 1]), tuple(t[i])) for t in middles.tolist() for i in range(3)}
        for start, end in sides:
            in_wall = any(a == b != 1 for a, b in zip(start, end, strict=True))
            assert in_wall == ((end, start) not in sides)


def test_slabs_refer_only_to_points_that_came_before():
    cells = np.argwhere(np.random.default_rng(0).random((130, 64, 64)) < 0.1).astype(np.int32)
    slabs = list(welded_slabs(draft_patches(cells)))
    assert len(slabs) > 2
    for slab, count in zip(slabs, np.cumsum([len(s.points) for s in slabs]), strict=True):
        assert slab.faces.max() < count
