"""Undo and redo. A history is immutable, so a duplicated tab can share it."""

from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple, Self

from voxelife.pipeline.recipe import Recipe

MAX_STEPS = 200

_design_numbers = count(1)


class HistoryEntry(NamedTuple):
    recipe: Recipe
    generation: int = 0  # the one on the board
    earlier: tuple[Recipe, ...] = ()  # recipes from before changes of kind
    design: int = 0  # the same for all steps of one design, which share an autosave
    is_edited: bool = False  # since the design was opened

    def next_design(self) -> int:
        """Return the next design's number. It reuses the number and autosave of an unedited one."""
        return next(_design_numbers) if self.is_edited else self.design


@dataclass(frozen=True)
class History:
    now: HistoryEntry
    past: tuple[HistoryEntry, ...] = ()
    future: tuple[HistoryEntry, ...] = ()

    def push(self, step: HistoryEntry, *, amend: bool = False) -> Self:
        """Add a step. With `amend` it replaces the current one, as during a slider drag."""
        return type(self)(step, self.past if amend else (*self.past, self.now)[-MAX_STEPS:])

    def at(self, generation: int) -> Self:
        return replace(self, now=self.now._replace(generation=generation))

    def undo(self) -> Self:
        if not self.past:
            return self
        return type(self)(self.past[-1], self.past[:-1], (self.now, *self.future))

    def redo(self) -> Self:
        if not self.future:
            return self
        return type(self)(self.future[0], (*self.past, self.now), self.future[1:])
