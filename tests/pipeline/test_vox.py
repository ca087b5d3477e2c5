"""MagicaVoxel files as an export, and wherever cells can come from."""

import struct

import numpy as np
import pytest
import trimesh

import voxelife as vl
from vox_bytes import ARMS, COLOURS, model, palette, vox
from voxelife.apps.studio.opening import open_uploads
from voxelife.apps.studio.uploads import Upload
from voxelife.core.notes import NoteWarning
from voxelife.explore.fit.reading import read_target

KEEP = {"form.kind": "blocks", "repair.floating": "keep"}
FILL = {"engine.rule": "B12345678/S012345678", "seed.pattern": "o!"}


@pytest.fixture(autouse=True)
def arms(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "arms.vox").write_bytes(vox(model(ARMS), palette(*COLOURS)))


def build(keys, path=None, **more):
    return vl.build(vl.Recipe.load(path, keys), **more)


def colours_of(stack):
    return (stack.values["argb"][:, None] >> [16, 8, 0] & 255).astype(int)


def models_in(data):
    """Each model's size and its voxels, read with none of voxelife's code."""
    at, found = 20, []
    while at < len(data):
        name, length, _ = struct.unpack_from("<4sii", data, at)
        if name == b"SIZE":
            size = struct.unpack_from("<3i", data, at + 12)
        if name == b"XYZI":
            found.append((size, np.frombuffer(data, "u1", length - 4, at + 16).reshape(-1, 4)))
        at += 12 + length
    return found


def random_stack(seed, colours):
    chance = np.random.default_rng(seed)
    shape = chance.permutation([chance.choice([3, 256, 257, 600]), chance.choice([1, 4, 300]), 3])
    state = np.zeros(shape, bool)
    state[0, 0, 0] = state[-1, -1, -1] = True
    state.flat[chance.integers(state.size, size=900)] = True
    stack = vl.Stack.from_array(state)
    choices = chance.integers(0xFF000000, 1 << 32, colours)
    return stack.with_values(argb=np.resize(choices, len(stack)))


@pytest.mark.parametrize("seed", range(12))
def test_out_then_in_gives_the_same_cells_and_colours(seed):
    stack = random_stack(seed, [1, 7, 255][seed % 3])
    (path,) = build(KEEP, stack=stack).save("a.vox")
    back = vl.load_stack(path)
    assert np.array_equal(back.cells, stack.cells)
    assert np.array_equal(back.values["argb"], stack.values["argb"])
    sizes = [size for size, _ in models_in(path.read_bytes())]
    assert np.max(sizes) <= 256 and (len(sizes) > 1) == (max(stack.shape) > 256)


def test_more_than_255_colours_become_near_ones():
    design = build(
        KEEP
        | {
            "seed.pattern": "block",
            "engine.layers": 600,
            "colour.palette": ["#f00", "#0f0", "#00f"],
        }
    )
    wanted = design.model.cells().colours
    back = colours_of(vl.load_stack(*design.save("a.vox")))
    assert len(np.unique(wanted, axis=0)) > 255 and np.abs(back - wanted).max() <= 4


def test_voxels_lie_as_the_model_s_cells_do_with_their_repairs():
    design = build({"engine.layers": 9, "placement.cell": 1, "repair.base": True, "form": "blocks"})
    ((_, voxels),) = models_in(design.save("a.vox")[0].read_bytes())
    table = design.model.tables["cells"]()
    centres = np.column_stack([table[axis] for axis in "xyz"])
    assert np.array_equal(voxels[:, :3], centres - centres.min(axis=0))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"placement.twist": 30}, "bend, twist or taper"),
        ({"placement.kind": "ring"}, "bend, twist or taper"),
        ({"placement.cell": [2, 2, 5]}, "2 × 2 × 5"),
        ({"engine.rule": "B2/S34H"}, "hexagonal"),
        ({"form.kind": "truss", "repair.base": True}, "base is not made of cells"),
    ],
)
def test_what_the_file_cannot_hold_is_said(keys, words):
    design = build({"engine.layers": 16, "seed.pattern": "block", "form.kind": "blocks"} | keys)
    with pytest.warns(NoteWarning, match=words):
        design.save("a.vox")
    assert words in design.notes_for("a.vox")[0] and not design.notes_for("a.glb")
    assert len(vl.load_stack("a.vox")) == design.report.cells


def test_a_building_s_cells_have_the_colours_of_their_uses():
    site = {"site.outline": [[0, 0], [30, 0], [30, 24], [0, 24]], "form.windows": False}
    design = build({"engine.kind": "housing"} | site)
    colours = {tuple(colour) for colour in design.model.cells().colours.tolist()}
    cores = next(layer for layer in design.model.layers if layer.name == "cores")
    assert cores.colour in colours and len(colours) > 2


@pytest.mark.parametrize("way", ["file", "key", "argument", "studio", "saved"])
def test_a_stack_s_colours_show_by_default(way, tmp_path):
    blocks = {"form.kind": "blocks"}
    if way == "key":
        design = build(blocks | {"engine.kind": "stack", "engine.file": "arms.vox"})
    elif way == "argument":
        design = build(blocks, stack="arms.vox")
    elif way == "studio":
        upload = Upload("arms.vox", (tmp_path / "arms.vox").read_bytes())
        design = vl.build(open_uploads(vl.Recipe(), [upload]).with_keys(blocks))
    else:
        design = build(
            blocks, "arms.vox" if way == "file" else build({}, "arms.vox").save("a.toml")[0]
        )
    design.save("a.ply", "a.vox")
    mesh = trimesh.load("a.ply", process=False)
    ends = mesh.visual.vertex_colors[mesh.vertices.argmax(axis=0), :3]
    assert ends.tolist() == [list(colour) for colour in COLOURS[:3]]
    assert np.array_equal(vl.load_stack("a.vox").array("argb"), design.stack.array("argb"))
    assert not design.report.notes


def test_a_chosen_palette_replaces_a_stack_s_colours():
    assert build({"colour.palette": "reef"}, "arms.vox").recipe.colour.by == "layer"
    both = build({"colour.palette": "plaster", "colour.by": "cell"}, "arms.vox")
    assert both.report.notes == ("colour.palette has no effect, because colour.by is cell",)
    with pytest.raises(vl.InputError, match="needs cells with colours"):
        build({"colour.by": "cell", "engine.layers": 2})


def test_added_cells_take_the_nearest_colour(tmp_path):
    (tmp_path / "gap.vox").write_bytes(vox(model([(0, 0, 0, 216), (0, 0, 3, 255)])))
    colours = build({"form.kind": "blocks"}, "gap.vox").model.cells().colours
    assert colours.tolist() == [[238, 0, 0]] * 2 + [[17, 17, 17]] * 2


def test_a_seed_is_3d_unless_it_has_one_layer(tmp_path):
    design = build(
        {"seed.pattern": "arms.vox", "engine.kind": "life3d", "engine.generations": 0} | KEEP
    )
    assert np.array_equal(design.stack.state, vl.load_stack("arms.vox").state > 0)
    glider = [(1, 2, 5, 9), (2, 1, 5, 9), (0, 0, 5, 3), (1, 0, 5, 3), (2, 0, 5, 3)]
    (tmp_path / "flat.vox").write_bytes(vox(model(glider)))
    one, other = (vl.grow(vl.Recipe(seed={"pattern": p})) for p in ("flat.vox", "bo$2bo$3o!"))
    assert one == other


@pytest.mark.parametrize("rule", ["B12345678/S012345678", "B123456/S0123456H"])
def test_growth_fills_an_envelope_s_voxels_and_no_others(tmp_path, rule):
    steps = [(x, y, z, 1) for x in range(5) for y in range(4) for z in range(12) if z < 12 - x * y]
    (tmp_path / "steps.vox").write_bytes(vox(model(steps)))
    keys = FILL | KEEP | {"engine.rule": rule, "engine.envelope": "steps.vox"}
    design = build(keys | {"engine.envelope": {"file": "steps.vox", "margin": 2}})
    sites = design.model.cells().sites
    grown = {tuple(site) for site in (sites - sites.min(axis=0)).tolist()}
    assert {site for site in grown if site[2] > 4} == {s[:3] for s in steps if s[2] > 4}
    assert "margin has no effect" in design.report.notes[0]
    assert vl.build(*design.save("a.toml")).stack == design.stack


def test_an_envelope_is_centred_on_a_drawn_mask(tmp_path):
    (tmp_path / "box.vox").write_bytes(vox(model([(*site, 1) for site in np.ndindex(4, 2, 6)])))
    (tmp_path / "plot.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="90mm" height="90mm" viewBox="0 0 90 90">'
        '<rect x="40" y="20" width="20" height="20"/></svg>'
    )
    keys = FILL | KEEP | {"engine.mask": "plot.svg", "placement.cell": 2, "engine.layers": 12}
    inside, free = build(keys | {"engine.envelope": "box.vox"}), build(keys)
    middles = [one.model.bounds().mean(axis=0)[:2] + one.model.origin[:2] for one in (inside, free)]
    assert inside.transform.stack.shape[1:] == (2, 4) and np.allclose(*middles)


def test_a_fit_target_is_the_file_s_voxels(tmp_path):
    target = read_target(tmp_path / "arms.vox", None, None, None)
    assert np.array_equal(target.solid, vl.load_stack("arms.vox").state > 0)
