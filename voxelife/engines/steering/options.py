"""The keys that steer an engine."""

from typing import Annotated, Literal

from pydantic import Field

from voxelife.core.options import Options
from voxelife.core.unused_keys import Ignored
from voxelife.geometry.fields.field import AnyField, within

NOT_STEERED = Ignored("engine.density is unset", lambda at: at.recipe.engine.density_field is None)
ALREADY_OFF = Ignored(
    "it is none, and nothing else turns steering on",
    lambda at: (
        at.value == "none"
        and at.group.replace(density=None).density_field is None
        and (at.given.placement.kind != "surface" or not at.recipe.seed.has_soup)
    ),
)

LOFT_DENSITY = 0.28
USUAL_DENSITY = 0.45, 0.12

Density = Annotated[AnyField, within(0, 1, usual=USUAL_DENSITY)]


class Steerable(Options):
    """The keys of an engine whose density can be steered."""

    density: Annotated[Density | Literal["none"] | None, ALREADY_OFF] = Field(
        default=None,
        description="A field: the share of the grid that should be alive. It turns steering on, "
        "and needs an envelope, a loft, a mask or a size. From 0.2 to 0.35 looks best. The word "
        f"none turns steering off. Unset, it is {LOFT_DENSITY} in a loft; a surface with no seed "
        "is steered too.",
    )
    weave: Annotated[float | None, NOT_STEERED] = Field(
        default=None,
        ge=0,
        le=1,
        description="How soon steering closes a tall opening. At 0 strands may run straight up "
        "for ever, and at 1 they cross in a tight net, with more changes to the rule. Unset, "
        "only thin walls are woven, and loosely.",
    )

    @property
    def uses_chance(self) -> bool:
        return self.density_field is not None

    @property
    def density_field(self) -> AnyField | None:
        """The density to steer to, or None if growth is not steered."""
        if self.density is None and getattr(self, "loft", None):
            return LOFT_DENSITY
        return None if isinstance(self.density, str) else self.density


def is_steered(engine: Options) -> bool:
    """Return whether an engine of any kind is steered."""
    return isinstance(engine, Steerable) and engine.density_field is not None
