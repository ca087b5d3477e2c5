"""The sections of a recipe that have a `kind`, and the kind that each has by default."""

from pkgutil import resolve_name

from voxelife.engines.engine import Engine
from voxelife.engines.kinds import ENGINES
from voxelife.engines.seeding import kind_for
from voxelife.forms.kinds import FORMS
from voxelife.forms.shape import Form
from voxelife.geometry.placement.kinds import PLACEMENTS
from voxelife.pipeline.overrides import Keys

KINDS = {"engine": ENGINES, "form": FORMS, "placement": PLACEMENTS}  # the sections with kinds


def engine_class(kind: object) -> type[Engine]:
    """Return the class for a kind of engine, or the base class if the kind is unknown."""
    return resolve_name(ENGINES[str(kind)]) if str(kind) in ENGINES else Engine


def form_class(kind: object) -> type[Form]:
    """Return the class for a kind of form, or the base class if the kind is unknown."""
    return resolve_name(FORMS[str(kind)]) if str(kind) in FORMS else Form


def section_kind(keys: Keys, section: str) -> object:
    """Return the kind that `keys` give a section, or else its default."""
    table = keys.get(section)
    given = table.get("kind") if isinstance(table, dict) else getattr(table, "kind", None)
    if given is None and section == "form":
        return engine_class(section_kind(keys, "engine")).default_form
    if given is None and section == "engine" and isinstance(table, dict):
        return kind_for(table.get("rule"))
    return given or {"engine": "life", "placement": "column"}.get(section)
