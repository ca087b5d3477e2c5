"""Lets a caller that builds similar recipes in turn, as the studio does, reuse their growth."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Result = TypeVar("Result")
Store = list[tuple[object, Any]]  # the inputs and the result of recent jobs, newest first

KEPT = 3  # a build that is fitted to a height grows about this often

_store: ContextVar[Store | None] = ContextVar("store", default=None)


@contextmanager
def reusing(store: Store) -> Iterator[None]:
    """Keep the results of `reused` within this block in `store`, and look for them there."""
    token = _store.set(store)
    try:
        yield
    finally:
        _store.reset(token)


def reused(inputs: Callable[[], object], job: Callable[[], Result]) -> Result:
    """Return the result of `job`, which must depend only on what `inputs` returns."""
    if (store := _store.get()) is None:
        return job()
    key = inputs()
    found = next((entry for entry in store[:] if entry[0] == key), None)
    if not found:
        found = key, job()
        store[:] = [found, *store[: KEPT - 1]]
    result: Result = found[1]
    return result
