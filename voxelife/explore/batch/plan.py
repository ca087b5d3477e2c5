"""List the designs of a batch, and name them."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import filterfalse, product
from pathlib import Path

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import no_effect, note
from voxelife.core.ownership import Guard
from voxelife.core.reading import reading
from voxelife.engines.patterns.files import PATTERN_FILE
from voxelife.explore.batch.choices import Choices, choices_of, normalise_key
from voxelife.explore.batch.csv_input import MAX_DESIGNS, read_designs
from voxelife.explore.batch.names import Stems, labels
from voxelife.explore.batch.workers import Failure
from voxelife.pipeline.output_keys import for_outputs, notes_on_outputs
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.recipe_file import read_keys

Source = Recipe | str | Path


@dataclass(frozen=True)
class PlannedDesign:
    name: str  # as the user wrote it
    stem: str  # of its files
    keys: dict[str, object]  # those that set it apart from the others
    recipe: Recipe | Failure
    source: Source | None = None  # what the recipe was made from

    @property
    def inputs(self) -> list[Path]:
        return inputs_of(self.source if isinstance(self.recipe, Failure) else self.recipe)


@dataclass(frozen=True)
class Start:
    """A design before it is varied."""

    name: str
    recipe: Source | None
    keys: dict[str, object] = field(default_factory=dict)


def plan(
    sources: Iterable[Source],
    vary: Mapping[str, object],
    settings: Mapping[str, object],
    base: Source | None,
    uses: Collection[str],
) -> list[PlannedDesign]:
    """Return a design for every source with every combination of the varied keys."""
    if isinstance(base, str | Path):
        read_keys(Path(base))
    starts = [start for source in sources for start in _starts(source, base)]
    if not starts:
        raise InputError("there are no designs to make")
    if base and not any(start.recipe == base for start in starts):
        note(no_effect(["the base recipe"], "every design has a recipe of its own"))
    vary = {normalise_key(key): given for key, given in vary.items()}
    choices = {key: choices_of(key, given) for key, given in vary.items()}
    total = len(starts) * math.prod(map(len, choices.values()))
    require_within(total, MAX_DESIGNS, "designs", "vary less, or use voxelife search")
    fixed = {normalise_key(key): value for key, value in settings.items()}
    if both := sorted(fixed.keys() & choices.keys()):
        raise InputError(f"{both[0]} is both set and varied; keep one of the two")
    entries, stems, variants = [], Stems(), list(combinations(choices))
    for start, (varied, label) in product(starts, zip(variants, labels(variants), strict=True)):
        name, stem = " ".join([start.name, *label.words]), stems.claim(start.name, label.ending)
        own = {key: fixed.get(key, value) for key, value in start.keys.items()}
        recipe = _recipe(start.recipe, own | fixed | varied, uses)
        entries.append(PlannedDesign(name, stem, own | varied, recipe, start.recipe))
    # If every design fails in the same way, the command itself is wrong.
    first = entries[0].recipe
    if isinstance(first, Failure) and all(entry.recipe == first for entry in entries):
        raise InputError(first.reason)
    return entries


def combinations(choices: Mapping[str, Choices]) -> Iterator[dict[str, object]]:
    lists = ([values[index] for index in range(len(values))] for values in choices.values())
    return (dict(zip(choices, values, strict=True)) for values in product(*lists))


def inputs_of(source: Source | None) -> list[Path]:
    if isinstance(source, Recipe):
        return source.inputs()
    return [Path(source)] if source else []


def _starts(source: Source, base: Source | None) -> list[Start]:
    if isinstance(source, Recipe):
        return [Start("design", source)]
    path = Path(source)
    if path.is_dir():
        return _folder(path, base)
    if path.suffix.lower() in (".csv", ".tsv"):
        lines = enumerate(read_designs(path), 1)
        return [Start(x.name or f"{path.stem} {n}", x.recipe or base, x.keys) for n, x in lines]
    if path.is_file() and _is_pattern(path):
        return [_file(path, base)]
    read_keys(path)  # an unreadable recipe stops the whole batch
    return [Start(path.stem, path)]


def _folder(path: Path, base: Source | None) -> list[Start]:
    """Return the folder's recipes or, if it has none except the base, its patterns."""
    with reading(path):
        files = sorted(f for f in path.iterdir() if f.is_file() and not f.name.startswith("."))
    recipes = [file for file in files if file.suffix.lower() == ".toml"]
    if isinstance(base, str | Path):
        recipes = list(filterfalse(Guard([Path(base)]).is_input, recipes))
    if not (chosen := recipes or list(filter(_is_pattern, files))):
        raise InputError(f"the folder {path} holds no recipes and no patterns")
    return [_file(file, base) for file in chosen]


def _file(path: Path, base: Source | None) -> Start:
    if not _is_pattern(path):
        return Start(path.stem, path)
    return Start(path.stem, base, {"seed.pattern": path})


def _is_pattern(path: Path) -> bool:
    return bool(PATTERN_FILE.search(path.name))


def _recipe(
    source: Source | None, keys: Mapping[str, object], uses: Collection[str]
) -> Recipe | Failure:
    try:
        recipe = source.with_keys(keys) if isinstance(source, Recipe) else Recipe.load(source, keys)
        earlier = source.notes if isinstance(source, Recipe) else []
        notes = [*earlier, *recipe.notes, *notes_on_outputs(recipe, keys, uses)]
        return for_outputs(recipe, uses).replace(search=None).with_notes(notes)
    except InputError as error:
        return Failure.of(error)
