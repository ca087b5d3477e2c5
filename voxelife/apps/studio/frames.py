"""The `BoardFrame`: what the board shows at one moment."""

from base64 import b64encode
from dataclasses import asdict, dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from voxelife.core.stack import Box
from voxelife.core.voxels import Voxels

INK = "#2f4a68"
MAX_BOARD_CELLS = 1_000_000

Cells = NDArray[np.int64]  # (n, 2) as y, x


@dataclass(frozen=True, eq=False)
class BoardFrame:
    generation: int
    cells: Cells
    tones: NDArray[np.integer]  # for each cell, its index in `palette`
    palette: list[str]
    counters: dict[str, int]
    lattice: str = "square"
    edges: Box | None = None
    trail: int = 0  # for how many frames a dead cell stays visible
    rooms: NDArray[np.integer] | None = None  # walls separate cells with different numbers
    labels: tuple[tuple[float, float, str], ...] = ()  # x, y and text
    region: Voxels | None = None  # one layer: the sites that may live, if not all may
    centre: tuple[float, float] = (0, 0)  # the x, y about which the pencil mirrors
    site: dict[str, object] | None = None  # a floor plan's boundary, north, scale and pins

    def message(self) -> dict[str, object]:
        """Encode it for the page. Positions are relative to the corner, to fit two bytes."""
        corner = self.cells.min(axis=0) if len(self.cells) else np.zeros(2, np.int64)
        offsets = self.cells - corner
        is_wide = bool(offsets.max(initial=0) > 0xFFFF)
        return {
            "generation": self.generation,
            "corner": corner.tolist(),
            "wide": is_wide,
            "cells": base64_of(offsets.astype("<u4" if is_wide else "<u2")),
            "tones": base64_of(self.tones.astype(np.uint8)),
            "palette": self.palette,
            "counters": self.counters,
            "lattice": self.lattice,
            "edges": self.edges and asdict(self.edges),
            "trail": self.trail,
            "rooms": None if self.rooms is None else self.rooms.tolist(),
            "labels": self.labels,
            "region": self.region and _runs(self.region),
            "centre": self.centre,
            "site": self.site,
        }


class Timeline(Protocol):
    def frame(self, generation: int) -> BoardFrame:
        """Return the board at `generation`, or at the last generation if that is earlier."""


def hex_colours(colours: NDArray[Any]) -> list[str]:
    return ["#" + bytes(colour).hex() for colour in colours.round().astype(np.uint8)]


def _runs(region: Voxels) -> list[list[int]]:
    """Return the row, the first column and the last column of each run of sites."""
    rows, ends = np.nonzero(np.diff(region.cells[0], prepend=False, append=False))
    _, top, left = region.corner
    runs: list[list[int]] = np.c_[rows[::2] + top, ends[::2] + left, ends[1::2] + left - 1].tolist()
    return runs


def base64_of(values: NDArray[Any]) -> str:
    """Encode an array for the page. web/arrays.js decodes it."""
    return b64encode(values.tobytes()).decode()
