"""`Options`, the base class of every group of recipe keys, and the types for paths."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PrivateAttr,
    SerializationInfo,
    ValidationError,
    field_validator,
    model_validator,
)

from voxelife.core.errors import InputError
from voxelife.core.notes import collecting_notes
from voxelife.core.path_sandbox import readable
from voxelife.core.reprs import shortened
from voxelife.core.schema import choices_in, given_keys, settings_of
from voxelife.core.validation_messages import explain


@dataclass(frozen=True)
class _ReadNotes:
    """Notes made while options were read. Comparisons of options ignore them."""

    notes: tuple[str, ...] = field(default=(), compare=False)


class Options(BaseModel):
    """Immutable options that refuse unknown keys. Each field has its default, bounds and help."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,  # --set engine.rule=4555 arrives as a number
        defer_build=True,
    )

    _read_notes: _ReadNotes = PrivateAttr(default_factory=_ReadNotes)

    def __init__(self, /, *unnamed: object, **keys: Any) -> None:
        if unnamed:
            names = ", ".join(type(self).model_fields)
            raise InputError(f"{type(self).__name__} takes its values by name: {names}")
        try:
            with collecting_notes() as notes:
                super().__init__(**keys)
        except ValidationError as error:
            raise explain(error, type(self)) from None
        if notes:
            self._read_notes = _ReadNotes(tuple(notes))

    # Nested groups skip this __init__, so an error is explained once, with its whole path.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    def __repr__(self) -> str:
        """Show the keys that differ from their defaults, with long values cut short."""
        keys = []
        for name, key in type(self).model_fields.items():
            value = getattr(self, name)
            if key.repr and value != key.get_default(call_default_factory=True):
                keys.append(f"{name}={shortened(value)}")
        return f"{type(self).__name__}({', '.join(keys)})"

    __str__ = __repr__

    @classmethod
    def table_for(cls, word: str | Path) -> dict[str, object] | None:
        """Return the keys that `word` is short for, or None if this table has no short form."""
        return None

    @classmethod
    def table_for_number(cls, number: float) -> dict[str, object] | None:
        """Return the keys that a bare number is short for, or None if it is short for none."""
        return None

    @model_validator(mode="before")
    @classmethod
    def _as_plain_keys(cls, given: object) -> object:
        """Expand a word or number into its table, and accept choices in upper or lower case."""
        if isinstance(given, str | Path):
            given = cls.table_for(given) or given
        elif isinstance(given, int | float):
            given = cls.table_for_number(given) or given
        if not isinstance(given, Mapping):
            return given
        keys = dict(given)
        for name, value in given.items():
            if isinstance(value, str) and name in cls.model_fields:
                choices = {str(x).lower(): x for x in choices_in(cls.model_fields[name].annotation)}
                keys[name] = choices.get(value.strip().lower(), value)
        return keys

    @field_validator("*")
    @classmethod
    def _files_are_readable(cls, value: object) -> object:
        """Check the paths in every key, so that none can lead out of a server's folder."""
        return _with_readable_paths(value)

    def files(self) -> list[Path]:
        """Return the existing files that these options, and those within them, name."""
        values = [setting.value for setting in settings_of(self)]
        items = [item for v in values for item in (v if isinstance(v, tuple) else [v])]
        groups = [x for x in (self, *items) if isinstance(x, Options)]
        items += [path for group in groups for path in group._extra_paths()]
        # Unlike pathlib, os.path never raises for text that is not a valid path.
        files = (Path(x) for x in items if isinstance(x, str | Path) and os.path.isfile(x))  # noqa: PTH113
        return list(dict.fromkeys(files))

    def _extra_paths(self) -> list[Path]:
        """Return other paths that may be read, which are not the plain value of a key."""
        return []

    @property
    def own_notes(self) -> tuple[str, ...]:
        return self._read_notes.notes

    @property
    def notes(self) -> list[str]:
        """The notes made while these options, and those within them, were read."""
        inner = (x.value for x in settings_of(self) if isinstance(x.value, Options))
        return [text for options in (self, *inner) for text in options.own_notes]

    def with_notes(self, notes: Iterable[str]) -> Self:
        """Return a copy that also has `notes`. `replace` does not keep them."""
        copy = self.model_copy()
        copy._read_notes = _ReadNotes((*self.own_notes, *notes))
        return copy

    def replace(self, **changes: object) -> Self:
        """Return a copy with `changes`. Unlike `model_copy`, it validates them."""
        return type(self)(**given_keys(self) | changes)


class RecipeText(str):
    """A string from a recipe file. It knows the file's folder, in case it is a path."""

    folder: Path

    @classmethod
    def of(cls, text: str, folder: Path) -> Self:
        marked = cls(text)
        marked.folder = folder
        return marked


def beside_recipe(path: object) -> object:
    """Resolve a path from a recipe file against that file's folder, and expand `~`."""
    if isinstance(path, str) and path.startswith(("~/", "~\\")):
        return Path(path.replace("\\", "/")).expanduser()
    return path.folder / path.replace("\\", "/") if isinstance(path, RecipeText) else path


def _with_readable_paths(value: object) -> object:
    if type(value) in (tuple, list) and isinstance(value, tuple | list):
        return type(value)(map(_with_readable_paths, value))
    if isinstance(value, dict):
        return {key: _with_readable_paths(inner) for key, inner in value.items()}
    return readable(value) if isinstance(value, Path) else value


def _relative_path(path: Path, info: SerializationInfo) -> str:
    """Return `path` relative to the folder that the recipe is saved in, if possible."""
    folder = Path((info.context or {}).get("folder", "")).resolve()
    path = path.resolve()
    return (Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path).as_posix()


def as_list(given: object) -> object:
    """Return a list of one for a single table, word or file, where a list of them is expected."""
    return [given] if isinstance(given, str | Path | dict | Options) else given


# For a [width, height] that may be given as one number
OR_SQUARE = BeforeValidator(lambda size: (size, size) if isinstance(size, int) else size)
InputPath = Annotated[
    Path, BeforeValidator(beside_recipe), PlainSerializer(_relative_path, when_used="json")
]
