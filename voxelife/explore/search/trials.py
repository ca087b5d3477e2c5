"""Candidates and their measurements, stored in columns since there may be a million."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.explore.metrics import Value

Floats = NDArray[np.float64]
Picks = NDArray[np.int64]  # [candidate, key]: which of its choices each key takes


@dataclass(frozen=True, eq=False)
class Trials:
    picks: Picks
    metrics: dict[str, NDArray[Any]]  # NaN where there is none; objects if some are words
    appearance: Floats  # [candidate, feature]; similar for candidates that look alike
    refusals: NDArray[np.object_]  # why each could not be grown or built, or ""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        names = parts[0].metrics
        return cls(
            np.concatenate([part.picks for part in parts]),
            {name: np.concatenate([part.metrics[name] for part in parts]) for name in names},
            np.concatenate([part.appearance for part in parts]),
            np.concatenate([part.refusals for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.picks)

    def __getitem__(self, which: NDArray[Any]) -> Self:
        metrics = {name: values[which] for name, values in self.metrics.items()}
        return type(self)(self.picks[which], metrics, self.appearance[which], self.refusals[which])

    @property
    def grew(self) -> NDArray[np.bool_]:
        return np.asarray(self.refusals == "")

    def numbers(self, name: str) -> Floats:
        if self.metrics[name].dtype == object:
            raise InputError(f"the figure {name} is a word, so it can only be limited to a word")
        return self.metrics[name]


def column(values: Sequence[Value]) -> NDArray[Any]:
    has_words = any(isinstance(value, str) for value in values)
    return np.array([np.nan if v is None else v for v in values], object if has_words else float)
