"""Draw the library's progress reports on standard error, if that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from threading import Timer
from time import monotonic
from typing import TYPE_CHECKING

from voxelife_exporters.runtime.progress import Advance, listening

if TYPE_CHECKING:
    from rich.table import Table

BAR_DELAY = 0.4  # seconds; quicker work shows no bar


@dataclass(eq=False)
class _Bar:
    name: str
    total: int | None
    done: int = 0
    started: float = field(default_factory=monotonic)
    is_drawn: bool = False

    @property
    def is_due(self) -> bool:
        return monotonic() - self.started >= BAR_DELAY


class _Display:
    """A bar for each open task that has lasted, with inner tasks below."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.live import Live

        self.bars: list[_Bar] = []
        self.live = Live(
            console=Console(stderr=True),
            get_renderable=lambda: _table([bar for bar in self.bars.copy() if bar.is_due]),
            refresh_per_second=10,
            transient=True,
            redirect_stdout=False,
        )
        self.timer = Timer(BAR_DELAY, self.live.start, [True])
        self.timer.start()

    def draw_new(self) -> None:
        """Draw at once. Work that holds the GIL would keep the other threads from drawing."""
        if new := [bar for bar in self.bars if not bar.is_drawn and bar.is_due]:
            for bar in new:
                bar.is_drawn = True
            self.live.start()
            self.live.refresh()

    def close(self) -> None:
        self.timer.cancel()
        self.timer.join()
        self.live.stop()


@contextmanager
def progress_bars() -> Iterator[None]:
    """Draw the tasks that start inside this block."""
    if not (sys.stderr and sys.stderr.isatty()):  # a GUI program has no stderr
        yield
        return
    latest: _Display | None = None

    @contextmanager
    def listener(name: str, total: int | None) -> Iterator[Advance]:
        nonlocal latest
        display = latest = latest if latest and latest.bars else _Display()
        display.bars.append(bar := _Bar(name, total))

        def advance(steps: int) -> None:
            bar.done += steps
            display.draw_new()

        try:
            display.draw_new()
            yield advance
        finally:
            display.bars.remove(bar)
            if not display.bars:
                display.close()

    try:
        with listening(listener):
            yield
    finally:
        if latest:  # an error's traceback can keep a loop's task open
            latest.close()


def _table(bars: list[_Bar]) -> "Table":
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 1))
    for bar in bars:
        share = f"{min(bar.done / bar.total, 1):4.0%}" if bar.total else ""
        elapsed = timedelta(seconds=int(monotonic() - bar.started))
        line = ProgressBar(bar.total, bar.done, width=40)
        table.add_row(Text(bar.name, no_wrap=True), line, share, str(elapsed))
    return table
