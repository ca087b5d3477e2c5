"""Checks of a screen or a housing scheme against its own limits."""

import numpy as np

from voxelife.apps.studio.verdicts.solids import is_printed
from voxelife.apps.studio.verdicts.verdict import Fix, Highlights, Remedy, Verdict
from voxelife.core.attachment import find_attachment
from voxelife.core.wording import counted, lengths, significant
from voxelife.forms.screen.cutting import MISSED, ScreenPlates
from voxelife.forms.screen.form import Screen
from voxelife.housing.documents.attach import Documents
from voxelife.pipeline.design import Design

OTHER_LAYOUTS = 4


def check_cutting(design: Design) -> Verdict | None:
    plates, form = find_attachment(design.attachments, ScreenPlates), design.recipe.form
    if not (plates and isinstance(form, Screen)) or is_printed(design):
        return None
    if not (plates.wall.unrolls or design.recipe.has_panels):
        straight = Remedy("It has no twist or taper.", {"placement.twist": 0, "placement.taper": 1})
        flat = Remedy("It is now a flat plate.", {"placement.kind": "column"})
        detail = "It is twisted or stretched, so it has no flat cut file."
        fixes = _panels_of(design, "Divide it into panels"), Fix("Flatten it", [straight, flat])
        return Verdict("bad", "Cannot be cut from a sheet", detail, fixes=fixes)

    hole, thickness, size = plates.smallest_hole, plates.thickness, plates.small
    finest = min(form.web or hole, hole)
    if finest >= 0.999 * thickness and plates.kerf < hole:
        detail = f"It keeps its limits: {dict(plates.summary().rows)['Cutting']}."
        return _pressed_panels(design) or Verdict("good", "Can be cut", detail)
    least = max(thickness, 1.5 * plates.kerf)
    keys = {"form.web": max(form.web or 0, thickness), "form.smallest_hole": max(hole, least)}
    wider = Fix("Widen them", [Remedy(f"No web or hole is under {size(thickness)}.", keys)])
    if plates.kerf >= hole:
        detail = f"Holes may be {size(hole)} wide, but the beam burns away {size(plates.kerf)}."
        return Verdict("bad", "Too fine to cut", detail, fixes=(wider,))
    thin = Remedy(f"The plate is now {size(finest)} thick.", {"form.plate_thickness": finest})
    detail = f"Webs or holes of {size(finest)} may not cut cleanly in {size(thickness)} plate."
    fixes = (Fix("Use a thinner plate", [thin]), wider)
    return Verdict("warning", "Too fine to cut", detail, fixes=fixes)


def _pressed_panels(design: Design) -> Verdict | None:
    table = design.model.tables["panels"]() if design.recipe.has_panels else None
    if not table or not (pressed := np.asarray(table["forming"]) == "pressed").any():
        return None
    dots = np.column_stack([table[axis] for axis in "xyz"])[pressed] - design.model.origin
    headline = f"{counted(len(dots), 'panel')} to press"
    detail = "They curve both ways, so they can be cut, but not rolled into shape."
    fix = _panels_of(design, "Use smaller panels")
    return Verdict("warning", headline, detail, Highlights(dots=dots), (fix,))


def _panels_of(design: Design, label: str) -> Fix:
    """Return a fix that tries ever smaller panels, since those bend less."""
    size = design.recipe.panels.size or (max(design.report.size),) * 2
    changes = []
    for share in (0.7, 0.5, 0.35, 0.25, 0.15):
        panel = tuple(significant(side * share, 2) for side in size)
        description = f"Its panels are now up to {lengths(panel, design.recipe.units)}."
        changes.append(Remedy(description, {"panels.size": panel}))
    return Fix(label, changes)


def check_openness(design: Design) -> Verdict | None:
    plates, form = find_attachment(design.attachments, ScreenPlates), design.recipe.form
    if not (plates and isinstance(form, Screen)) or plates.excess is None:
        return None
    share, missed = plates.metrics["open_share"], (plates.excess < -MISSED).mean()
    if missed < 0.1:
        error = f"{plates.metrics['open_error']:.1%}"
        detail = f"It is {share:.0%} open, and on average within {error} of what you asked for."
        return Verdict("good", "Meets its brief", detail)
    cell, units = design.report.cell[0], plates.units
    same = {"form.plate_thickness": plates.thickness, "form.web": form.web}
    changes = [
        Remedy(f"Cells are now {lengths((size,), units)} wide.", same | {"placement.cell": size})
        for size in (significant(cell * factor, 2) for factor in (1.4, 2, 3, 4.5))
    ]
    detail = f"{missed:.0%} of it is less open than you asked for, as its webs take up the room."
    return Verdict("warning", "Not open enough", detail, fixes=(Fix("Use larger cells", changes),))


def check_limits(design: Design) -> Verdict | None:
    if not (scheme := design.scheme):
        return None
    if not (missed := [check for check in scheme.checks if check.is_met is False]):
        if unbuilt := [pin for pin in scheme.pins if pin.fault]:
            detail = f"{unbuilt[0].name} breaks a limit: {unbuilt[0].fault}."
            return Verdict("warning", f"{counted(len(unbuilt), 'pin')} not built", detail)
        kept = sum(bool(check.is_met) for check in scheme.checks)
        return Verdict("good", "Meets its brief", f"It keeps all {kept} limits in the report.")
    first = design.recipe.random_seed + 1
    changes = [
        Remedy(f"It is laid out again, with random seed {seed}.", {"random_seed": seed})
        for seed in range(first, first + OTHER_LAYOUTS)
    ]
    detail = f"{'; '.join(map(str, missed))}."
    return Verdict("bad", "Misses its brief", detail, fixes=(Fix("Try other layouts", changes),))


def check_sun(design: Design) -> Verdict | None:
    documents = find_attachment(design.attachments, Documents)
    if not (documents and documents.sun and (light := documents.sunlight)):
        return None
    target = f"{documents.sun.target_hours:g} hours of sun on {light.day}"
    if not light.dark_flats:
        return Verdict("good", "Has its sun", f"Every flat gets {target}.")
    stack = design.transform.stack
    dots = [
        design.transform.to_world(cells).mean(axis=0)
        for flat in light.dark_flats
        if len(cells := stack.cells[stack.cell_owners == flat])
    ]
    headline = f"{counted(len(light.dark_flats), 'flat')} short of sun"
    detail = f"The target is {target}. Try fewer floors, or a lower floor area ratio."
    return Verdict("warning", headline, detail, Highlights(dots=np.array(dots)))
