"""A slice of the soak. `tests/run_soak.py` runs as many more as you like."""

import subprocess
import sys
from functools import cache
from itertools import islice, product

import pytest

from reference import ROOT
from soak.by_hand import BY_HAND
from soak.dice import Dice, definitions, kinds
from soak.features import features_of
from soak.recipes import kinds_of, recipe_keys
from soak.trial import trial
from voxelife.core.schema import value_at
from voxelife.core.validation_messages import groups_in, kind_of
from voxelife.pipeline.recipe import Recipe

SLICE = range(30)
KINDS = [
    (key, kind_of(group))
    for key in ("engine", "form", "placement")
    for group in groups_in(Recipe.model_fields[key].annotation)
]


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    @cache
    def sound(number):
        outcome = trial(number, tmp_path_factory.mktemp("soak"))
        assert outcome.end != "failed", f"recipe {number}: {outcome.message}"
        return outcome

    return sound


def test_each_recipe_ends_in_a_valid_solid_or_a_refusal_and_few_are_refused(outcome):
    assert sum(outcome(number).end == "refused" for number in SLICE) < len(SLICE) / 3


def test_every_kind_is_drawn_and_built(outcome):
    for section, kind in KINDS:
        numbers = islice((n for n in range(2000) if kinds_of(n)[section] == kind), 10)
        built = (outcome(n).keys[section]["kind"] for n in numbers if outcome(n).end == "built")
        assert kind in built


@pytest.mark.parametrize("key", ["look", "loft"])
def test_a_look_and_a_loft_are_drawn_and_built(outcome, tmp_path, key):
    lives = (n for n in range(300) if kinds_of(n)["engine"] == "life")
    numbers = (n for n in lives if key in recipe_keys(n, tmp_path)["engine"])
    assert any(outcome(n).end == "built" for n in numbers)


def test_a_finish_is_drawn_and_built(outcome):
    assert any(outcome(n).keys.get("finish") and outcome(n).end == "built" for n in SLICE)


def test_a_clear_volume_is_drawn_and_built(outcome, tmp_path):
    trusses = (n for n in range(1000) if kinds_of(n)["form"] == "truss")
    numbers = (n for n in trusses if "clear" in recipe_keys(n, tmp_path).get("structure", {}))
    assert any(outcome(n).end == "built" for n in numbers)


@pytest.mark.parametrize(
    ("section", "kind", "key", "ending"),
    [
        ("form", "screen", "panels.size", ""),
        ("form", "screen", "form.open.kind", ""),
        ("engine", "housing", "engine.table", ""),
        ("engine", "housing", "engine.pinned", ""),
        ("engine", "housing", "site.outline", (".dxf", ".3dm")),
        ("form", "screen", "seed.pattern", (".png", ".jpg", ".bmp", ".gif")),
        ("form", "screen", "seed.pattern", ".csv"),
        ("form", "screen", "seed.pattern", (".dxf", ".3dm", ".svg")),
        ("placement", "surface", "placement.file", ".3dm"),
        ("placement", "surface", "placement.file", ".3mf"),
        ("engine", "housing", "site.neighbours", ".geojson"),
        ("engine", "housing", "site.crs", ""),
        ("engine", "life", "engine.rule", "])"),  # a function
        ("form", "screen", "form.open", ")"),
        ("placement", "surface", "placement.cad_layer", ""),
        ("engine", "stack", "engine.file", ".vox"),
        ("engine", "sproutlife", "engine.genomes", ".txt']"),
    ],
)
def test_a_feature_is_drawn_and_built(outcome, tmp_path, section, kind, key, ending):
    def has_it(number):
        value = recipe_keys(number, tmp_path)
        for name in key.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value and str(value).endswith(ending)

    numbers = (n for n in range(9000) if kinds_of(n)[section] == kind and has_it(n))
    assert any(outcome(n).end == "built" for n in islice(numbers, 8))


def test_each_kind_of_field_is_drawn(tmp_path):
    _, draw = BY_HAND["Life.density"]
    engines = ({"density": draw(Dice(str(n), BY_HAND, tmp_path))} for n in range(60))
    kinds = {value_at(Recipe(engine=engine), "engine.density.kind") for engine in engines}
    assert kinds >= {"gradient", "attractor", "image", "mix", "array"}


def test_features_are_found_at_any_depth(tmp_path):
    field = {"kind": "mix", "fields": [0.5, {"kind": "image", "file": str(tmp_path / "a.png")}]}
    keys = {"engine": {"kind": "life", "density": field}, "finish": {"rim": 2, "cut": []}}
    found = features_of(keys | {"form": {"kind": "cage"}, "placement": {"kind": "ring"}})
    kinds = {"life engine", "cage form", "ring placement", "mix field", "image field"}
    assert found == kinds | {"engine.density", "finish.rim", ".png input"}


def test_rare_options_can_be_drawn_too(tmp_path):
    """One that could not would end a long soak."""
    always = {key: (1 if share else 0, draw) for key, (share, draw) in BY_HAND.items()}
    for section in ("engine", "form", "placement"):
        for name, number in product(kinds(section).values(), range(4)):
            assert Dice(str(number), always, tmp_path, family="Life").table(name)["kind"]


def test_what_is_drawn_by_hand_is_still_an_option():
    options = [(name, key) for name, of in definitions().items() for key in of["properties"]]
    assert set(BY_HAND) <= {spelt for name, key in options for spelt in (key, f"{name}.{key}")}


def test_a_number_always_stands_for_the_same_recipe(tmp_path):
    command = [sys.executable, ROOT / "tests/run_soak.py", "--replay", "7", tmp_path]
    subprocess.run(command, check=True)
    drawn = Recipe.load(tmp_path / "drawn.toml")
    assert drawn == Recipe(**recipe_keys(7, tmp_path.resolve()))
