"""Place a seed pattern on a board, as Golly does unless that would lose cells."""

from dataclasses import replace

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.pattern import Pattern
from voxelife.engines.rules.board import Board
from voxelife.engines.rules.rule import marks_cells

BOARD_SIDE, BOARD_DENSITY = 16, 0.3  # a pattern this large and dense is a whole board


def margin_for(pattern: Pattern, room: int) -> int:
    """Return `room`, or 0 if the pattern's frame is a whole board, not an object's bounding box."""
    box, (width, height) = pattern.box, pattern.extent
    planes = 1 if pattern.planes is None else int(pattern.planes.max(initial=0)) + 1
    has_border = (box.width, box.height) != (width, height)
    is_full = len(pattern) >= BOARD_DENSITY * width * height * planes
    is_board = is_full and min(width, height) >= BOARD_SIDE and not pattern.name
    return 0 if pattern.is_soup or has_border or is_board else room


def fit_states(pattern: Pattern, states: int, *, own_rule: bool) -> Pattern:
    """Adapt `pattern` to a rule with this many `states`.

    Higher states become the last one. If the rule is the pattern's own, they are an error.
    """
    if pattern.states is None:
        return pattern
    if marks_cells(pattern.rule):
        alive = pattern.states % 2 == 1
        planes = None if pattern.planes is None else pattern.planes[alive]
        return replace(pattern, cells=pattern.cells[alive], states=None, planes=planes)
    if own_rule and (highest := int(pattern.states.max(initial=0))) >= states:
        raise InputError(
            f"the seed has cells in state {highest}, but its rule has only states 0 to "
            f"{states - 1}; name the rule with engine.rule"
        )
    return replace(pattern, states=np.minimum(pattern.states, np.uint8(states - 1)))


def corner_on(board: Board, pattern: Pattern, *, movable: bool) -> tuple[int, int]:
    """Return the y, x on `board` of the top left corner of the pattern's frame.

    A pattern that would hang over an edge is centred instead, unless it states a position and
    is not `movable`.
    """
    room, box = board.box, pattern.box
    if box.width > room.width or box.height > room.height:
        raise InputError(
            f"the seed is {box.width}×{box.height} cells and does not fit "
            f"the {board.width or '∞'}×{board.height or '∞'} board; use a larger board"
        )
    x, y = pattern.position or _default_position(board, pattern)
    spare_x, spare_y = room.width - box.width, room.height - box.height
    if 0 <= x + box.left - room.left <= spare_x and 0 <= y + box.top - room.top <= spare_y:
        return y, x
    if pattern.position and not movable:
        raise InputError(
            f"the seed's position, {x},{y}, puts cells outside the board {board}; "
            "use a larger board"
        )
    return -(box.height // 2) - box.top, -(box.width // 2) - box.left


def _default_position(board: Board, pattern: Pattern) -> tuple[int, int]:
    """Return the x, y that centres the frame; the board's corner if it is empty or too large."""
    width, height = pattern.size
    if 0 < width <= board.box.width and 0 < height <= board.box.height:
        return -(width // 2), -(height // 2)
    return -(board.width // 2), -(board.height // 2)
