"""The bar beneath the form: a chip for each verdict, and the chosen one's reason and fixes."""

from functools import partial

from nicegui import ui

from voxelife.apps.studio.messages import for_page
from voxelife.apps.studio.panes.widgets import box, button, set_class
from voxelife.apps.studio.scale_model import model_scale
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.tasks import Signal
from voxelife.apps.studio.verdicts.checker import Checker
from voxelife.apps.studio.verdicts.verdict import Check, Verdict
from voxelife.pipeline.design import Design

ICONS = {"bad": "error", "warning": "warning", "unknown": "help", "good": "check"}  # worst first
UNCHECKED = "No check applies to this design. Its strength and its fixings are not checked."


def offer_scale_model(session: Session, design: Design) -> None:
    """Add a button that sets `print.scale`, if the design is too large for a printer."""
    if not (scale := model_scale(design)):
        return

    async def make() -> None:
        await session.set("print.scale", scale)
        if not session.refusal:
            session.notify(f"Files for a printer are now at 1:{scale}. Others stay at full size.")

    button(f"Make a 1:{scale} model to print", make, "outlined")


class VerdictBar:
    def __init__(self, checker: Checker) -> None:
        self.checker, self.changed = checker, Signal()
        self._clicked: tuple[Check | None, object] = None, None  # and the form that was on show
        self._is_marking = True
        self._shown: object = None
        with box("verdicts") as self._bar:
            self._chips = box("verdict-chips")
            self._reason = box("verdict-reason")
        checker.changed.append(self._show)

    @property
    def marked(self) -> Verdict | None:
        """The verdict whose trouble is to be marked on the model."""
        check = self._chosen()
        return self.checker.verdicts[check] if check and self._is_marking else None

    @property
    def is_clicked(self) -> bool:
        """Whether the user chose the verdict on show."""
        return (
            self._clicked[0] in self.checker.verdicts and self._clicked[1] is self.checker.checked
        )

    def _chosen(self) -> Check | None:
        """Return the check that was clicked, or else the one with the worst verdict."""
        if self.is_clicked:
            return self._clicked[0]
        verdicts = self.checker.verdicts
        return min(verdicts, key=lambda one: list(ICONS).index(verdicts[one].level), default=None)

    def _choose(self, check: Check) -> None:
        self._clicked, self._is_marking = (check, self.checker.checked), True
        self._show()

    def _toggle_marks(self) -> None:
        self._is_marking = not self._is_marking
        self._show()

    def _show(self) -> None:
        checker, chosen = self.checker, self._chosen()
        set_class(self._bar, "provisional", not checker.is_current)
        state = (
            [*checker.verdicts.values()],
            chosen,
            checker.trying,
            [*checker.failed],
            self._is_marking,
        )
        is_unchecked = checker.is_done and not chosen
        if (state, is_unchecked) != self._shown:
            self._shown = state, is_unchecked
            with self._chips.clear():
                for check, verdict in checker.verdicts.items():
                    look = f"verdict is-{verdict.level}" + " chosen" * (check is chosen)
                    chip = button(verdict.headline, partial(self._choose, check), look)
                    chip.props["icon"] = f"sym_r_{ICONS[verdict.level]}"
            with self._reason.clear():
                if chosen:
                    self._explain(chosen, checker.verdicts[chosen])
                elif is_unchecked:
                    ui.label(UNCHECKED).classes("muted verdict-detail")
        self.changed.send()

    def _explain(self, check: Check, verdict: Verdict) -> None:
        checker = self.checker
        with box("verdict-detail"):
            ui.label(for_page(verdict.detail, self.checker.session.given))
            if verdict.marks:
                words = "Hide marks" if self._is_marking else "Show marks"
                button(words, self._toggle_marks, "link")
        with box("fixes"):
            if checker.checked and not verdict.fixes:
                offer_scale_model(checker.session, checker.checked.design)
            for fix in verdict.fixes:
                look = "strong" if fix is verdict.fixes[0] else "outlined"
                label = "Trying…" if fix is checker.trying else fix.label
                pressed = button(label, partial(checker.fix, check, fix), look)
                pressed.set_enabled(not checker.trying and fix not in checker.failed)
