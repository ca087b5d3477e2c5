"""The report on a scheme: pictures, each limit's figure, the mix, the sun and the plans."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from voxelife.core.colour import rgb
from voxelife.core.wording import figure
from voxelife.housing.building.layers import LAYER_OF, building_layers
from voxelife.housing.documents.areas import Areas
from voxelife.housing.documents.pin_report import outcome_of
from voxelife.housing.documents.plans import COLOURS, automaton_sheets, floor_name, plans
from voxelife.housing.documents.schedules import flat_table
from voxelife.housing.documents.vetoes import vetoes_section
from voxelife.housing.site.flat_types import area_text
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.sun import NoRayCaster, Sun, Sunlight
from voxelife_exporters.model import Model, ModelLayer, Page, Section

CAVEAT = "These are design defaults, not a building code. Each figure is the scheme's worst."
SUN_COLOURS = "#3b4a94", "#b587c0", "#f58f6e", "#ffd45e"  # from the least sun to the most
KEY = {
    "flat": "Flat",
    "terrace": "Private terrace",
    "vacant": "Vacant slot",
    "corridor": "Corridor",
    "core": "Stair core",
    "shop": "Shop",
    "shared": "Shared room",
    "social": "Social deck",
    "garden": "Garden",
    "pinned": "Pinned flat",
    "pin_outlines": "Pin as drawn",
    "refused_pins": "Pin that is not built",
    "gangway": "Gangway",
    "roof": "Plain roof",
    "entrances": "Door to the open air",
    "exits": "Way out to the street",
    "street": "Street",
    "front": "Street at the front",
    "party_wall": "Party wall",
    "clear": "Kept clear",
}
DARKEST = 16  # the flats in the table of sun


def page(model: Model, areas: Areas, sun: Sun | None) -> Page:
    """Return the report. Without Open3D the sun is left out, unless the recipe asks for it."""
    scheme, light = areas.scheme, None
    try:
        sunny = _sun(model, scheme, light := (sun or Sun()).on(scheme))
    except NoRayCaster as error:
        if sun:
            raise
        sunny = Section("Direct sun", f"Not computed: {error}.")
    sheets = plans(scheme).sheets
    drawn = {layer.name for sheet in sheets for layer in sheet.layers}
    key = [(rgb(COLOURS[name]), label) for name, label in KEY.items() if name in drawn]
    views = [_picture(model, model.layers, turn) for turn in (0, 180)]
    moves = [[state.event] for state in scheme.history()[1:]]
    pins = [[pin.name, outcome_of(pin, scheme)] for pin in scheme.pins]
    notes = " ".join(f"Note: {note}." for note in (*scheme.notes, *areas.notes()))
    sections = [
        Section("", pictures=views),
        *([Section("Notes", notes)] if notes else []),
        *([Section("Pinned dwellings", rows=[["Name", "Result"], *pins])] if pins else []),
        _limits(scheme),
        _areas(areas),
        _types(areas),
        sunny,
        *([Section("Moves", rows=[["In order"], *moves])] if moves else []),
        Section("Plans", sheets=sheets, key=key),
        *([] if scheme.live is None else [_automaton(scheme)]),
        _schedule(areas, light),
        *([vetoes_section(scheme)] if scheme.outcome else []),
    ]
    return Page("housing scheme", _headlines(areas), sections)


def _headlines(areas: Areas) -> list[tuple[str, str]]:
    scheme, unit, total = areas.scheme, areas.unit, areas.total
    checks, place = {check.key: check.figure for check in scheme.checks}, scheme.plot.place
    site = area_text(scheme.grid.site_area, scheme.units)
    blocks = scheme.neighbour_blocks
    return [
        (checks["flats"], "flats"),
        (str(len(scheme.uses)), "floors"),
        (unit.text(total.gea), "gross external area"),
        (unit.text(total.nia), "net internal area"),
        (f"{total.efficiency:.0%}", "efficiency"),
        (site, f"site at {place}" if place else "site"),
        *([(scheme.level_text(0), "ground floor")] if scheme.plot.level else []),
        *([(f"{blocks:,}", "neighbouring block" + "s" * (blocks > 1))] if blocks else []),
        (checks["floor_area_ratio"], "floor area ratio"),
        (checks["coverage"], "coverage"),
    ]


def _automaton(scheme: Scheme) -> Section:
    text = "Each floor is a generation. Flats prefer its live cells, and those of the floors above."
    key = [(rgb(COLOURS["live"]), "Live cell"), (rgb(COLOURS["below"]), "Built")]
    return Section("The automaton", text, sheets=automaton_sheets(scheme), key=key)


def _limits(scheme: Scheme) -> Section:
    """Return the limits that apply. A figure that has no limit gets no mark."""
    rows = []
    for check in (check for check in scheme.checks if check.value is not None):
        is_free = check.least is None and check.most is None
        mark = "" if is_free else "✓" if check.is_met else "✗"
        rows.append([check.name.capitalize(), check.figure, check.limit, mark])
    return Section("Limits", CAVEAT, rows=[["", "Figure", "Limit", "Met"], *rows], is_wide=False)


def _types(areas: Areas) -> Section:
    unit, has_targets = areas.unit, any(one.target for one in areas.types)
    head = ["Type", "Cells", "Flats", "Share", "Share asked", f"Mean net {unit}", f"Range, {unit}"]
    rows = [[*head, *[f"Asked, {unit}"] * has_targets]]
    for one in areas.types:
        mean, least, most = (unit.number(x) if x else "" for x in (one.mean, one.least, one.most))
        counts = str(one.cells), str(one.flats), f"{one.share:.0%}", f"{one.target_share:.0%}"
        target = figure(one.target) if one.target else ""
        target += "" if one.miss is None else f" (built {one.miss:+.0%})"
        extent = f"{least} to {most}" * bool(one.flats)
        rows.append([one.type, *counts, mean, extent, *[target] * has_targets])
    text = "Each type is a whole number of cells. Its net area varies with each flat's walls."
    return Section("Flat types", text, rows=rows, has_figures=True)


def _areas(areas: Areas) -> Section:
    unit, names = areas.unit, [*map(floor_name, range(len(areas.floors))), "All floors"]
    head = ["", "Flats", f"GEA {unit}", f"GIA {unit}", f"NIA {unit}", "Efficiency"]
    rows = [
        [name, str(one.flats), *(f"{area:,.0f}" for area in one[1:]), f"{one.efficiency:.0%}"]
        for name, one in zip(names, (*areas.floors, areas.total), strict=True)
    ]
    return Section("Areas", areas.method, rows=[head, *rows], is_wide=False, has_figures=True)


def _sun(model: Model, scheme: Scheme, light: Sunlight) -> Section:
    colours, first = [rgb(colour) for colour in SUN_COLOURS], 3 * (light.target // 3 + 1)
    steps = light.target, first, first + 3
    bands = np.searchsorted(steps, light.flats + 1e-9)
    tints = {flat: colours[band] for flat, band in enumerate(bands.tolist(), 1)}
    layers = building_layers(scheme, True, False, tints=tints)
    if scheme.is_framed:  # its decks would hide the flats
        layers = tuple(x for x in layers if x.name in (*LAYER_OF.values(), "glazing"))
    plain = rgb("#e9e6df")
    layers = tuple(
        x if x.name in ("flats", "glazing") else replace(x, colour=plain) for x in layers
    )
    text = " ".join(f"{words[0].upper()}{words[1:]}." for words in light.sentences())
    between = (f"{low:g} to {high:g}" for low, high in pairwise(steps))
    labels = [f"under {steps[0]:g} hours", *between, f"{steps[-1]:g} or more"]
    pictures = [_picture(model, layers, turn) for turn in (0, 180)]
    darkest = light.darkest_first[:DARKEST]
    rows = [
        ["Darkest flats", *map(str, darkest)],
        ["Floor", *(str(np.argwhere(scheme.flats == flat)[0, 0]) for flat in darkest)],
        ["Hours", *(f"{light.flats[flat - 1]:.1f}" for flat in darkest)],
    ]
    key = list(zip(colours, labels, strict=True))
    return Section("Direct sun", text, pictures, key=key, rows=rows, has_figures=True)


def _schedule(areas: Areas, light: Sunlight | None) -> Section:
    table, unit, units = flat_table(areas, light), areas.unit, areas.scheme.units
    kinds = "net", "gross", "terrace"
    heads = {
        **{name: name.capitalize() for name in ("flat", "floor", "type")},
        **{f"{kind}_{unit.length}2": f"{kind.capitalize()} {unit}" for kind in kinds},
        "escape": f"To a stair, {units}",
        "ways_out": "Ways out",
        "slot": "Slot",
        "pinned": "Pinned",
        "sun_hours": "Sun hours",
    }
    columns = [
        [head, *(_entry(value) for value in table[name].tolist())]
        for name, head in heads.items()
        if name in table
    ]
    rows = list(zip(*columns, strict=True))
    return Section("Flat schedule", rows=rows, is_folded=True, has_figures=True)


def _entry(value: object) -> str:
    return f"{value:,.1f}" if isinstance(value, float) else str(value)


def _picture(model: Model, layers: tuple[ModelLayer, ...], turn: float) -> Model:
    """Return a model of `layers` on the site, seen from `turn` degrees further round."""
    size = min(model.view.size, 900) if isinstance(model.view.size, int) else model.view.size
    view = replace(model.view, size=size, azimuth=model.view.azimuth + turn)
    return replace(model, layers=layers, name="The scheme on its site", view=view)
