"""Compares a run's outputs with its settings, so that a key for another output gets a note."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from voxelife.core.unused_keys import keys_for_other_outputs
from voxelife.pipeline.output_names import view_in
from voxelife.pipeline.overrides import steps_set_by
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.formats.sheet_layout import DRAWING_NAMES


def notes_on_outputs(
    recipe: Recipe, settings: Mapping[str, object], uses: Iterable[str]
) -> list[str]:
    """Return notes for the dotted `settings` that none of these uses needs. See `OnlyFor`."""
    return keys_for_other_outputs(recipe, steps_set_by(settings), {*uses}) if settings else []


def for_outputs(recipe: Recipe, uses: Iterable[str]) -> Recipe:
    """Return `recipe`, with `print.fit_bed` off if the run cuts the model into parts."""
    if ".parts" in uses and recipe.print.bed:
        return recipe.replace(print=recipe.print.replace(fit_bed=False))
    return recipe


def without_unused_colours(recipe: Recipe, uses: Collection[str]) -> Recipe:
    """Return `recipe` in one colour if the run writes only STL files, which hold no colours."""
    is_default = recipe.colour.field is None and recipe.colour.by in (None, recipe.default_colour)
    if is_default and {*uses} == {".stl"}:  # other choices are built, since they can be wrong
        return recipe.replace(colour={"by": "none"})
    return recipe


def uses_of(names: Iterable[str | Path]) -> Iterator[str]:
    """Yield each file's suffix, and the view, drawing or table that it holds."""
    for path in map(Path, names):
        suffix = path.suffix.lower()
        yield suffix
        if view := view_in(path) or (DRAWING_NAMES[0] if suffix in (".svg", ".dxf") else ""):
            yield f".{view}"
