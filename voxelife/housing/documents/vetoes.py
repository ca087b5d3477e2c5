"""Plans of what became of a rule's cells: built as chosen, changed by a repair, or vetoed."""

import numpy as np

from voxelife.core.colour import rgb
from voxelife.housing.documents.plans import COLOURS, floor_title, regions_in_model, site_layers
from voxelife.housing.site.outcome import REASONS, Veto
from voxelife.housing.site.regions import region_of, squares
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import Use
from voxelife_exporters.model import Section
from voxelife_exporters.model.drawing import Drawing, DrawingLayer, Label, Sheet

# Each layer's colour and its words in the key. What the rule chose is pale, so the rest stands out.
KEY = {
    "chosen_flat": ("#efc9c1", "Flat, as chosen"),
    "chosen_public": ("#c9dbee", "Public, as chosen"),
    "repaired": (COLOURS["core"], "Changed or added by a repair"),
} | {
    f"veto_{veto.name.lower()}": (colour, f"Vetoed: {REASONS[veto]}")
    for veto, colour in zip(
        Veto,
        ("#8e44ad", "#33302e", "#d62828", "#f59e0b", "#1d9a8a", "#7a9a3a", "#9a8f80"),
        strict=True,
    )
}
INSET = 0.2  # cells; a vetoed cell is a smaller square, since nothing is built there


def vetoes(scheme: Scheme) -> Drawing:
    """Draw each floor, and then the key."""
    sheets = _floors(scheme)
    return Drawing([*sheets, _key(sheets[0], _drawn(sheets))], scheme.grid.origin)


def vetoes_section(scheme: Scheme) -> Section:
    assert scheme.outcome
    (_, rule), (_, vetoed) = scheme.outcome.summary().rows
    sheets = _floors(scheme)
    key = [(rgb(KEY[name][0]), KEY[name][1]) for name in _drawn(sheets)]
    text = f"{rule}. The limits vetoed {vetoed}."
    return Section("How the design was grown", text, sheets=sheets, key=key, is_folded=True)


def _floors(scheme: Scheme) -> list[Sheet]:
    assert scheme.outcome
    outcome, site, sheets = scheme.outcome, site_layers(scheme), []
    floors = zip(outcome.chosen, outcome.built, outcome.vetoes, strict=True)
    for floor, (chosen, built, vetoed) in enumerate(floors):
        kept = built * (built == chosen)
        rooms = kept == Use.FLAT, kept > Use.FLAT, kept != built
        regions = [*map(region_of, rooms), *(squares(vetoed == veto, INSET) for veto in Veto)]
        layers = [
            DrawingLayer(name, rgb(colour), regions=regions_in_model(scheme, region))
            for (name, (colour, _)), region in zip(KEY.items(), regions, strict=True)
        ]
        sheets.append(Sheet(floor_title(scheme, floor), [*site, *layers]))
    return sheets


def _drawn(sheets: list[Sheet]) -> list[str]:
    names = {layer.name for sheet in sheets for layer in sheet.layers if layer.regions}
    return [name for name in KEY if name in names]


def _key(plan: Sheet, names: list[str]) -> Sheet:
    """Return a sheet of the size of `plan`, with a swatch and words for each layer."""
    (left, bottom), (right, top) = plan.bounds()
    size = min((top - bottom) / (2 * len(names) + 2), (right - left) / 32)
    square = size * np.array([[0, -0.6], [1.2, -0.6], [1.2, 0.6], [0, 0.6], [0, -0.6]])
    layers, labels = [], []
    for n, name in enumerate(names):
        (colour, words), y = KEY[name], top - 2 * size * (n + 1)
        layers.append(DrawingLayer(name, rgb(colour), regions=[[square + np.array([left, y])]]))
        labels.append(Label(words, (left + 2 * size, y), size, side=-1))
    return Sheet("Key", [*layers, DrawingLayer("key", rgb(COLOURS["walls"]), labels=labels)])
