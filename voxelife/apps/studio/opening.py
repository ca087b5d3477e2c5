"""Open dropped, pasted or picked files. Their content shows the type: recipe, genomes or seed."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from voxelife.apps.studio.colony_edits import with_colonies
from voxelife.apps.studio.editing import with_pattern
from voxelife.apps.studio.geometry_file import is_geometry
from voxelife.apps.studio.uploads import Upload
from voxelife.core.csv_rows import AmbiguousTableError
from voxelife.core.errors import InputError
from voxelife.core.path_sandbox import confined_to
from voxelife.core.pattern import Pattern
from voxelife.core.reading import text_of, with_unix_lines
from voxelife.core.schema import groups_in
from voxelife.core.wrong_files import is_binary
from voxelife.engines.patterns.files import file_bytes
from voxelife.engines.patterns.options import Csv
from voxelife.engines.patterns.seed import Seed
from voxelife.engines.patterns.spreadsheet import unexplained_word
from voxelife.engines.saved import SavedStack
from voxelife.engines.sproutlife.genome_file import parse_genome_file
from voxelife.pipeline.recipe import Recipe
from voxelife.pipeline.recipe_file import parse_keys, read_keys

GENOMES = re.compile(rb"(?im)(?:^|\r)[ \t]*saved[ \t_-]*organisms[ \t]*:")
SECTIONS = "|".join(
    key for key, field in Recipe.model_fields.items() if groups_in(field.annotation)
)
# A section's heading, or one of its keys.
SECTION = re.compile(
    rf"(?im)^[ \t]*(?:\[+[ \t]*(?:{SECTIONS})[ \t]*[].]|(?:{SECTIONS})(?:\.[\w.-]+)?[ \t]*=)"
)


def open_uploads(recipe: Recipe, files: Sequence[Upload]) -> Recipe:
    """Return the recipe after opening these files. Only genomes may be opened together."""
    file = files[0]
    try:
        if all(GENOMES.search(file.data) for file in files):
            genomes = []
            for file in files:
                genomes.append((file.name, parse_genome_file(text_of(file.data))))
                if not genomes[-1][1].colony.organisms:
                    raise InputError("it holds no organisms")
            return with_colonies(recipe, genomes)
        if len(files) > 1:
            raise InputError("open one recipe or pattern at a time")
        if not file.data.strip():
            raise InputError("it is empty")
        if not is_binary(file.data) and (file.suffix == ".toml" or _is_recipe(file.data)):
            return Recipe(**parse_keys(text_of(file.data)))
        return _from_disk(recipe, file)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None


def needs_role(file: Upload) -> bool:
    """Return whether a file is geometry or an image, which can be several things in a design."""
    return is_geometry(file) and not (file.suffix == ".3dm" and _stored_in(file.stored()))


def holds_design(file: Upload) -> bool:
    """Return whether a file may hold a whole design, and not only a seed or genomes."""
    return file.suffix in (".toml", ".3dm", ".npz", ".vox") or _is_recipe(file.data)


def _is_recipe(data: bytes) -> bool:
    """Return whether the data is TOML, which no pattern is, or has a recipe's sections."""
    text = ""
    try:
        return bool(tomllib.loads(text := with_unix_lines(text_of(data))))
    except (ValueError, RecursionError):
        return bool(SECTION.search(text))


def _from_disk(recipe: Recipe, file: Upload) -> Recipe:
    """Open an upload through a temporary file, which zips, drawings and stacks need."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        path = Path(scratch).resolve() / f"upload{file.suffix}"
        path.write_bytes(file.data)
        try:
            with confined_to(path.parent):
                if file.suffix == ".3dm" and (stored := _stored_in(path)):
                    return stored
                if file.suffix in (".npz", ".vox"):
                    saved = SavedStack(file=path)
                    return Recipe(engine=saved.embedded(saved.grow(0)))
                pattern = _pattern_in(path, recipe.seed.csv)
        except InputError as error:
            cause = str(error).replace(f"cannot read {path}: ", "").replace(str(path), "it")
            raise InputError(cause) from None
    if not len(pattern):
        raise InputError("it has no live cells; in an image, only the dark parts become cells")
    return with_pattern(recipe, pattern)


def _pattern_in(path: Path, csv: Csv | None) -> Pattern:
    """Read a pattern. An ambiguous table follows `csv`, or is a grid if it has only 0 and 1."""
    try:
        pattern = (seed := Seed(pattern=path)).load(0)
        text = text_of(file_bytes(path)) if seed.medium() == "table" else ""
        if word := text and unexplained_word(with_unix_lines(text)):
            raise AmbiguousTableError(
                f"it is a list with the word {word[:30]!r}, and not a pattern; if its numbers are "
                "points, head their columns x and y"
            )
        return pattern
    except AmbiguousTableError:
        if csv and csv != Csv():
            return Seed(pattern=path, csv=csv).load(0)
        with suppress(InputError):
            if (grid := Seed(pattern=path, csv=Csv(layout="grid")).load(0)).states is None:
                return grid
        raise


def _stored_in(path: Path) -> Recipe | None:
    """Return the recipe embedded in a Rhino file, or None if it is only a drawing."""
    try:
        keys = read_keys(path)
    except InputError:
        return None
    return Recipe(**keys)
