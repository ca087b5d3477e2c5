"""Each key is changed in several designs. Then the result must change, or a note must name it."""

import re
from pathlib import Path
from types import NoneType
from typing import Literal, get_args, get_origin

import numpy as np
import pytest

import voxelife as vl
from voxelife.core.schema import alternatives, dotted_path, groups_in, keys_of, settings_of
from voxelife.pipeline.output_keys import notes_on_outputs

INPUTS = Path(__file__).parents[2] / "examples" / "inputs"
BOX = Path("box.obj")
QUICK = {"engine.layers": 6, "form.detail": 1}
SOUP = {"seed.soup.size": 8, "random_seed": 3}
TINY = {"seed": "glider", "engine.layers": 3}
SITE = {"site.outline": [[0, 0], [34, 0], [34, 26], [0, 26]], "engine.layers": 2}
SITE |= {"engine.floor_area_ratio": 0.5, "engine.attempts": 6, "engine.tolerance": 0.2}
ARC = [[0, 0, 0], [30, 0, 60], [120, 0, 100]]
STEERED = QUICK | {"engine.size": 9, "engine.layers": 12}
PAINT = {
    "kind": "paint",
    "under": 0.2,
    "strokes": [{"points": [0, 0, 60], "radius": 60, "value": 0.5}],
}
GRADIENT = {"kind": "gradient", "start": [0, 0, 0], "end": [0, 0, 90]}
SCREEN = {"form": "screen", "form.size": [200, 250], "placement.cell": 20}
SPROUT = {"engine": "sproutlife", "form.detail": 1, "engine.layers": 120}
LOGO = {"file": INPUTS / "sketch.png", "image": {"size": 12}}
PLANS = {
    "a ring": {"kind": "ring", "radius": 4},
    "a polygon": {"kind": "polygon", "points": [[4, 0], [0, 4], [-4, 0], [0, -4]]},
    "a drawing": {"file": "pads.svg"},
    "an image": LOGO,
}


def loft_to(plan):
    foot = {"height": 0, "plan": {"kind": "disc", "radius": 3}}
    return {"engine.loft": [foot, {"height": 12, "plan": plan}], "placement.cell": 1}


# A design, and the keys that are changed in it.
DESIGNS = {
    "plain": (QUICK, ""),
    "soup": (QUICK | SOUP | {"form.detail": 2, "repair.base": True}, "seed|random|form|repair"),
    "image": (QUICK | {"seed.pattern": INPUTS / "sketch.png", "seed.image.size": 16}, "seed"),
    "grid": (QUICK | {"seed.pattern": "0,1,1\n1,1,0\n0,1,0", "seed.csv.layout": "grid"}, "seed"),
    "parts": (
        QUICK | {"seed": "glider", "seed.parts": [{"pattern": "acorn", "at": [9, 0]}]},
        "seed",
    ),
    "soup part": (QUICK | {"seed.parts": [{"soup": {"size": 8}}]}, r"seed.parts.0..soup|random"),
    "bands": (
        QUICK | {"engine.bands": [{"layers": 6, "speed": 2, "rule": "B36/S23"}, {}]},
        "engine",
    ),
    "edits": (QUICK | {"engine.edits": [{"cells": [[5, 5]]}, {"generation": 40}]}, "engine.edits"),
    "disc": (QUICK | SOUP | {"engine.mask": {"kind": "disc", "radius": 3}}, "engine.mask"),
    "ring": (QUICK | SOUP | {"engine.mask": {"kind": "ring", "radius": 4}}, "engine.mask"),
    "polygon": (QUICK | SOUP | {"engine.mask": "polygon"}, "engine.mask"),
    "drawn mask": (QUICK | {"engine.mask": INPUTS / "plan.dxf"}, "engine.mask"),
    "envelope": (QUICK | {"engine.envelope": BOX, "placement.cell": 1}, "engine.envelope"),
    "skin": (
        QUICK | {"engine.envelope": {"file": BOX, "skin": 3, "margin": 0}, "placement.cell": 1},
        "engine.envelope",
    ),
    "profile": (
        QUICK | {"engine.envelope.profile": [[4, 0], [6, 9]], "placement.cell": 1},
        r"engine.envelope.(profile|margin)",
    ),
    "image mask": (QUICK | {"engine.mask": LOGO}, "engine.mask"),
    **{
        f"loft to {name}": ({"form.detail": 1} | loft_to(plan), r"engine.loft.1")
        for name, plan in PLANS.items()
    },
    "steered": (
        QUICK | {"engine.size": 9, "engine.layers": 16, "engine.density": 0.3},
        "engine|random",
    ),
    "look": (
        QUICK | {"engine.size": 9, "engine.layers": 16, "engine.look": "lace"},
        "engine.(look|rule|density|speed|weave)|random",
    ),
    "gradient": (STEERED | {"engine.density": GRADIENT}, "engine.density"),
    "attractor": (STEERED | {"engine.density": "points.csv"}, "engine.density"),
    "image field": (STEERED | {"engine.density": INPUTS / "sketch.png"}, "engine.density"),
    "sun field": (STEERED | {"engine.density": "sun"}, "engine.density|site"),
    "mix": (STEERED | {"engine.density": {"kind": "mix", "fields": [0.2, 0.5]}}, "engine.density"),
    "paint": (STEERED | {"engine.density": PAINT}, "engine.density"),
    "array": (STEERED | {"engine.density": np.eye(4)[:, None] / 2}, "engine.density.layers"),
    "elementary": (QUICK | {"engine": "elementary", "engine.size": 9}, "engine|seed"),
    "life3d": ({"engine": "life3d", "engine.generations": 2, "form.detail": 1}, "engine"),
    "constructor": ({"engine": "constructor", "engine.size": 5, "form": "blocks"}, "engine"),
    "obstacle": (
        {"engine": "constructor", "engine.size": 5, "engine.obstacles.corner": [1, 1, 1]},
        "engine.obstacles|engine.show",
    ),
    "stack": (
        {"engine": "stack", "engine.file": "cells.npz", "form.detail": 1},
        "engine|seed|random",
    ),
    "sproutlife": (SPROUT | {"engine.founders": [{}]}, "engine|seed|random"),
    "garden": (
        {"engine": "sproutlife", "engine.envelope": BOX, "placement.cell": 0.4, "form.detail": 1},
        "engine.(cuttings|gap|girth|speed|layers)|random",
    ),
    "simple": (SPROUT | {"engine.mode": "simple"}, "engine.target"),
    "housing": (
        SITE | {"engine": "housing", "engine.rule": "B3/S23", "form": "blocks"},
        "site|placement|engine.(terr|rule)",
    ),
    "building": (
        SITE | {"engine": "housing", "form.windows": False},
        "form|colour|repair.(fl|con)",
    ),
    "lone part": (QUICK | {"seed.parts": [{"pattern": "glider"}]}, r"seed.parts.0..(at|pattern)"),
    "straight": (QUICK | {"placement": "curve", "placement.points": ARC[:2]}, "placement.corners"),
    "tapered tubes": (TINY | {"form": "truss", "form.radius_by": "height"}, "form.(end_)?radius"),
    "blocks": (TINY | {"form": "blocks"}, "form|simplify"),
    "screen": (SCREEN, "form"),
    "toned screen": (SCREEN | {"form.open": 0.4, "form.largest_hole": 20}, "form.(open|largest)"),
    "panels": (SCREEN | {"panels.size": [120, 150]}, "panels"),
    "fixed panels": (SCREEN | {"panels.size": [120, 150], "panels.fixing_hole": 4}, "panels.fix"),
    "row screen": (SCREEN | {"engine.kind": "elementary"}, "form.generation"),
    "cage": (TINY | {"form": "cage"}, "form"),
    "octahedra": (TINY | {"form": "octahedra"}, "form"),
    "sinews": (QUICK | SOUP | {"form": "sinews", "engine.layers": 30}, "form"),
    "lines": (
        TINY | {"form": "truss", "form.solid": False, "repair.base": True},
        "form|simplify|repair.base_",
    ),
    "tubes": (
        TINY | {"form": "truss", "form.solid": False, "structure.tube": [2, 0.5]},
        "form|structure",
    ),
    "roof": (
        TINY | {"form": "truss", "form.solid": False, "structure.roof_load": 1},
        "structure.roof",
    ),
    "kit": (
        TINY | {"form": "truss", "form.solid": False, "structure.connectors": True},
        "structure.(socket|stock|kerf)",
    ),
    "modules": (TINY | {"form": "modules", "form.shapes": ["cone", "cube"]}, "form|simplify"),
    "path": (TINY | {"form": "path", "form.output": "lines"}, "form"),
    "ring placement": (
        QUICK | {"engine.layers": 12, "placement": "ring", "placement.arc": 90},
        "placement",
    ),
    "curve": (
        QUICK | {"engine.layers": 20, "placement": "curve", "placement.points": ARC},
        "placement",
    ),
    "surface": (
        {"placement": "surface", "placement.file": INPUTS / "facade.obj", "placement.cell": 0.8}
        | {"form": "cage"},
        "placement.(cell|thickness|rows|merge_rows|border|flip|rings|flattened)",
    ),
    "cylinder": (QUICK | {"engine.size": [24, 5], "placement": "cylinder"}, "placement"),
    **{
        f"cut {kind}": (
            TINY | {"form": "blocks", "placement.cell": 50, "finish.cut": [kind]},
            "finish.cut",
        )
        for kind in ("box", "cylinder", "sphere", "box.obj")
    },
    "vessel": (
        QUICK | {"engine.density": 0.4, "engine.mask": {"kind": "ring", "radius": 7}},
        "finish.(liner|rim|floors)",
    ),
    "one colour": (QUICK | {"colour.palette": "plaster"}, "colour"),
}

# Values for keys whose type does not suggest one, or that need a strong change to show.
# A tuple holds several to try.
VALUES = {
    "pattern": "acorn",
    "cad_layer": "walls",
    "layer": "walls",
    "file_units": "cm",
    "neighbours_file_units": "cm",
    "seed.turn": 90,
    "seed.parts.turn": 90,
    "seed.parts.at": [0, 9],
    "columns": [1, 2],
    "threshold": 0.05,
    "spacing": 0.5,
    "speed": 3,
    "engine.bands.layers": 3,
    "engine.rule": "B34/S23",
    "engine.bands.rule": "B34/S23",
    "engine.size": 4,
    "engine.density": 0.5,
    "engine.density.values": [0.2, 0.6],
    "engine.density.start": [-90, 0, 60],
    "engine.density.end": [90, 0, 20],
    "engine.density.points": [[40, 40, 90]],
    "engine.density.under": 0.4,
    "engine.density.strokes.points": [[40, 40, 90]],
    "engine.density.reach": 40,
    "engine.density.layers": 1,
    "engine.density.segments": "AAAA",
    "engine.density.pixels": "AAAA",
    "engine.edits.cells": [[6, 6]],
    "engine.mask.points": [[2, 0], [0, 2], [-2, 0], [0, -2]],
    "engine.mask.others": [[[3, 0], [0, 3], [-3, 0], [0, -3]]],
    "engine.mask.file": INPUTS / "survey.dxf",
    "engine.mask.at": [1, 1],
    "engine.loft.layer": 3,
    "engine.loft.plan.file_units": "in",
    "engine.loft.plan.at": [1, 1],
    "engine.loft.plan.points": [[2, 0], [0, 2], [-2, 0], [0, -2]],
    "engine.loft.plan.others": [[[2, 0], [0, 2], [-2, 0], [0, -2]]],
    "engine.loft.plan.file": "wider.svg",
    "engine.envelope.file": "wider.obj",
    "engine.envelope.profile": [[7, 0], [4, 9]],
    "engine.envelope.margin": 3,
    "engine.envelope.cells": "AAAA",
    "engine.envelope.solid": "AAAA",
    "engine.envelope.size": [2, 2, 2],
    "engine.envelope.corner": [2, 2, 2],
    "engine.table": [[0, 1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 1]],
    "engine.obstacles.corner": [2, 1, 1],
    "engine.obstacles.size": 2,
    "engine.file": "other.npz",
    "engine.data": "AAAA",
    "engine.seed_type": "Boxhat",
    "engine.organism": "all",
    "engine.max_lifespan": 20,
    "engine.target_lifespan": 2,
    "engine.min_childbearing_age": 40,
    "engine.birth_interval": 40,
    "engine.max_children": 0,
    "engine.seed_cost": 5000,
    "engine.mutation_rate": 100,
    "engine.founders.origin": [5, 5],
    "engine.founders.file": INPUTS / "plan.dxf",
    "engine.founders.genes": [[1, 0, 0], [1, -1, 0], [1, 0, -1]],
    "site.outline": [[0, 9], [34, 9], [34, 35], [0, 35]],
    "site.holes": [[[1, 1], [3, 1], [3, 3]]],
    "site.height_limit": 4,
    "site.neighbours": BOX,
    "site.at": [5, 5],
    "site.crs": "EPSG:27700",
    "form.shapes.shape": "sphere",
    "form.shapes.file": BOX,
    "form.shapes.joins": ["up", "down"],
    "form.radius": 0.7,
    "form.end_radius": 0.7,
    "form.thickness": 0.2,
    "form.choice": [0, 1],
    "form.size": ([1, 0.5], [300, 200]),  # of modules, and of a screen
    "form.reach": 1,
    "form.fill": 1,
    "placement.cell": 3,
    "placement.height": 70,
    "placement.at": [5, 5, 5],
    "placement.radius": 300,
    "placement.points": [[0, 0, 0], [0, 0, 90]],
    "placement.corners": 40,
    "placement.flattened": "AAAA",
    "placement.rings": False,
    "structure.tube": [3, 0.5],
    "structure.sizes": [[1, 0.2]],
    "structure.feet": [1, 2, 3],
    "structure.stock_length": 700,
    "structure.kerf": 30,
    "structure.max_bars_at_node": 5,
    "structure.roof_load": 2,
    "structure.roof_lift": 3,
    "finish.cut.centre": [1, 2, 9],
    "panels.size": [90, 100],
    "panels.joint": 6,
    "panels.fixing_hole": 5,
    "panels.fixing_spacing": 40,
    "panels.density": 900,
    "finish.cut.axis": "x",
    "finish.cut.file": "wider.obj",
    "finish.cut.mesh": "v 0 0 0",
    "finish.floors.outline": "growth",
    "simplify.triangles": 200,
    "simplify.tolerance": 2,
    "colour.palette": "reef",
    "print.bed": [30, 30, 30],
    "picture.background": "#000000",
    "picture.cut_colour": "navy",
    "picture.eye": [5, -40],
    "picture.figure_at": [5, 5],
    "picture.sun": [60, 30],
    "drawing.sheet": [300, 300],
    "drawing.heights": [4],
    "drawing.azimuth": [90],
    "drawing.title": "Tower",
    "drawing.section_x": [1],
    "drawing.section_y": [1],
    "search.vary": {"engine.layers": [4, 5]},
    "search.limits": {"pieces": 1},
    "search.goals": {"pieces": "min"},
    "search.varied": ["flare"],
}


# Keys that are used, but happen to give the same result in this design.
SAME_RESULT = {
    "plain": ["engine.boundary", "version"],  # no edge is reached; version 1 is migrated
    "elementary": ["engine.boundary"],
    "grid": ["seed.csv.decimal_mark"],  # its numbers are whole
    "sproutlife": ["engine.target_lifespan", "engine.max_children_at_once", "engine.crossover"],
    "housing": ["placement.height"],  # only the height that it has already is accepted
    "tubes": ["structure.min_angle"],  # the same joints are tight
    "modules": ["form.by"],  # the first shape fits every cell
    "surface": ["placement.rings"],  # a facade has no rings by default either
    "one colour": ["colour.by"],  # none asks for one colour too
}
# Kinds and filled_in are left alone. The rest cannot be changed one at a time, or
# are slow: a housing brief's limits, which the report lists, and the sun.
NOT_TRIED = (
    r"(.*\.)?kind|filled_in|sun\..*|form.shapes.mesh|placement.file|engine.envelope.cad_layer"
    r"|engine\.(genomes|moves|rules)\..*|engine\.(attempts|cantilever|cores|coverage|daylight"
    r"|dead_end|escape|floor_area_ratio|garden_distance|mix|mix_tolerance|shared|tolerance|vacancy)"
    r"|engine\.(core_area|court|facing|shops|stacked|two_ways_above)|site\.(sides|clear).*"
    r"|engine\.(table|field)(\..*)?"  # see test_rules.py
    r"|engine\.(pinned|seed_at)(\..*)?"  # see test_pins.py
    r"|engine.(flat_types\..*|inner_wall|outer_wall|ground_floor_height)"  # see test_schedule.py
    r"|finish.(add|keep)\..*|finish.floors.mesh|finish.cut.cad_layer"  # see test_finish.py
    r"|structure.clear\..*"  # the same solids; see test_clearing.py
    r"|engine.density.(file|function|samples|(fields|under)\..*)"  # see test_fields.py
    r"|colour.field\..*"
    r"|form.(thickness|radius|choice|size|open)\..*"  # the same kinds of field
)


@pytest.fixture(autouse=True)
def inputs(monkeypatch, tmp_path):
    import trimesh

    monkeypatch.chdir(tmp_path)
    trimesh.creation.box([10, 10, 8]).export(BOX)
    trimesh.creation.box([14, 10, 8]).export("wider.obj")
    Path("points.csv").write_text("9,0,9")
    for name, width in ("pads.svg", 0.6), ("wider.svg", 0.9):
        page = 'xmlns="http://www.w3.org/2000/svg" width="1cm" height="1cm" viewBox="0 0 1 1"'
        Path(name).write_text(f'<svg {page}><rect width="{width}" height="0.5"/></svg>')
    np.savez("cells.npz", state=np.ones((2, 2, 2), np.uint8))
    np.savez("other.npz", state=np.ones((3, 2, 2), np.uint8))


def general(key):
    return re.sub(r"\[[0-9]+\]", "", key)


def parts_of(annotation):
    yield annotation
    if get_origin(annotation) is not Literal:
        for part in get_args(annotation):
            yield from parts_of(part)


def other_values(key, field, value):
    """Values to try in place of the resolved `value`. The first that is accepted counts."""
    for name in (general(key), key.rpartition(".")[2]):
        if name in VALUES:
            yield from VALUES[name] if isinstance(VALUES[name], tuple) else [VALUES[name]]
    parts = list(parts_of(field.annotation))
    words = [w for part in parts if get_origin(part) is Literal for w in get_args(part)]
    yield from reversed(words)
    if bool in parts:
        yield not value
    elif int in parts or float in parts:
        number = value if isinstance(value, int | float) else 2
        yield from (number + 1, number - 1) if int in parts else (number * 1.5, number / 2, 7, 0.5)


def settings_in(design, given):
    """Each key of the design with its resolved value, and those of tables that it leaves unset."""
    resolved = {dotted_path(s.steps): s.value for s in settings_of(design.recipe)}
    for setting in settings_of(given):
        key, groups = dotted_path(setting.steps), groups_in(setting.field.annotation)
        if not groups and not key.endswith("kind"):
            yield key, setting.field, resolved.get(key, setting.value)
        elif setting.value is None and alternatives(setting.field.annotation) == [
            *groups,
            NoneType,
        ]:
            for name, field in groups[0].model_fields.items():
                yield f"{key}.{name}", field, resolved.get(f"{key}.{name}", field.default)


def result_of(design):
    """What a build shows, but for its recipe and notes: its points and colours, and its figures."""
    model, report = design.model, design.report
    parts = [(part, layer) for layer in model.layers for part in layer.parts()]
    points = [np.hstack([p.vertices + model.origin, layer.colours_of(p)]) for p, layer in parts]
    standing = design.structure.as_dict() if design.recipe.structure else None
    return np.concatenate(points), repr((report.units, report.facts, report.summaries, standing))


def differ(one, other):
    (a, figures), (b, other_figures) = one, other
    return figures != other_figures or a.shape != b.shape or not np.allclose(a, b, atol=1e-4)


def names(note, key):
    """Whether `note` says that `key`, or the item of a list that holds it, has no effect."""
    subjects = note.partition(" no effect, because")[0].replace(",", " ").split()
    return "no effect" in note and bool({key, key.rpartition(".")[0]} & {*subjects})


def changes(given, base, is_wanted):
    """Each wanted key, with the first other value that builds, and that recipe and design."""
    for key, field, value in settings_in(base, given):
        others = other_values(key, field, value) if is_wanted(key) else ()
        for other in (other for other in others if other != value):
            try:
                recipe = given.with_keys({key: other})
                design = vl.build(recipe)
            except vl.InputError:
                continue
            yield key, other, recipe, design
            break


def outcomes(name):
    """For each key that is changed in a design: whether the result differs, and if it is noted."""
    keys, wanted = DESIGNS[name]
    base = vl.build(given := vl.Recipe.load(None, keys))
    usual, found = result_of(base), {}
    for key, other, recipe, design in changes(given, base, re.compile(wanted).match):
        notes = [*design.report.notes, *notes_on_outputs(recipe, {key: other}, [".glb", ".stl"])]
        found[key] = differ(result_of(design), usual), any(names(note, key) for note in notes)
    return found


@pytest.mark.parametrize("name", DESIGNS)
def test_a_key_changes_the_result_or_gets_a_note_but_not_both(name):
    found = outcomes(name)
    silent = {key for key, (differs, is_noted) in found.items() if not (differs or is_noted)}
    assert silent == {*SAME_RESULT.get(name, ())}
    assert [key for key, (differs, is_noted) in found.items() if differs and is_noted] == []


def test_every_key_is_changed_in_some_design():
    every = {key for key, _, field in keys_of(vl.Recipe) if not groups_in(field.annotation)}
    left = {key for key in every if not re.fullmatch(NOT_TRIED, key)}
    for keys, wanted in DESIGNS.values():

        def is_wanted(key, wanted=wanted):  # one change is enough for each key
            return general(key) in left and re.match(wanted, key)

        given = vl.Recipe.load(None, keys)
        for key, *_ in changes(given, vl.build(given), is_wanted):
            left.remove(general(key))
    assert left == set()


@pytest.mark.parametrize("name", DESIGNS)
def test_a_saved_recipe_gets_no_new_note(name):
    design = vl.build(vl.Recipe.load(None, DESIGNS[name][0]))
    design.save("saved.toml")
    assert {*vl.build("saved.toml").report.notes} <= {*design.report.notes}
