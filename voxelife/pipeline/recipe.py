"""The `Recipe`: everything that decides a design."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, PrivateAttr, model_validator

from voxelife.core.arguments import checks_types
from voxelife.core.colour import ColourBy
from voxelife.core.deferred import Deferred, Kinds
from voxelife.core.errors import InputError
from voxelife.core.notes import collecting_notes
from voxelife.core.options import Options
from voxelife.core.schema import (
    dotted_path,
    each_group,
    holds_groups,
    kind_of,
    saved_keys,
    settings_of,
    value_at,
)
from voxelife.core.units import ANY_SPELLING
from voxelife.core.unused_keys import NO_SOLID, Ignored, OnlyFor
from voxelife.engines.engine import Engine
from voxelife.engines.life import Life
from voxelife.engines.patterns.seed import Seed
from voxelife.fabrication.drawings.options import Drawings
from voxelife.fabrication.finish.options import Finish
from voxelife.fabrication.printer import Printer
from voxelife.fabrication.simplifying import Simplify
from voxelife.forms.panels import Panels
from voxelife.forms.repair.repair import Repair
from voxelife.forms.shape import Form
from voxelife.forms.smooth import Smooth
from voxelife.geometry.cad.drawn import is_drawing
from voxelife.geometry.fields.kind import reads_sun
from voxelife.geometry.placement.column import Column
from voxelife.geometry.sun_hours import Surroundings
from voxelife.pipeline.colour_options import Colour
from voxelife.pipeline.filled_in import Record, note_if_rescaled
from voxelife.pipeline.kinds import KINDS, engine_class, section_kind
from voxelife.pipeline.migration import VERSION, migrate
from voxelife.pipeline.obsolete_keys import without_obsolete_keys
from voxelife.pipeline.overrides import (
    Keys,
    apply_override,
    expand_shorthand,
    merge_tables,
    nest_keys,
)
from voxelife.pipeline.picture_options import PICTURE_SUFFIXES, Picture
from voxelife.pipeline.recipe_file import read_keys
from voxelife_exporters.formats import WRITERS
from voxelife_exporters.model import Units

if TYPE_CHECKING:
    from voxelife.forms.structure.options import Structure
    from voxelife.geometry.placement.placement import Placement
    from voxelife.housing.site.plot import Plot
    from voxelife.housing.sun import Sun
    from voxelife.pipeline.search_options import Search

    AnyEngine = Engine
    AnyForm = Form
    AnyPlacement = Placement
else:
    AnyEngine, AnyForm, AnyPlacement = map(Kinds, KINDS.values())
    Plot = Deferred("voxelife.housing.site.plot:Plot")
    Search = Deferred("voxelife.pipeline.search_options:Search")
    Structure = Deferred("voxelife.forms.structure.options:Structure")
    Sun = Deferred("voxelife.housing.sun:Sun")


@dataclass(frozen=True)
class _LoadedFrom:
    """The files that a recipe was made from. Comparisons of recipes ignore them."""

    paths: tuple[Path, ...] = field(default=(), compare=False)


NOTHING_RANDOM = Ignored(
    "the seed is not a soup and nothing else is random",
    lambda at: not (at.group.uses_chance or at.recipe.uses_chance),
)
NO_SEED = Ignored(
    "the engine starts from no seed pattern",
    lambda at: not (at.recipe.engine.takes_seed or at.given.has_drawn_founders),
)
NO_SUN = Ignored(
    "there is no sun field, and the engine is not housing or commons",
    lambda at: not (at.given.engine.has_site or at.given.has_sun_field),
)
NO_SCREEN = Ignored("form.kind is not screen", lambda at: not at.recipe.is_screen)
COPIED_MESH = Ignored(
    "modules are copies of one shape", lambda at: at.design and at.design.report.modules
)
FOR_PICTURES = OnlyFor("picture, as in NAME.png", (*PICTURE_SUFFIXES, "view", "thumbnail"))
FOR_COLOUR = OnlyFor(
    "picture or file with colours", (*(WRITERS.keys() - {".stl", ".csv"}), "view", "thumbnail")
)


class Recipe(Options):
    """One design. The same recipe always gives the same result."""

    version: int = Field(default=VERSION, ge=1, description="The version of the recipe format.")
    units: Annotated[Units, ANY_SPELLING] = Field(
        default="mm",
        description="The unit of every length. Unset, it is m for housing and commons.",
    )
    random_seed: Annotated[int, NOTHING_RANDOM] = Field(
        default=0, ge=0, lt=2**63, description="The seed for all random choices."
    )
    seed: Annotated[Seed, NO_SEED] = Field(default_factory=Seed)
    engine: AnyEngine = Field(default_factory=Life)
    site: Annotated[Plot | None, NO_SUN] = Field(
        default=None,
        description="The site for housing and commons, or the location for a sun field.",
    )
    sun: Annotated[Sun | None, NO_SUN] = Field(
        default=None,
        description="The day, for a sun field. In housing, setting any of its keys adds sun "
        "hours to the report and the flat schedule.",
    )
    repair: Repair = Field(default_factory=Repair)
    form: AnyForm = Field(default_factory=Smooth)
    placement: AnyPlacement = Field(default_factory=Column)
    structure: Structure | None = Field(
        default=None,
        description="For a truss. If you set any of its keys, the report says whether it stands.",
    )
    panels: Annotated[Panels, NO_SCREEN] = Field(default_factory=Panels)
    finish: Annotated[Finish, NO_SOLID] = Field(default_factory=Finish)
    print: Printer = Field(default_factory=Printer)
    simplify: Annotated[Simplify, NO_SOLID, COPIED_MESH] = Field(default_factory=Simplify)
    colour: Annotated[Colour, FOR_COLOUR] = Field(default_factory=Colour)
    picture: Annotated[Picture, FOR_PICTURES] = Field(default_factory=Picture)
    search: Annotated[Search | None, OnlyFor("search", ("search",))] = None
    drawing: Annotated[Drawings, NO_SOLID] = Field(default_factory=Drawings)
    filled_in: Record = Field(
        default_factory=dict,
        repr=False,
        description="Written by voxelife: the values that a build chose, grouped by their source. "
        "If you override the source, they are chosen again.",
    )
    _loaded_from: _LoadedFrom = PrivateAttr(_LoadedFrom())

    @model_validator(mode="before")
    @classmethod
    def _fill_in_kinds(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        if (version := str(given.get("version"))).isdecimal() and int(version) > VERSION:
            raise InputError(f"recipe version {version} is from a later voxelife; please upgrade")
        given = migrate(expand_shorthand(given))
        keys = dict(given)
        for section in KINDS:
            if isinstance(table := keys.get(section, {}), dict):
                keys[section] = {"kind": section_kind(given, section)} | table
        if engine_class(section_kind(given, "engine")).has_site:
            keys.setdefault("units", "m")
        return keys

    @model_validator(mode="after")
    def _check_sections_are_used(self) -> Self:
        kind = self.engine.kind
        if not self.engine.has_site:
            if self.form.needs_site or (self.site and self.site.outline and not self.has_sun_field):
                raise InputError(
                    "site.outline and the building form need engine.kind = housing or commons"
                )
        elif not self.placement.is_straight:
            raise InputError(f"{kind} stands upright on its site, so placement takes only a cell")
        if self.structure and not self.form.has_structure:
            raise InputError("only a truss has a structure; set form.kind = truss")
        if self.structure and self.structure.clear and self.repair.base:
            raise InputError(
                "a base would lift the truss into structure.clear; leave out repair.base, and add "
                "a plate with finish.add"
            )
        if self.is_kit and (key := self._key_for_one_solid()):
            raise InputError(f"a kit is many parts, so leave out {key} or structure.connectors")
        if self.is_kit and self.print.scale:
            raise InputError(
                "a kit's hubs are printed at true size, so leave out print.scale or "
                "structure.connectors"
            )
        if self.has_panels and (key := self._key_for_one_solid()):
            raise InputError(f"panels are cut from flat sheet, so leave out {key} or panels.size")
        has_seed = self.seed.is_given or self.seed.parts
        if has_seed and not (self.engine.takes_seed or self.has_drawn_founders):
            hint = ", only from a drawing of its founders" * self.engine.takes_drawn_founders
            raise InputError(f"the {kind} engine starts from no seed pattern{hint}")
        return self

    def _key_for_one_solid(self) -> str | None:
        asked = {
            "repair.base": self.repair.base,
            "finish": self.finish.is_asked,
            "simplify": self.simplify.is_asked,
        }
        return next((key for key, is_asked in asked.items() if is_asked), None)

    @property
    def filled_keys(self) -> list[str]:
        """The dotted keys whose values a build chose."""
        return [key for values in self.filled_in.values() for key in values]

    @property
    def is_kit(self) -> bool:
        return bool(self.structure and self.structure.connectors)

    @property
    def has_drawn_founders(self) -> bool:
        """Whether the seed is a drawing that places the engine's founders."""
        path = self.engine.takes_drawn_founders and not self.seed.parts and self.seed.path
        return bool(path and is_drawing(path))

    @property
    def default_colour(self) -> ColourBy:
        if self.colour.field is not None:
            return "field"
        return self.form.default_colour or self.engine.default_colour

    @property
    def uses_chance(self) -> bool:
        """Whether `random_seed` can change the design, once the recipe is resolved."""
        return self.engine.uses_chance or self.seed.has_soup

    @property
    def is_screen(self) -> bool:
        return self.form.is_plate

    @property
    def has_panels(self) -> bool:
        return self.is_screen and bool(self.panels.size)

    @property
    def has_sun_field(self) -> bool:
        return reads_sun(self)

    @property
    def has_sun_rule(self) -> bool:
        """Whether a housing rule's table senses the sun."""
        return self.engine.senses_sun(self.site)

    @property
    def surroundings(self) -> Surroundings:
        """What a sun field reads, once the recipe's files are embedded and its seed is resolved."""
        if not self.has_sun_field:
            return Surroundings()
        from voxelife.pipeline.surroundings import surroundings_of

        return surroundings_of(self, self.engine)

    def with_stage_defaults(self) -> Self:
        """Return a copy with the stages' defaults filled in, and the guide curve read."""
        repair = self.repair.replace(
            floating=self.repair.floating
            or ("link" if self.repair.base else self.engine.default_floating),
            contact=self.repair.contact or self.form.default_contact,
        )
        colour = self.colour.replace(by=self.colour.by or self.default_colour)
        form, placement = self.form.in_tubes_of(self.structure), self.placement.embedded(self.units)
        filled = {"repair": repair, "colour": colour, "form": form, "placement": placement}
        if self.structure:
            filled["structure"] = self.structure.replace(material=self.structure.material_name)
        return self.replace(**filled)

    @classmethod
    @checks_types
    def load(
        cls,
        path: str | Path | None,
        overrides: Mapping[str, object] | None = None,
        defaults: Mapping[str, object] | None = None,
    ) -> Self:
        """Read a TOML file or an export. `overrides` and `defaults` hold dotted keys."""
        keys = merge_tables(nest_keys(defaults or {}), read_keys(Path(path)) if path else {})
        recipe = cls._from_overrides(keys, overrides or {})
        return recipe.made_from([Path(path)] if path else [])

    @checks_types
    def with_keys(self, overrides: Mapping[str, object]) -> Self:
        """Return a copy with some dotted keys changed, as in `{"engine.layers": 90}`."""
        self._require_no_subclass("with_keys cannot copy it; use replace")
        keys = saved_keys(self) if self.filled_in else self.model_dump(exclude_unset=True)
        for section in KINDS:
            keys[section] = keys.get(section, {}) | {"kind": getattr(self, section).kind}
        return self._from_overrides(keys, overrides).made_from(self._loaded_from.paths)

    @classmethod
    def _from_overrides(cls, keys: Keys, dotted: Mapping[str, object]) -> Self:
        with collecting_notes() as notes:
            overrides = nest_keys(dotted, keys, cls)
            changed = apply_override(without_obsolete_keys(keys, overrides), overrides, cls)
            recipe = cls(**changed)
            note_if_rescaled(keys, changed, recipe.filled_in)
        is_reseeded = overrides.keys() & {"seed", "random_seed"} and keys.get("seed")
        if is_reseeded and value_at(keys, "placement.at"):
            with suppress(InputError):  # the overrides may mend the keys; or else build refuses
                recipe = recipe.with_bounds_placed_as_in(cls(**keys))
        return recipe.with_notes(notes)

    def with_bounds_placed_as_in(self, old: "Recipe") -> Self:
        """Return a copy whose embedded mask or envelope stands where it did with the old seed."""
        from voxelife.engines.reseeding import keep_in_place

        return keep_in_place(self, old, is_mask_drawn="engine.mask.file" in self.filled_in)

    def replace(self, **changes: object) -> Self:
        """Return a copy with `changes`. A new seed does not move an embedded mask or envelope."""
        copy = super().replace(**changes).made_from(self._loaded_from.paths)
        # By identity, since comparing two seeds would turn their arrays into text.
        is_reseeded = copy.seed is not self.seed or copy.random_seed != self.random_seed
        if is_reseeded and value_at(self, "placement.at"):
            with suppress(InputError):  # a build will refuse the seed
                return copy.with_bounds_placed_as_in(self)
        return copy

    def inputs(self) -> list[Path]:
        """Return the absolute paths of the files that the recipe names or was made from."""
        return [path.absolute() for path in (*self._loaded_from.paths, *self.files())]

    def made_from(self, paths: Iterable[Path]) -> Self:
        """Record the files that this recipe came from, so that no save replaces them."""
        self._loaded_from = _LoadedFrom(tuple(path.absolute() for path in paths))
        return self

    @checks_types
    def to_toml(self, folder: str | Path = "") -> str:
        """Return the text of a recipe file, for saving in `folder`."""
        import tomli_w

        self._require_no_subclass("a recipe file cannot describe it; export the model alone")
        self.require_no_function()
        tables = {name: value for name, value in saved_keys(self, folder).items() if value != {}}
        return tomli_w.dumps(tables, multiline_strings=True)

    def subclasses(self) -> list[str]:
        """Return the names of the user's own subclasses of options in this recipe."""
        found = [] if type(self) is Recipe else [type(self).__name__]
        for setting in settings_of(self):
            is_nested = isinstance(setting.value, Options | tuple)
            if is_nested and holds_groups(declared := setting.field.annotation):
                items = setting.value if isinstance(setting.value, tuple) else [setting.value]
                classes = (type(item) for item in items if isinstance(item, Options))
                found += [x.__name__ for x in classes if x not in each_group(declared, kind_of(x))]
        return found

    def require_no_function(self) -> None:
        """Raise if a field is a Python function, which only a build turns into data."""
        for steps, value, _, _ in settings_of(self):
            if callable(value):
                key = dotted_path(steps[:-1])
                raise InputError(f"{key} is a function; build the recipe, and use design.recipe")

    def _require_no_subclass(self, consequence: str) -> None:
        if names := self.subclasses():
            raise InputError(f"{names[0]} is your own subclass, so {consequence}")


# Every recipe has these tables. If their schemas exist first, the recipe's shares them.
for table in (Seed, Repair, Panels, Finish, Printer, Simplify, Colour, Picture, Drawings):
    table.model_rebuild()
