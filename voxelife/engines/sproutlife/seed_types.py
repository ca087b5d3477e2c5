"""The seed types: which shape sprouts, and what it sprouts into."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from voxelife.core.errors import suggestion_or_choices

Offsets = list[tuple[int, int]]
R_PENTOMINO = ".##/##./.#."
U_SHAPE = "###/#.#/#.#"


@dataclass(frozen=True)
class SeedType:
    """A seed and its sprout, as rows from the top. Blank rows and columns must match too."""

    seed: str
    lifespan: int  # a default with which one founder's lineage survives and branches, if possible
    sprout: str = R_PENTOMINO
    offset: tuple[int, int] = (0, 0)  # of the sprout's box from the seed's
    turns: Literal[4, 8] = 8  # 4 leaves out the mirror images
    symmetric: bool = False  # the same in every orientation; its position sets the child's angle

    @property
    def size(self) -> tuple[int, int]:
        rows = self.seed.split("/")
        return len(rows[0]), len(rows)

    @property
    def sprout_cells(self) -> Offsets:
        """The sprout's cells, as offsets from the child's origin."""
        return [(x - 1, y - 1) for x, y in live_sites(self.sprout)]


DEFAULT_SEED_TYPE = "Bentline1 to R-Pentomino"
SEED_TYPES = {
    DEFAULT_SEED_TYPE: SeedType("#../.##/...", 48),
    "Bentline1m to R-Pentomino": SeedType("..#/##./...", 50),
    "Bentline1 to Plus": SeedType("#../.##/...", 75, ".#./###/.#."),
    "Bentline to U 3x3": SeedType(".../##./..#", 62, U_SHAPE),
    "2x2 Box to R-Pentomino": SeedType("##/##", 70, offset=(-1, 0), turns=4, symmetric=True),
    "L2 to R-Pentomino": SeedType("##/#.", 53, offset=(-1, 0), turns=4),
    "L2B1 to R-Pentomino": SeedType(".../.##/.#.", 65, turns=4),
    "Boxlid3 to R-Pentomino": SeedType(".../##./#.#", 69),
    "Boxhat to R-Pentomino": SeedType(".##/.##/..#", 50),
    "OnebitB1 to R-Pentomino": SeedType(
        ".../.#./...", 69, offset=(-1, -1), turns=4, symmetric=True
    ),
    "Glider to R-Pentomino": SeedType(".##/##./..#", 70),
    "R-Pentomino to R-Pentomino": SeedType(R_PENTOMINO, 75),
    "Boxlid to R-Pentomino": SeedType("##/#./.#", 66, offset=(-1, 0)),
    "BentlineM35 to R-Pentomino": SeedType("...../.##../...#.", 60),
    "Onebit to R-Pentomino": SeedType("#", 9, offset=(-1, -1), turns=4, symmetric=True),
    "Test Pattern": SeedType("#../.#./##.", 64, U_SHAPE, offset=(1, 0)),
}


def live_sites(picture: str) -> Offsets:
    """Return the x and y of each `#`, column by column. A seed's first is its anchor."""
    rows = picture.split("/")
    return sorted((x, y) for y, row in enumerate(rows) for x, at in enumerate(row) if at == "#")


def full_seed_name(name: object) -> object:
    """Return the name as in genome files. Case and the ending 'to R-Pentomino' are optional."""
    if not isinstance(name, str):
        return name
    names = {_normalise_name(full): full for full in SEED_TYPES}
    names |= {"square2": names["2x2box"], "bentlinemargin35": names["bentlinem35"]}
    if _normalise_name(name) not in names:
        short = [full.removesuffix(" to R-Pentomino") for full in SEED_TYPES]
        near = suggestion_or_choices(name, short)
        raise ValueError(f"there is no seed type {name[:40]!r}{near}")
    return names[_normalise_name(name)]


SeedTypeName = Annotated[
    str, BeforeValidator(full_seed_name), Field(json_schema_extra={"enum": [*SEED_TYPES]})
]


def _normalise_name(name: str) -> str:
    letters = re.sub(r"\bto\b|[\W_]", "", name.lower().replace("×", "x"))
    return letters.removesuffix("rpentomino") or letters
