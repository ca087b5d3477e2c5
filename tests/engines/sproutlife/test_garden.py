"""SproutLife in a mask, an envelope or a loft, at any speed, and from drawn founders."""

from pathlib import Path

import ezdxf
import numpy as np
import pytest
import trimesh
from manifold3d import Manifold
from scipy import ndimage

import voxelife as vl
from voxelife.apps.studio.colonies import Colonies
from voxelife.apps.studio.colony_edits import as_column, as_evolution
from voxelife.engines.sproutlife.genomes import Genome
from voxelife.engines.sproutlife.region import region_of
from voxelife.engines.sproutlife.seed_types import SEED_TYPES
from voxelife.engines.sproutlife.wood import with_wood
from voxelife.pipeline.build import growth_of

AT = (100, 200, 10)
SHAPES = {
    "tree": Manifold.cylinder(30, 3, 3, 24) + Manifold.cylinder(30, 3, 18).translate((0, 0, 25)),
    "cone": Manifold.cylinder(60, 15, 0, 24),
    "ball": Manifold.cylinder(30, 2.5, 2.5, 24) + Manifold.sphere(16, 24).translate((0, 0, 40)),
    "box": Manifold.cube((30, 30, 50)),
    "leaning": Manifold.cylinder(50, 6).transform([[1, 0, 0.6, 0], [0, 1, 0, 0], [0, 0, 1, 0]]),
    "arch": Manifold.cube((30, 9, 40)) - Manifold.cube((14, 9, 25)).translate((8, 0, 0)),
}
PADS = [(100 + 14 * np.cos(turn), 200 + 14 * np.sin(turn)) for turn in np.arange(5) * 0.4 * np.pi]
LOFT = [{"height": 10, "plan": "foot.dxf"}, {"height": 60, "plan": "pads.dxf"}]
DISC = {"kind": "disc", "radius": 5}
TRUNKS = [(106, 207), (124, 210), (115, 224)]
GENOMES = Path(__file__).parents[2] / "samples" / "genomes.txt"


def draw(name, circles=(), radius=1, points=()):
    drawing = ezdxf.new(units=ezdxf.units.MM)
    for centre in circles:
        drawing.modelspace().add_circle(centre, radius)
    for point in points:
        drawing.modelspace().add_point(point)
    drawing.saveas(name)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("garden")
    for name, shape in SHAPES.items():
        mesh = shape.translate(AT).to_mesh()
        trimesh.Trimesh(mesh.vert_properties, mesh.tri_verts).export(folder / f"{name}.stl")
    draw(folder / "foot.dxf", [AT[:2]], 6)
    draw(folder / "pads.dxf", PADS, 3)
    draw(folder / "trunks.dxf", TRUNKS[:2], 1.5, TRUNKS[1:])  # the second is drawn both ways
    return folder


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


def recipe(random_seed=0, keys=None, **engine):
    plain = {"engine.kind": "sproutlife", "placement.cell": 1, "form.kind": "blocks"}
    plain |= {f"engine.{key}": value for key, value in engine.items()}
    return vl.Recipe.load(None, plain | {"random_seed": random_seed} | (keys or {}))


def grown(*arguments, **keys):
    """The stack, its cells and its region as arrays of one shape, and the report's figures."""
    growth = growth_of(recipe(*arguments, **keys))
    stack, region = growth.stack, region_of(growth.recipe.engine)
    inside = region.in_box_of(stack).window(np.zeros(3, int), stack.shape)
    return stack, stack.state > 0, inside, growth.attachments[0]


def positions(design, layer=None):
    table = design.model.tables["cells"]()
    points = np.column_stack([table["x"], table["y"], table["z"]])
    return points if layer is None else points[table["layer"] == layer]


def assert_descends_from_the_floor(stack, cells):
    assert (cells[1:] <= ndimage.binary_dilation(cells[:-1], np.ones((1, 3, 3)))).all()
    owners = np.unique(stack.cell_owners)
    assert owners.min() > 0
    while (parents := stack.parents[owners]).any():
        assert (parents < owners).all()
        owners = np.where(parents > 0, parents, owners)
    assert set(owners) <= set(stack.owner[0].ravel())


@pytest.mark.parametrize(
    ("random_seed", "shape", "seed_type"),
    [(n, [*SHAPES][n % 5], seed_type) for n, seed_type in enumerate(SEED_TYPES)],
)
def test_one_founder_fills_an_envelope_to_its_top(random_seed, shape, seed_type):
    stack, cells, inside, _ = grown(random_seed, envelope=f"{shape}.stl", seed_type=seed_type)
    assert (cells <= inside).all()
    assert cells.any(axis=(1, 2)).all()
    assert stack.pieces == 1
    assert_descends_from_the_floor(stack, cells)
    half = len(cells) // 2
    assert (ndimage.distance_transform_edt(~cells)[half:][inside[half:]] <= 7).mean() > 0.95


def test_without_cuttings_the_walls_only_kill():
    _, cells, inside, tending = grown(envelope="ball.stl", cuttings=False)
    assert (cells <= inside).all()
    assert (tending.cuttings, tending.grown_share) == (0, 1)
    assert not cells[-1].any()


def test_a_mask_acts_on_each_tick():
    _, cells, inside, _ = grown(mask=DISC, layers=12, cuttings=False)
    for z in range(1, 12):  # a lone organism follows Life until its first child
        around = ndimage.correlate(cells[z - 1] * 1, np.ones((3, 3), int), mode="constant")
        assert (cells[z] == ((around == 3) | (around == 4) & cells[z - 1]) & inside[z]).all()
    free = vl.SproutLife(layers=30).grow(0)
    clipped = np.hypot(*(free.cells[:, :0:-1] + free.origin).T) <= 5
    assert len(grown(mask=DISC, layers=30, cuttings=False)[0]) != clipped.sum()


def test_a_mask_that_is_never_touched_changes_nothing():
    free = vl.SproutLife(layers=70).grow(0)
    masked = vl.SproutLife(layers=70, mask=vl.DiscMask(radius=900)).grow(0).cropped()
    assert np.array_equal(masked.owner, free.owner)
    assert np.array_equal(masked.parents, free.parents)


def test_a_narrow_mask_keeps_its_line_alive_and_a_gap_fills_it():
    ring = {"kind": "ring", "radius": 12, "inner_radius": 8}
    _, thin, inside, _ = grown(mask=ring, layers=80)
    _, full, _, _ = grown(mask=ring, layers=80, gap=3)
    assert thin[-1].any()
    assert (thin | full <= inside).all()
    assert full.sum() > 3 * thin.sum()


@pytest.mark.parametrize("keys", [{}, {"speed": 3}, {"speed": "1/3"}, {"size": 60}])
def test_a_loft_arrives_at_every_pad(keys):
    stack, cells, inside, _ = grown(loft=LOFT, **keys)
    assert len(cells) == 50
    assert (cells <= inside).all()
    assert (cells[[0, -1]] == inside[[0, -1]]).all()
    assert ndimage.label(cells[-1])[1] == 5
    assert stack.pieces == 1
    assert_descends_from_the_floor(stack, cells)


@pytest.mark.parametrize("keys", [{}, {"size": 70}])
def test_a_loft_stands_where_it_was_drawn(keys):
    top = positions(vl.build(recipe(loft=LOFT, **keys)), 49)
    assert np.allclose(top[:, 2], 59.5)
    assert np.linalg.norm(top[:, None, :2] - PADS, axis=2).min(axis=1).max() < 3.01


def test_each_foot_gets_a_founder_with_the_keys_given():
    engine = growth_of(recipe(envelope="arch.stl", founders={"lifespan": 30})).recipe.engine
    assert [founder.lifespan for founder in engine.founders] == [30, 30]


def test_a_skin_stays_hollow():
    _, cells, inside, _ = grown(envelope={"file": "box.stl", "skin": 4})
    assert (cells <= inside).all()
    assert not cells[:, 6:-6, 6:-6].any()
    assert all(side.any() for side in (cells[-1, :3], cells[-1, -3:], cells[-1, :, :3]))


def test_a_crown_that_growth_cannot_reach_gets_a_note():
    design = vl.build(recipe(envelope={"file": "ball.stl", "skin": 1}))
    assert any("out of reach" in note for note in design.report.notes)


def test_a_battle_refuses_a_region_and_a_speed():
    for keys, words in (({"mask": DISC}, "plain board"), ({"speed": 2}, "no layers")):
        with pytest.raises(vl.InputError, match=words):
            vl.battle([GENOMES, GENOMES], engine=vl.SproutLife(**keys))


def test_a_colony_starts_on_the_floor():
    stack, cells, inside, _ = grown(envelope="tree.stl", genomes=GENOMES, organism="all")
    assert (cells <= inside).all()
    assert cells.any(axis=(1, 2)).all()
    assert len(stack.generations) == 54


def test_wood_thickens_the_trunk():
    bare, wooded = (grown(envelope="tree.stl", girth=girth)[1] for girth in (0, 2))
    assert (bare <= wooded).all()
    assert wooded[:20].sum(axis=(1, 2)).min() > 2 * bare[:20].sum(axis=(1, 2)).min()


def test_cuttings_inherit_the_genome():
    founder = {"lifespan": 21, "genes": [[9, 1, 1]]}
    colonies = Colonies(recipe(envelope="tree.stl", founders=founder))
    colonies.frame(50)
    assert {(one.genome.lifespan, one.genome.genes) for one in colonies.commonest(9)} == {
        (21, ((9, 1, 1),))
    }


@pytest.mark.parametrize("keys", [{"engine.founders": "trunks.dxf"}, {"seed": "trunks.dxf"}])
@pytest.mark.parametrize("more", [{"layers": 4}, {"envelope": "box.stl", "girth": 0, "size": 90}])
def test_founders_stand_where_they_were_drawn(keys, more):
    design = vl.build(recipe(keys=keys, **more))
    assert len(design.recipe.engine.founders) == 3
    distances = np.abs(positions(design, 0)[:, None, :2] - TRUNKS).max(axis=2)
    assert (distances < 1.51).sum(axis=0).tolist() == [5, 5, 5]
    assert not [note for note in design.report.notes if "no effect" in note]


@pytest.mark.parametrize(
    "keys",
    [
        {"engine.envelope": "box.stl", "seed.pattern": "trunks.dxf", "engine.speed": 2},
        {"engine.loft": LOFT},
        {"engine.mask": "pads.dxf", "engine.layers": 20},
        {"engine.founders": "trunks.dxf", "engine.layers": 9},
    ],
)
def test_the_resolved_recipe_needs_no_file(keys, tmp_path, monkeypatch):
    design = vl.build(recipe(keys=keys))
    monkeypatch.chdir(tmp_path)
    Path("saved.toml").write_text(design.recipe.to_toml())
    for again in map(vl.build, ("saved.toml", vl.Recipe.load("saved.toml", {"form": "blocks"}))):
        assert again.stack == design.stack
        assert np.allclose(positions(again), positions(design))


def test_a_base_lies_under_a_mask_and_may_be_wider():
    points = positions(vl.build(recipe(keys={"repair.base": True}, mask={**DISC, "radius": 2})))
    assert np.ptp(points[:, 0]) > 5


def test_repairs_keep_inside():
    points = positions(vl.build(recipe(keys={"repair.base": True}, envelope="cone.stl", speed=4)))
    radii = np.hypot(*(points - AT)[:, :2].T)
    assert (radii <= 15 - (points[:, 2] - AT[2]).clip(0) / 4).all()


@pytest.mark.parametrize(("speed", "ticks"), [(3, [0, 3, 6, 9]), ("2/3", [0, 0, 1, 2])])
def test_speed_picks_the_ticks(speed, ticks):
    every = vl.SproutLife(size=30, layers=10, from_tick=40).grow(0)
    stack = vl.SproutLife(size=30, layers=4, from_tick=40, speed=speed).grow(0)
    assert (stack.generations - 40).tolist() == ticks
    assert np.array_equal(stack.owner, every.owner[ticks])


def test_the_studio_shows_the_confined_board():
    given = recipe(envelope="tree.stl", girth=0)
    stack = vl.grow(given)
    shown = Colonies(given).frame(53).cells - stack.origin[::-1]
    assert len(shown) > 20
    assert stack.state[53][*shown.T].all()
    assert as_column(given, Genome(lifespan=30), "Boxhat").engine.envelope
    assert not as_evolution(given).engine.envelope


def test_an_evolution_keeps_its_speed_for_the_window(tmp_path):
    vl.evolve(recipe(speed=4, size=40, layers=9), 200, tmp_path)
    assert vl.grow(tmp_path / "window.toml").generations.tolist() == [*range(168, 201, 4)]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"engine.density": 0.3, "engine.mask": DISC}, "a smaller engine.gap"),
        ({"engine.from_tick": 5, "engine.mask": DISC}, "leave out engine.from_tick"),
        ({"engine.founders": {"origin": [40, 0]}, "engine.mask": DISC}, "no founder stands"),
        ({"seed": "glider"}, "only from a drawing"),
        ({"seed": "trunks.dxf", "engine.founders": "trunks.dxf"}, "leave one out"),
        ({"engine.loft": LOFT, "engine.layers": 9}, "leave engine.layers out"),
    ],
)
def test_refusals(keys, words):
    with pytest.raises(vl.InputError, match=words):
        vl.grow(recipe(keys=keys))


@pytest.mark.parametrize(
    "keys", [{"engine.mask": DISC}, {"engine.founders": "trunks.dxf"}, {"seed": "trunks.dxf"}]
)
def test_an_evolution_refuses_regions_and_drawings(keys, tmp_path):
    with pytest.raises(vl.InputError, match="plain board"):
        vl.evolve(recipe(keys=keys), 10, tmp_path)


def test_a_tiny_girth_adds_no_wood():
    post = np.pad(np.ones((9, 1, 1), bool), [(0, 0), (3, 3), (3, 3)])
    assert np.array_equal(with_wood(post, np.ones_like(post), 1e-200, has_ceiling=True), post)
