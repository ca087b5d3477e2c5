"""`fit` finds the rules and the seed that best regrow a building."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from voxelife.core.arguments import checks_types
from voxelife.core.errors import InputError
from voxelife.core.stack import Stack
from voxelife.core.units import checked_units
from voxelife.core.wording import counted
from voxelife.explore.batch.choices import rule_text
from voxelife.explore.fit.exports import Regrowth, save
from voxelife.explore.fit.optimise import CODES, CORRECTED, RULES, CandidateSeed, optimise
from voxelife.explore.fit.reading import read_target, read_unknown
from voxelife.explore.fit.scoring import GOOD, PARTIAL, Boundary, TargetBoard
from voxelife.explore.fit.seeds import correct_seed
from voxelife.explore.fit.target import Cells, Target, checked_cells, require_small
from voxelife.explore.fit.votes import CASES, next_generation
from voxelife.explore.result_notes import keeps_notes
from voxelife.geometry.meshes.files import Up
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.runtime.progress import task

Verdict = Literal["exact", "good", "partial", "rule only", "poor"]

RUIN_LENIENCY = 0.1
TALLEST_RUIN = 3  # times the height that is left
RUNNERS_UP = 5
CLEAR = 0.85  # the least `Vote.clarity` for the verdict "rule only"
NEARLY_ALL = 0.97  # an overlap that counts as good, whatever the skill


@dataclass(frozen=True)
class Match:
    rule: str
    score: float
    code: int | None  # if the rule is totalistic


@dataclass(frozen=True, eq=False)
class Fit:
    """The result of `fit`: the best rules, how well they match, and what they grow."""

    matches: tuple[Match, ...]  # best first: all that tie, then some runners-up
    verdict: Verdict
    skill: float  # 1 is exact, and 0 no better than chance
    overlap: float  # intersection over union of the match and the building
    undecided: tuple[str, ...]  # counts, such as B7, in which the tied rules differ
    seed: str  # how it was found
    exhaustive: bool  # every Life-like rule was tried on that seed
    regrowth: Regrowth = field(repr=False)
    inputs: tuple[Path, ...] = ()  # the files that it was made from
    notes: tuple[str, ...] = ()  # such as that an argument had no effect

    def __repr__(self) -> str:
        best, ties = self.matches[0], counted(len(self.ties), "rule")
        return f"<Fit: {self.verdict}, {best.rule} scores {best.score:.3g}; {ties} with that score>"

    @property
    def ties(self) -> list[Match]:
        return [match for match in self.matches if match.score == self.matches[0].score]

    @cached_property
    def recipe(self) -> Recipe:
        """The recipe that regrows the first match."""
        return self.regrowth.recipe().made_from(self.inputs)

    @checks_types
    def save(self, folder: str | Path, formats: str | Iterable[str] = "obj") -> list[Path]:
        """Write the match, its differences from the building, and the missing parts."""
        return save(self.regrowth, self.as_dict(), Path(folder), formats, self.inputs)

    def as_dict(self) -> dict[str, object]:
        return {
            "verdict": self.verdict,
            "score": self.matches[0].score,
            "skill": self.skill,
            "overlap": self.overlap,
            "ties": len(self.ties),
            "undecided": self.undecided,
            "seed": self.seed,
            "boundary": self.regrowth.boundary,
            "exhaustive": self.exhaustive,
            "cell": self.regrowth.target.cell,
            "cells": {name: int(cells.sum()) for name, cells in self.regrowth.parts.items()},
            "matches": [asdict(match) for match in self.matches],
        }


@keeps_notes
@checks_types
def fit(
    target: str | Path | Stack | NDArray[Any] | list[Any] | tuple[Any, ...],
    *,
    unknown: str | Path | NDArray[Any] | list[Any] | tuple[Any, ...] | None = None,
    ruin: bool = False,
    layers: int | None = None,
    boundary: Boundary | None = None,
    cell: float | None = None,
    across: int | None = None,
    up: Up | None = None,
    file_units: str | None = None,
) -> Fit:
    """Fit a mesh, a height map, an `.npz` or `.vox`, a `Stack`, or an array of `[z, y, x]`.

    Sites in `unknown` count neither way. In a `ruin`, any empty site may once have been filled.
    """
    if boundary not in (None, *get_args(Boundary)):
        raise InputError(f"the boundary is infinite, dead or wrap, not {boundary}")
    if up not in (None, *get_args(Up)):
        raise InputError(f"up is y or z, not {up}")
    source = Path(target) if isinstance(target, str) else target
    building = read_target(source, cell, across, up, checked_units(file_units))
    if unknown is not None:
        mask = read_unknown(Path(unknown)) if isinstance(unknown, str | Path) else unknown
        building = building.with_unknown(checked_cells(mask, "unknown"))
    building = building.trim(top=ruin)
    if layers is not None:
        if layers < len(building.solid):
            raise InputError(f"the building already has {len(building.solid):,} layers")
        require_small((layers, *building.solid.shape[1:]))
    boundaries = [boundary] if boundary else _boundaries(building)
    leniency = RUIN_LENIENCY if ruin else 1
    candidates = optimise([TargetBoard.of(building, kind, leniency) for kind in boundaries])
    with task("Trying every rule"):
        best = max(candidates, key=lambda candidate: candidate.merit)
        found = _fit_by_regrowth(best.try_nearby_rules(CASES), layers, ruin)
    clearest = max(candidates, key=lambda candidate: candidate.vote.clarity)
    if found.verdict in ("partial", "poor") and clearest.vote.clarity > CLEAR:
        found = _fit_by_steps(clearest, layers)
    files = (Path(given).absolute() for given in (target, unknown) if isinstance(given, str | Path))
    return replace(found, inputs=tuple(files))


def _boundaries(target: Target) -> list[Boundary]:
    """Return the boundaries to try. Edges matter only if the building touches them."""
    above = target.solid[1:]
    touches = above[:, [0, -1]].any() or above[:, :, [0, -1]].any()
    return ["infinite", "dead", "wrap"] if touches else ["infinite"]


def _fit_by_regrowth(candidate: CandidateSeed, layers: int | None, ruin: bool) -> Fit:
    ties = _simplest_first(RULES[candidate.scores[RULES] == candidate.score])
    grown = _regrow(candidate, ties[0], layers, ruin)
    found = _fit(candidate.board, ties, candidate.score, grown, candidate.name)
    matches = (*found.matches, *_runners_up(candidate))
    return replace(found, matches=matches, exhaustive=candidate.is_exhausted)


def _fit_by_steps(candidate: CandidateSeed, layers: int | None) -> Fit:
    """Judge the rule one step at a time, since one wrong seed cell can change all above it."""
    board, vote, solid = candidate.board, candidate.vote, candidate.board.target.solid
    ties = _simplest_first(RULES[(RULES ^ vote.rule) & vote.seen == 0])
    stepped = np.concatenate([solid[:1], next_generation(solid[:-1], ties[0], wrap=board.wraps)])
    seed = correct_seed(board.target, ties[0], vote.loss, vote.gain, wrap=board.wraps)
    grown = board.grown(seed if seed.any() else solid[0], ties[0], layers or len(solid))
    return replace(_fit(board, ties, board.overlap(stepped), grown, CORRECTED), verdict="rule only")


def _fit(board: TargetBoard, ties: list[int], score: float, grown: Cells, seed: str) -> Fit:
    skill, overlap = board.skill(grown), board.overlap(grown)
    differing = int(np.bitwise_or.reduce(np.array(ties) ^ ties[0]))
    return Fit(
        matches=tuple(_match(rule, score) for rule in ties),
        verdict=_verdict(overlap, skill),
        skill=skill,
        overlap=overlap,
        undecided=tuple(f"{'BS'[n // 9]}{n % 9}" for n in range(CASES) if differing >> n & 1),
        seed=seed,
        exhaustive=False,
        regrowth=Regrowth(board.target, grown, rule_text(ties[0]), board.boundary),
    )


def _match(rule: int, score: float) -> Match:
    return Match(rule_text(rule), score, CODES.get(rule))


def _verdict(overlap: float, skill: float) -> Verdict:
    if overlap == 1:
        return "exact"
    if skill >= GOOD or overlap >= NEARLY_ALL:
        return "good"
    return "partial" if skill >= PARTIAL else "poor"


def _simplest_first(rules: NDArray[np.int64]) -> list[int]:
    """Sort totalistic rules first, and then by the number of neighbour counts."""
    return sorted(rules.tolist(), key=lambda rule: (rule not in CODES, rule.bit_count(), rule))


def _runners_up(candidate: CandidateSeed) -> list[Match]:
    """Return the simplest rule for each of the next best scores."""
    scores = candidate.scores[RULES]
    levels = np.unique(scores[scores >= 0.9 * candidate.score])[::-1][1 : RUNNERS_UP + 1].tolist()
    return [_match(_simplest_first(RULES[scores == level])[0], level) for level in levels]


def _regrow(candidate: CandidateSeed, rule: int, layers: int | None, ruin: bool) -> Cells:
    """Grow to the building's height. A ruin continues to where its growth ends, if it does."""
    height = len(candidate.board.target.solid)
    if layers or not ruin:
        return candidate.board.grown(candidate.seed, rule, layers or height)
    grown = candidate.board.grown(candidate.seed, rule, TALLEST_RUIN * height)
    return grown[: height if grown[-1].any() else max(height, int(grown.any(axis=(1, 2)).sum()))]
