"""The SproutLife engine, and the defaults that depend on its use."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from voxelife.core.arguments import checks_types
from voxelife.core.errors import InputError
from voxelife.core.notes import no_effect, note
from voxelife.core.schema import value_at
from voxelife.core.stack import Box, Layer, Stack
from voxelife.engines.engine import Engine, Growth, R
from voxelife.engines.sproutlife.genome_file import SETTINGS, GenomeFile, read_genome_file
from voxelife.engines.sproutlife.genomes import Colony, Founder, Genome
from voxelife.engines.sproutlife.options import MAX_SIDE, TENDING_KEYS, SproutLifeOptions
from voxelife.engines.sproutlife.region import founder_origins, note_founders_outside, region_of
from voxelife.engines.sproutlife.seed_types import DEFAULT_SEED_TYPE, SEED_TYPES
from voxelife.engines.stepping.step_limits import require_generations

if TYPE_CHECKING:
    from voxelife.engines.sproutlife.garden import Garden

EVOLUTION_SIZE = (150, 150)
EVOLUTION_DEFAULTS = {"size": EVOLUTION_SIZE, "mutation_rate": 5, "random_founders": True}


class SproutLife(SproutLifeOptions, Engine):
    """Organisms whose seeds sprout into children. One founder grows a tree, helix or bouquet."""

    has_board = True
    takes_drawn_founders = True
    default_colour = "lineage"

    def run(self, recipe: R) -> Growth[R]:
        engine = self.resolved()
        if engine.region_keys:
            stack, tending = engine.garden(recipe.random_seed).grow()
            growth = Growth(recipe.replace(engine=engine), stack, attachments=(tending,))
            growth = engine.within_solids(growth, engine.middle, "square")
            growth = replace(growth, region=lambda _: region_of(engine))
            if engine.mask and (engine.has_solids or not value_at(recipe, "repair.base")):
                growth = replace(growth, room=lambda _: region_of(engine))
            return growth  # a base may reach past a mask, as it does for Life
        stack, next_layer = engine._grow_stack(recipe.random_seed)
        return Growth(recipe.replace(engine=engine), stack, next_layer=next_layer)

    @checks_types
    def grow(self, random_seed: int) -> Stack:
        """Return the stack, whose layer k is the board after tick `from_tick` + k × `speed`."""
        engine = self.resolved()
        if engine.region_keys:
            return engine.garden(random_seed).grow()[0]
        return engine._grow_stack(random_seed)[0]

    def garden(self, random_seed: int) -> "Garden":
        """Return the run of a resolved engine in its mask, envelope or loft."""
        from voxelife.engines.sproutlife.garden import Garden

        self._require_few_ticks()
        region = region_of(self)
        note_founders_outside(self.founders, region)
        if len(region.cells) < self.layers:
            note(no_effect(["engine.layers"], f"the region has only {len(region.cells):,} layers"))
        return Garden(self, region, random_seed)

    def _require_few_ticks(self) -> None:
        ticks = self.layer_ticks()
        require_generations(ticks[-1] - ticks[0], "use a lower speed or fewer layers")

    def _grow_stack(self, random_seed: int) -> tuple[Stack, Callable[[], Layer]]:
        """Return a resolved engine's stack, and a function that computes the next layer."""
        from voxelife.engines.sproutlife.stacking import stack_world
        from voxelife.engines.sproutlife.world import World

        self._require_few_ticks()
        *ticks, next_tick = self.layer_ticks(self.layers + 1)
        board = Box(0, 0, self.size[1], self.size[0]) if self.size else None
        world = World.from_engine(self, random_seed)

        @cache
        def next_layer() -> Layer:
            while world.state.tick < next_tick:
                world.run_towards(next_tick)
            return world.state.layer(world.state.organisms["id"])

        return stack_world(world, ticks, board), next_layer

    @property
    def uses_chance(self) -> bool:
        """Whether anything in the run is random."""
        if self.region_keys and (self.cuttings or self.genomes or self.random_founders):
            return True
        run = self.with_settings()[0]
        return bool(run.mutation_rate or run.random_founders or run.genomes or run.crossover)

    def evolving(self) -> Self:
        """Return a resolved copy with the defaults of an evolution."""
        drawn = ["engine.founders.file"] * any(founder.file for founder in self.founders)
        fields = type(self).model_fields
        tending = [
            f"engine.{key}" for key in TENDING_KEYS if getattr(self, key) != fields[key].default
        ]
        if keys := self.region_keys + drawn + tending:
            raise InputError(f"an evolution or a battle runs on a plain board; leave out {keys[0]}")
        return self.replace(from_tick=self.from_tick or 0).resolved()

    def resolved(self) -> Self:
        """Return a copy with every default filled in and its genome files embedded."""
        if any(founder.file for founder in self.founders):
            raise InputError("a drawing of founders is read only when a whole recipe is grown")
        if self.region_keys and self.from_tick is not None:
            raise InputError(
                f"growth in {self.region_keys[0]} starts on its floor; leave out engine.from_tick"
            )
        engine, founders = self.with_settings()
        if engine.region_keys:
            engine, founders = engine._in_region(founders)
        placed = [engine._resolve_founder(founder) for founder in founders]
        return engine.replace(founders=placed)

    def _in_region(self, founders: list[Founder]) -> tuple[Self, list[Founder]]:
        """Return a copy as high as its region, and the founders with their places on the floor."""
        engine, solids = self, self.solids(self.middle, "square").values()
        if solids and "layers" not in self.model_fields_set:
            top = min(int(one.corner[0]) + len(one.cells) for one in solids)
            engine = self.replace(layers=top)
        origins = (
            founder_origins(region_of(engine, 1)) if any(not one.origin for one in founders) else []
        )
        return engine, [
            founder.replace(origin=origin)
            for founder in founders
            for origin in ([founder.origin] if founder.origin else origins)
        ]

    def with_settings(self) -> tuple[Self, list[Founder]]:
        """Return a copy with its defaults and genome files, and the founders, not yet placed."""
        evolving = self.from_tick is not None
        given = {name: value for name, value in self if name in self.model_fields_set}
        given = {name: value for name, value in given.items() if value is not None}
        files = [
            read_genome_file(source) if isinstance(source, Path) else GenomeFile(source, {})
            for source in self.genomes
        ]
        founders = list(self.founders)
        if single := self._single_genome(files):
            file, alone = single
            founders.append(Founder(lifespan=alone.lifespan, genes=alone.genes))
            colonies, saved = list[Colony](), dict(file.settings)
            saved.pop("mutation_rate", None)  # mutation would change the chosen genome
            given |= {"seed_type": own} if (own := file.colony.seed_type) else {}
        else:
            colonies, saved = _on_one_board(files, given)

        engine = self.model_validate((EVOLUTION_DEFAULTS if evolving else {}) | saved | given)
        if "max_lifespan" not in given:
            # A file's own cap holds for its organisms, but not for the recipe's founders.
            organisms: list[Founder | Genome] = [*founders]
            organisms += [one for colony in colonies for one in colony.organisms]
            uncapped = self.founders if "max_lifespan" in saved else organisms
            lifespans = [engine.max_lifespan, *(one.lifespan or 0 for one in uncapped)]
            engine = engine.replace(max_lifespan=max(lifespans))
        if engine.size is None and (colonies or engine.random_founders):
            engine = engine.replace(size=engine._default_size())
        gets_random_founders = engine.random_founders and (evolving or "founders" in given)
        if not (founders or colonies or gets_random_founders):
            founders.append(Founder())
        start = {"genomes": colonies, "organism": "all" if colonies else None}
        height = () if "layers" in given or not self.has_solids else ("layers",)
        keys = {name: value for name, value in engine if name not in height}
        return self.model_validate(keys | start), founders

    def _default_size(self) -> tuple[int, int]:
        """Return the board for colonies or random founders. It holds any envelope or loft."""
        solids = self.solids(self.middle, "square").values() if self.has_solids else ()
        ends = [abs(one.corner + end)[1:] for one in solids for end in (0, one.cells.shape)]
        if not ends:
            return EVOLUTION_SIZE
        height, width = np.minimum(2 * np.max(ends, axis=0) + 6, MAX_SIDE).tolist()
        return width, height

    def _single_genome(self, files: list[GenomeFile]) -> tuple[GenomeFile, Genome] | None:
        """Return the organism to grow alone, with its file, or None if colonies are scattered."""
        by_default = len(files) == 1 and not self.founders and self.from_tick is None
        if self.organism == "all" or (self.organism is None and not by_default):
            return None
        genomes = [(file, genome) for file in files for genome in file.colony.organisms]
        number = self.organism or 1
        if number > len(genomes):
            raise InputError(f"there is no organism {number}: engine.genomes holds {len(genomes)}")
        return genomes[number - 1]

    def _resolve_founder(self, founder: Founder) -> Founder:
        """Return `founder` with its origin and lifespan filled in."""
        width, height = self.size or (0, 0)
        x, y = founder.origin or (width // 2, height // 2)
        if self.size and not (1 <= x <= width - 2 and 1 <= y <= height - 2):
            raise InputError(
                f"the founder at [{x}, {y}] does not fit on the {width}×{height} board; "
                "move it or set engine.size"
            )
        default = SEED_TYPES[self.seed_type].lifespan
        lifespan = default if founder.lifespan is None else founder.lifespan
        return founder.replace(origin=(x, y), lifespan=lifespan)


def _on_one_board(
    files: list[GenomeFile], given: dict[str, object]
) -> tuple[list[Colony], dict[str, object]]:
    """Return the colonies, each with its own seed type if those differ, and the board's settings.

    A board has one value of each other setting. As in the original, it is the later file's.
    """
    colonies = [file.colony for file in files]
    saved = {key: value for file in files for key, value in file.settings.items()}
    for key in SETTINGS.values():
        values = [file.settings.get(key) for file in files]
        if key in given or len(set(values) - {None}) < 2:
            continue
        if key == "seed_type":
            pairs = zip(colonies, values, strict=True)
            colonies = [one.replace(seed_type=one.seed_type or own) for one, own in pairs]
            saved[key] = DEFAULT_SEED_TYPE
        else:
            note(
                f"the genome files differ in {key}, and the later file's "
                f"{str(saved[key]).lower()} holds for all; set engine.{key} to choose"
            )
    return colonies, saved
