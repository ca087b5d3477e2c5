"""An `Analysis` in words."""

import numpy as np
from numpy.typing import NDArray

from voxelife.core.wording import counted, figure, significant
from voxelife.forms.structure.analysis import Analysis
from voxelife.forms.structure.sections import Floats
from voxelife.forms.structure.stability import STIFF, UNSTABLE

DISCLAIMER = "A design aid, not a sign-off"
PLACES = 3  # groups of loose nodes that are named
SMALL = 0.1  # of the truss's size; linear analysis holds only for deflections well below this


def structure_rows(analysis: Analysis) -> list[tuple[str, str]]:
    """Return the labels and values of the structure report."""
    truss, structure = analysis.truss, analysis.structure
    supports = counted(int(truss.held.sum()), f"{structure.supports} node")
    feet = "1 foot" if analysis.feet == 1 else f"{analysis.feet} feet"
    if analysis.sills < analysis.feet:
        feet = f"{counted(analysis.sills, 'continuous sill')}, which openings divide into {feet}"
    crossings = f"{counted(analysis.crossings, 'pair')} of bars" if analysis.crossings else "none"
    return [
        ("Tubes", f"{_tubes(analysis)}, {three_digits(analysis.truss_mass)} kg"),
        ("Supports", f"{supports}; it stands on {feet}" if analysis.feet else supports),
        ("Mechanisms", _mechanisms(analysis)),
        ("Crossings", crossings),
        ("Joints", _joints(analysis)),
        ("Loads", _loads(analysis)),
        *_under_load(analysis),
        *(_socket_rows(analysis) if structure.connectors else ()),
        ("Note", f"{DISCLAIMER.lower()}: have an engineer check whatever people will go near"),
    ]


def _socket_rows(analysis: Analysis) -> list[tuple[str, str]]:
    """Return what the sockets of a kit must resist, since the analysis takes them as welds."""
    frame, loose = analysis.frame, counted(analysis.mechanisms, "mechanism")
    as_pins = f"it has {loose}; glue the joints" if analysis.mechanisms else "it is still rigid"
    rows = [
        ("Sockets", f"analysed as welds, which they are not. If they turn like pins, {as_pins}")
    ]
    if not analysis.falling_bars:
        pull = f"{three_digits(analysis.tension * 1e3)} N {_at_worst(frame.tension)}"
        moment = f"{three_digits(frame.moment.max())} N m"
        rows.append(("Pull", f"up to {pull}, with bending up to {moment}; test a socket for both"))
    return rows


def _tubes(analysis: Analysis) -> str:
    structure = analysis.structure
    material = "your own material" if structure.is_altered else structure.material_name
    if analysis.truss.walls is None:
        return f"solid rods in {material}"
    used = np.unique(np.column_stack([2 * analysis.truss.radii, analysis.truss.walls]), axis=0)
    names = ", ".join(f"{diameter:g} × {wall:g}" for diameter, wall in used)
    return f"{names} {analysis.units} in {material}"


def _loads(analysis: Analysis) -> str:
    structure, loads = analysis.structure, ["self-weight"]
    if roof := structure.roof_load:
        area = three_digits(analysis.roof_loads.sum() / roof)
        loads.append(f"{roof:g} kN/m² on a roof of {area} m²")
    if structure.side_load:
        side = "8 sides in turn" if structure.side_from is None else f"{structure.side_from:g}°"
        clad = f" and {structure.cladding:.0%} of the outline" * bool(structure.cladding)
        lift = f", which lifts the roof with {structure.uplift:g} kN/m²" * bool(structure.uplift)
        loads.append(f"and {structure.side_load:g} kN/m² on the tubes{clad} from {side}{lift}")
    return ", ".join(loads)


def three_digits(value: float) -> str:
    """Format a number to three significant digits, or more from 1,000 up."""
    return figure(value if abs(value) >= 1000 else significant(value, 3))


def _mechanisms(analysis: Analysis) -> str:
    if not analysis.mechanisms:
        return "none"
    groups = analysis.loose_groups
    places = [
        f"{counted(len(group), 'node')} near {_middle(analysis, group)}"
        for group in groups[:PLACES]
    ]
    rest = [f"and {counted(len(groups) - PLACES, 'more place')}"] if groups[PLACES:] else []
    return f"{analysis.mechanisms:,}, moving {'; '.join(places + rest)}"


def _joints(analysis: Analysis) -> str:
    node, tight = analysis.joint_angles.argmin() + 1, int(analysis.tight.sum())
    under = f"{f'{tight:,}' if tight else 'none'} under {analysis.structure.min_angle:g}°"
    most = f"up to {counted(analysis.bars_at_node, 'bar')} at a node"
    return f"tightest {analysis.tightest_angle:.1f}°, at node {node}; {under}; {most}"


def _under_load(analysis: Analysis) -> list[tuple[str, str]]:
    frame, structure = analysis.frame, analysis.structure
    if analysis.falling_bars:
        bars = counted(analysis.falling_bars, "bar")
        return [("Verdict", f"it falls: {bars} with no support, or only pinned ones in a line")]
    over = int((frame.utilisation > 1).sum())
    large = analysis.deflection > SMALL * np.ptp(analysis.truss.nodes, axis=0).max()
    rows = {
        "Deflection": f"{three_digits(analysis.deflection)} {analysis.units} "
        + _at_worst(frame.deflection)
        + ", which is too far for a linear analysis to hold" * bool(large),
        "Stress": f"{three_digits(analysis.stress)} MPa {_at_worst(frame.stress)}, "
        f"of {structure.properties.strength:g} MPa",
        "Buckling": f"{analysis.buckling:.1%} of the design resistance "
        f"{_at_worst(frame.buckling)}, over {structure.effective_length:g} × its length",
        "Sway": _sway(frame.critical_factor),
        "Verdict": f"{counted(over, 'bar') if over else 'no bar'} overloaded; utilisation "
        f"{three_digits(analysis.utilisation)} with the loads × {structure.safety:g}, "
        f"to {structure.properties.code}",
    }
    return list(rows.items())


def _sway(critical_factor: float) -> str:
    if critical_factor >= STIFF:
        return f"negligible: the whole truss would buckle only past {STIFF} × the design loads"
    effect = f"it needs {UNSTABLE}" if critical_factor < UNSTABLE else "the forces allow for that"
    return (
        f"the whole truss buckles at {three_digits(critical_factor)} × the design loads; {effect}"
    )


def _at_worst(values: Floats) -> str:
    return f"in bar {values.argmax() + 1}"


def _middle(analysis: Analysis, nodes: NDArray[np.intp]) -> str:
    point = analysis.truss.nodes[nodes].mean(axis=0)
    places = 3 - int(np.log10(np.ptp(analysis.truss.nodes)))
    return f"({', '.join(f'{value + 0:.10g}' for value in point.round(places))})"
