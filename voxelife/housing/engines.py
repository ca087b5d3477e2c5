"""The engines that lay out a building on a site: housing and commons."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from voxelife.core.errors import InputError
from voxelife.core.notes import collecting_notes, no_effect, note
from voxelife.core.pattern import Pattern
from voxelife.engines.engine import Engine, Growth, R
from voxelife.engines.patterns.soup import Soup
from voxelife.engines.rules.rule import LIFE
from voxelife.geometry.cad.drawn import is_drawing
from voxelife.geometry.file_sizes import explaining_size
from voxelife.housing.documents.attach import Documents
from voxelife.housing.layout.brief import HousingBrief, cell_sizes
from voxelife.housing.layout.commons_brief import CommonsBrief, Move
from voxelife.housing.layout.flat_sizes import fit_types
from voxelife.housing.rules.options import RuleBrief
from voxelife.housing.rules.table import DEFAULT_RULE
from voxelife.housing.site.flat_types import Measurement
from voxelife.housing.site.pins import is_survey, read_pins
from voxelife.housing.site.plot import Plot
from voxelife.housing.sun import Sun
from voxelife_exporters.model import Units

if TYPE_CHECKING:
    from voxelife.housing.layout.context import LayoutContext
    from voxelife.housing.layout.pinning import Pins
    from voxelife.housing.site.grid import SiteGrid
    from voxelife.housing.site.scheme import Scheme


class SiteEngine(HousingBrief, Engine):
    """An engine with its own grid, which attaches a `Scheme` and its documents to the design."""

    takes_seed = True
    has_site = True
    default_form = "building"

    @property
    def uses_chance(self) -> bool:
        return True

    def run(self, recipe: R) -> Growth[R]:
        """Lay out a scheme on the recipe's site. The default seed is a soup that covers it."""
        from voxelife.housing.layout.context import LayoutContext
        from voxelife.housing.layout.pin_limits import with_pins

        (engine, plot, grid), units = self._on_site(recipe), recipe.units
        engine, recipe, pattern = engine._seeded(recipe, grid)
        engine, measurement = fit_types(engine.resolved(pattern, units), grid.cell, units)
        context = LayoutContext(engine, plot, grid, units, recipe.random_seed)
        scheme = engine.finished(with_pins(context, partial(engine.lay_out, context, pattern)))
        return self._growth(recipe, engine, scheme, measurement)

    def _on_site(self, recipe: R) -> tuple[Self, Plot, "SiteGrid"]:
        """Return this engine with its pins read, the recipe's site, resolved, and its grid."""
        import shapely

        from voxelife.housing.site.drawn_lots import HolesNote
        from voxelife.housing.site.grid import SiteGrid
        from voxelife.housing.site.pinned_flats import grid_for, without_pinned_holes
        from voxelife.housing.site.sizes import checked_plot, outline_advice

        units, given = recipe.units, recipe.site or Plot()
        with collecting_notes() as notes:
            surveyed = checked_plot(given, units)
        cell, storey = cell_sizes(recipe.placement.cell, units)
        pins = read_pins(self.pinned, given, surveyed, storey, units)
        is_one_file = any(is_survey(pin, given) for pin in self.pinned)
        plot = without_pinned_holes(surveyed, pins) if is_one_file else surveyed
        drawn_holes = [shapely.Polygon(hole) for hole in plot.holes if hole not in given.holes]
        for text in notes:
            if not isinstance(text, HolesNote) or plot.holes == surveyed.holes:
                note(text)
            elif drawn_holes and isinstance(given.outline, Path):
                note(HolesNote.of(given.outline, drawn_holes, units))
        with explaining_size(lambda: outline_advice(given, plot, units)):
            grid = grid_for(pins, plot, SiteGrid.on(plot, cell, storey, units), units)
        engine = self.replace(pinned=pins) if pins else self
        return engine, plot, grid.with_ground_storey(self.ground_floor_height, units)

    def _seeded(self, recipe: R, grid: "SiteGrid") -> tuple[Self, R, Pattern]:
        """Return this engine and the recipe with the seed resolved, and that seed's cells."""
        from voxelife.housing.site.drawn_seed import seed_on_site

        seed, engine = recipe.seed, self
        if seed.path and is_drawing(seed.path) and not seed.parts:
            seed, at = seed_on_site(seed, grid, recipe.units)
            engine = self.replace(seed_at=self.seed_at or at)
        if not (seed.is_given or seed.parts):
            seed = seed.replace(soup=Soup(density=self.soup_density))
        if soup := seed.own_soup:
            seed = seed.replace(soup=soup.suited_to("square", max(grid.buildable.shape)))
        pattern = seed.load(recipe.random_seed)
        return engine, recipe.replace(seed=seed.resolved(pattern)), pattern

    def _growth(
        self, recipe: R, engine: Self, scheme: "Scheme", measurement: Measurement
    ) -> Growth[R]:
        """Return the result of a run, in which the resolved `engine` made `scheme`."""
        scheme, grid = replace(scheme, measurement=measurement), scheme.grid
        placement = recipe.placement.replace(cell=(grid.cell, grid.cell, grid.storey))
        saved = engine.replace(mix=self.mix)  # flat types are fitted again at each build
        return Growth(
            recipe.replace(engine=saved, site=scheme.plot, placement=placement),
            scheme.stack(),
            attachments=(scheme, engine.documents(scheme, recipe.sun)),
            arranged=scheme.massing(),
            transform=grid.transform,
        )

    def resolved(self, pattern: Pattern, units: Units) -> Self:
        return self.in_units(units)

    @abstractmethod
    def lay_out(self, context: "LayoutContext", pattern: Pattern, pins: "Pins | None") -> "Scheme":
        """Return the scheme. These options must already be resolved."""

    def finished(self, scheme: "Scheme") -> "Scheme":
        return scheme

    def documents(self, scheme: "Scheme", sun: Sun | None) -> Documents:
        return Documents(scheme, sun)


class Housing(RuleBrief, SiteEngine):
    """Flats, corridors and cores on a site, grown by local rules and kept within limits."""

    def run(self, recipe: R) -> Growth[R]:
        """Grow the scheme by a table, or else rank its flats by a Life-like rule."""
        from voxelife.housing.layout.trials import UnmetBrief

        if self.ranks:
            return super().run(recipe)
        try:
            with collecting_notes() as notes:
                growth = self._run_table(recipe)
        except UnmetBrief:
            if self.rule or self.table is not None:
                raise
            growth = super().run(recipe)
            notes = [
                f"no layout of the {DEFAULT_RULE} rule met this brief, so the flats are ranked by "
                f"{growth.recipe.engine.rule}; set engine.rule to choose"
            ]
        note(*notes)
        return growth

    def _run_table(self, recipe: R) -> Growth[R]:
        from voxelife.housing.layout.context import LayoutContext
        from voxelife.housing.layout.pin_limits import with_pins
        from voxelife.housing.rules.run import grow_housing, sampled_field

        (engine, plot, grid), units, pattern = self._on_site(recipe), recipe.units, None
        if recipe.seed.is_given or recipe.seed.parts:
            engine, recipe, pattern = engine._seeded(recipe, grid)
        elif self.seed_at:
            note(no_effect(["engine.seed_at"], "the recipe has no seed"))
        engine, measurement = fit_types(engine.in_units(units).for_table(), grid.cell, units)
        context = LayoutContext(engine.for_audit(), plot, grid, units, recipe.random_seed)
        field, values = sampled_field(engine, context, recipe.replace(site=plot).surroundings)
        scheme = with_pins(context, partial(grow_housing, engine, context, pattern, values))
        return self._growth(recipe, engine.replace(field=field), scheme, measurement)

    def resolved(self, pattern: Pattern, units: Units) -> Self:
        # Ranking reads no field, and one that was never sampled may hold a function or a file.
        return self.in_units(units).for_ranking(pattern.rule or LIFE).replace(field=None)

    def lay_out(self, context: "LayoutContext", pattern: Pattern, pins: "Pins | None") -> "Scheme":
        from voxelife.housing.layout.housing_layout import lay_out_housing, live_cells

        live = live_cells(pattern, self.rule or LIFE, context.grid, self.seed_at, context.floors)
        return lay_out_housing(context, live, self.terracing or 0, pins)


class Commons(CommonsBrief, SiteEngine):
    """Garden, open and social cells in a frame, with dwellings that can move among its slots."""

    def run(self, recipe: R) -> Growth[R]:
        """Lay out a commons. Moves that do not fit it may be meant for one with looser limits."""
        try:
            return super().run(recipe)
        except InputError as error:
            if not (self.moves and (looser := self.loosened(recipe.site))):
                raise
            (engine, site), seed = looser, recipe.seed
            if seed.medium() == "drawing":  # it was stretched over the site
                seed = seed.resolved(seed.load(recipe.random_seed))
            try:
                growth = SiteEngine.run(engine, recipe.replace(engine=engine, site=site, seed=seed))
            except InputError:
                raise error from None
        note(
            "engine.moves do not fit the scheme of the default limits, so they are applied to that "
            "of voxelife 0.2.0, which they fit; the saved recipe has its looser limits"
        )
        return growth

    def _on_site(self, recipe: R) -> tuple[Self, Plot, "SiteGrid"]:
        """Also add the pins' land to the default coverage, which the frame alone fills."""
        from voxelife.housing.site.pinned_flats import on_grid

        engine, plot, grid = super()._on_site(recipe)
        if engine.pinned and "coverage" not in self.model_fields_set:
            flats = on_grid(engine.pinned, plot, grid, recipe.units)
            cells = len({(row, column) for flat in flats for row, column in flat.cells.tolist()})
            coverage = self.coverage + cells * grid.cell**2 / grid.site_area
            engine = engine.replace(coverage=min(round(coverage, 2), 1))
        return engine, plot, grid

    def documents(self, scheme: "Scheme", sun: Sun | None) -> Documents:
        return Documents(scheme, sun, commons=self)

    def lay_out(self, context: "LayoutContext", pattern: Pattern, pins: "Pins | None") -> "Scheme":
        from voxelife.housing.layout.commons_layout import lay_out_commons

        return lay_out_commons(self, context, pattern, pins)

    def finished(self, scheme: "Scheme") -> "Scheme":
        """Return the scheme after its last move."""
        from voxelife.housing.layout.audit import note_missed_defaults
        from voxelife.housing.layout.vacancies import apply_move

        for move in self.moves:
            scheme = apply_move(scheme, move, self)
        note_missed_defaults(scheme, self)
        return scheme

    def offers(self, scheme: "Scheme") -> dict[int, list[int]]:
        """Return, for each vacant slot, the flats that can move there within every limit."""
        from voxelife.housing.layout.vacancies import offers

        return offers(scheme, fit_types(self, scheme.grid.cell, scheme.units)[0])

    def moved(self, scheme: "Scheme", move: Move) -> "Scheme":
        """Return a copy of `scheme` after `move`. Raise if the move breaks a limit."""
        from voxelife.housing.layout.vacancies import apply_move

        return apply_move(scheme, move, fit_types(self, scheme.grid.cell, scheme.units)[0])
