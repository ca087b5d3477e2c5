"""The dialog in which a look is picked from pictures."""

from functools import partial

from voxelife.apps.studio.editing import with_look
from voxelife.apps.studio.panes.widgets import CardDialog, card, set_label
from voxelife.apps.studio.session import Session
from voxelife.engines.looks.look import LOOK_NAMES, named_look


class Looks(CardDialog):
    def __init__(self, session: Session) -> None:
        hint = "Pick a texture. It fills your shape, or else the one in its picture."
        super().__init__(session, "Looks", hint)

    async def fill(self) -> None:
        with self.grid.clear():
            for name in LOOK_NAMES:
                image, caption = f"/gallery/looks/{name}.jpg", named_look(name).description
                set_label(card(image, name.capitalize(), caption, partial(self._pick, name)), name)

    async def _pick(self, name: str) -> None:
        self.close()
        await self.session.change(partial(with_look, name=name), key="engine.look", restart=True)
