"""Change the kind of an engine, form, placement or other group without losing its settings.

Settings that both kinds have are carried over. The others come from `earlier`, which holds the
recipes from before previous switches, newest first.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from pydantic import BaseModel

from voxelife.apps.studio.automata import Automaton
from voxelife.apps.studio.keys import without
from voxelife.core.errors import InputError
from voxelife.core.file_keys import NO_FILE
from voxelife.core.schema import (
    Group,
    given_keys,
    groups_in,
    kind_of,
    saved_keys,
    settings_of,
    value_at,
)
from voxelife.engines.engine import Engine
from voxelife.geometry.meshes.mending import Triangles
from voxelife.geometry.placement.scale import triple
from voxelife.pipeline.kinds import engine_class
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.unit_conversion import scaled
from voxelife_exporters.model import MILLIMETRES

Earlier = Sequence[Recipe]

# Choices that cannot build from their defaults alone start with these, for the user to change.
SITE = {"outline": [[0, 0], [72, 0], [72, 48], [0, 48]]}
CURVE = [[0, 0, 0], [0, 0, 35], [20, 0, 70], [55, 0, 90]]  # in cells
USUAL_CELL = 2  # mm
# Keys that mean the same in every kind that has them, besides those of a common base class.
UNIVERSAL = ("envelope",)
# Engine attributes, and the sections that are kept only if both engines agree in them.
DEPENDS_ON = {
    ("has_site",): ("site", "sun", "units", "placement", "repair", "print", "simplify"),
    ("has_site", "takes_seed"): ("seed",),
    ("default_form",): ("form", "structure"),
}


def update_earlier(earlier: Earlier, old: Recipe, new: Recipe) -> tuple[Recipe, ...]:
    """Return `earlier` after an edit, with the last recipe of each combination of kinds."""
    if (kinds := _kinds(old)) == _kinds(new):
        return tuple(earlier)
    return old, *(recipe for recipe in earlier if _kinds(recipe) != kinds)


def with_kind(recipe: Recipe, group: str, kind: str, earlier: Earlier = ()) -> Recipe:
    """Return `recipe` with another kind for the group at a dotted key."""
    if group == "engine":
        return with_engine(recipe, kind, earlier)
    last = _last(_same_units(recipe, earlier), lambda one: value_at(one, f"{group}.kind") == kind)
    keys = _keys_for(recipe, group, kind, last)
    if group == "form":
        return recipe.replace(form=keys, structure=last and last.structure)
    switched = _with_group(recipe, group, keys)
    if group == "placement":  # a twist that this kind refused must stay unset, to come back later
        switched = switched.replace(placement=keys)
    return _with_record_of(last, switched, group) if last and last.filled_in else switched


def with_group_enabled(recipe: Recipe, group: str, earlier: Earlier = ()) -> Recipe:
    """Return `recipe` with an optional group enabled, with the settings that it last had."""
    last = _last(
        _same_units(recipe, earlier), lambda one: isinstance(value_at(one, group), BaseModel)
    )
    return _with_group(recipe, group, given_keys(value_at(last, group)))


def with_engine(recipe: Recipe, kind: str, earlier: Earlier = ()) -> Recipe:
    """Return `recipe` with another kind of engine, and with the sections that suit it."""
    if kind == recipe.engine.kind:
        return recipe
    last = _last(earlier, lambda one: one.engine.kind == kind)
    if kind == "stack" and not last:
        raise InputError("to build from a saved stack, open its .npz or .vox file")
    new, recipes = engine_class(kind), [recipe, *earlier]
    tables = given_keys(recipe) | {"search": last and last.search}
    for traits, sections in DEPENDS_ON.items():
        donor = given_keys(_last_like(recipes, new, traits))
        tables = {name: table for name, table in tables.items() if name not in sections}
        tables |= {name: donor[name] for name in sections if name in donor}
    coloured = _last_like(recipes, new, ("default_colour", "has_site"))
    tables["colour"] = recipe.colour.replace(by=coloured and coloured.colour.by)
    tables["engine"] = _keys_for(recipe, "engine", kind, last)
    if new.has_site:
        tables["site"] = tables.get("site") or SITE
    switched = Recipe(**tables)
    if new.has_site or not new.takes_seed:
        return switched
    seeds = [one.seed for one in (switched, last) if one and (one.seed.is_given or one.seed.parts)]
    starts = (switched.replace(seed=seed) for seed in seeds)
    if last and switched.engine == last.engine:  # its envelope is already placed for its own seed
        starts = (x.replace(engine=last.engine) if x.seed == last.seed else x for x in starts)
    return next(filter(_takes_seed, starts), None) or without(switched, "seed")


def with_engine_keys(recipe: Recipe, keys: Mapping[str, object]) -> Recipe:
    """Return `recipe` with exactly these keys for its engine, which may change kind."""
    return with_engine(recipe, str(keys["kind"])).replace(engine=dict(keys))


def _kinds(recipe: Recipe) -> set[object]:
    """Return the key and the class of each group of options, except those in lists."""
    groups = (one for one in settings_of(recipe) if isinstance(one.value, BaseModel))
    return {(one.steps, type(one.value)) for one in groups if isinstance(one.steps[-1], str)}


def _last(recipes: Earlier, fits: Callable[[Recipe], object]) -> Recipe | None:
    return next(filter(fits, recipes), None)


def _last_like(recipes: Earlier, engine: type[Engine], traits: Sequence[str]) -> Recipe | None:
    return _last(
        recipes, lambda one: all(getattr(one.engine, t) == getattr(engine, t) for t in traits)
    )


def _same_units(recipe: Recipe, earlier: Earlier) -> Earlier:
    """Return `recipe` and the earlier ones in its units. Other lengths would be misread."""
    return [one for one in (recipe, *earlier) if one.units == recipe.units]


def _keys_for(recipe: Recipe, group: str, kind: str, last: Recipe | None) -> dict[str, Any]:
    """Return the group's keys from `last`, updated with those that can be carried over."""
    parent, _, name = group.rpartition(".")
    fields = type(value_at(recipe, parent) if parent else recipe).model_fields
    new = next(one for one in groups_in(fields[name].annotation) if kind_of(one) == kind)
    old = value_at(recipe, group)
    keys = given_keys(value_at(last, group)) | {"kind": kind}
    if group == "placement" and not last:
        cell = triple(old.cell or USUAL_CELL / MILLIMETRES[recipe.units])[0]
        if kind == "curve":
            keys["points"] = [[scaled(at, cell) for at in point] for point in CURVE]
        elif kind == "surface":
            keys["flattened"] = _bowed_wall(cell)
    for key, value in sorted(given_keys(old).items()):
        if _can_carry_over(key, old, new):
            with suppress(InputError):  # such as a taper, which a ring cannot have
                keys = given_keys(new(**keys | {key: value}))
    return keys


def _bowed_wall(cell: float) -> str:
    """Return a surface to show until the user gives a file: a third of a cylinder."""
    from voxelife.geometry.flattening.chart import Chart
    from voxelife.geometry.flattening.open_mesh import OpenMesh

    plan = -40j * cell * np.exp(1j * np.linspace(-1, 1, 65))
    low, high = (np.c_[plan.real, plan.imag, np.full(len(plan), z * cell)] for z in (0, 50))
    corners = np.hstack([[low[:-1], low[1:], high[1:]], [low[:-1], high[1:], high[:-1]]])
    return Chart.of(OpenMesh.of(Triangles(corners.swapaxes(0, 1), "the wall"))).packed()


def _can_carry_over(name: str, old: BaseModel, new: Group) -> bool:
    """Return whether a key means the same in both kinds, and is not the old kind's own default."""
    if name not in new.model_fields or name in NO_FILE:
        return False
    bases = (base for base in type(old).__mro__ if issubclass(new, base))
    is_shared = name in UNIVERSAL or name in getattr(next(bases), "model_fields", ())
    default = type(old).model_fields[name].default
    return is_shared and (
        getattr(old, name) != default or default == new.model_fields[name].default
    )


def _with_group(recipe: Recipe, group: str, keys: Mapping[str, Any]) -> Recipe:
    plain = {
        name: value.model_dump(exclude_unset=True) if isinstance(value, BaseModel) else value
        for name, value in keys.items()
    }
    return without(recipe, group).with_keys({group: plain})


def _with_record_of(last: Recipe, recipe: Recipe, group: str) -> Recipe:
    """Return `recipe`, with the record of the group's values that a build chose for `last`."""
    saved, record = saved_keys(recipe), dict(recipe.filled_in)
    for source, values in last.filled_in.items():
        for key, value in values.items():
            if key.startswith(f"{group}.") and value_at(saved, key) == value:
                record[source] = record.get(source, {}) | {key: value}
    return recipe.replace(filled_in=record)


def _takes_seed(recipe: Recipe) -> bool:
    """Return whether this engine accepts the seed, without switching to another engine."""
    try:
        automaton = Automaton(recipe)
        automaton.moment(0)
    except InputError:
        return False
    return automaton.engine.kind == recipe.engine.kind
