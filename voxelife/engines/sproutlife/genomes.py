"""What an organism inherits, and how a recipe places one on the board."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from voxelife.core.file_keys import FileKeys
from voxelife.core.limits import MAX_SPAN
from voxelife.core.options import InputPath, Options
from voxelife.core.unused_keys import Context, Ignored
from voxelife.engines.sproutlife.seed_types import SeedTypeName

MAX_LIFESPAN = 100_000
MAX_GENES = 10_000
MAX_FOUNDERS = 10_000

Coordinate = Annotated[int, Field(ge=-MAX_SPAN, le=MAX_SPAN)]
Gene = tuple[Annotated[int, Field(ge=0, le=MAX_LIFESPAN)], Coordinate, Coordinate]
Lifespan = Annotated[int, Field(ge=-MAX_LIFESPAN, le=MAX_LIFESPAN)]  # mutation has no floor
Genes = Annotated[
    tuple[Gene, ...],
    Field(
        max_length=MAX_GENES,
        description="Each `[age, x, y]` deletes the organism's cell at that age and offset.",
    ),
]


class Genome(Options):
    """What a child inherits from its parent."""

    lifespan: Lifespan = Field(description="The last age at which it grows and breeds.")
    genes: Genes = ()


class Colony(Options):
    """The organisms of one genome file, written into the recipe itself."""

    organisms: tuple[Genome, ...] = Field(
        max_length=MAX_FOUNDERS, description="Each has a `lifespan` and `genes`."
    )
    seed_type: SeedTypeName | None = Field(
        None, description="The shape from which its organisms sprout. Unset: `engine.seed_type`."
    )
    name: str | None = Field(None, max_length=255, description="What the studio calls it.")


CAPPED = Ignored(
    "engine.max_lifespan is lower",
    lambda at: at.group.lifespan > at.recipe.engine.max_lifespan,
    part="a part of",
)


def _is_alone_and_centred(at: Context) -> bool:
    engine, is_placed = at.recipe.engine, getattr(at.recipe.placement, "at", None)
    is_alone = len(engine.founders) == 1 and not (engine.size or engine.region_keys)
    return is_alone and not is_placed and at.value != (0, 0)  # which a saved recipe has


ALONE = Ignored("it is alone on an endless board, and the model is centred", _is_alone_and_centred)


class Founder(FileKeys):
    """An organism that stands on the board at tick 0."""

    file: InputPath | None = Field(
        None,
        description="In place of an origin: a .3dm, DXF or SVG drawing. A copy of this founder "
        "stands at each point and in each closed shape.",
    )
    origin: Annotated[tuple[Coordinate, Coordinate] | None, Ignored.beside("file"), ALONE] = Field(
        None,
        description="The `[x, y]` of its centre, with y downward. Unset, it is the board's "
        "centre. In a mask, envelope or loft, a copy stands in each separate part of the floor.",
    )
    angle: int = Field(0, ge=0, le=3, description="Quarter turns, anticlockwise from above.")
    mirror: bool = Field(False, description="Grow the mirror image: a helix winds the other way.")
    lifespan: Annotated[Lifespan | None, CAPPED] = Field(
        None,
        description="How many ticks it and its descendants live, up to `max_lifespan` if that is "
        "set. Longer lives branch more. Unset: one that suits the seed type.",
    )
    genes: Genes = ()

    @classmethod
    def table_for(cls, word: str | Path) -> dict[str, object]:
        return {"file": word}
