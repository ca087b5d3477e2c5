"""Size limits, checked before memory is allocated. docs/limits.md lists them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

from voxelife.core.errors import SizeError

MAX_CELLS = 50_000_000
MAX_LAYERS = 100_000
MAX_SPAN = 1_000_000  # cells along one side of a stack; three such indices fit one int64
MAX_BOX = 2_000_000_000  # sites, live or not, in the arrays of an .npz
MAX_RECIPE_BYTES = 100_000_000
MAX_MESH_BYTES = 2_000_000_000
MAX_IMAGE_BYTES = 400_000_000
MAX_TRIANGLES = 100_000_000
MAX_SAMPLES_ACROSS = 100_000  # above this, single precision would merge neighbouring points

Thing = Literal["cells", "triangles"]

_budgets: ContextVar[tuple[tuple[Thing, int, str, str], ...]] = ContextVar("budgets", default=())


def require_within(count: int, limit: int, what: str, advice: str) -> None:
    """Raise `SizeError` if `count` is above `limit`."""
    if count > limit:
        raise SizeError(f"{count:,} {what} is past the limit of {limit:,}; {advice}")


@contextmanager
def budget(thing: Thing, limit: int, what: str, advice: str) -> Iterator[None]:
    """Apply a later step's limit within this block, so that too large a job stops early."""
    token = _budgets.set((*_budgets.get(), (thing, limit, what, advice)))
    try:
        yield
    finally:
        _budgets.reset(token)


def require_within_budget(thing: Thing, count: int) -> None:
    """Raise if `count`, which is exact or a lower bound, is above an active `budget`."""
    for kind, limit, what, advice in _budgets.get():
        if kind == thing:
            require_within(count, limit, what, advice)
