"""Controls, files and variations, as changes to a recipe."""

import gzip
from io import BytesIO
from itertools import islice, product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import voxelife as vl
from voxelife.apps.studio.editing import dropped_notice, with_seed, with_value
from voxelife.apps.studio.examples import examples
from voxelife.apps.studio.opening import open_uploads
from voxelife.apps.studio.options import MAIN_OPTIONS, format_value, options_of
from voxelife.apps.studio.toggles import Toggles
from voxelife.apps.studio.uploads import Upload
from voxelife.apps.studio.variations import variations
from voxelife.core.errors import InputError
from voxelife.core.path_sandbox import confined_to
from voxelife.core.schema import groups_in, kind_of, value_at
from voxelife.engines.kinds import ENGINES
from voxelife.engines.rules.rule import parse_rule
from voxelife.pipeline.kinds import engine_class

SMALL = {"seed": {"pattern": "glider"}, "engine": {"layers": 6}, "form": {"detail": 1}}
GLIDER = b"#N Mine\r\nx = 3, y = 3, rule = B36/S23\r\nbo$2bo$3o!"


def classes(section):
    return groups_in(vl.Recipe.model_fields[section].annotation)


@pytest.mark.parametrize("section", MAIN_OPTIONS)
def test_the_options_that_come_first_exist(section):
    assert set(MAIN_OPTIONS[section]) <= {
        name for one in classes(section) for name in one.model_fields
    }


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.name)
def test_what_a_control_shows_can_be_typed_back(example):
    recipe = example.recipe()
    assert example.caption
    for section in ("seed", "engine", "form", "placement", "repair"):
        for option in options_of(type(getattr(recipe, section)), section):
            value = value_at(recipe, option.key)
            if option.widget in ("text", "slider") and option.name != "moves":
                typed = with_value(recipe, option.key, option.parse(format_value(value)))
                assert value_at(typed, option.key) == value, option.key


def test_any_engine_can_follow_any_other():
    for old, new in product(ENGINES, repeat=2):
        if "stack" not in (old, new):
            recipe = with_value(vl.Recipe(**SMALL, placement={"twist": 9}), "engine.kind", old)
            recipe = with_value(recipe, "engine.kind", new)
            assert (recipe.engine.kind, recipe.form.kind) == (new, engine_class(new).default_form)


def test_only_fields_are_read_as_keys():
    assert value_at(vl.Recipe(), "engine.generations") is None  # a method of this engine
    assert value_at(vl.Recipe(), "engine.kind.title") is None


@pytest.mark.parametrize("kind", ["life3d", "constructor"])
@pytest.mark.parametrize("seed", [{"pattern": "bo$2bo$3o!"}, {"soup": {"size": 6}}])
def test_a_flat_seed_lasts_through_another_engine(kind, seed):
    recipe = vl.Recipe(seed=seed)
    back = with_value(with_value(recipe, "engine.kind", kind), "engine.kind", "life")
    assert back.seed == recipe.seed


def test_a_lone_number_may_have_a_decimal_comma():
    cell = next(o for o in options_of(classes("placement")[0], "placement") if o.name == "cell")
    typed = ("2,5", "-,5", "0,125", "[2,5,3]")
    assert [cell.parse(text) for text in typed] == [2.5, -0.5, 0.125, [2, 5, 3]]
    with pytest.raises(InputError, match=r"write 1500 or 1\.50"):
        cell.parse("1,500")


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ('seed.pattern="r-pentomino"', "seed.pattern", "r-pentomino"),
        ('\ufeff# Mine\r\nForm = "blocks"\r\n', "form.kind", "blocks"),
        ("[repair]\nbase = true", "repair.base", True),
        ("random_seed = 7", "random_seed", 7),
    ],
)
def test_a_pasted_recipe_needs_no_headings(text, key, value):
    assert value_at(open_uploads(vl.Recipe(), [Upload("clipboard", text.encode())]), key) == value


@pytest.mark.parametrize("text", [b"1\t0\t1\r\n0\t1\t1", b"units = mm\n1,0,1\n0,1,1\n"])
def test_a_pasted_table_of_0_and_1_is_a_grid(text):
    pattern = open_uploads(vl.Recipe(), [Upload("clipboard", text)]).seed.load(0)
    assert pattern.cells.tolist() == [[0, 0], [0, 2], [1, 1], [1, 2]]


def test_advice_about_a_pasted_table_can_be_followed():
    states = [Upload("clipboard", b"2,0,1,0,1\n0,1,1,0,0")]
    with pytest.raises(InputError, match=r"seed\.csv\.layout=grid"):
        open_uploads(vl.Recipe(), states)
    advised = with_value(vl.Recipe(), "seed.csv.layout", "grid")
    assert open_uploads(advised, states).seed.load(0).states.tolist() == [2, 1, 1, 1, 1]


def test_any_form_can_follow_any_other():
    kinds = [kind_of(one) for one in classes("form") if kind_of(one) != "building"]
    for old, new in product(kinds, repeat=2):
        recipe = with_value(vl.Recipe(**SMALL), "form.kind", old)
        assert with_value(recipe, "form.kind", new).form.kind == new


@pytest.mark.parametrize("kind", [kind_of(one) for one in classes("placement")])
def test_a_placement_builds_as_soon_as_it_is_chosen(kind):
    recipe = vl.Recipe(**SMALL | {"seed": {"pattern": "pulsar"}, "engine": {"layers": 12}})
    assert vl.build(with_value(recipe, "placement.kind", kind)).report.volume > 0


def test_a_group_is_chosen_by_kind_and_unset_by_none():
    recipe = with_value(vl.Recipe(), "engine.mask.kind", "disc")
    recipe = with_value(recipe, "engine.mask.radius", 5)
    assert recipe.engine.mask.radius == 5
    assert with_value(recipe, "engine.mask.kind", None).engine.mask is None


def test_clearing_keeps_the_rule_even_if_it_was_the_patterns():
    recipe = open_uploads(vl.Recipe(), [Upload("mine.rle", GLIDER)])
    assert with_seed(recipe, {"pattern": "o!"}).engine.rule == "B36/S23"
    assert (
        with_seed(vl.Recipe(seed={"pattern": "nonesuch"}), {"pattern": "o!"}).seed.pattern == "o!"
    )


@given(
    st.sampled_from(["B3/S23", "345/2/4", "/2/3", "B2/S34H", "B1/S1V", "B3/S23:T20,20"]),
    st.sampled_from(["birth", "survival"]),
    st.integers(1, 4),
)
def test_a_toggle_changes_one_count_of_the_librarys_rule(rule, row, count):
    before = Toggles.of(rule)
    after = Toggles.of(str(parse_rule(str(before.flipped(row, count)))))
    assert getattr(after, row) ^ getattr(before, row) == {count}
    assert str(after.flipped(row, count)) == rule


def test_rules_beyond_counts_have_no_toggles():
    assert Toggles.of("B3-kq4j/S2-n36c") is None


def test_a_file_is_known_by_its_content():
    picture = Image.new("L", (3, 3), 255)
    for place in ((1, 0), (2, 1), (0, 2), (1, 2), (2, 2)):
        picture.putpixel(place, 0)
    picture.save(image := BytesIO(), "PNG")
    files = {
        "clipboard": b"\xef\xbb\xbf" + GLIDER,
        "GLIDER.RLE.GZ": gzip.compress(GLIDER),
        "image": image.getvalue(),
        "recipe.txt": b'\xef\xbb\xbf[Seed]\r\npattern = "bo$2bo$3o!"\r\n',
    }
    for name, data in files.items():
        pattern = open_uploads(vl.Recipe(), [Upload(name, data)]).seed.load(0)
        assert pattern.cells.tolist() == [[0, 1], [1, 2], [2, 0], [2, 1], [2, 2]], name


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.toml", b"", "a.toml: it is empty"),
        ("a.toml", b"[engine", "a.toml: the recipe is not valid TOML"),
        ("clipboard", b"seed.pattern = glider", "not valid TOML"),
        ("a.toml", b"version = 99", "later voxelife"),
        ("a.toml", b"[seed]\npattern = '\xe9'", "not UTF-8"),
        ("a.toml", b"[engine]\nkind = 'stack'\nfile = '../x.npz'", "not within the folder"),
    ],
)
def test_a_bad_file_is_refused_by_name(name, data, cause, tmp_path):
    with confined_to(tmp_path), pytest.raises(InputError, match=cause):
        open_uploads(vl.Recipe(), [Upload(name, data)])


def test_variations_start_with_the_design_and_all_differ():
    recipe = vl.Recipe(**SMALL)
    found = list(islice(variations(recipe, Random(0)), 4))
    assert found[0].recipe == recipe
    assert len({one.recipe.to_toml() for one in found}) == len({one.picture for one in found}) == 4


def test_a_new_seed_names_the_old_seed_s_settings_that_it_removes():
    old = vl.Recipe(seed={"pattern": "glider", "turn": 90, "image": {"size": 9}})
    notice = dropped_notice(old, with_seed(old, {"soup": {}}), "")
    assert notice == "This change removed seed.image, seed.turn. Undo reverses it."
    plain = vl.Recipe(seed={"pattern": "glider"})
    assert not dropped_notice(plain, with_seed(plain, {"soup": {}}), "")
