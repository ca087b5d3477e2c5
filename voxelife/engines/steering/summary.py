"""The report's figures for steered growth, and the note that suggests steering."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxelife.core.attachment import Attachment, Summary
from voxelife.core.notes import note
from voxelife.core.stack import Stack
from voxelife.core.voxels import Voxels
from voxelife.engines.steering.goal import Goal, States
from voxelife.engines.steering.rounds import FULL

BLOCK = 8  # cells along a side of the blocks in which density is measured
SMALL_BLOCK = 4  # the same, for telling whether a part of a region is empty
LARGE_ERROR = 0.1


@dataclass(frozen=True)
class Steering(Attachment):
    """How closely steered growth meets its density, and follows its rule."""

    density_error: float  # the mean over blocks, each weighted by its sites in the region
    rule_share: float  # the share of site updates that follow the rule
    has_small_seed: bool  # whether the first layer has far fewer cells than its density asks for

    @classmethod
    def of(cls, goal: Goal, states: States, changes: int, updates: int) -> "Steering":
        ends = len(goal.flare) + 1 if goal.has_solid_ends else 0  # these are denser on purpose
        free = slice(ends, len(states) - ends)
        wanted, sites = _block_sums(goal.target[free], BLOCK) / FULL, goal.region.cells[free].sum()
        error = np.abs(_block_sums(states[free] > 0, BLOCK) - wanted).sum() / max(sites, 1)
        has_small_seed = bool(np.count_nonzero(states[0]) < goal.target[0].sum() / FULL / 3)
        return cls(float(error), max(1 - int(changes) / max(updates, 1), 0.0), has_small_seed)

    def summary(self) -> Summary:
        text = (
            f"density is within {self.density_error:.3f} of its field on average; "
            f"{self.rule_share:.1%} of updates follow the rule"
        )
        advice = "growth is far from engine.density; " + (
            "it spreads from its seed by one cell a layer, so use a soup or more layers"
            if self.has_small_seed
            else "the field or the region changes within too few cells, so use more, smaller cells"
        )
        values = {"density_error": self.density_error, "rule_share": self.rule_share}
        notes = (advice,) if self.density_error > LARGE_ERROR else ()
        return Summary((("Steering", text),), {"steering": values}, notes)


def suggest_steering(stack: Stack, solid: Voxels, key: str) -> None:
    """Add a note if the cells leave most of `solid` empty. `key` is its recipe key."""
    inside = solid.in_box_of(stack)
    sites = _block_sums(inside.cells, SMALL_BLOCK)
    is_filled = np.zeros(sites.shape, bool)
    cells = stack.cells[inside.holds(stack.cells)] - inside.corner
    is_filled[tuple((cells // SMALL_BLOCK).T)] = True
    if (empty := sites[~is_filled].sum() / sites.sum()) > 0.5:
        note(f"growth leaves {empty:.0%} of {key} empty; engine.density = 0.3 would fill it")


def _block_sums(values: NDArray[np.uint8 | np.bool_], side: int) -> NDArray[np.int32]:
    sums: NDArray[np.int32] = values  # type: ignore[assignment]
    for axis, length in enumerate(values.shape):
        sums = np.add.reduceat(sums, np.arange(0, length, side), axis, np.int32)
    return sums
