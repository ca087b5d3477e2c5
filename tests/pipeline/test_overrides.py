"""Dotted keys that reach into lists, and the short ways of writing a recipe."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import voxelife as vl
from voxelife.pipeline.overrides import parse_overrides
from voxelife.pipeline.recipe_file import parse_keys

BANDS = "engine.bands = [{ layers = 5 }, { layers = 7 }]"
SPROUT = 'engine.kind = "sproutlife"\n'


@pytest.fixture
def load(tmp_path):
    def loaded(text, *settings):
        (tmp_path / "recipe.toml").write_text(text, "utf-8")
        return vl.Recipe.load(tmp_path / "recipe.toml", parse_overrides(settings))

    return loaded


@pytest.mark.parametrize(
    "setting",
    [
        "engine.founders.lifespan=30",
        "engine.founders[0].lifespan=30",
        "Engine.Founders[0]={lifespan=30}",
        "engine.founders={lifespan=30}",
    ],
)
def test_a_founder_s_lifespan_can_be_set(load, setting):
    assert load(SPROUT, setting).engine.founders == (vl.Founder(lifespan=30),)


@pytest.mark.parametrize("founders", ["[{ angle = 1 }]", "{ angle = 1 }"])
def test_the_only_founder_keeps_its_other_keys(load, founders):
    recipe = load(f"{SPROUT}engine.founders = {founders}", "engine.founders.lifespan=30")
    assert recipe.engine.founders == (vl.Founder(angle=1, lifespan=30),)


def test_an_indexed_key_changes_one_item_of_a_file_s_or_a_recipe_s_list(load):
    expected = load(BANDS.replace("7", "7, speed = 3")).engine
    assert load(BANDS, "engine.bands[1].speed=3").engine == expected
    assert load(BANDS).with_keys({"engine.bands[1].speed": 3}).engine == expected
    assert len(load(BANDS, "engine.bands[2].speed=3").engine.bands) == 3


def test_an_index_reaches_into_short_forms_defaults_and_inner_lists(load):
    assert load("placement.cell = 2", "placement.cell[2]=5").placement.cell == (2, 2, 5)
    usual = load('engine = "commons"').engine.shared
    assert load('engine = "commons"', "engine.shared[1]=0.9").engine.shared == (usual[0], 0.9)
    recipe = load('form = "modules"', "form.shapes[1].scale[2]=0.5", "form.shapes=[cube,sphere]")
    shapes = [(one.name, one.scale) for one in recipe.form.shapes]
    assert shapes == [("cube", 1), ("sphere", (1, 1, 0.5))]
    genes = SPROUT + "engine.founders = [{ genes = [[1, 2, 3]] }]"
    assert load(genes, "engine.founders[0].genes[0][2]=9").engine.founders[0].genes == ((1, 2, 9),)


@given(st.permutations(range(3)))
def test_items_may_be_given_in_any_order(order):
    recipe = vl.Recipe().with_keys({f"placement.cell[{axis}]": axis + 1 for axis in order})
    assert recipe.placement.cell == (1, 2, 3)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("engine.bands.speed=2", "has 2 items; say which, as in engine.bands[0].speed"),
        ("engine.bands[3].speed=2", "no engine.bands[3]; the list runs from [0] to [1]"),
        ("engine.bands[-1].speed=2", "no engine.bands[-1]"),
    ],
)
def test_a_key_must_name_an_item(load, setting, message):
    with pytest.raises(vl.InputError) as refusal:
        load(BANDS, setting)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[cube,sphere]", ["cube", "sphere"]),
        ("[#f00, my part.obj , 'a,b', 2]", ["#f00", "my part.obj", "a,b", 2]),
        ("[{rule = B3/S23, speed=2}]", [{"rule": "B3/S23", "speed": 2}]),
        (r"[C:\in\a.obj]", [r"C:\in\a.obj"]),
        ("[draft] tower.rle", "[draft] tower.rle"),
    ],
)
def test_bare_words_in_a_list_are_strings(text, value):
    assert parse_overrides([f"key={text}"]) == {"key": value}


def test_a_word_for_a_section_is_its_kind_or_pattern(load, tmp_path):
    words = {"engine": "elementary", "form": "Blocks", "placement": "ring", "seed": "acorn"}
    for recipe in (
        load("\n".join(f'{key} = "{word}"' for key, word in words.items())),
        load("form.detail = 3", *(f"{key}={word}" for key, word in words.items())),
        vl.Recipe(**words),
    ):
        chosen = recipe.engine.kind, recipe.form.kind, recipe.placement.kind, recipe.seed.pattern
        assert chosen == ("elementary", "blocks", "ring", "acorn")
    assert load('form = "blocks"', "form.overlap=0.2").form.overlap == 0.2
    (tmp_path / "dot.rle").write_text("x = 2, y = 1\n2o!")
    assert len(load('seed = "dot.rle"').seed.load(0)) == 2


@pytest.mark.parametrize(
    "path",
    [r"C:\Users\me\g.rle", r"in\g.rle", r"C:\temp", r"in\new.rle", r"in\north.geojson", r"a\foo"],
)
def test_a_windows_path_is_told_to_take_single_quotes(load, path):
    for read in (load, parse_keys):
        with pytest.raises(vl.InputError, match="in single quotes"):
            read(f'[seed]\npattern = "{path}"\n')


def test_a_genome_file_is_a_recipe(tmp_path):
    path = tmp_path / "best.txt"
    path.write_bytes(b"SproutLife Genome\r\nV1\r\nSaved Organisms : 1\r\nlifespan : 30\r\n")
    engine = vl.Recipe.load(path, {"engine.layers": 9}).engine.resolved()
    assert (engine.layers, engine.founders[0].lifespan) == (9, 30)


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("units = \u201cmm\u201d", "straight quotes"),
        ("placement.cell = 2,5", "as 2.5"),
        ("placement.cell = .5", "0 before the point"),
        ("placement.cell = 5 mm", "no unit"),
        ("engine.rule = B3/S23", "text in quotes"),
        ("engine.rule = 23/3", "text in quotes"),
        ("engine.size = [3\uff0c4]", "full-width"),
        ("repair.base = True", "lower case"),
        (r"seed.pattern = C:\in\a.rle", "single quotes"),
        ("units: mm", "write = between"),
        ("```toml", "take that line out"),
        ("version = 1", "each key and each .section. once"),
        pytest.param("random_seed = " + "9" * 5000, "number too long", id="long"),
    ],
)
def test_a_slip_in_a_recipe_is_told_its_cure(load, line, cure):
    with pytest.raises(vl.InputError, match=cure):
        load(f"version = 1\n{line}\n")


def test_no_break_spaces_count_only_within_quotes():
    keys = parse_keys("[seed]\n\xa0pattern\xa0=\xa0'my\xa0gun.rle'")
    assert keys == {"seed": {"pattern": "my\xa0gun.rle"}}


def test_an_endless_key_is_refused():
    with pytest.raises(vl.InputError, match="characters in a key"):
        vl.Recipe.load(None, {"seed." * 2000: 1})


SHORTHANDS = [
    ("engine.envelope", "m.obj", "margin", 0, {"file": "m.obj"}),
    ("engine.mask", "m.dxf", "cad_layer", "a", {"kind": "polygon", "file": "m.dxf"}),
    ("engine.mask", "ring", "radius", 5, {"kind": "ring"}),
    ("engine", "life3d", "thickness", 2, {"kind": "life3d"}),
    ("form", "blocks", "overlap", 0.2, {"kind": "blocks"}),
    ("placement", "ring", "arc", 90, {"kind": "ring"}),
    ("seed", "acorn", "turn", 90, {"pattern": "acorn"}),
]


@pytest.mark.parametrize(("table", "word", "name", "value", "keys"), SHORTHANDS)
def test_a_word_for_a_table_is_kept_beside_its_other_keys(
    monkeypatch, tmp_path, table, word, name, value, keys
):
    monkeypatch.chdir(tmp_path)
    short, other = {table: word}, {f"{table}.{name}": value}
    whole = vl.Recipe.load(None, {table: keys | {name: value}})
    assert vl.Recipe.load(None, short | other) == whole == vl.Recipe.load(None, other | short)
    assert vl.Recipe.load(None, short).with_keys(other) == whole
    assert whole.with_keys(short) == whole
    (tmp_path / "r.toml").write_text(f'{table} = "{word}"')
    assert vl.Recipe.load("r.toml", other) == whole


def test_a_word_for_a_list_of_tables_is_kept_in_either_order():
    form, short, other = {"form": "modules"}, {"form.shapes": "cone"}, {"form.shapes.scale": 0.5}
    for keys in (short | other, other | short):
        (module,) = vl.Recipe.load(None, form | keys).form.shapes
        assert (module.shape, module.scale) == ("cone", 0.5)


def test_a_mask_of_another_kind_drops_the_old_keys():
    disc = vl.Recipe.load(None, {"engine.mask": {"kind": "disc", "radius": 5}})
    drawn = disc.with_keys({"engine.mask": "m.dxf"})
    assert drawn.engine.mask.file.name == "m.dxf"
    assert drawn.notes == [
        "engine.mask.radius has no effect, because engine.mask.kind is now polygon"
    ]


def test_options_are_kept_beside_a_dotted_key():
    recipe = vl.Recipe.load(None, {"form": vl.Trussed(reach=2), "form.solid": False})
    assert recipe.form == vl.Trussed(reach=2, solid=False)


def test_a_value_that_is_no_table_is_not_lost_under_a_dotted_key():
    with pytest.raises(vl.InputError, match=r"seed\.soup is 8, so it has no key density"):
        vl.Recipe.load(None, {"seed.soup": 8, "seed.soup.density": 0.5})


def test_nesting_has_a_limit(tmp_path):
    deep = "a." * 200 + "a = 1"
    (path := tmp_path / "deep.toml").write_text(deep)
    endless = {}
    endless["a"] = endless
    for source, keys in (
        (path, {}),
        (None, parse_overrides([f"engine={{{deep}}}"])),
        (None, {"engine": endless}),
    ):
        with pytest.raises(vl.InputError, match=r"nested .* limit of 100;"):
            vl.Recipe.load(source, keys)


def test_an_array_that_is_set_twice_gets_a_note():
    first, second = np.full((2, 2, 2, 2), 0.5)
    recipe = vl.Recipe.load(None, {"engine": {"density": first}, "engine.density": second / 2})
    assert "it is also set to" in recipe.notes[0]


def test_a_key_that_takes_words_or_numbers_names_both():
    with pytest.raises(vl.InputError, match="A3, A4, or give a number"):
        vl.Recipe.load(None, {"picture.size": "1200px"})


def test_none_unsets_an_optional_key_unless_it_is_one_of_its_choices():
    site = {"neighbours": "a.obj", "height_limit": 9, "clear": [{"at": [1, 1], "radius": 2}]}
    recipe = vl.Recipe(engine={"kind": "housing"}, site=site)
    recipe = recipe.with_keys({f"site.{key}": "none" for key in site} | {"colour.by": "none"})
    assert (recipe.site.neighbours, recipe.site.height_limit, recipe.site.clear) == (None, None, ())
    assert recipe.colour.by == "none"
    assert vl.Recipe().with_keys({"engine.density": "none"}).engine.density == "none"
