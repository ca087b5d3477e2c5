"""The main controls, and under More all the others, made from the recipe's own classes."""

from functools import partial

from nicegui import app, ui

from voxelife.apps.studio.main_controls import FittedGeometry, MainControl, main_controls, source_of
from voxelife.apps.studio.options import MAIN_OPTIONS, Option, kind_option, main_option, options_of
from voxelife.apps.studio.panes.controls import Control, PaletteControl, RuleControl
from voxelife.apps.studio.panes.field_editor import FieldControl, keys_in
from voxelife.apps.studio.panes.file_transfer import FileTransfer
from voxelife.apps.studio.panes.pickers import PICTURED, PictureControl
from voxelife.apps.studio.panes.report import ReportPane
from voxelife.apps.studio.panes.widgets import box, button, set_label
from voxelife.apps.studio.session import Session
from voxelife.apps.studio.verdicts.checker import Checker
from voxelife.core.schema import Group, kind_of, value_at
from voxelife.pipeline.recipe import Recipe

OPEN = ("engine", "form", "placement")
FOLDED_FIRST = ("seed", "site", "repair", "colour")
LEFT_OUT = ("version", "search", "filled_in")  # they change nothing in a design
SPECIAL: dict[str, type[Control]] = {"engine.rule": RuleControl, "colour.palette": PaletteControl}


class Inspector:
    def __init__(self, session: Session, checker: Checker, transfer: FileTransfer) -> None:
        self.session, self._transfer = session, transfer
        self._front: tuple[list[MainControl], FittedGeometry | None] = [], None
        self._controls: list[Control] = []
        self._kinds: dict[str, type] = {}  # the class of each displayed group
        self._unfolded: set[str] = app.storage.tab.setdefault("unfolded", set())
        with box("inspector", "aside"):
            self._sections = box("sections")
            ReportPane(checker)
        session.changed.append(self._show)
        session.built.append(self._show)

    def _show(self) -> None:
        recipe = self.session.given
        same = (type(value_at(recipe, key)) is kind for key, kind in self._kinds.items())
        front = main_controls(recipe), source_of(recipe)
        if front != self._front or not all(same):
            self._front = front
            self._lay_out()
        for control in self._controls:
            control.show()

    def _lay_out(self) -> None:
        recipe, (mains, source) = self.session.given, self._front
        self._controls, self._kinds = [], {key: type(value_at(recipe, key)) for key in OPEN}
        with self._sections.clear():
            with box("section front"):
                if source:
                    self._source(source)
                for main in mains:
                    self._add(main_option(main, recipe))
            with box("section folded"):
                is_open = self._fold("all", "More")
            if is_open:
                self._more()

    def _source(self, source: FittedGeometry) -> None:
        """Name the geometry that the design is fitted to, and invite the user's own."""
        thing = source.label.lower()
        invites = source.is_sample or source.is_missing
        with box("source sample" if invites else "source"):
            if invites:
                sample, missing = f"This {thing} is a sample", f"An {thing} can set the openings"
                ui.label(sample if source.is_sample else missing).classes("name")
                ui.label(f"Drop in your own: {source.invitation}.").classes("muted")
                own = button(f"Open my {thing}", look="outlined")
            else:
                ui.label(source.label)
                ui.label(source.file.name if source.file else "In the recipe").classes("name")
                own = button("Replace", look="outlined")
            self._transfer.open_picker_with(own)

    def _more(self) -> None:
        options = {o.key: o for o in options_of(Recipe, "") if self._applies(o.key)}
        for key in OPEN:
            with box("section"):
                self._section(options.pop(key))
        groups = [options.pop(key) for key in FOLDED_FIRST if key in options]
        for option in groups:
            with box("section folded"):
                self._group(option)
        with box("section folded"):
            if self._fold("rest", "Everything else"):
                self._list(list(options.values()))

    def _is_in_front(self, key: str) -> bool:
        return any(main.key == key and main.is_whole for main in self._front[0])

    def _add(self, option: Option, *, is_bare: bool = False) -> None:
        make = PictureControl if option.main and option.key in PICTURED else Control
        make = FieldControl if option.handle in keys_in(self.session) else make
        make = SPECIAL.get(option.handle, make)
        self._controls.append(make(self.session, option, is_bare=is_bare))

    def _applies(self, key: str) -> bool:
        recipe = self.session.recipe
        if key in ("site", "sun"):
            return recipe.engine.has_site
        if key == "structure":
            return recipe.form.has_structure
        return key not in LEFT_OUT and (key != "seed" or recipe.engine.takes_seed)

    def _section(self, option: Option) -> None:
        """Add a stage's kind and main options, with the rest in a collapsed group."""
        with box("heading"):
            ui.label(option.label).classes("title")
            group = self._kind_control(option, is_bare=True)
        assert group
        inner = {one.name: one for one in options_of(group, option.key)}
        is_sited = option.key == "placement" and self.session.recipe.engine.has_site
        inner = {"cell": inner["cell"]} if is_sited else inner
        self._list([inner.pop(name) for name in MAIN_OPTIONS[option.key] if name in inner])
        if inner and self._fold(option.key, f"More {option.key}", "more"):
            self._list(list(inner.values()))

    def _list(self, options: list[Option]) -> None:
        for option in options:
            if option.widget == "group":
                with box("group"):
                    self._group(option)
            elif not self._is_in_front(option.key):
                self._add(option)

    def _group(self, option: Option) -> None:
        if not self._fold(option.key, option.label):
            return
        has_kinds = kind_of(option.groups[0]) is not None
        group = self._kind_control(option) if has_kinds else option.groups[0]
        given = value_at(self.session.given, option.key)
        self._kinds[option.key] = type(given)
        self._list(options_of(group, option.key) if group else [])
        if option.is_optional and not has_kinds:
            switch = partial(self.session.set, option.key, None if given else {})
            button("Switch off" if given else "Switch on", switch, "outlined")
            self._add(option, is_bare=True)

    def _kind_control(self, option: Option, *, is_bare: bool = False) -> Group | None:
        """Add a menu of a key's kinds, and return the selected kind's class."""
        if not self._is_in_front(f"{option.key}.kind"):
            self._add(kind_option(option, self.session.recipe), is_bare=is_bare)
        given = value_at(self.session.given, option.key)
        self._kinds[option.key] = type(given)
        return None if given is None else type(given)

    def _fold(self, key: str, title: str, look: str = "") -> bool:
        """Add a collapsible heading, and return whether it is open."""

        def toggle() -> None:
            self._unfolded ^= {key}
            self._lay_out()

        is_open = key in self._unfolded
        heading = button(title, toggle, f"fold {look}")
        set_label(heading, title)
        heading.props["icon-right"] = "sym_r_expand_less" if is_open else "sym_r_expand_more"
        heading.props["aria-expanded"] = str(is_open).lower()
        return is_open
