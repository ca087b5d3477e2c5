"""Run a tab's work in the background, and tell its panes about the outcome."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, TypeVar

from voxelife.apps.server.tasks import run_in_thread
from voxelife.core.errors import cause_of
from voxelife.core.reuse import Store, reusing

Result = TypeVar("Result")


class Signal(list[Callable[[], object]]):
    """A list of callbacks for one event."""

    def send(self) -> None:
        for listener in self:
            listener()


class LatestTask:
    """Runs one task at a time, and cancels the previous one."""

    def __init__(self) -> None:
        self._task: asyncio.Task[None] | None = None

    def start(self, job: Coroutine[Any, Any, None]) -> None:
        self.stop()
        self._task = asyncio.create_task(job)

    def stop(self) -> None:
        if self._task:
            self._task.cancel()


class Worker:
    """Runs blocking jobs in threads. The jobs may read files in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._resume_at = folder, 0.0
        self._grown: Store = []  # the board, the draft and the form all need the same cells

    async def __call__(self, job: Callable[[], Result]) -> Result:
        await asyncio.sleep(self._resume_at - time.monotonic())
        with reusing(self._grown):
            return await run_in_thread(job, self._folder)

    def pause(self, seconds: float) -> None:
        """Start no job for this long."""
        self._resume_at = time.monotonic() + seconds


def message_of(error: Exception) -> str:
    """Return a one-line message for the page. Log an unexpected error in full."""
    if cause := cause_of(error):
        return cause
    logging.getLogger(__name__).error("Unexpected error in the studio", exc_info=error)
    return f"voxelife had an internal error ({type(error).__name__}); the terminal has the details"
