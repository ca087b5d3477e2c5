"""List the autosaves, offer to continue the last one, and warn if autosaving fails."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from nicegui import ui

from voxelife.apps.studio.autosave import Autosave, Autosaver, autosaves_in
from voxelife.apps.studio.panes.file_transfer import FileTransfer
from voxelife.apps.studio.panes.widgets import (
    CardDialog,
    box,
    button,
    card,
    data_url,
    picture,
    set_prop,
    tool,
)
from voxelife.apps.studio.tasks import message_of
from voxelife.apps.studio.variations import render_thumbnail
from voxelife.core.errors import InputError
from voxelife.core.schema import value_at
from voxelife.core.wording import counted
from voxelife.pipeline.recipe import Recipe

PAGE = 12


class Recent(CardDialog):
    def __init__(self, autosaver: Autosaver, transfer: FileTransfer) -> None:
        hint = f"Your designs are kept as you work, in {autosaver.folder}"
        super().__init__(autosaver.session, "Recent", hint)
        self._autosaver, self._transfer = autosaver, transfer
        with box("autosave") as self.status:
            self._offer = box("offer")
            self._warning = ui.label().classes("complaint").props("role=alert")
        self.session.changed.append(self._withdraw_offer)
        autosaver.changed.append(self._show_state)

    async def offer_last(self) -> None:
        """Offer the newest autosave that can be read."""
        session = self.session
        for autosave in await session.work(partial(autosaves_in, self._autosaver.folder)):
            with suppress(InputError):
                caption = _caption(await session.work(autosave.recipe))
                with self._offer:
                    with box("about"):
                        ui.label(f"Your last design · {_when(autosave)}").classes("name")
                        ui.label(caption).classes("muted")
                    button("Continue", partial(self._restore, autosave), "strong")
                    tool("close", "Dismiss", self._offer.clear)
                self._withdraw_offer()
                return

    def _withdraw_offer(self) -> None:
        if self.session.history.past and self._offer.default_slot.children:
            self._offer.clear()

    def _show_state(self) -> None:
        path, problem = self._autosaver.path, self._autosaver.problem
        if self.is_deleted:
            return
        self._warning.text = problem and f"Autosave failed. Use Save before you leave. ({problem})"
        set_prop(self._warning, "title", problem)  # in full, since a long path is cut off
        self._transfer.run_method("autosaved", path.name if path else "", not problem)

    async def fill(self) -> None:
        self.grid.clear()
        await self._autosaver.flush()
        found = await self.session.work(partial(autosaves_in, self._autosaver.folder))
        if not found:
            with self.grid:
                ui.label("There is nothing here yet.").classes("muted across")
        await self._list(found)

    async def _list(self, autosaves: Sequence[Autosave]) -> None:
        """Add a page of cards first, and then their pictures, which take longer."""
        frames = [await self._add_card(autosave) for autosave in autosaves[:PAGE]]
        if older := autosaves[PAGE:]:
            with self.grid:
                more = button(f"Show more of the other {len(older):,}", look="outlined across")
            more.on_click(lambda: self.task.start(self._list(older))).on_click(more.delete)
        for frame, recipe in filter(None, frames):
            with suppress(InputError):  # work in progress may have no form
                image = await self.session.work(partial(render_thumbnail, recipe))
                with frame:
                    picture(data_url(image, "image/png"), "")

    async def _add_card(self, autosave: Autosave) -> tuple[ui.element, Recipe] | None:
        """Add a card. Return its picture's placeholder and its recipe, or None if unreadable."""
        try:
            recipe = await self.session.work(autosave.recipe)
        except Exception as error:
            with self.grid, box("card damaged"):
                box("unpictured")
                ui.label(_when(autosave)).classes("name")
                ui.label(f"Cannot be opened: {message_of(error)}").classes("caption")
            return None
        with self.grid:
            added = card(None, _when(autosave), _caption(recipe), partial(self._restore, autosave))
        return added.default_slot.children[0], recipe

    async def _restore(self, autosave: Autosave) -> None:
        self.close()
        await self._autosaver.restore(autosave)


def _when(autosave: Autosave) -> str:
    return f"{autosave.time.day} {autosave.time:%b %Y, %H:%M}"


def _caption(recipe: Recipe) -> str:
    layers = value_at(recipe, "engine.layers")
    height = layers and counted(layers, "floor" if recipe.engine.has_site else "layer")
    return ", ".join(filter(None, [recipe.engine.kind, recipe.form.kind, height]))
