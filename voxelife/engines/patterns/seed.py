"""The `Seed`: which pattern a design starts from."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from voxelife.core.arguments import checks_types
from voxelife.core.embedded import Embedded
from voxelife.core.errors import InputError, suggestion
from voxelife.core.limits import MAX_SPAN
from voxelife.core.options import Options, RecipeText, beside_recipe
from voxelife.core.path_sandbox import readable
from voxelife.core.pattern import Pattern, require_room
from voxelife.core.units import FileUnitsKey
from voxelife.core.unused_keys import Context, Ignored
from voxelife.engines.patterns.apgcode import APGCODE
from voxelife.engines.patterns.arranging import combine_patterns, turn_pattern
from voxelife.engines.patterns.catalogue import catalogue_name, name_key, named_pattern, spellings
from voxelife.engines.patterns.options import Bitmap, Csv
from voxelife.engines.patterns.rle import rle_text
from voxelife.engines.patterns.soup import Soup
from voxelife.geometry.cad.drawn import is_drawing

DEFAULT = "r-pentomino"
SOUP = "soup"
MAX_PARTS = 10_000

Offset = Annotated[int, Field(ge=-MAX_SPAN, le=MAX_SPAN)]

# Text that is taken as a pattern, not as a file name.
INLINE = re.compile(
    r"""  \s* | .*[\n\r\0].*                         # nothing, or more than a line of text
        | x\s*=.* | .*!                              # the header or the end mark of RLE
        | (?=.*([$!]|[0-9][bo]))[0-9bo$\s]+(!.*)?    # a body with no end mark, or a note after it
    """,
    re.DOTALL | re.VERBOSE,
)


NO_IMAGE = Ignored("the pattern is not an image", lambda at: at.group.medium() != "image")
NO_TABLE = Ignored(
    "the pattern is not a table, such as CSV", lambda at: at.group.medium() != "table"
)
NO_DRAWING = Ignored(
    "the pattern is not a .3dm, DXF or SVG drawing", lambda at: at.group.medium() != "drawing"
)
NO_SIZE = Ignored(
    "the seed has parts, so its drawings are sized in cells", lambda at: at.group.parts
)


def _is_symmetric(at: Context) -> bool:
    """Whether the turn and mirror leave the pattern as it was."""
    source = at.group if at.group.is_given else at.recipe.seed  # the engine chose a seed
    if source.own_soup or getattr(source, "parts", None) or source.medium() == "drawing":
        return False
    plain = source.replace(turn=0, mirror=False)
    return rle_text(plain.load(0)) == rle_text(source.load(0))


SYMMETRIC = Ignored("the pattern stays the same", _is_symmetric)


class Source(Options):
    """Where a pattern comes from, and its orientation."""

    pattern: str | Embedded[Pattern] | None = Field(
        default=None,
        description="A name such as glider or acorn; a pattern file, an image, a CSV or .vox file, "
        "or a .3dm, DXF or SVG drawing; an apgcode; RLE such as bo$2bo$3o!; or soup for random "
        "cells. In Python, also an array of states.",
    )
    soup: Soup | None = Field(
        default=None, description="Random cells instead of a pattern; random_seed picks them."
    )
    image: Annotated[Bitmap | None, NO_IMAGE] = Field(
        default=None, description="How an image becomes cells."
    )
    csv: Annotated[Csv | None, NO_TABLE] = Field(
        default=None, description="How a CSV file becomes cells."
    )
    cad_layer: Annotated[str | None, NO_DRAWING] = Field(
        default=None, description="Take only this layer of a drawing."
    )
    turn: Annotated[int, SYMMETRIC] = Field(
        default=0,
        ge=-360,
        le=360,
        multiple_of=90,
        description="Degrees anticlockwise, seen from above, in steps of 90.",
    )
    mirror: Annotated[bool, SYMMETRIC] = Field(
        default=False, description="Swap left and right, before any turn."
    )

    @field_validator("pattern", mode="before")
    @classmethod
    def _text_or_cells(cls, pattern: object) -> object:
        if isinstance(pattern, np.ndarray | list | tuple):
            return Embedded(Pattern.from_array(pattern), rle_text)
        if isinstance(pattern, Pattern):  # RLE cannot say that it was a soup
            return Embedded(replace(pattern.checked(), is_soup=False), rle_text)
        if isinstance(pattern, RecipeText) and _is_path(pattern):
            pattern = beside_recipe(pattern)
        if isinstance(pattern, Path):
            return str(pattern if _is_path(str(pattern)) else pattern.absolute())
        if not (isinstance(pattern, str | Embedded | None) or type(pattern) in (int, float)):
            raise InputError(f"give a name, a file, RLE or an array, not {type(pattern).__name__}")
        return pattern

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.soup and self.pattern is not None and name_key(self._text or "") != SOUP:
            raise InputError("a seed is a pattern or a soup, not both")
        return self

    @property
    def is_given(self) -> bool:
        return self.pattern is not None or self.soup is not None

    @property
    def _text(self) -> str | None:
        """The pattern, if it was given as text."""
        return self.pattern if isinstance(self.pattern, str) else None

    @checks_types
    def load(self, random_seed: int) -> Pattern:
        """Load or generate the pattern, then mirror and turn it."""
        if random_seed < 0:
            raise InputError(f"random_seed must be 0 or more, not {random_seed}")
        return turn_pattern(self._load_unturned(random_seed), self.turn, self.mirror)

    def _load_unturned(self, random_seed: int) -> Pattern:
        if soup := self.own_soup:
            return soup.generate(random_seed)
        if isinstance(self.pattern, Embedded):
            return self.pattern.value
        text = DEFAULT if self.pattern is None else self.pattern
        if name := catalogue_name(text):
            return named_pattern(name)
        return self._from_file(self.path) if self.path else self._from_text(text)

    @property
    def path(self) -> Path | None:
        """The file that the pattern is in, if it is in one."""
        if (text := self._text) is None or not _is_path(text):
            return None
        return readable(Path(text).expanduser() if text.startswith(("~/", "~\\")) else Path(text))

    def _extra_paths(self) -> list[Path]:
        """Return the pattern's path with `~` expanded, and its parents, as one may be a zip."""
        return [path, *path.parents] if (path := self.path) else []

    def medium(self) -> Literal["drawing", "image", "table", "text"] | None:
        """Return the kind of source, or None for a name, soup or array. This may read the file."""
        from voxelife.engines.patterns.formats import medium_of

        if self._text is None or self.own_soup or catalogue_name(self._text):
            return None
        path = self.path
        return "drawing" if path and is_drawing(path) else medium_of(path or self._text)

    @property
    def own_soup(self) -> Soup | None:
        return self.soup or (Soup() if name_key(self._text or "") == SOUP else None)

    def _from_text(self, text: str) -> Pattern:
        from voxelife.engines.patterns.formats import parse_pattern

        try:
            return parse_pattern(text, self.csv)
        except InputError as error:
            raise InputError(f"cannot read the pattern {text[:30]!r}: {error}") from None

    def _from_file(self, path: Path) -> Pattern:
        from voxelife.engines.patterns.formats import read_pattern

        try:
            if is_drawing(path):
                from voxelife.engines.patterns.drawing import drawn_pattern

                return drawn_pattern(path, self.cad_layer)
            return read_pattern(path, self.image, self.csv)
        except InputError as error:
            if not isinstance(error.__cause__, FileNotFoundError):
                raise
        if path.suffix:
            raise InputError(f"the pattern file {path} does not exist")
        hint = suggestion(path.name, [*spellings(), SOUP]) or "; see: voxelife patterns"
        raise InputError(f"there is no pattern named '{path.name}' and no file {path}{hint}")


def _is_alone(at: Context) -> bool:
    seed = at.given.seed
    return len(seed.parts) == 1 and not (seed.is_given or any(at.value[2:]))


ALONE = Ignored("it is the only part, and a seed is centred", _is_alone)


class Part(Source):
    """One of several patterns in a seed."""

    at: Annotated[tuple[Offset, Offset] | tuple[Offset, Offset, Offset], ALONE] = Field(
        default=(0, 0),
        description="Where its middle goes, as [x, y] in cells with y up, or [x, y, z] in 3D.",
    )

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not self.is_given:
            raise InputError("a part needs a pattern or a soup")
        return self


class Seed(Source):
    """The first layer: a pattern, a random soup, or several parts. With none, the R-pentomino."""

    file_units: Annotated[FileUnitsKey, NO_DRAWING, NO_SIZE] = None
    parts: tuple[Part, ...] | None = Field(
        default=None,
        max_length=MAX_PARTS,
        description="Patterns to combine, each with its own position, turn and mirror. "
        "The seed's own pattern or soup, if it has one, lies at [0, 0] among them.",
    )

    @property
    def has_soup(self) -> bool:
        return any(source.own_soup for source in (self, *(self.parts or ())))

    def _load_unturned(self, random_seed: int) -> Pattern:
        if not self.parts:
            return super()._load_unturned(random_seed)
        placed: list[tuple[Pattern, tuple[int, ...]]] = []
        if self.is_given:
            placed.append((super()._load_unturned(random_seed), (0, 0)))
        population = 0
        for part in self.parts:
            placed.append((pattern := part.load(random_seed), part.at))
            require_room(population := population + len(pattern), 0)
        return combine_patterns(placed)

    def resolved(self, pattern: Pattern) -> Self:
        """Return a seed that gives `pattern`, its own result, without reading any file."""
        sources: list[Source] = [self, *(self.parts or ())]
        if any(source.path for source in sources):
            return type(self)(pattern=Embedded(pattern, rle_text))
        if soup := self.own_soup:
            return self.replace(pattern=None, soup=soup)
        if self.parts or isinstance(self.pattern, Embedded):
            return self
        text = self.pattern or DEFAULT
        text = catalogue_name(text) or text
        return self if text == self.pattern else self.replace(pattern=text)


def _is_path(text: str) -> bool:
    is_name = name_key(text) == SOUP or catalogue_name(text)
    return not (is_name or INLINE.fullmatch(text.strip(" ")) or APGCODE.fullmatch(text.strip(" ")))
