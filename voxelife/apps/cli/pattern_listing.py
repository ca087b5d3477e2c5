"""Find the patterns that `voxelife patterns` is asked for, and print them as cards."""

import random
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import typer
from rich.console import Console
from rich.text import Text

from voxelife.apps.cli.cards import Card, print_card, print_command, print_hint, print_row, rows_of
from voxelife.apps.cli.common import printable
from voxelife.core.errors import InputError, suggestion
from voxelife.core.pattern import Pattern
from voxelife.core.wording import counted
from voxelife.engines.identification import identify
from voxelife.engines.patterns.apgcode import APGCODE
from voxelife.engines.patterns.browsing import KINDS, SPEED, Query, collection, search
from voxelife.engines.patterns.catalogue import Entry, catalogue, catalogue_name, spellings
from voxelife.engines.rules.rule import LIFE
from voxelife_exporters.runtime.progress import track

MAX_STEPS, MAX_WORK = 200, 200_000  # to identify a file: generations, and cells × generations
PAGE = 24  # cards
FEW = 4  # up to this many matches are shown in full
HINTS = """\
voxelife patterns acorn           one pattern, with its link
voxelife patterns oscillator p3   search by name, kind, period, speed or cells
voxelife patterns FOLDER          your own files, in a folder or a zip
voxelife patterns --random        a surprise"""


def is_collection(word: str) -> bool:
    """Return whether `word` is a folder or zip. Write ./guns for a folder named like a search."""
    if word.lower().endswith(".zip"):
        return True
    if re.search(rf"(?i)(^|\s){SPEED}(\s|$)", word) or APGCODE.fullmatch(word):
        return False
    if "/" in word or "\\" in word:
        if not Path(word).is_dir():
            raise InputError(f"{word} is not a folder or a zip")
        return True
    return word in (".", "..") or (len(word) < 256 and Path(word).is_dir() and not search(word))


def entries_for(text: str) -> list[Entry]:
    query = Query.parse(text)
    if query.speed is None:
        return search(text)
    ships = [(entry, identify(entry.pattern, generations=entry.period)) for entry in search(text)]
    return [entry for entry, found in ships if query.fits_motion(found.displacement, found.period)]


def entry_card(entry: Entry) -> Card:
    pattern = entry.pattern
    facts = entry.period, entry.lifespan, entry.apgcode, entry.link, entry.sightings
    return Card(entry.name, entry.name, pattern, entry.kind, pattern.rule or LIFE, *facts)


def file_cards(path: Path, text: str, rng: random.Random | None) -> Iterator[Card]:
    """Yield a card for each matching file. Files are read and identified lazily."""
    query = Query.parse(text, KINDS[:3])  # the other kinds can only be found in a file's name
    with collection(path) as (names, read):
        names = list(filter(query.fits_name, names))
        if rng:
            rng.shuffle(names)
        for name in track(names, "Reading", len(names)):
            try:
                card, runs = _file_card(str(path / name), read(name), query)
            except InputError as error:
                if not rng:
                    typer.echo(f"skipped: {printable(str(error))}", err=True)
                continue
            if card is None:
                continue
            is_usable = runs and len(card.pattern) > 0
            fits = query.fits_facts(card.kind, card.period, card.pattern.__len__)
            if fits and (is_usable or not rng):
                yield card


def _file_card(name: str, pattern: Pattern, query: Query) -> tuple[Card | None, bool]:
    """Return the card (None if its speed does not match), and whether its rule is valid."""
    label = Path(name).name
    try:
        found = identify(pattern, generations=min(MAX_STEPS, MAX_WORK // max(len(pattern), 1)))
    except InputError:
        return Card(name, label, pattern, "unknown", pattern.rule or ""), False
    if not query.fits_motion(found.displacement, found.period):
        return None, True
    if found.kind == "dies":
        return Card(name, label, pattern, "dies", found.rule, lifespan=found.generation), True
    card = Card(name, label, pattern, found.kind, found.rule, found.period, apgcode=found.apgcode)
    return card, True


def report_no_match(words: list[str], is_fatal: bool) -> None:
    text = " ".join(words)
    is_own = is_collection(words[0])
    hint = "" if is_own else suggestion(text, [*spellings(), *KINDS])
    lack = f"patterns are in {text}" if is_own and len(words) == 1 else f"pattern fits '{text}'"
    if is_fatal:
        raise InputError(f"no {lack}{hint}")
    typer.echo(printable(f"No {lack}{hint or '.'}"))


def print_matches(
    console: Console, cards: list[Card], text: str, total: int | None, show_all: bool
) -> None:
    first, *rest = cards
    is_named = first.name == catalogue_name(text) or first.apgcode == text.lower()
    if not rest or (is_named and not show_all and text.lower() not in KINDS):
        print_card(console, first)
        print_command(console, first)
        if rest:
            _print_names(console, "See also: ", [card.name for card in rest[:12]])
    elif len(cards) <= FEW:
        for card in cards:
            print_card(console, card)
    else:
        for row in rows_of(cards if show_all else cards[:PAGE], console.width):
            print_row(console, row)
        if len(cards) > PAGE and not show_all:
            among = f" of {total:,}" if total else ""
            print_hint(console, f"The first {PAGE}{among}. Add words to narrow them, or --all.")
        else:
            print_hint(console, counted(len(cards), "pattern") + ".")
    console.print()


def print_overview(console: Console) -> None:
    """Print a row of pictures for each kind, and the names of its other patterns."""
    for kind in KINDS:
        entries = [entry for entry in catalogue() if entry.kind == kind]
        cards = [entry_card(entry) for entry in entries if entry.title]
        console.print()
        console.rule(Text(f"  {counted(len(entries), kind)}", "bold"), align="left", style="dim")
        print_row(console, row := rows_of(cards, console.width)[0], with_kinds=False)
        others = [card.name for card in cards[len(row) :]]
        if unnamed := len(entries) - len(cards):
            others.append(f"and {unnamed:,} more by apgcode")
        if others:
            _print_names(console, "", others)
    console.print()
    console.rule(style="dim")
    print_hint(console, HINTS)
    console.print()


def _print_names(console: Console, start: str, names: list[str]) -> None:
    text = start + ", ".join(names)
    print_hint(console, textwrap.fill(text, max(console.width - 4, 20), break_on_hyphens=False))
