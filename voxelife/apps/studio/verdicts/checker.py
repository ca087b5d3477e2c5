"""Run the checks once a session's form is built, and apply a fix only if it passes its check."""

import asyncio
from contextlib import suppress
from functools import partial

from voxelife.apps.studio.keys import without
from voxelife.apps.studio.previews import Preview
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.tasks import LatestTask, Signal, message_of
from voxelife.apps.studio.verdicts import briefs, solids, trusses
from voxelife.apps.studio.verdicts.verdict import Check, Fix, Remedy, Verdict
from voxelife.core.errors import InputError
from voxelife.pipeline.design import Design
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.runtime.progress import track

CHECK_DELAY = 0.3  # seconds after the form, so that a run of edits starts no checks
HOUSING_ROWS = ("Site", "Limit", "Flats", "Area")  # these matter more than the figures of its mesh

CHECKS: dict[Check, str] = {  # with what each is about; the slowest come last
    briefs.check_limits: "Brief",
    briefs.check_sun: "Sun",
    briefs.check_cutting: "Cutting",
    briefs.check_openness: "Openness",
    trusses.check_loads: "Strength",
    trusses.check_crossings: "Crossings",
    solids.check_balance: "Balance",
    solids.check_overhangs: "Supports",
    solids.check_bed: "Bed",
    trusses.check_hubs: "Hubs",
    solids.check_necks: "Thin parts",
}


def verdict_of(check: Check, design: Design) -> Verdict | None:
    """Run one check. If it cannot be done, the verdict says why."""
    try:
        return check(design)
    except Exception as error:
        return Verdict("unknown", f"{CHECKS[check]} not checked", message_of(error))


def try_fix(recipe: Recipe, check: Check, fix: Fix) -> tuple[Remedy, Preview] | None:
    """Return the first change after which `check` finds no trouble, with its form."""
    for change in track(fix.changes, "Trying fixes", len(fix.changes)):
        given = {key: value for key, value in change.keys.items() if value is not None}
        with suppress(InputError):
            edited = without(recipe, *change.keys.keys() - given).with_keys(given)
            preview = Preview.of(edited, is_draft=False)
            if not (verdict := check(preview.design)) or verdict.level == "good":
                return change, preview
    return None


class Checker:
    """Holds the verdicts on a session's form. Any edit cancels its work."""

    def __init__(self, session: Session) -> None:
        self.session, self.changed = session, Signal()
        self.verdicts: dict[Check, Verdict] = {}
        self.checked: Preview | None = None  # the form that the verdicts are about
        self.trying: Fix | None = None
        self.failed: list[Fix] = []  # the fixes that failed on this form
        self._pending: list[Check] = []
        self._current: Preview | None = None  # the session's form, unless an edit is under way
        self._checks, self._fixes = LatestTask(), LatestTask()
        for signal in (session.checking, session.changed, session.built):
            signal.append(self._follow)
        session.closed.append(partial(self._switch_to, None))

    @property
    def is_current(self) -> bool:
        return self._current is not None and self._current is self.checked

    @property
    def is_done(self) -> bool:
        return self.is_current and not self._pending

    def report(self) -> list[tuple[str, str]]:
        """Return the report's rows: warnings, then notes, then the figures."""
        if not (preview := self.session.preview):
            return []
        verdicts = self.verdicts.values() if preview is self.checked else ()
        warnings = [("Warning", f"{v.headline}. {v.detail}") for v in verdicts if v.is_trouble]
        first = HOUSING_ROWS if preview.design.scheme else ()
        rows = sorted(preview.rows(), key=lambda row: (row[0] != "Note", row[0] not in first))
        return [*warnings, *rows, *(row for verdict in verdicts for row in verdict.rows)]

    def fix(self, check: Check, fix: Fix) -> None:
        if self.is_current:
            self.trying = fix
            self._fixes.start(self._fix(check, fix))
            self.changed.send()

    def _follow(self) -> None:
        session = self.session
        self._switch_to(None if session.is_building or session.is_checking else session.preview)
        if not session.preview:
            self.verdicts, self.checked = {}, None
        self.changed.send()

    def _switch_to(self, preview: Preview | None) -> None:
        if preview is not self._current:
            self._current, self.trying = preview, None
            self._fixes.stop()
            self._checks.start(self._check(preview)) if preview else self._checks.stop()

    async def _check(self, preview: Preview) -> None:
        if preview is not self.checked:
            await asyncio.sleep(CHECK_DELAY)
            self.checked, self.verdicts, self.failed, self._pending = preview, {}, [], list(CHECKS)
        while self._pending:
            check = self._pending[0]
            if verdict := await self.session.work(partial(verdict_of, check, preview.design)):
                self.verdicts[check] = verdict
            self._pending.pop(0)
            if verdict or not self._pending:
                self.changed.send()

    async def _fix(self, check: Check, fix: Fix) -> None:
        session, found = self.session, None
        try:
            found = await session.work(partial(try_fix, session.recipe, check, fix))
        except Exception as error:
            session.notify(message_of(error))
        self.trying = None
        if found:
            session.notify(f"{found[0].description} Undo reverses it.")
            await asyncio.shield(session.adopt(found[1]))  # this edit cancels the task, as any does
        else:
            self.failed.append(fix)
            session.notify(f"“{fix.label}” was not enough, so your design is unchanged.")
            self.changed.send()
