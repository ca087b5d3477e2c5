"""Macrocell (`.mc`), Golly's quadtree. A few lines can describe more cells than any disk holds."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.pattern import MAX_REACH, MAX_SEED_CELLS, Pattern
from voxelife.engines.patterns.comments import comment, stated, stated_rule
from voxelife.engines.patterns.limits import require_listable

LEAF_LEVEL = 3  # a two-state leaf is 8×8
MAX_LEVEL = 1000
QUARTERS = ((0, 0), (0, 1), (1, 0), (1, 1))  # as y, x, in the order of a line
NODE = re.compile(r"\s+".join([r"([0-9]{1,12})"] * 5))


class QuadtreeNode(NamedTuple):
    """A square of side 2**level. Its parts are relative to its live cells' bounding box."""

    level: int
    population: int = 0
    corner: tuple[int, int] = (0, 0)  # y, x of that box in the square
    shape: tuple[int, int] = (0, 0)
    parts: tuple[tuple[int, int, int], ...] = ()  # y, x, and a node's number or a negated state


CELL = QuadtreeNode(level=0, population=1, shape=(1, 1))


def read_macrocell(text: str) -> Pattern:
    """Read a macrocell file. The size of every node is checked before any is expanded."""
    nodes = [QuadtreeNode(0)]
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith(("#", "[")):
            try:
                nodes.append(_leaf(line) if line[0] in ".*$" else _branch(line, nodes))
            except InputError as error:
                raise InputError(f"{error} (line {number})") from None
    root = nodes[-1]
    require_listable(root.population, max(root.shape))
    saved_at = comment(r"G[ \t]+[0-9]*?([0-9]{1,18})\b", text)  # only its last digits matter
    top, left = (side - (1 << root.level) // 2 for side in root.corner)
    return replace(
        Pattern.from_sites(*_expand(nodes)),
        # Golly's row 0 is the last of the root's upper half.
        position=(left, top + 1) if max(abs(left), abs(top)) < MAX_REACH else None,
        rule=stated_rule(text),
        name=stated("N", text),
        generation=int(saved_at[1]) if saved_at else 0,
    )


def _leaf(line: str) -> QuadtreeNode:
    if not re.fullmatch(r"([.*]{0,8}\$){0,7}[.*]{0,8}\$?", line):
        raise InputError("a macrocell leaf is at most 8 rows of 8 . and *, each ended by $")
    rows = enumerate(line.split("$"))
    cells = [(y, x, -1) for y, row in rows for x, mark in enumerate(row) if mark == "*"]
    return _join_parts(LEAF_LEVEL, cells, [CELL] * len(cells))


def _branch(line: str, nodes: list[QuadtreeNode]) -> QuadtreeNode:
    if not (numbers := NODE.fullmatch(line)):
        raise InputError("a macrocell node is a level and four quarters")
    level, *quarters = map(int, numbers.groups())
    if not 1 <= level <= MAX_LEVEL:
        raise InputError(f"a macrocell node's level is from 1 to the limit of {MAX_LEVEL:,}")
    if level == 1 and max(quarters) > 255:
        raise InputError("a state is at most 255")
    if level > 1 and any(q >= len(nodes) or nodes[q].level != level - 1 for q in quarters if q):
        raise InputError("a macrocell node's quarters are earlier nodes, one level lower")
    parts, contents = [], []
    for (down, right), quarter in zip(QUARTERS, quarters, strict=True):
        content = CELL if level == 1 and quarter else nodes[quarter]
        if content.population:
            y, x = (down << level - 1) + content.corner[0], (right << level - 1) + content.corner[1]
            parts.append((y, x, -quarter if level == 1 else quarter))
            contents.append(content)
    return _join_parts(level, parts, contents)


def _join_parts(
    level: int, parts: list[tuple[int, int, int]], contents: list[QuadtreeNode]
) -> QuadtreeNode:
    if not parts:
        return QuadtreeNode(level)
    top, left = min(part[0] for part in parts), min(part[1] for part in parts)
    placed = list(zip(parts, contents, strict=True))
    height = max(y + content.shape[0] for (y, _, _), content in placed) - top
    width = max(x + content.shape[1] for (_, x, _), content in placed) - left
    population = sum(content.population for content in contents)
    require_within(population, MAX_SEED_CELLS, "live cells or more", "use a smaller pattern")
    if max(height, width) > MAX_REACH:
        raise InputError(f"it is past the limit of {MAX_REACH:,} cells across")
    moved = tuple((y - top, x - left, number) for y, x, number in parts)
    return QuadtreeNode(level, population, (top, left), (height, width), moved)


def _expand(nodes: list[QuadtreeNode]) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """Return the root's cells and their states. All copies of a node are expanded together."""
    copies = {len(nodes) - 1: [np.zeros((1, 2), np.int32)]}
    for number in reversed(range(len(nodes))):
        if number in copies:
            corners = np.concatenate(copies.pop(number))
            for y, x, part in nodes[number].parts:
                moved = corners + np.array([y, x], np.int32) if y or x else corners
                copies.setdefault(part, []).append(moved)
    sites = [np.concatenate(found) for found in copies.values()]
    states = np.repeat([-part for part in copies], [len(found) for found in sites])
    return np.concatenate([np.empty((0, 2), np.int64), *sites]), states.astype(np.uint8)
