"""Reads the word before an output's suffix, which can ask for a view, a drawing or a table.

A misspelt word is refused. A word for a view that the format lacks gets a note.
"""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from voxelife_exporters.formats import sheet_layout, table
from voxelife_exporters.formats.naming import known_name, name_in
from voxelife_exporters.model import Model
from voxelife_exporters.runtime.staging import writing

PRINT_VIEWS = ("parts", "trouble", "connectors")  # for any format that holds a model
ANIMATIONS = ("growth", "turn")
WITHOUT_VIEWS = (".toml", ".npz", ".vox")
DEFAULT_VIEWS = {  # what a format with several views holds if none is named
    ".svg": "the default drawing",
    ".dxf": "the default drawing",
    ".csv": "the main table",
    ".png": "the default picture",
    ".gif": "the default animation",
}
WORD = re.compile(r"[^\W\d]+([- ][^\W\d]+)*")  # one with a digit, such as v2, asks for nothing


def view_in(path: Path, model: Model | None = None) -> str:
    """Return the view, drawing or table that the name asks for, or ''."""
    word, suffix = _word(path), path.suffix.lower()
    if not word or suffix in WITHOUT_VIEWS:
        return ""
    if word.lower() in PRINT_VIEWS:
        return word.lower()
    if known_name(word, ["connectors"], {"hub": "connectors"}):
        return "connectors"
    with writing(path):
        return name_in(path, *_views_of(suffix, model))


def name_notes(paths: Iterable[Path], model: Model | None = None) -> list[str]:
    """Return a note for each name that seems to ask for a view that the file does not hold."""
    notes = []
    for path in paths:
        word, suffix = _word(path), path.suffix.lower()
        view, earlier = view_in(path, model), _word(Path(path.stem))
        if view and _is_any_view(earlier):
            notes.append(f"{earlier} has no effect in {path}, because only {word} picks the view")
        if view or not WORD.fullmatch(word):
            continue
        if suffix in DEFAULT_VIEWS or _is_any_view(word):
            notes.append(
                f"{path} holds {DEFAULT_VIEWS.get(suffix, 'the whole design')}: "
                f"there is no view named {word} in {suffix} files{_choices(suffix, model)}"
            )
    return notes


def _word(path: Path) -> str:
    return Path(path.stem).suffix[1:]


def _views_of(suffix: str, model: Model | None) -> tuple[Collection[str], dict[str, str]]:
    """Return every view name that a format can have, and their synonyms."""
    if suffix == ".csv":
        return (*table.TABLE_NAMES, *(model.tables if model else ())), table.SYNONYMS
    if suffix in (".svg", ".dxf"):
        own = model.drawings if model else ()
        return (*sheet_layout.DRAWING_NAMES, *own), sheet_layout.SYNONYMS
    if suffix == ".png":
        from voxelife.forms.structure.diagrams import DIAGRAMS

        return (*DIAGRAMS, "field"), {}
    return ANIMATIONS if suffix == ".gif" else (), {}


def _is_any_view(word: str) -> bool:
    views = [(PRINT_VIEWS, {}), *(_views_of(suffix, None) for suffix in DEFAULT_VIEWS)]
    return any(known_name(word, names, synonyms) for names, synonyms in views)


def _choices(suffix: str, model: Model | None) -> str:
    names: Collection[str] = ()
    if model and suffix in (".csv", ".svg", ".dxf"):
        names = model.tables if suffix == ".csv" else model.drawings
    return f"; this design has {', '.join(names)}" if names else ""
