"""The Life engine: a flat board is stepped, and its generations become layers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count, islice, pairwise
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from voxelife.core.arguments import checks_types
from voxelife.core.errors import InputError
from voxelife.core.options import OR_SQUARE
from voxelife.core.pattern import Pattern
from voxelife.core.reuse import reused
from voxelife.core.stack import Stack
from voxelife.engines.bands import RuleText, rule_in_bands
from voxelife.engines.centring import corner_on, fit_states, margin_for
from voxelife.engines.edits import TOO_LATE, Edit
from voxelife.engines.engine import Growth, R, RecipeView
from voxelife.engines.flat_run import FlatRun
from voxelife.engines.kinds import ENGINES
from voxelife.engines.looks.look import named_look
from voxelife.engines.looks.options import WithLook
from voxelife.engines.rules.board import Board
from voxelife.engines.rules.rule import LIFE, Rule, parse_own_rule, parse_rule
from voxelife.engines.rules.soups import soup_for
from voxelife.engines.rules.transition import Space
from voxelife.engines.seeding import Extent, Seeded, kind_for, require_boundary_for_size
from voxelife.engines.stepping.moment import Moment
from voxelife.engines.stepping.step_limits import require_generations
from voxelife.engines.stepping.volume import Side
from voxelife.geometry.placement.column import Column

if TYPE_CHECKING:
    from voxelife.engines.steering.goal import Goal
    from voxelife.engines.steering.summary import Steering

ROOM = 16  # the margin around a seed, in cells, on a board of unstated size
SOUP_SIDE = 32


class Life(WithLook, Seeded):
    """Conway's Life and its relatives, with time as height."""

    dimensions = 2

    kind: Literal["life"] = "life"
    rule: Annotated[RuleText | None, rule_in_bands(LIFE)] = Field(
        default=None,
        description="The neighbour counts for birth and survival, as in B36/S23, or a "
        "name such as HighLife. Unset, it is the look's rule, the pattern's own, or Life.",
    )
    boundary: Literal["infinite", "dead", "wrap"] | None = Field(
        default=None,
        description="An infinite board grows with the pattern; on a dead one growth stops at the "
        "edges; with wrap, opposite edges are joined. Unset, it is what the rule's suffix "
        "says, or dead if there is a size, or else infinite.",
    )
    size: Annotated[tuple[Side, Side] | None, OR_SQUARE] = Field(
        default=None,
        description="The board's [width, height] in cells; one number makes a square. "
        "Unset, a dead or wrapped board has the size of the soup or of the file's board, "
        f"or else leaves {ROOM} cells around the seed.",
    )
    edits: Annotated[tuple[Edit, ...], TOO_LATE] = Field(
        default=(), description="Cells set or cleared at given generations."
    )

    _check_size = model_validator(mode="after")(require_boundary_for_size)

    @property
    def default_seed(self) -> dict[str, object]:
        needs_soup = self.density_field is not None or soup_for(
            self.layer_bands()[0].rule or self.chosen_rule
        )
        return {"soup": {}} if needs_soup else {}

    def with_defaults(self, recipe: R) -> R:
        if not self.look:
            return recipe
        seed, keys = recipe.seed, self.look_defaults()
        if self.needs_sample:
            soup = seed.own_soup
            has_size = seed.parts or (soup.size if soup else seed.is_given)
            pattern = seed.load(recipe.random_seed) if has_size else None
            keys |= self.sample_region(pattern, recipe.placement)
            symmetry = named_look(self.look).sample.symmetry
            if symmetry and not (seed.is_given or seed.parts) and keys.keys() >= {"rule", "mask"}:
                seed = seed.replace(soup={"symmetry": symmetry})
        return recipe.replace(engine=self.replace(**keys), seed=seed)

    def _with_look(self, pattern: Pattern) -> Self:
        """Return a copy with the look's keys filled in, for growth without a recipe."""
        region = self.sample_region(pattern, Column()) if self.needs_sample else {}
        return self.replace(**keys) if (keys := self.look_defaults() | region) else self

    def suited_to(self, pattern: Pattern | None) -> Seeded:
        rule = self.chosen_rule or (pattern.rule if pattern is not None else None)
        is_spatial = pattern is not None and pattern.planes is not None
        kind = "life3d" if is_spatial and self.chosen_rule is None else kind_for(rule)
        if kind == self.kind:
            return self
        engine: type[Seeded] = resolve_name(ENGINES[kind])
        keys = self.model_dump(exclude_defaults=True)
        if engine.dimensions == 3 and self.size:
            keys["size"] = (*self.size, max(self.size))
        if unknown := sorted(keys.keys() - engine.model_fields.keys() - {"layers"}):
            raise InputError(f"the rule is for the {kind} engine, which has no engine.{unknown[0]}")
        return engine(**keys)

    def run_from(self, pattern: Pattern, recipe: R) -> Growth[R]:
        engine = self.resolved(pattern)
        if self.density_field is not None:
            stack, steering, goal = self._steer(pattern, recipe, recipe.random_seed)
            return goal.growth(recipe, engine, stack, pattern.name, steering)
        stack, next_layer = self._run_to_build(pattern).stack()
        return Growth(recipe.replace(engine=engine), stack, pattern.name, next_layer=next_layer)

    @checks_types
    def grow(self, pattern: Pattern, random_seed: int) -> Stack:
        """Return the layers that `pattern` grows into. Only steering uses `random_seed`."""
        engine = self._with_look(pattern)
        if engine.density_field is not None:
            return engine._steer(pattern, None, random_seed)[0]
        return engine._run_to_build(pattern).stack()[0]

    def goal(self, pattern: Pattern, recipe: RecipeView | None, random_seed: int) -> "Goal":
        from voxelife.engines.steering.goal import Goal

        run = self._run(pattern)
        board, transition, seed = run.rules[0].board, run.transition, run.seed_sites
        box = board.box
        ends = (0, box.top, box.left), (self.height, box.top + box.height, box.left + box.width)
        region, floor = self.region(seed, transition.space, ends), self.closed_floor(seed)
        edges = box if board.is_finite else None
        return Goal.of(self, region, floor, edges, transition.lattice, recipe, random_seed)

    def _steer(
        self, pattern: Pattern, recipe: RecipeView | None, random_seed: int
    ) -> "tuple[Stack, Steering, Goal]":
        """Return the stack that fills the region at the engine's density."""
        from voxelife.engines.steering.flat import FlatAutomaton, steer_flat

        run, goal = self._run_to_build(pattern), self.goal(pattern, recipe, random_seed)
        if not (len(run.seed) or pattern.is_soup):
            raise InputError("the seed has no live cells")
        steps = [*islice(run.generation_rules(run.rules[-1]), run.shown[-1] + 1)]
        automaton = FlatAutomaton(goal.box, run.shown, steps, run.timed_edits(), pattern.generation)
        seed = Moment.from_cells(run.seed_cells, run.seed.states)
        stack, steering = reused(
            lambda: (automaton, pattern.is_soup, automaton.dense(seed).tobytes(), goal.inputs()),
            partial(steer_flat, goal, automaton, seed, is_soup=pattern.is_soup),
        )
        run.note_cuts()
        return replace(stack, legend=run.transition.legend), steering, goal

    def moments(self, pattern: Pattern, recipe: RecipeView | None = None) -> Iterator[Moment]:
        if self.density_field is not None:
            random_seed = recipe.random_seed if recipe else 0
            return _moments_in(self._with_look(pattern)._steer(pattern, recipe, random_seed)[0])
        return self._run(pattern).moments(self.rule_for(pattern))

    def rule_for(self, pattern: Pattern) -> Rule:
        """Return the rule and board for `pattern`. `boundary` and `size` override a suffix."""
        text = self.chosen_rule
        rule = parse_rule(text) if text else parse_own_rule(pattern.rule or LIFE)
        space, stated = rule.transition.space, rule.board
        if space == "cubic" or (space == "row" and not stated.has_edges):
            kind = "life3d" if space == "cubic" else "elementary"
            raise InputError(f"the rule {rule} is for engine.kind = {kind}")
        if pattern.planes is not None:
            raise InputError(f"the seed is 3D but the rule {rule} is flat; use one such as 4555")
        if self.boundary == "infinite":
            return replace(rule, board=Board())
        if self.boundary is None and self.size is None:
            return rule
        with_margin = (side + 2 * margin_for(pattern, ROOM) for side in pattern.extent)
        width, height = self.size or (
            (stated.width, stated.height) if stated.has_edges else with_margin
        )
        if stated.sphere and width != height and self.boundary is None:
            raise InputError(f"a sphere is square, so its size cannot be {width}×{height}")
        board = Board(wrap=self.boundary == "wrap") if self.boundary else stated
        return replace(rule, board=replace(board, width=width, height=height))

    def sized_for(self, envelope: Extent, corner: Extent, seed: Extent) -> Self:
        return self if self.layers or self.bands else self.replace(layers=int(envelope[0]))

    def soup_defaults(self, pattern: Pattern) -> tuple[Space, int, float | None]:
        rule = self._layer_rules(pattern)[0]
        side, density = soup_for(rule.transition.text) or (SOUP_SIDE, None)
        if self.size or parse_rule(self.rule or LIFE).board.has_edges:
            side = min(side, rule.board.width or side, rule.board.height or side)
        return rule.transition.space, side, density

    def resolved(self, pattern: Pattern) -> Self:
        """Return a copy with the rule, the height and a bounded board's size filled in."""
        board = self.rule_for(pattern).board
        size = (board.width, board.height) if self.boundary and board.is_finite else self.size
        rule = self.chosen_rule or pattern.rule or LIFE
        return self.replace(rule=rule, layers=self.height, size=size)

    def seed_sites(self, pattern: Pattern) -> NDArray[np.int64]:
        return self._run(pattern).seed_sites

    def _run(self, pattern: Pattern) -> FlatRun:
        """Place the seed on the board."""
        rules, is_own = self._layer_rules(pattern), not (self.chosen_rule or self.bands)
        seed = fit_states(pattern, rules[0].transition.states, own_rule=is_own)
        corner = corner_on(rules[0].board, seed, movable=bool(self.size or self.boundary))
        return FlatRun(self, seed, corner, rules, self.edits)

    def _run_to_build(self, pattern: Pattern) -> FlatRun:
        """Return `_run`, or raise if its top layer is too many generations away."""
        run = self._run(pattern)
        require_generations(run.shown[-1], "use a lower speed or fewer layers")
        return run

    def _layer_rules(self, pattern: Pattern) -> list[Rule]:
        """Return the rule that leads from each layer to the next."""
        own, texts = self.rule_for(pattern), [band.rule for band in self.layer_bands()]
        rules = {text: _on_board_of(own, text) if text else own for text in dict.fromkeys(texts)}
        for a, b in pairwise(rule.transition for rule in rules.values()):
            if a.space != b.space:
                raise InputError(
                    f"{a.text} and {b.text} need different grids, so cannot be stacked"
                )
        return [rules[text] for text in texts]


def _moments_in(stack: Stack) -> Iterator[Moment]:
    """Yield a board for every generation: the last layer that shows it, or an earlier one."""
    layers, corner = stack.layer_slices(), np.array(stack.origin[::-1], np.int64)
    for generation in count():
        rows = layers[stack.generations.searchsorted(generation, "right") - 1]
        yield Moment.from_cells(
            stack.cells[rows, 1:] + corner, stack.cell_states[rows].astype("u1")
        )


def _on_board_of(own: Rule, text: str) -> Rule:
    """Return a band's rule, on the engine's board."""
    rule = parse_rule(text)
    if rule.board.has_edges and rule.board != own.board:
        raise InputError(f"bands share the engine's board, so leave {rule.board} out of {rule}")
    spaces = {rule.transition.space, own.transition.space}
    if len(spaces) > 1 and not spaces <= {"square", "hexagonal"}:
        raise InputError(f"a band cannot have the rule {rule} where the engine has {own}")
    return replace(rule, board=own.board)
