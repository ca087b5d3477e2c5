"""The `Verdict` of one check, with marks where the problem is, and fixes for it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxelife.core.schema import value_at
from voxelife.core.wording import lengths, significant
from voxelife.geometry.placement.scale import scaled_cell
from voxelife.pipeline.design import Design

Level = Literal["good", "warning", "bad", "unknown"]


class Highlights(NamedTuple):
    """Places on the model, in its coordinates."""

    faces: ArrayLike = ()  # (n, 3, 3)
    bars: ArrayLike = ()  # (n, 2, 3)
    dots: ArrayLike = ()  # (n, 3)
    radius: float = 0  # of the thickest bar that must be covered

    def packed(self, bounds: NDArray[np.floating]) -> bytes:
        """Return float32 values: the three counts, the radius, and then all the points.

        As in the viewer, the model stands on the origin, and its longest side is 1.
        """
        longest, foot = np.ptp(bounds, axis=0).max(), [*bounds.mean(axis=0)[:2], bounds[0, 2]]
        faces, bars, dots = ((np.reshape(one, (-1, 3)) - foot) / longest for one in self[:3])
        head = [len(faces) // 3, len(bars) // 2, len(dots), self.radius / longest]
        return np.concatenate([head, faces, bars, dots], axis=None).astype("<f4").tobytes()


class Remedy(NamedTuple):
    description: str  # a sentence about what was done
    keys: Mapping[str, object]


class Fix(NamedTuple):
    """Changes to try in turn, the mildest first. Only one that passes the check is applied."""

    label: str
    changes: list[Remedy]


@dataclass(frozen=True, eq=False)
class Verdict:
    level: Level
    headline: str
    detail: str
    marks: Highlights | None = None
    fixes: tuple[Fix, ...] = ()
    rows: tuple[tuple[str, str], ...] = ()  # for the report

    @property
    def is_trouble(self) -> bool:
        return self.level in ("warning", "bad")


Check = Callable[[Design], Verdict | None]  # None if it does not apply


def resizing(design: Design, label: str, factors: Iterable[float]) -> tuple[Fix, ...]:
    """Return a fix that scales the design, unless drawn geometry or a finish fixes its size."""
    recipe, placement = design.recipe, design.recipe.placement
    drawn = ("engine.envelope", "engine.loft", "placement.points", "placement.flattened")
    if recipe.finish.add or any(value_at(recipe, key) is not None for key in drawn):
        return ()
    changes = []
    for factor in factors:
        keys: dict[str, object] = {
            key: significant(length * factor, 3)
            for key in ("placement.height", "placement.radius", "form.radius", "form.end_radius")
            if isinstance(length := value_at(recipe, key), float)
            if not (key.startswith("form.") and recipe.structure)
        }
        if placement.cell and not placement.height:
            keys["placement.cell"] = scaled_cell(placement.cell, significant(factor, 2))
        height = lengths((significant(design.report.size[2] * factor, 2),), recipe.units)
        changes.append(Remedy(f"It is now about {height} high.", keys))
    return (Fix(label, changes),)
