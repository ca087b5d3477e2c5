"""The page for whoever builds a kit: its parts, its cutting and its assembly."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.wording import counted, lengths
from voxelife.fabrication.kit.hubs import HubType
from voxelife.fabrication.kit.kit import Kit
from voxelife.fabrication.kit.lettering import socket_letters
from voxelife.fabrication.kit.plates import HUB_COLOUR
from voxelife.fabrication.kit.steps import (
    NEW_BAR,
    OLD_HUB,
    AssemblyStep,
    assembly_steps,
    clearest_view,
    step_sheets,
)
from voxelife.fabrication.kit.workshop_units import length_to_cut, workshop_length
from voxelife.forms.structure.analysis import Analysis
from voxelife.forms.structure.summary import DISCLAIMER, structure_rows
from voxelife_exporters.model import Model, ModelLayer, Page, Section, View
from voxelife_exporters.runtime.progress import track

MOST_PICTURED = 48  # types of hub
IN_A_ROW = 4
PALE_HUB = (236, 160, 128)  # it shows the embossing
MOST_ROWS = 40  # a longer table is folded
CHECKS = "Verdict", "Tubes", "Loads", "Supports", "Sockets", "Pull"  # rows of the report
ASSEMBLY = (
    "Work from the ground up. Each large disc is a hub, with its mark over its node's number. "
    "Each bar shows its mark in the middle, and the letter of its socket at each end. Start all "
    "the bars of a layer loosely, and then press them home together: a triangle cannot take its "
    "last bar once the others are tight."
)


def kit_page(kit: Kit, analysis: Analysis, model: Model, layer_height: float) -> Page:
    truss, steps = kit.truss, assembly_steps(kit.truss, layer_height)
    headlines = [
        (f"{kit.hubs:,}", f"hubs of {counted(len(kit.types), 'type')}"),
        (f"{len(truss.bars):,}", f"bars with {counted(int(truss.marks.bars.max()), 'mark')}"),
        (f"{len(kit.nesting.sticks):,}", f"stock lengths, {kit.nesting.waste:.1%} waste"),
        (lengths(tuple(np.ptp(model.bounds(), axis=0)), kit.units), "assembled"),
    ]
    view = replace(model.view, size=(800, 800), background=View().background)
    views = view, replace(view, azimuth=view.azimuth + 55, elevation=50)
    key = (HUB_COLOUR, "Hub to add"), (OLD_HUB, "Hub in place"), (NEW_BAR, "Bar to add")
    sections = [
        Section("", pictures=[replace(model, view=one) for one in views]),
        _checks(analysis),
        *_hubs(kit),
        *_bars(kit),
        Section("Assemble", ASSEMBLY, key=key),
    ]
    for number, step in enumerate(track(steps, "Drawing the steps", len(steps)), 1):
        sections += _step(kit, step, number)
    return Page("assembly", headlines, sections)


def _hubs(kit: Kit) -> Iterator[Section]:
    text = (
        f"They fill {counted(len(kit.plates), 'plate')} of {lengths(kit.plates.bed[:2], 'mm')}. "
        "Each hub carries its mark, and each socket its letter. Try a bar in the first print."
    )
    if len(kit.types) > MOST_PICTURED:
        text += f" The {MOST_PICTURED} commonest types are pictured, and the list has them all."
    yield Section("Print the hubs", text)
    common = sorted(kit.types, key=lambda kind: -len(kind.nodes))[:MOST_PICTURED]
    pictures = [_hub_picture(kit, kind) for kind in kit.types if kind in common]
    rows = -(-len(pictures) // IN_A_ROW)
    for row in np.array_split(np.arange(len(pictures)), rows):
        yield Section("", pictures=[pictures[n] for n in row])
    table = [
        (
            kind.hub.mark,
            str(len(kind.nodes)),
            f"{len(kind.hub.bores)}{', and a foot' * bool(kind.hub.leg)}",
            _listed(np.unique(kit.plates.plates[kit.plates.marks == kind.hub.mark]) + 1),
            _listed(np.sort(kind.nodes) + 1),
        )
        for kind in kit.types
    ]
    yield _table("List of hubs", [("Hub", "Copies", "Sockets", "On plates", "At nodes"), *table])


def _hub_picture(kit: Kit, kind: HubType) -> Model:
    hub = kind.hub
    tips = hub.directions * hub.mouths[:, None]
    labels = tuple(zip(socket_letters(len(tips)), map(tuple, tips.tolist()), strict=True))
    layer = ModelLayer(hub.mark, PALE_HUB, kit.meshes[hub.mark])
    spots = np.vstack([tips, tips / 2, [0, 0, 0]])
    view = View((300, 300), *clearest_view(spots, 2.5 * hub.core, range(0, 360, 20)))
    key = ((HUB_COLOUR, f"{hub.mark}: print {len(kind.nodes)}"),)
    return Model((layer,), kit.units, name=hub.mark, view=view, labels=labels, key=key)


def _bars(kit: Kit) -> Iterator[Section]:
    cuts, sticks = kit.truss.cut_list(), kit.nesting.sticks
    sections = {mark: stick.section(kit.units) for stick in sticks for mark in stick.marks}
    rows: list[tuple[str, ...]] = [
        (str(mark), sections[mark], length_to_cut(kit.units, length), str(count))
        for mark, length, count in zip(cuts["mark"], cuts["length"], cuts["count"], strict=True)
    ]
    text = "These are the lengths to cut. Write each bar's mark on it as you go."
    head: tuple[str, ...] = "Mark", "Section", "Length", "Count"
    yield replace(_table("Cut the bars", [head, *rows]), text=text, is_wide=False)
    rows = [
        (
            f"{count} of {stick.name(kit.units)}",
            _tally(Counter(stick.marks)),
            workshop_length(kit.units, stick.offcut),
        )
        for stick, count in Counter(sticks).items()
    ]
    kerfs = [workshop_length(kit.units, kerf) for kerf in sorted({stick.kerf for stick in sticks})]
    text = f"Each cut takes {' or '.join(kerfs)} for the saw."
    head = "Stock", "Marks to cut from each", "Offcut"
    yield replace(_table("From stock", [head, *rows]), text=text, is_wide=False)


def _checks(analysis: Analysis) -> Section:
    """Return whether the kit stands, which the builder must know before making any part."""
    try:
        rows = dict(structure_rows(analysis))
    except InputError as error:
        return Section("Before you build", f"The truss was not analysed: {error}.")
    fails = not analysis.utilisation <= 1  # it is NaN if a piece falls
    heading = "Before you build" + ": it fails its structural check" * fails
    advice = "Use thicker bars, a stronger material, or loads that suit its place. " * fails
    table = [(label, rows[label]) for label in CHECKS if label in rows]
    return Section(heading, f"{advice}{DISCLAIMER}.", rows=[("Check", "Result"), *table])


def _step(kit: Kit, step: AssemblyStep, number: int) -> Iterator[Section]:
    truss, marks = kit.truss, kit.truss.marks
    assert truss.joints
    hubs = Counter(marks.nodes[step.nodes].tolist())
    bars = Counter(np.sort(marks.bars[step.bars]).tolist())
    parts = {"Hubs": hubs, "Bars of mark": bars}
    text = " ".join(f"{name} {_tally(some)}." for name, some in parts.items() if some)
    yield Section(f"Step {number}: layer {step.layer}", text, sheets=step_sheets(truss, step))
    rows = [("Bar", "Mark", "From", "To")]
    for bar in step.bars:
        start, end = (
            f"node {node + 1}, {marks.nodes[node]}, socket {letter}"
            for node, letter in zip(truss.bars[bar], truss.joints.sockets[bar], strict=True)
        )
        rows.append((str(bar + 1), str(marks.bars[bar]), start, end))
    yield Section(f"Step {number}, bar by bar", rows=rows, is_folded=True)


def _table(heading: str, rows: list[tuple[str, ...]]) -> Section:
    return Section(heading, rows=rows, is_folded=len(rows) > MOST_ROWS)


def _tally(marks: Counter[Any]) -> str:
    return ", ".join(f"{mark}" + f" ({count}×)" * (count > 1) for mark, count in marks.items())


def _listed(numbers: NDArray[np.intp]) -> str:
    return ", ".join(map(str, numbers.tolist()))
