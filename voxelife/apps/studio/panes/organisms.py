"""The strip below a SproutLife board: family logos, population, and the selected organism."""

import time
from functools import partial

from nicegui import ui

from voxelife.apps.studio.colonies import CHOSEN, FAMILY_COLOURS, Colonies, ColonyCount, Organism
from voxelife.apps.studio.colony_edits import as_column, as_evolution, without_colony
from voxelife.apps.studio.editing import with_new_random_seed
from voxelife.apps.studio.panes.file_transfer import FileTransfer
from voxelife.apps.studio.panes.widgets import (
    box,
    button,
    picture,
    set_class,
    set_label,
    set_prop,
    svg,
    tool,
)
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.tasks import message_of
from voxelife.core.errors import InputError
from voxelife.core.notes import collecting_notes
from voxelife.explore.evolution.logos import FAINT_INK, logo_marks
from voxelife.pipeline.recipe import Recipe

LOGOS = 5
EVOLUTION_SPEED = 150  # ticks per second; families take thousands of ticks to change
UPDATE_INTERVAL = 0.7  # seconds between updates, while the board runs


class Organisms:
    """Its buttons stay in place while the board runs, since a replaced one would lose a click."""

    def __init__(self, session: Session, transfer: FileTransfer) -> None:
        self.session, self._transfer, self._shown_at = session, transfer, 0.0
        self._colonies: Colonies | None = None
        self._families: list[Organism] = []  # those that the logos show
        self._organism: Organism | None = None  # on the card, as it was last seen alive
        self._counts: list[ui.label] = []
        with box("strip") as self._strip:
            with box("organism") as self._card:
                self._portrait = picture("", "Its genome")
                with box("about"):
                    self._name, self._facts = (
                        ui.label().classes("name"),
                        ui.label().classes("muted"),
                    )
                button("Grow into a column", self._grow, "strong")
                tool("close", "Close the organism", partial(self._inspect, None))
            self._rivals = box("strip-row colonies")
            with box("strip-row"):
                with box("families"):
                    ui.label("Largest families").classes("eyebrow")
                    with box("logos"):
                        self._logos = [self._add_logo(place) for place in range(LOGOS)]
                with box("chart"):
                    self._title = ui.label().classes("eyebrow")
                    self._chart = picture(svg("0 0 1 1", ""), "Population over time")
            with box("strip-row actions"):
                button("New evolution", self._evolve, "outlined")
                transfer.open_picker_with(button("Load genomes for a battle", look="outlined"))
                button("Save genomes", self._save, "outlined")
        self._strip.set_visibility(False)
        session.stepped.append(self._show)

    async def pick(self, x: int, y: int) -> None:
        if self._colonies:
            self._inspect(self._colonies.nearest(x, y))

    def _add_logo(self, place: int) -> tuple[ui.element, ui.element]:
        def inspect() -> None:
            if place < len(self._families):
                self._inspect(self._families[place])

        # A press stops the board, before the logo can change. A key gives only a click.
        with box("logo", "button").on("pointerdown", inspect, []) as logo:
            image = picture("", "")
        return logo.on("click", inspect, js_handler="event => event.detail || emit()"), image

    def _show(self) -> None:
        timeline = self.session.board.timeline
        colonies = timeline if isinstance(timeline, Colonies) else None
        self._strip.set_visibility(bool(colonies))
        if colonies is not self._colonies:
            self._colonies, self._organism, self._shown_at = colonies, None, 0.0
            self._list_colonies()
        if not colonies:
            return
        self._show_card(colonies)
        if self.session.board.is_running and time.monotonic() - self._shown_at < UPDATE_INTERVAL:
            return
        self._shown_at, self._families = time.monotonic(), colonies.commonest(LOGOS)
        for place, (logo, image) in enumerate(self._logos):
            logo.set_visibility(place < len(self._families))
            if logo.visible:
                set_prop(image, "src", _logo(self._families[place]))
                set_label(logo, f"Organism {self._families[place].number}")
        ticks, lines = colonies.populations()
        for label, line in zip(self._counts, lines, strict=False):
            label.text = f"{line.counts[-1]:,}"
        self._title.text = f"Population: {len(colonies.state.organisms):,}"
        self._chart.props["src"] = _chart(ticks, lines)

    def _list_colonies(self) -> None:
        colonies, self._counts = self._colonies, []
        self._rivals.clear()
        if not (colonies and colonies.names):
            return
        for place, (name, colour, _) in enumerate(colonies.populations()[1]):
            seed_type = colonies.engine.seed_types[place + 1]
            with self._rivals, box("colony").style(f"--swatch: {colour}") as chip:
                set_class(chip, "rival", bool(colonies.rivals))
                with ui.label(name).classes("name"):
                    ui.tooltip(f"{name} · {seed_type}")
                self._counts.append(ui.label().classes("muted"))
                tool("close", f"Remove {name}", partial(self._remove, colonies, place))

    def _show_card(self, colonies: Colonies) -> None:
        self._card.set_visibility(bool(self._organism))
        if not self._organism:
            return
        alive = colonies.find(self._organism.number)
        organism = self._organism = alive or self._organism
        if alive:
            facts = " · ".join(f"{name} {value:,}" for name, value in alive.facts.items())
        elif colonies.state.tick < (born := organism.tick - organism.facts["Age"]):
            facts = f"It will be born at tick {born:,}."
        else:
            facts = f"It was born at tick {born:,}, and has died."
        home = f" of {colonies.names[organism.colony - 1]}" if organism.colony else ""
        self._name.text, self._facts.text = f"Organism {organism.number:,}{home}", facts
        set_prop(self._portrait, "src", _logo(organism))

    def _inspect(self, organism: Organism | None) -> None:
        """Stop at the tick at which `organism` was shown, since it may have died by now."""
        session, self._organism = self.session, organism
        if self._colonies:
            self._colonies.chosen = organism.number if organism else 0
        if organism:
            session.go_to(organism.tick)
        else:
            session.go_to(session.generation, run=session.board.is_running)

    async def _grow(self) -> None:
        if self._colonies and (organism := self._organism):
            seed_type = self._colonies.engine.seed_types[organism.colony]
            grow = partial(as_column, genome=organism.genome, seed_type=seed_type)
            await self.session.change(grow, restart=True)

    async def _remove(self, colonies: Colonies, place: int) -> None:
        def remove(recipe: Recipe) -> Recipe:
            is_shown = getattr(recipe.engine, "genomes", ()) == colonies.sources
            return without_colony(recipe, place) if is_shown else recipe  # as after a double click

        await self.session.change(remove, key="engine.genomes", restart=True)

    async def _evolve(self) -> None:
        await self.session.change(lambda now: with_new_random_seed(as_evolution(now)), restart=True)
        self.session.board.speed = EVOLUTION_SPEED
        self.session.go_to(0, run=True)

    def _save(self) -> None:
        if not (colonies := self._colonies):
            return
        with collecting_notes() as notes:
            try:
                text = colonies.genome_file().text()
                self._transfer.download(f"genomes-{colonies.state.tick}.txt", text.encode())
            except InputError as error:
                notes.append(message_of(error))
        for message in notes:
            self.session.notify(message)


def _logo(organism: Organism) -> str:
    marks, colour = logo_marks(organism.genes, organism.tick), FAMILY_COLOURS[organism.hue]
    reach = max([2.0, *(max(abs(x), abs(y)) for x, y, *_ in marks)]) + 1.2
    shapes = f'<circle r="{2 * reach}" fill="{colour}" opacity=".55"/><circle r=".4" fill="#fff"/>'
    for fill, rim, faint in (("#fff", 0.5, 1.0), (CHOSEN, 0, FAINT_INK)):
        for x, y, width, is_recent in marks:
            side = width + rim
            shapes += (
                f'<rect x="{x - side / 2}" y="{y - side / 2}" width="{side}" height="{side}" '
                f'fill="{fill}" opacity="{1 if is_recent else faint}"/>'
            )
    return svg(f"{-reach} {-reach} {2 * reach} {2 * reach}", shapes)


def _chart(ticks: list[int], lines: list[ColonyCount]) -> str:
    width, height = max(ticks[-1], 1), max(1, *(max(counts) for *_, counts in lines))
    shapes = ""
    for _, colour, counts in lines:
        points = " ".join(f"{tick},{-count}" for tick, count in zip(ticks, counts, strict=True))
        shapes += (
            f'<polygon points="0,0 {points} {ticks[-1]},0" fill="{colour}" opacity=".12"/>'
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.5" '
            'vector-effect="non-scaling-stroke"/>'
        )
    return svg(f"0 {-1.1 * height} {width} {1.1 * height}", shapes, 'preserveAspectRatio="none"')
