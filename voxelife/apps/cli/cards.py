"""Print patterns as cards: many small ones side by side, or one with all its facts."""

import shlex
import sys
from dataclasses import dataclass
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from voxelife.apps.cli.common import printable
from voxelife.apps.cli.sketch import sketch
from voxelife.core.pattern import Pattern
from voxelife.core.wording import counted

CARD_WIDTH, CARD_HEIGHT, GAP = 14, 11, 2  # characters; a long name or a picture widens its card
WIDEST_PICTURE = 46
COLOURS = {
    "still life": "blue",
    "oscillator": "cyan",
    "spaceship": "green",
    "methuselah": "yellow",
    "gun": "red",
    "puffer": "magenta",
    "replicator": "magenta",
}


@dataclass(frozen=True)
class Card:
    name: str  # what --pattern takes
    label: str
    pattern: Pattern
    kind: str
    rule: str
    period: int | None = None
    lifespan: int | None = None
    apgcode: str | None = None
    link: str | None = None
    sightings: int | None = None

    def facts(self) -> dict[str, object]:
        box = self.pattern.box
        size = {"population": len(self.pattern), "width": box.width, "height": box.height}
        return {k: v for k, v in vars(self).items() if k not in ("label", "pattern")} | size

    @property
    def category(self) -> str:
        """Return the kind or, if that is unknown, the rule."""
        return printable(self.rule) if self.kind == "unknown" else self.kind

    @property
    def timing(self) -> str:
        if self.lifespan is not None:
            return f"lives {self.lifespan:,}"
        return f"period {self.period:,}" if self.period and self.period > 1 else ""


def print_card(console: Console, card: Card) -> None:
    """Print the picture, with the facts beside it if there is room."""
    box = card.pattern.box
    kind = "kind unknown" if card.kind == "unknown" else card.kind
    about = [kind, card.timing + " generations" * (card.lifespan is not None)]
    size = f"{counted(len(card.pattern), 'cell')} in {box.width:,} x {box.height:,}"
    facts = [
        Text(printable(card.label), "bold"),
        Text(", ".join(filter(None, about))),
        Text(f"{size}, under {printable(card.rule[:40])}"),
        *([Text(card.apgcode, "dim")] if card.apgcode not in (None, card.name) else []),
        *([Text(card.link, f"underline link {card.link}")] if card.link else []),
    ]
    picture = _picture(card, min(console.width - 4, 44), 14)
    width = max((len(line) for line in picture), default=0) + 1
    if 2 + width + GAP + max(map(len, facts)) <= console.width:
        lines = _side_by_side([picture, facts], [width, 0])
    else:
        lines = [*picture, Text(), *facts]
    _print(console, lines)


def print_command(console: Console, card: Card) -> None:
    name = shlex.quote(printable(card.name))
    if sys.platform == "win32" and name != card.name:  # cmd.exe accepts only double quotes
        name = f'"{printable(card.name)}"'
    print_hint(console, f"voxelife build --pattern {name} -o model.obj")


def rows_of(cards: list[Card], width: int) -> list[list[Card]]:
    """Split the cards into rows that fit `width`."""
    rows: list[list[Card]] = []
    room = 0
    for card in cards:
        if (needed := _width(card, width)) > room:
            rows.append([])
            room = width - 2
        rows[-1].append(card)
        room -= needed + GAP
    return rows


def print_row(console: Console, cards: list[Card], *, with_kinds: bool = True) -> None:
    widths = [_width(card, console.width) for card in cards]
    pictures = [
        _picture(card, CARD_WIDTH if card.pattern.box.width <= CARD_WIDTH else width, CARD_HEIGHT)
        for card, width in zip(cards, widths, strict=True)
    ]
    height = max(map(len, pictures))
    columns = [
        [
            *[Text()] * (height - len(picture)),
            *picture,
            Text(printable(card.label), f"bold link {card.link}" if card.link else "bold"),
            *[Text(card.category[:CARD_WIDTH], "dim")] * with_kinds,
            Text(card.timing or counted(len(card.pattern), "cell"), "dim"),
        ]
        for card, picture in zip(cards, pictures, strict=True)
    ]
    _print(console, _side_by_side(columns, widths))


def print_hint(console: Console, hint: str) -> None:
    _print(console, [Text(line, "dim") for line in hint.split("\n")])


def _width(card: Card, room: int) -> int:
    """Return the card's width, rounded up to whole columns so that cards line up."""
    needed = max(Text(card.label).cell_len, min(card.pattern.box.width, WIDEST_PICTURE))
    columns = -(-(needed + GAP) // (CARD_WIDTH + GAP))
    return min(columns * (CARD_WIDTH + GAP) - GAP, room - 2)


def _picture(card: Card, columns: int, lines: int) -> list[Text]:
    return [Text(line, COLOURS.get(card.kind, "")) for line in sketch(card.pattern, columns, lines)]


def _side_by_side(columns: list[list[Text]], widths: list[int]) -> list[Text]:
    return [
        Text.assemble(
            *(
                Text.assemble(part, " " * (width + GAP - part.cell_len))
                for part, width in zip(parts, widths, strict=True)
            )
        )
        for parts in zip_longest(*columns, fillvalue=Text())
    ]


def _print(console: Console, lines: list[Text]) -> None:
    for line in [Text(), *lines]:
        line = Text.assemble("  ", line)
        line.rstrip()
        console.print(line, soft_wrap=True)
