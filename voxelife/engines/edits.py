"""Cells set or cleared at a given generation, as when drawing on a running board."""

from collections.abc import Iterable
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from voxelife.core.errors import InputError
from voxelife.core.options import Options
from voxelife.core.pattern import MAX_REACH
from voxelife.core.unused_keys import Context, Ignored
from voxelife.engines.rules.transition import MAX_STATES
from voxelife.engines.stepping.moment import Moment, reading_order
from voxelife.engines.stepping.step_limits import MAX_GENERATIONS

Place = Annotated[int, Field(ge=-MAX_REACH, le=MAX_REACH)]


def _are_too_late(at: Context) -> list[bool]:
    last = at.design.stack.generations.max() if at.design else MAX_GENERATIONS
    return [edit.generation > last for edit in at.group.edits]


TOO_LATE = Ignored("the model ends before the edit's generation", _are_too_late, each=True)


class Edit(Options):
    """Cells that you set or clear. That generation shows them, and the next grows from them."""

    generation: int = Field(
        default=0, ge=0, le=MAX_GENERATIONS, description="When the edit is made; 0 is the seed."
    )
    cells: tuple[Annotated[tuple[Place, ...], Field(min_length=2, max_length=3)], ...] = Field(
        default=(),
        description="On a flat board each is [x, y], rightward and downward from its middle. In "
        "the constructor each is [x, y, z], from 0 at the far left corner of the floor.",
    )
    state: int = Field(
        default=1, ge=0, lt=MAX_STATES, description="1 brings the cells to life and 0 clears them."
    )

    def positions(self, dimensions: int) -> NDArray[np.int64]:
        """Return the cells as y, x or as z, y, x."""
        if any(len(cell) != dimensions for cell in self.cells):
            form = ", ".join("xyz"[:dimensions])
            raise InputError(f"each cell of an edit must be [{form}] with this engine")
        return np.array(self.cells, np.int64).reshape(-1, dimensions)[:, ::-1]

    def require_possible(self, on_board: NDArray[np.bool_], states: int) -> None:
        """Raise unless all the cells are `on_board` and the state exists."""
        which = f"the edit at generation {self.generation}"
        if not on_board.all():
            raise InputError(
                f"{which} has a cell off the board: {[*self.cells[on_board.argmin()]]}"
            )
        if self.state >= states:
            raise InputError(f"{which} sets state {self.state}, but the last is {states - 1}")

    def apply_to(self, moment: Moment) -> Moment:
        drawn = self.positions(2)
        cells = np.concatenate([drawn, moment.cells])
        states = np.concatenate([np.full(len(drawn), self.state, np.uint8), moment.states])
        _, firsts = np.unique(reading_order(cells), return_index=True)
        return Moment.from_cells(cells[firsts], states[firsts])


def by_generation(edits: Iterable[Edit]) -> dict[int, list[Edit]]:
    """Group the edits by generation, keeping their order."""
    timed: dict[int, list[Edit]] = {}
    for edit in edits:
        timed.setdefault(edit.generation, []).append(edit)
    return timed
