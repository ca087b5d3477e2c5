"""The report beneath the controls."""

from nicegui import ui

from voxelife.apps.studio.messages import for_page
from voxelife.apps.studio.panes.widgets import box, set_class
from voxelife.apps.studio.verdicts.checker import Checker


class ReportPane:
    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self._rows: list[tuple[str, str]] = []
        with box("report") as self._footer:
            ui.label("Report").classes("eyebrow")
            self._figures = box("figures")
        checker.changed.append(self._show)

    def _show(self) -> None:
        set_class(self._footer, "provisional", self.checker.session.is_building)
        if (rows := self.checker.report()) != self._rows:
            self._rows = rows
            with self._figures.clear():
                for label, value in rows:
                    ui.label(label).classes("muted")
                    text = for_page(value, self.checker.session.given)
                    ui.label(text).props["data-figure"] = label
