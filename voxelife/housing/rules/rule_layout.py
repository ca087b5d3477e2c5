"""Lay out housing by a rule: grow its building, steer it to a density, repair it and audit it."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from voxelife.core.notes import note
from voxelife.core.wording import counted
from voxelife.housing.layout.audit import audit_scheme, note_missed_defaults
from voxelife.housing.layout.context import LayoutContext
from voxelife.housing.layout.pinning import Pins, Service
from voxelife.housing.layout.shops import open_shops
from voxelife.housing.layout.trials import UnmetBrief, faults, trim_scheme
from voxelife.housing.rules.growth import Environment, Grower
from voxelife.housing.rules.pinned_cells import fixed_uses
from voxelife.housing.rules.repair import GivenCells, Repairer, Strictness
from voxelife.housing.rules.table import Row
from voxelife.housing.site.grid import Mask
from voxelife.housing.site.outcome import LEAST_SHARE, REASONS, Outcome, Veto
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import Use, Uses, is_common, is_enclosed
from voxelife_exporters.runtime.progress import track

LAND_EACH = 70  # cells for each first dwelling, if the recipe has no seed
TRIES = 0.4  # layouts for each of `engine.attempts`, since each takes longer than in a ranking
FULL_EFFORT_AREA = 1500  # cells; a larger building gets fewer tries
TRIES_EACH = 4  # with the same first dwellings; the best of these is kept if any passes
SCATTERS = 4  # that are compared, for a density
MOST_LOST = 0.4  # of the rule's cells; if the limits veto more, other layouts are tried
SLOWER = 1.5, 2, 3, 5  # than the pace at which the table just fills the floors


@dataclass(frozen=True, eq=False)
class RuleLayout:
    table: tuple[Row, ...]
    height: int  # in floors, of the building if no density steers it
    setting: Environment
    context: LayoutContext
    given: GivenCells
    free: frozenset[str]  # the keys of the checks that are left to the rule
    pins: Pins | None = None

    def best(self, seed: Mask | None) -> tuple[Scheme, Mask]:
        """Return a scheme that meets the limits, and whether each row ever changed a cell."""
        tries = max(round(self.context.brief.attempts * TRIES), 1)
        passed: list[tuple[Scheme, Mask]] = []
        failed: list[tuple[Scheme, Mask]] = []
        strictness, kept = Strictness(), 0.9
        for number in track(range(tries), "Laying out flats", tries):
            layout = self._serving(self.pins.service(number)) if self.pins else self
            key = [self.context.random_seed, number]
            if number % TRIES_EACH == 0:
                first = layout._first_dwellings(key, kept) if seed is None else seed
            grower, chosen = layout._steered(first, key, kept)
            scheme = layout._fitted(chosen, first, strictness, kept)
            assert scheme.outcome
            missed = {check.key for check in scheme.checks if check.miss}
            (failed if missed else passed).append((scheme, grower.fired))
            failed = sorted(failed, key=lambda one: _shortfall(one[0]))[:1]
            kept, strictness = max(1 - scheme.outcome.lost_share, 0.3), strictness.after(missed)
            effort = min(FULL_EFFORT_AREA / max(int(np.count_nonzero(chosen)), 1), 1)
            is_good = any(_is_good(one) for one, _ in passed)
            if is_good and (effort < 0.5 or (number + 1) % TRIES_EACH == 0):
                break
            is_last = number + 1 >= max(tries * effort, TRIES_EACH)
            if is_last or len(passed) >= 3 * TRIES_EACH * effort:
                break
        if not passed:
            raise self._refusal(failed[0][0])
        scheme, fired = max(passed, key=lambda one: _merit(one[0]))
        if not _merit(scheme)[0]:
            note(
                f"under {LEAST_SHARE:.0%} of the building is as the rule chose, so repairs shape "
                "it too; NAME.vetoes.svg shows where"
            )
        if scheme.outcome and scheme.outcome.lost_share > 0.5:
            note("the limits vetoed most of what the rule chose; NAME.vetoes.svg shows why")
        note_missed_defaults(scheme, self.context.brief)
        return scheme, fired

    def _serving(self, service: Service) -> "RuleLayout":
        """Return a copy in which the pins, and all that they need, are fixed."""
        board, spine, fixed = self.context.board, service.spine, fixed_uses(service)
        cores = board.unflatten(board.mask(spine.whole(spine.cores))) & self.given.cores.any()
        fixed[0, cores] = Use.CORE
        kept = is_enclosed(fixed[0]) & (fixed[0] != Use.CORE)
        given = GivenCells(board.unflatten(service.pins.numbers), cores, kept)
        return replace(self, setting=replace(self.setting, fixed=fixed), given=given)

    @property
    def _area(self) -> float | None:
        """The cells that the floor area ratio asks for, if there is one."""
        return None if "floor_area_ratio" in self.free else self.context.asked_area

    def _steered(self, first: Mask, key: list[int], kept: float) -> tuple[Grower, Uses]:
        """Grow the rule's building. For a density, stretch it to the fewest floors that hold it.

        `kept` is the share of its cells that the limits are expected to leave.
        """
        most = len(self.setting.fixed)

        @cache
        def grown(floors: int, pace: float) -> tuple[Grower, Uses]:
            grower = Grower(self.table, self.setting, first, key)
            uses = grower.grow(floors, pace)
            return grower, uses * is_enclosed(uses)

        if (area := self._area) is None:
            return grown(most, 1)
        least = int(is_enclosed(self.setting.fixed).any(axis=(1, 2)).sum()) or 1
        choices = [(floors, self.height / floors) for floors in range(least, most + 1)]
        choices += [(most, self.height / most / slower) for slower in SLOWER]

        def is_enough(choice: tuple[int, float]) -> bool:
            chosen = grown(*choice)[1]
            allowed = chosen * ~self._over_coverage(chosen, first)
            return bool(kept * np.count_nonzero(allowed) >= area)

        return grown(*choices[min(bisect_left(choices, True, key=is_enough), len(choices) - 1)])

    def _first_dwellings(self, key: list[int], kept: float) -> Mask:
        """Scatter a few. For a density, choose those whose building needs least stretching."""
        if (area := self._area) is None:
            return self._scattered(key)

        def error(first: Mask) -> float:
            uses = Grower(self.table, self.setting, first, key).grow(self.height, 1)
            return abs(kept * np.count_nonzero(is_enclosed(uses)) - area)

        return min((self._scattered([*key, n]) for n in range(SCATTERS)), key=error)

    def _scattered(self, key: list[int]) -> Mask:
        """Return random cells, or none if the designer has pinned flats or placed cores."""
        setting = self.setting
        first = np.zeros_like(setting.land)
        if not setting.fixed.any():
            inland = np.flatnonzero(setting.to_edge >= min(setting.to_edge.max(), 2))
            count = min(-(-int(setting.land.sum()) // LAND_EACH), len(inland))
            first.flat[np.random.default_rng(key).choice(inland, count, replace=False)] = True
        return first

    def _remoteness(self, first: Mask) -> np.ndarray:
        """Rank the cells of a floor by their distance from the middle of the first dwellings."""
        middle = np.argwhere(first | self.setting.fixed.any(axis=0)).mean(axis=0)
        gaps = np.abs(np.indices(first.shape) - middle[:, None, None])
        gaps = (gaps.max(axis=0) + 0.01 * gaps.min(axis=0)) * ~self.setting.fixed.any(axis=0)
        return np.asarray(gaps.argsort(axis=None, kind="stable").argsort().reshape(first.shape))

    def _over_coverage(self, chosen: Uses, first: Mask) -> Mask:
        """Return the most remote columns of cells, which would exceed the coverage."""
        most = self.context.max_covered
        return _beyond(self._remoteness(first), np.asarray(chosen.any(axis=0)), most)

    def _fitted(self, chosen: Uses, first: Mask, strictness: Strictness, kept: float) -> Scheme:
        """Repair `chosen`. For a density, first veto its highest and most remote cells."""
        vetoes = (Veto.COVERAGE * self._over_coverage(chosen, first) * (chosen > 0)).astype(
            np.uint8
        )
        if (area := self._area) is None:
            return self._repaired(chosen, vetoes, strictness)
        ranks = self._remoteness(first) + first.size * np.arange(len(chosen))[:, None, None]
        ranks *= self.setting.fixed[: len(chosen)] == 0
        allowed, most = (chosen > 0) & (vetoes == 0), area / kept
        for _ in range(3):
            excess = _beyond(ranks, allowed, round(most))
            scheme = self._repaired(chosen, vetoes + np.uint8(Veto.DENSITY) * excess, strictness)
            built = int(scheme.enclosed.sum())
            if not scheme.checks[0].miss or (built < area and not excess.any()):
                break
            most = min(most, allowed.sum()) + (area - built) / kept
        return scheme

    def _repaired(self, chosen: Uses, vetoes: Uses, strictness: Strictness) -> Scheme:
        context, brief = self.context, self.context.brief
        uses, flats, more = Repairer(chosen * (vetoes == 0), context, self.given, strictness).run()
        if brief.shops:
            open_shops(uses[0], flats[0], context, self.given.pinned[0] > 0)
        _share_rooms(uses, flats, brief.shared[0], self.given.pinned)
        # What was fixed to serve the pins is a repair. The pins and given cores are the designer's.
        is_served = (self.setting.fixed > 0) & (self.given.pinned == 0) & ~self.given.cores
        chosen = chosen * ~is_served[: len(chosen)]
        floors = int(np.flatnonzero((chosen | uses).any(axis=(1, 2))).max(initial=0)) + 1
        vetoes = np.maximum(vetoes, more) * (chosen > 0) * (uses == 0)
        outcome = Outcome(chosen[:floors], uses[:floors], vetoes[:floors])
        scheme = Scheme(context.plot, context.grid, context.units, uses, flats, outcome=outcome)
        scheme = replace(scheme, pins=tuple(self.pins.flats) if self.pins else ())
        scheme = audit_scheme(trim_scheme(scheme), brief)
        checks = (
            x._replace(least=None, most=None) if x.key in self.free else x for x in scheme.checks
        )
        return replace(scheme, checks=tuple(checks))

    def _refusal(self, nearest: Scheme) -> UnmetBrief:
        assert nearest.outcome
        if not nearest.flats.any():
            vetoes = "".join(f" ({REASONS[x]})" for x in list(nearest.outcome.counts)[:1])
            why = f"the limits veto all that it chose{vetoes}" if vetoes else "no cell lives"
            return UnmetBrief(
                f"the rule builds no flat on this site, because {why}; change engine.rule, "
                "engine.table or the seed",
                nearest,
            )
        chosen = counted(int(np.count_nonzero(nearest.outcome.chosen)), "cell")
        return UnmetBrief(
            f"no layout of this rule met the brief. In the nearest, the rule chose {chosen}, and "
            f"{faults(nearest, 'was')}; change those limits, engine.layers or engine.rule, or "
            'meet a fixed brief with engine.rule = "B3/S23"',
            nearest,
        )


def _beyond(ranks: np.ndarray, cells: Mask, most: int) -> Mask:
    """Return those of `cells` that are not among the `most` with the lowest ranks."""
    kept = np.sort(ranks[cells])
    return cells & (ranks >= kept[max(most, 0)]) if most < len(kept) else np.zeros_like(cells)


def _share_rooms(uses: Uses, flats: np.ndarray, least: float, pinned: np.ndarray) -> None:
    """Turn the lowest flats into shared rooms, until the `least` share of the area is shared."""
    owed = least * np.count_nonzero(uses) - np.count_nonzero(is_common(uses))
    spare = flats * (pinned[: len(flats)] == 0)
    while owed > 0 and spare.any():
        cells = flats == spare[spare > 0][0]
        uses[cells], flats[cells], spare[cells] = Use.SHARED, 0, 0
        owed -= cells.sum()


def _merit(scheme: Scheme) -> tuple[bool, float]:
    """Rank a scheme: by whether the rule governs it, and then by the cells that it decided."""
    assert scheme.outcome
    outcome = scheme.outcome
    return outcome.share >= LEAST_SHARE, int(np.count_nonzero(outcome.built)) - 2 * outcome.repaired


def _is_good(scheme: Scheme) -> bool:
    assert scheme.outcome
    return scheme.outcome.share >= LEAST_SHARE and scheme.outcome.lost_share <= MOST_LOST


def _shortfall(scheme: Scheme) -> float:
    return sum(min(check.miss, 1) for check in scheme.checks)
