"""The dialog that lists the examples."""

from functools import partial

from voxelife.apps.studio.examples import Example, examples
from voxelife.apps.studio.panes.widgets import CardDialog, card, set_label
from voxelife.apps.studio.session import Session


class Gallery(CardDialog):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Gallery", "Start from an example. Undo brings your design back.")

    async def fill(self) -> None:
        self.grid.clear()
        # The rule families are mainly for reference, so they come last.
        for example in sorted(examples(), key=lambda one: one.name.startswith("family")):
            image = f"/gallery/{example.name}.jpg" if example.has_picture else None
            title = example.name.replace("-", " ").capitalize()
            with self.grid:
                added = card(image, title, example.caption, partial(self._start, example))
            set_label(added, example.name)

    async def _start(self, example: Example) -> None:
        self.close()
        await self.session.open(example.recipe)
