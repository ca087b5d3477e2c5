"""Run blocking work in a thread, so that a server stays responsive, and allow cancelling it."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from voxelife.core.path_sandbox import confined_to
from voxelife_exporters.runtime.progress import Advance, listening

Result = TypeVar("Result")


class Cancelled(BaseException):
    """Raised in a worker thread to stop it, once its caller has been cancelled."""


async def run_in_thread(work: Callable[[], Result], folder: Path) -> Result:
    """Run `work`, which may read files in `folder`. If cancelled, it stops at its next step."""
    cancelled = threading.Event()

    def check(steps: int = 0) -> None:
        if cancelled.is_set():
            raise Cancelled

    @contextmanager
    def listener(name: str, total: int | None) -> Iterator[Advance]:
        check()
        yield check
        check()

    def run() -> Result:
        with confined_to(folder), listening(listener):
            return work()

    try:
        return await asyncio.to_thread(run)
    finally:
        cancelled.set()
