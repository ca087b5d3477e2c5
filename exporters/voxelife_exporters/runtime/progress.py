"""Progress reports from long loops. The library prints nothing; a front end may listen."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Advance = Callable[[int], None]
Listener = Callable[[str, int | None], AbstractContextManager[Advance]]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the tasks that start inside this block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def task(name: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Start a task in a `with` block. Call the function it gives with the steps just done."""
    listener = _listener.get()
    return listener(name, total) if listener else nullcontext(lambda steps: None)


def track(items: Iterable[Item], name: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, and report one step of progress for each."""
    with task(name, total) as advance:
        for item in items:
            yield item
            advance(1)
