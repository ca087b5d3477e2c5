"""The catalogue of patterns, to search and pick from."""

import random
from collections.abc import Callable
from functools import partial
from itertools import zip_longest

from nicegui import ui

from voxelife.apps.studio.frames import INK
from voxelife.apps.studio.panes.widgets import (
    FIELD,
    MENU,
    CardDialog,
    box,
    button,
    card,
    set_label,
    svg,
)
from voxelife.apps.studio.session import Session
from voxelife.core.pattern import Pattern
from voxelife.core.wording import counted
from voxelife.engines.patterns.browsing import KINDS, search
from voxelife.engines.patterns.catalogue import Entry

PAGE = 42


class Catalogue(CardDialog):
    def __init__(self, session: Session, pick: Callable[[Entry], object]) -> None:
        super().__init__(session, "Patterns", "Pick one up, then click the board to stamp it.")
        self._pick = pick
        self._matches: list[Entry] = []
        with self.tools:
            self._kind = ui.select(["any kind", *KINDS], value="any kind", on_change=self.show)
            self._kind.props(f"{MENU} aria-label='Kind of pattern'").classes("field")
            self._words = ui.input(placeholder="glider, p3, 12 cells…", on_change=self.show)
            set_label(self._words.props(f"{FIELD} autofocus").classes("field wide"), "Search")
            button("At random", self._pick_random, "outlined")

    async def fill(self) -> None:
        text = f"{self._words.value} {self._kind.value.replace('any kind', '')}".strip()
        self._matches = await self.session.work(partial(_find_entries, text))
        with self.grid.clear():
            if not self._matches:
                ui.label("No pattern fits all of those words.").classes("muted across")
        self._list(0)

    def _list(self, start: int) -> None:
        with self.grid:
            for entry in self._matches[start : start + PAGE]:
                self._add_card(entry)
            if (left := len(self._matches) - start - PAGE) > 0:
                more = button(f"Show more of the other {left:,}", look="outlined across")
                more.on_click(partial(self._list, start + PAGE)).on_click(more.delete)

    def _add_card(self, entry: Entry) -> None:
        pattern = entry.pattern
        period = f" · p{entry.period}" if (entry.period or 1) > 1 else ""
        with box("pattern"):
            name, pick = entry.title or entry.name, partial(self._take, entry)
            set_label(card(thumbnail(pattern), name, entry.kind + period, pick), name)
            with box("pattern-foot"):
                ui.label(counted(len(pattern), "cell"))
                if entry.link:
                    ui.link("Wiki ↗", entry.link, new_tab=True).props("rel=noreferrer")

    def _take(self, entry: Entry) -> None:
        self.close()
        self._pick(entry)

    def _pick_random(self) -> None:
        """Pick a random match. Prefer named patterns, since most of the census is debris."""
        if choices := [entry for entry in self._matches if entry.title] or self._matches:
            self._take(random.choice(choices))


def _find_entries(text: str) -> list[Entry]:
    """Search the catalogue. With no text, interleave the kinds so the first page shows each."""
    if text:
        return search(text)
    by_kind = (search(kind) for kind in sorted(KINDS, key=lambda kind: kind != "spaceship"))
    mixed = [entry for turn in zip_longest(*by_kind) for entry in turn if entry and entry.title]
    return list(dict.fromkeys([*mixed, *search("")]))


def thumbnail(pattern: Pattern) -> str:
    found = pattern.box
    side = max(found.width, found.height, 7) * 1.3
    left, top = found.left + (found.width - side) / 2, found.top + (found.height - side) / 2
    squares = "".join(f"M{x} {y}h.9v.9h-.9z" for y, x in pattern.cells.tolist())
    return svg(f"{left} {top} {side} {side}", f'<path fill="{INK}" d="{squares}"/>')
