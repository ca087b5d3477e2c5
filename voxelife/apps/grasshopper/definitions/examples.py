"""The five example definitions."""

from collections.abc import Callable, Sequence
from functools import partial

from voxelife.apps.grasshopper.definitions.canvas import Definition, Stage
from voxelife.apps.grasshopper.definitions.objects import (
    CanvasNode,
    brep,
    hops,
    python_script,
    readout,
    slider,
    standard,
    text_panel,
    value_list,
)
from voxelife.apps.grasshopper.server import COMPONENTS
from voxelife.engines.looks.look import LOOK_NAMES

Step = Callable[..., CanvasNode]

FORMS = ("smooth", "blocks", "octahedra", "sinews", "cage")
UNITS = "Lengths are in the document's units. These numbers suit a document in metres."
SERVER = (
    "It needs the Hops plugin, and the server: run 'voxelife hops' in a terminal, and leave it "
    "running. If the components are red, start the server and open this file again."
)
BUILD = "Right-click Mesh to bake it. Recipe is the same design as text, for 'voxelife build'."


def definitions(address: str, script: str) -> dict[str, Definition]:
    """Return each definition by its file's name, for the server at `address`."""
    step = partial(_step, address)
    return {
        "1-tower.ghx": _tower(step),
        "2-massing.ghx": _massing(step),
        "3-screen.ghx": _screen(step),
        "4-truss.ghx": _truss(step),
        "5-script.ghx": _script(script),
    }


def _step(
    address: str, name: str, before: CanvasNode | None, **wires: CanvasNode | Sequence[CanvasNode]
) -> CanvasNode:
    node = hops(f"{address}/recipe/{name}", COMPONENTS[f"recipe/{name}"].describe())
    return node.wire(Recipe=[before] if before else [], **wires)


def _point(
    x: CanvasNode | float, y: CanvasNode | float, z: CanvasNode | float, *, is_shown: bool = False
) -> CanvasNode:
    return standard("Construct Point", x, y, z, is_shown=is_shown)


def _built(step: Step, last: CanvasNode) -> Stage:
    build = step("build", last)
    return Stage("Build", BUILD, [build], [readout(build["Report"], 9)])


def _introduction(first: str) -> str:
    return f"{first}\n{SERVER}\n{UNITS}"


def _tower(step: Step) -> Definition:
    seed = step(
        "seed",
        None,
        Pattern=text_panel("soup"),
        SoupSize=slider("Width in cells", 14, 16, 32),
        Symmetry=value_list("Symmetry", ["none", "half-turn", "quarter-turn"], "quarter-turn"),
        RandomSeed=slider("Variation", 0, 1, 30),
    )
    grow = step("grow", seed, Rule=text_panel("B3/S23"), Layers=slider("Layers", 10, 40, 120))
    form = step("form", grow, Form=value_list("Form", FORMS, "smooth"))
    place = step(
        "place", form, Height=slider("Height", 10, 60, 200), Twist=slider("Twist", -180, 45, 180)
    )
    stages = [
        Stage(
            "Seed",
            "The ground floor. A soup is random: drag Variation for another. Or type a name, such "
            "as acorn, and disconnect the width and the symmetry.",
            [seed],
        ),
        Stage(
            "Grow",
            "B3/S23 is Conway's Life: a cell is born with 3 neighbours, and survives with 2 or 3. "
            "Try B36/S23.",
            [grow],
        ),
        Stage("Form", "The geometry that the cells become. Blocks are the quickest.", [form]),
        Stage("Place", "Height sets the size of a cell. Twist is in degrees.", [place]),
        _built(step, place),
    ]
    first = "Each generation of the Game of Life is one layer. A recipe passes along the wire."
    return Definition("A first tower", _introduction(first), stages)


def _massing(step: Step) -> Definition:
    origin = _point(0, 0, 0)
    corner = _point(
        slider("Width", 12, 24, 40), slider("Depth", 12, 24, 40), slider("Height", 20, 60, 100)
    )
    massing = brep("Massing", standard("Box 2Pt", origin, corner, origin))
    region = step("region", None, Envelope=massing, Skin=slider("Skin", 2, 3, 6, 1))
    grow = step("grow", region, Look=value_list("Look", LOOK_NAMES, "lace"))
    attractor = _point(
        slider("X", 0, 24, 40), slider("Y", 0, 0, 40), slider("Z", 0, 40, 80), is_shown=True
    )
    field = step(
        "field",
        grow,
        Attractors=attractor,
        Reach=slider("Reach", 5, 35, 80),
        Values=[
            slider("Density near", 0.05, 0.07, 0.6, 2),
            slider("Density far", 0.05, 0.4, 0.6, 2),
        ],
    )
    place = step("place", field, Cell=slider("Cell", 0.6, 1, 1.5, 1))
    stages = [
        Stage(
            "Massing",
            "Growth stays within Skin of the surface. For your own massing, connect a closed Brep "
            "to Massing, in place of the box.",
            [region],
        ),
        Stage(
            "Grow", "A look is a rule that gives a texture. 'voxelife looks' lists them.", [grow]
        ),
        Stage(
            "Attractor",
            "The share of live cells runs from the first value, at the point, to the second, at "
            "Reach. Connect your own points or curves to Attractors.",
            [field],
        ),
        Stage(
            "Place",
            "Half the cell is about four times the work. Keep it large while you drag.",
            [place],
        ),
        _built(step, place),
    ]
    first = "A lattice grows in the skin of a massing, and opens up near a point."
    return Definition("A tower in a massing, with an attractor", _introduction(first), stages)


def _screen(step: Step) -> Definition:
    middle = _point(3, slider("Bulge", -2, -1, -0.1, 1), 0)
    arc = standard("Arc 3Pt", _point(0, 0, 0), middle, _point(6, 0, 0))
    wall = standard("Extrude", arc, standard("Unit Z", slider("Height", 2, 3, 5, 1)))
    place = step(
        "place", None, Cell=slider("Cell", 0.08, 0.1, 0.2, 2), Surface=brep("Surface", wall)
    )
    screen = step(
        "screen",
        place,
        PlateThickness=slider("Plate", 0.002, 0.003, 0.01, 3),
        PanelSize=[slider("Panel width", 1, 1.5, 3, 1), slider("Panel height", 1, 1.5, 3, 1)],
    )
    field = step(
        "field",
        screen,
        Drives=text_panel("open"),
        Attractors=_point(slider("X", 0, 3, 6, 1), -1, slider("Z", 0, 1.6, 5, 1), is_shown=True),
        Reach=slider("Reach", 0.5, 2.5, 6, 1),
        Values=[slider("Open near", 0.1, 0.65, 0.7, 2), slider("Open far", 0.1, 0.15, 0.7, 2)],
    )
    panels = step("panels", field)
    stages = [
        Stage(
            "Surface",
            "An arc, extruded. For your own wall or vault, connect an open surface to Surface, in "
            "place of the extrusion.",
            [place],
        ),
        Stage(
            "Screen",
            "One plate, with no loose pieces, cut into panels of at most this size.",
            [screen],
        ),
        Stage(
            "Attractor",
            "The plate is most open at the point. Connect your own points or curves to Attractors.",
            [field],
        ),
        Stage(
            "Panels",
            "A branch for each row of panels. Mass is in kilograms, and Cuts has the outlines for "
            "a laser.",
            [panels],
            [readout(panels["Mass"], 5), readout(panels["Report"], 10)],
        ),
    ]
    first = "A pattern grows over a curved wall, and becomes perforated panels."
    return Definition("A screen on a surface", _introduction(first), stages)


def _truss(step: Step) -> Definition:
    seed = step("seed", None, Pattern=text_panel("r-pentomino"))
    grow = step("grow", seed, Layers=slider("Layers", 4, 10, 18))
    place = step("place", grow, Cell=slider("Cell", 0.5, 1, 3, 1))
    tube = [slider("Diameter", 0.03, 0.076, 0.12, 3), slider("Wall", 0.002, 0.004, 0.01, 3)]
    materials = value_list("Material", ["steel", "stainless", "aluminium"], "steel")
    truss = step("truss", place, Tube=tube, Material=materials)
    build, bars = step("build", truss), step("bars", truss)
    shown = [
        readout(bars[name], lines)
        for name, lines in [("Mass", 1), ("Utilisation", 1), ("Verdict", 4)]
    ]
    stages = [
        Stage("Seed", "The supports. Try glider or acorn.", [seed]),
        Stage("Grow", "Each live cell is a node, and bars join the neighbours.", [grow]),
        Stage("Place", "The distance between nodes.", [place]),
        Stage(
            "Truss",
            "Round tubes. Make them thinner, or add layers, and watch the verdict.",
            [truss],
        ),
        Stage(
            "Check",
            "A utilisation of over 1 fails. Mass is in kilograms. Lines has a branch for each set "
            "of equal bars. This is a check for early design: it does not replace an engineer.",
            [build, bars],
            shown,
        ),
    ]
    first = (
        "The cells become a truss, which is checked under its loads. The check needs a "
        "document in metres."
    )
    return Definition("A truss that stands", _introduction(first), stages)


def _script(code: str) -> Definition:
    inputs = dict(_described(code.partition("Inputs:\n")[2].partition("Outputs:")[0]))
    script = python_script("voxelife", code, inputs, ["meshes", "curves", "report"]).wire(
        pattern=text_panel("r-pentomino"),
        rule=text_panel("B3/S23"),
        layers=slider("Layers", 5, 40, 120),
        form=value_list("Form", FORMS, "smooth"),
        cell=slider("Cell", 0.5, 1.5, 5, 1),
        settings=text_panel("placement.twist=45"),
    )
    advice = (
        "settings takes any recipe keys, one on each line. If voxelife is not found, connect a "
        "panel with its full path to command."
    )
    introduction = (
        "This needs Rhino 8, but no plugin and no server. Each solution runs 'voxelife build', "
        f"which takes a second or more, so type a number rather than drag a slider.\n{UNITS}"
    )
    stage = Stage("Grow", advice, [script], [readout(script["report"], 9)])
    return Definition("A tower from the Python 3 script", introduction, [stage])


def _described(lines: str) -> list[tuple[str, str]]:
    """Return the name and the description on each line."""
    pairs = (line.split(maxsplit=1) for line in lines.splitlines())
    return [(name, description) for name, description in pairs]
