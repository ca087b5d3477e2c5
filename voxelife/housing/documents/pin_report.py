"""What became of each pinned dwelling."""

from voxelife.core.attachment import Summary
from voxelife.core.wording import figure
from voxelife.housing.site.flat_types import area_text
from voxelife.housing.site.pinned_flats import PinnedFlat
from voxelife.housing.site.scheme import Scheme

FAR_OFF = 0.75  # cells; a pin that is drawn along the grid is always built nearer than this


def outcome_of(pin: PinnedFlat, scheme: Scheme) -> str:
    """Describe the flat that was built for `pin`, or the limit that it breaks."""
    if pin.fault:
        return f"not built: {pin.fault}"
    built = area_text(len(pin.cells) * scheme.grid.cell**2, scheme.units)
    drawn = area_text(pin.drawn.area, scheme.units)
    flat = f"flat {scheme.flat_of(pin)} on floor {pin.floor}, {built}"
    if pin.offset < 1e-3 * scheme.grid.cell:
        return f"{flat}, exactly as drawn"
    return f"{flat} for {drawn} drawn; its outline is within {_offset(pin, scheme)} of the drawing"


def pin_summary(scheme: Scheme) -> Summary:
    """Return a row for each pin, and a note for those that the cells follow badly."""
    if not scheme.pins:
        return Summary()
    rows = [f"{len(scheme.pin_names)} of {len(scheme.pins)} are built"]
    rows += [f"{pin.name}: {outcome_of(pin, scheme)}" for pin in scheme.pins if not pin.fault]
    values = [
        {
            "name": pin.name,
            "floor": pin.floor,
            "flat": scheme.flat_of(pin) or None,
            "offset": None if pin.fault else pin.offset,
            "fault": pin.fault or None,
        }
        for pin in scheme.pins
    ]
    notes = [
        f"pinned dwelling {pin.name} is built up to {_offset(pin, scheme)} from its drawing; draw "
        "it along the grid, or set a smaller placement.cell"
        for pin in scheme.pins
        if not pin.fault and pin.offset > FAR_OFF * scheme.grid.cell
    ]
    return Summary(tuple(("Pinned", row) for row in rows), {"pinned": values}, tuple(notes))


def _offset(pin: PinnedFlat, scheme: Scheme) -> str:
    return f"{figure(float(f'{pin.offset:.3g}'))} {scheme.units}"
