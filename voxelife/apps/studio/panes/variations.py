"""The dialog that shows variations of the design, round by round."""

from dataclasses import dataclass, field
from functools import partial
from random import Random

from nicegui import app, ui

from voxelife.apps.studio.panes.widgets import (
    CardDialog,
    box,
    button,
    card,
    data_url,
    set_label,
    tool,
)
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.tasks import message_of
from voxelife.apps.studio.variations import Variation, variations
from voxelife.pipeline.recipe import Recipe

CARDS = 8
MAX_ROUNDS = 100


@dataclass(eq=False)
class VariationRound:
    source: Recipe
    number: int
    found: list[Variation] = field(default_factory=list)
    is_complete: bool = False
    taken: Variation | None = None


class Variations(CardDialog):
    def __init__(self, session: Session) -> None:
        hint = "Each has one small change. Click one to continue from it."
        super().__init__(session, "Variations", hint)
        self._tab = app.storage.tab  # so that a reload keeps the rounds
        self._round: VariationRound | None = None
        with self.tools:
            self._earlier = tool("chevron_left", "Earlier round", partial(self._turn, -1))
            self._place = ui.label().classes("muted round")
            self._later = tool("chevron_right", "Later round", partial(self._turn, 1))
            button("Others", self._add_round, "outlined")

    @property
    def _rounds(self) -> tuple[VariationRound, ...]:
        return tuple(self._tab.get("rounds", ()))

    async def fill(self) -> None:
        """Show the last round of the present design, or start its first."""
        self.grid.clear()
        recipe = await self.session.wait_until_built()
        own = [one for one in self._rounds if one.source == recipe]
        await self._show(own[-1] if own else self._new_round(recipe))

    def _new_round(self, recipe: Recipe) -> VariationRound:
        rounds = self._rounds
        added = VariationRound(recipe, rounds[-1].number + 1 if rounds else 1)
        self._tab["rounds"] = (*rounds, added)[-MAX_ROUNDS:]
        return added

    def _add_round(self) -> None:
        if self._round:
            self.task.start(self._show(self._new_round(self._round.source)))

    def _turn(self, step: int) -> None:
        if self._round and 0 <= (at := self._rounds.index(self._round) + step) < len(self._rounds):
            self.task.start(self._show(self._rounds[at]))

    async def _show(self, shown: VariationRound) -> None:
        self._round, rounds = shown, self._rounds
        self._place.text = f"Round {shown.number} of {rounds[-1].number}"
        self._earlier.set_enabled(shown is not rounds[0])
        self._later.set_enabled(shown is not rounds[-1])
        with self.grid.clear():
            for known in shown.found:
                self._add_card(shown, known)
            missing = 0 if shown.is_complete else CARDS - len(shown.found)
            waiting = [box("card waiting", "button") for _ in range(missing)]
        found = variations(shown.source, Random(shown.number))
        try:
            while waiting and (variation := await self.session.work(lambda: next(found, None))):
                if variation not in shown.found:  # a round that was left early starts again
                    shown.found.append(variation)
                    self._add_card(shown, variation)
                    waiting.pop().delete()
            shown.is_complete = True
        except Exception as error:
            self.session.notify(message_of(error))
            self.close()
        for placeholder in waiting:
            placeholder.delete()

    def _add_card(self, shown: VariationRound, variation: Variation) -> None:
        async def keep() -> None:
            kept.classes("on")
            await self.session.keep(variation.recipe)

        with self.grid, box("variation" + " taken" * (variation is shown.taken)):
            image = data_url(variation.picture, "image/png")
            caption = variation.caption + " · you chose this" * (variation is shown.taken)
            card(image, caption, "", partial(self._take, shown, variation))
            set_label(kept := tool("bookmark_add", "Keep as a version", keep), f"Keep {caption}")

    async def _take(self, shown: VariationRound, variation: Variation) -> None:
        self.close()
        shown.taken = variation
        await self.session.change(lambda _: variation.recipe, generation=0)
