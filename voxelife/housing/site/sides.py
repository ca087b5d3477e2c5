"""The keys for a site's sides: which are streets, party walls or private."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field

from voxelife.core.options import Options
from voxelife.housing.site.coordinates import MAX_CORNERS, Corners, Point

if TYPE_CHECKING:
    from voxelife.geometry.placement.transform import Points

SideKind = Literal["street", "front", "party", "private"]
Direction = Literal[
    "north", "north-west", "west", "south-west", "south", "south-east", "east", "north-east"
]
Number = Annotated[int, Field(ge=1, le=MAX_CORNERS)]


class Side(Options):
    """Some sides of the site. With no `number`, `facing` or `near`, it is all of them."""

    kind: SideKind = Field(
        default="street",
        description="Exits lead to a street, and shops face one. A front is the main street: if "
        "there is one, they use no other. A party wall is built up to, and has no windows. "
        "A private side borders other land.",
    )
    setback: float | None = Field(
        default=None,
        ge=0,
        le=1e7,
        description="The least distance from any cell to these sides. Unset, it is 0 for a party "
        "wall, or else site.setback.",
    )
    number: Number | tuple[Number, ...] | None = Field(
        default=None,
        description="Picks sides by number. Side 1 runs from the first corner to the second.",
    )
    facing: Direction | tuple[Direction, ...] | None = Field(
        default=None, description="Picks the sides that face within 45° of this direction."
    )
    near: Point | Corners | None = Field(
        default=None,
        description="Picks the whole side nearest to this point, even if it is drawn as many "
        "short lines. A list of points picks several.",
    )

    def on_site(self, locate: "Callable[[Corners], Points]") -> Self:
        """Return a copy whose points are in the site's coordinates."""
        import numpy as np

        if not self.near:
            return self
        points = locate(tuple(np.reshape(self.near, (-1, 2)).tolist()))
        return self.replace(near=points.reshape(np.shape(self.near)).tolist())
