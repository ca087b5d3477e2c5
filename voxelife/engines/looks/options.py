"""The key `engine.look`, and the defaults that it gives to other keys."""

from math import ceil, hypot
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, model_validator

from voxelife.core.pattern import Pattern
from voxelife.core.unused_keys import Context, Ignored
from voxelife.engines.bands import DEFAULT_LAYERS, LayerTiming
from voxelife.engines.looks.look import LOOK_NAMES, named_look
from voxelife.engines.mask import DiscMask, RingMask
from voxelife.engines.region import Confined
from voxelife.engines.rules.rule import LIFE, parse_rule
from voxelife.engines.steering.options import Steerable
from voxelife.geometry.fields.field import AnyField
from voxelife.geometry.placement.placement import Placement

if TYPE_CHECKING:
    LookName = str
else:
    LookName = Literal[LOOK_NAMES]

LOOK_KEYS = ("rule", "density", "speed", "weave")
WALL = 96, 3  # the board for a placement that wraps a wall around an axis
TUBE = RingMask(radius=8, inner_radius=5), 180  # the mask and layers for a placement that bends


def _is_overridden(at: Context) -> bool:
    """Return whether the look has no effect, and had none when this recipe was saved."""
    was_used = any(f"engine.{key}" in at.given.filled_keys for key in (*LOOK_KEYS, "mask", "size"))
    return not (was_used or at.group.look_defaults() or at.group.needs_sample)


OVERRIDDEN = Ignored(
    "the recipe sets its own rule, density, speed, weave and region", _is_overridden
)


class WithLook(Steerable, Confined, LayerTiming):
    """The keys of a flat engine that can be chosen by look."""

    look: Annotated[LookName | None, OVERRIDDEN] = Field(
        default=None,
        description="A named texture. It sets the rule, density, speed and weave, except those "
        "that you set yourself. If there is no region to fill, it adds one.",
    )

    if TYPE_CHECKING:
        rule: str | None
        boundary: str | None
        size: tuple[int, int] | None

    @model_validator(mode="before")
    @classmethod
    def _leave_speed_to_look(cls, given: object) -> object:
        """With a look, an unset speed is None, so that it differs from a chosen speed of 1."""
        if not isinstance(given, dict) or given.get("speed") is not None:
            return given
        keys = {name: value for name, value in given.items() if name != "speed"}
        return keys | {"speed": None} if given.get("look") else keys

    @property
    def density_field(self) -> AnyField | None:
        if self.look and self.density is None:
            return named_look(self.look).density
        return super().density_field

    @property
    def chosen_rule(self) -> str | None:
        """The rule that the recipe names, by itself or by its look."""
        return self.rule or self.look_defaults().get("rule")

    @property
    def needs_sample(self) -> bool:
        """Whether the look must give a region, since steering has none."""
        if not self.look or self.density_field is None or self.mask or self.has_solids:
            return False
        has_edges = parse_rule(self.rule or LIFE).board.is_finite and not self.boundary
        return not (has_edges or self.size or self.boundary in ("dead", "wrap"))

    def look_defaults(self) -> dict[str, Any]:
        """Return the look's values for the keys that are unset, and would have an effect."""
        if not self.look:
            return {}
        bands = self.layer_bands()
        is_unused = {
            "rule": all(band.rule for band in bands),
            "speed": self.bands and all(band.speed for band in bands[:-1]),
            "weave": self.density_field is None,
        }
        unset = (key for key in LOOK_KEYS if getattr(self, key) is None and not is_unused.get(key))
        return {key: getattr(named_look(self.look), key) for key in unset}

    def sample_region(self, seed: Pattern | None, placement: Placement) -> dict[str, Any]:
        """Return the keys of the look's own region. It holds `seed`, if one is given."""
        assert self.look
        sample = named_look(self.look).sample
        mask, layers = (sample.mask, sample.layers) if placement.has_level_layers else TUBE
        extent = (0, 0) if seed is None else (seed.box.width, seed.box.height)
        if placement.joins_sides and self.boundary is None:
            keys: dict[str, Any] = {"size": tuple(map(max, WALL, extent))}
            layers = DEFAULT_LAYERS
        elif seed is None or seed.is_soup:
            keys = {"mask": mask}
        else:  # growth starts from the middle, and needs layers in which to spread
            keys = {"mask": DiscMask(radius=max(mask.radius, ceil(hypot(*extent) / 2) + 1))}
            layers = max(layers, DEFAULT_LAYERS)
        return keys if self.layers or self.bands else keys | {"layers": layers}
