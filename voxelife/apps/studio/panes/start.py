"""The dialog in which a new design starts from a purpose."""

from functools import partial

from nicegui import ui

from voxelife.apps.studio.panes.file_transfer import FileTransfer
from voxelife.apps.studio.panes.widgets import CardDialog, box, card, set_label
from voxelife.apps.studio.purposes import Purpose, purposes
from voxelife.apps.studio.session import Session


class StartDialog(CardDialog):
    def __init__(self, session: Session, transfer: FileTransfer) -> None:
        hint = "Each opens a design that you can change. Undo brings the last one back."
        super().__init__(session, "What are you making?", hint)
        self._transfer = transfer
        self.grid.classes(replace="cards purposes")

    async def fill(self) -> None:
        with self.grid.clear():
            for name, one in purposes().items():
                image = f"/gallery/choices/{name}.jpg"
                set_label(card(image, one.title, one.caption, partial(self._start, one)), one.title)
            caption = "A model, a drawing, a photograph or a recipe. You can also drop it here."
            own = card(None, "From my own file", caption, self.close)
            set_label(own, "From my own file")
            with own.default_slot.children[0], box("own-file"):
                ui.icon("sym_r_upload")
            self._transfer.open_picker_with(own)
            self._transfer.before_opening = self.close

    async def _start(self, purpose: Purpose) -> None:
        self.close()
        await self.session.open(purpose.recipe)
