"""The objects on a canvas: sliders, lists, panels, parameters and components."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import wrap
from typing import Any, NamedTuple
from uuid import UUID
from xml.etree.ElementTree import Element

from voxelife.apps.grasshopper.definitions.archive import (
    Items,
    chunk,
    colour,
    numbered,
    point,
    rectangle,
    version,
)

ROW, LETTER, LINE, ICON = 20, 7, 16, 30  # in canvas units: a port, a letter, a line of text
WHITE, YELLOW = colour(255, 255, 255, 255), colour(255, 255, 250, 90)
PARAMETERS = {
    "Boolean": UUID("cb95db89-6165-43b6-9c41-5702bc5bf137"),
    "Brep": UUID("919e146f-30ae-4aae-be34-4d72f555e7da"),
    "Curve": UUID("d5967b9f-e8ee-436b-a8ad-29fdcecf32d5"),
    "Geometry": UUID("ac2bc2cb-70fb-4dd5-9c78-7e1ea97fe278"),
    "Integer": UUID("2e3ab970-8545-46bb-836c-1c11e5610bce"),
    "Line": UUID("8529dbdf-9b6f-42e9-8e1f-c7a2bde56a70"),
    "Mesh": UUID("1e936df3-0eea-4246-8549-514cb8862b7a"),
    "Number": UUID("3e8ca6be-fda8-4aaf-b5c0-3c54c8bb7312"),
    "Point": UUID("fbac3e32-f100-4292-8692-77240a42fd1a"),
    "Script": UUID("08908df5-fa14-4982-9ab2-1aa0927566aa"),
    "Text": UUID("3ede854e-c753-40eb-84cb-b48008f14fd4"),
}
NO_TYPE_HINT = UUID("6a184b65-baa3-42d1-a548-3915b401de53")


class Library(NamedTuple):
    name: str
    id: UUID
    version: str


class Kind(NamedTuple):
    """A type of object, as Grasshopper knows it."""

    name: str
    id: UUID
    library: Library | None = None  # if it is not part of Grasshopper


SLIDER = Kind("Number Slider", UUID("57da07bd-ecab-415d-9d86-af36d7073abc"))
VALUE_LIST = Kind("Value List", UUID("00027467-0d24-4fa7-b178-8dc0ac5f42ec"))
PANEL = Kind("Panel", UUID("59e0b89a-e487-49f8-bab8-b5bab16be14c"))
HOPS = Kind(
    "Hops",
    UUID("c69bb52c-88ba-4640-b69f-188d111029e8"),
    Library("Hops", UUID("82cb7266-a8bc-4d3e-99f6-b91504c7117f"), "0.16.12"),
)
PYTHON = Kind(
    "Python 3 Script",
    UUID("719467e6-7cf5-4848-99b0-c5dd57e5442c"),
    Library("RhinoCodePluginGH", UUID("066d0a87-236f-4eae-a0f4-9e42f5327962"), "8.0.0"),
)
# Standard components: the id, and the names of the inputs and the outputs, in order.
STANDARD = {
    "Construct Point": ("3581f42a-9592-4549-bd6b-1c0fc39d067b", "X Y Z", "Pt"),
    "Box 2Pt": ("2a43ef96-8f87-4892-8b94-237a47e8d3cf", "A B P", "B"),
    "Arc 3Pt": ("9fa1b081-b1c7-4a12-a163-0aa8da9ff6c4", "A B C", "A P R"),
    "Unit Z": ("9103c240-a6a9-4223-9b42-dbd19bf38e2b", "F", "V"),
    "Extrude": ("962034e9-cc27-4394-afc4-5c16e3447cf9", "B D", "E"),
}

Ids = Callable[[object], UUID]  # gives each object and port its id within one file


@dataclass(eq=False)
class Port:
    """An input or an output. A floating parameter, such as a slider, has one that is both."""

    owner: "CanvasNode"
    name: str
    description: str = ""
    type: str = ""
    is_optional: bool = False
    items: Items = field(default_factory=dict)
    chunks: list[Element] = field(default_factory=list)
    sources: list["Port"] = field(default_factory=list)

    def saved(self, ids: Ids) -> Items:
        return {
            "Description": self.description,
            "InstanceGuid": ids(self),
            "Name": self.name,
            "NickName": self.name,
            "Optional": self.is_optional,
            "Source": [ids(source) for source in self.sources],
            "SourceCount": len(self.sources),
            **self.items,
        }


class CanvasNode:
    """An object with a place on the canvas."""

    def __init__(self, kind: Kind, nickname: str, items: Items, *chunks: Element) -> None:
        self.kind, self.nickname, self.items, self.chunks = kind, nickname, items, chunks
        self.inputs: list[Port] = []
        self.outputs: list[Port] = []
        self.x = self.y = self.width = self.height = 0.0

    def __getitem__(self, name: str) -> Port:
        return {port.name: port for port in self.outputs}[name]

    def wire(self, **wires: "CanvasNode | Port | Sequence[CanvasNode]") -> "CanvasNode":
        """Connect inputs, by name, to an output or to the first output of each node."""
        for name, given in wires.items():
            port = {port.name: port for port in self.inputs}[name]
            for one in [given] if isinstance(given, CanvasNode | Port) else given:
                port.sources.append(one if isinstance(one, Port) else one.outputs[0])
        return self

    def offset_of(self, port: Port) -> float:
        """Return how far below the top a wire meets a port."""
        ports = self.inputs if port in self.inputs else self.outputs
        return 2 + (self.height - 4) * (ports.index(port) + 0.5) / len(ports)

    def identity(self, ids: Ids) -> UUID:
        return ids(self)

    def container(self, ids: Ids) -> Element:
        raise NotImplementedError


class Parameter(CanvasNode):
    """A floating parameter. Sliders, value lists and panels are parameters too."""

    def __init__(
        self, kind: Kind, nickname: str, size: tuple[float, float], items: Items, *chunks: Element
    ) -> None:
        super().__init__(kind, nickname, items, *chunks)
        self.width, self.height = size
        self.inputs = self.outputs = [Port(self, kind.name, items={"NickName": nickname, **items})]

    def identity(self, ids: Ids) -> UUID:
        return ids(self.outputs[0])

    def container(self, ids: Ids) -> Element:
        # Sliders, lists and panels hang from their top left corner, and the rest from the middle.
        is_plain = self.kind not in (SLIDER, VALUE_LIST, PANEL)
        pivot = self.x + is_plain * self.width / 2, self.y + is_plain * self.height / 2
        box = rectangle(self.x, self.y, self.width, self.height)
        margins = ["MarginLeft", "MarginRight", "MarginTop"] if self.kind == PANEL else []
        place = chunk(
            "Attributes", {"Bounds": box, "Pivot": point(*pivot), **dict.fromkeys(margins, 0)}
        )
        return chunk("Container", self.outputs[0].saved(ids), place, *self.chunks)


class Capsule(CanvasNode):
    """A component, with inputs on its left and outputs on its right."""

    def sized(self) -> "Capsule":
        self.height = max(len(self.inputs), len(self.outputs)) * ROW + 4
        self.width = _column(self.inputs) + ICON + _column(self.outputs) + 4
        return self

    def container(self, ids: Ids) -> Element:
        pivot = point(self.x + 2 + _column(self.inputs) + ICON / 2, self.y + self.height / 2)
        box = rectangle(self.x, self.y, self.width, self.height)
        items: Items = {
            "InstanceGuid": ids(self),
            "Name": self.kind.name,
            "NickName": self.nickname,
        }
        return chunk(
            "Container",
            {"Description": "", **items, **self.items},
            chunk("Attributes", {"Bounds": box, "Pivot": pivot}),
            *self._parameters(ids),
            *self.chunks,
        )

    def _parameters(self, ids: Ids) -> list[Element]:
        if self.kind.library is None:
            inputs, outputs = self._sides(ids, "param_input", "param_output")
            return inputs + outputs
        # Hops and scripts have no fixed ports, so the file also gives the type of each.
        inputs, outputs = self._sides(ids, "InputParam", "OutputParam")
        items: Items = {
            "InputCount": len(inputs),
            "InputId": [PARAMETERS[port.type] for port in self.inputs],
            "OutputCount": len(outputs),
            "OutputId": [PARAMETERS[port.type] for port in self.outputs],
        }
        return [chunk("ParameterData", items, *inputs, *outputs)]

    def _sides(self, ids: Ids, *names: str) -> Iterator[list[Element]]:
        lefts = self.x + 2, self.x + self.width - 2 - _column(self.outputs)
        for name, ports, left in zip(names, (self.inputs, self.outputs), lefts, strict=True):
            width, height = _column(ports), (self.height - 4) / len(ports)
            saved = []
            for port in ports:
                y = self.y + self.offset_of(port)
                box, pivot = (
                    rectangle(left, y - height / 2, width, height),
                    point(left + width / 2, y),
                )
                place = chunk("Attributes", {"Bounds": box, "Pivot": pivot})
                saved.append(chunk(name, port.saved(ids), place, *port.chunks))
            yield numbered(saved)


def _column(ports: list[Port]) -> int:
    return max(len(port.name) for port in ports) * LETTER + 10


def slider(name: str, least: float, value: float, most: float, digits: int = 0) -> CanvasNode:
    settings: Items = {
        "Digits": digits,
        "GripDisplay": 1,
        "Interval": int(digits == 0),  # 0 is any number, and 1 is whole numbers
        "Max": float(most),
        "Min": float(least),
        "SnapCount": 0,
        "Value": float(value),
    }
    return Parameter(SLIDER, name, (220, ROW), {}, chunk("Slider", settings))


def value_list(name: str, choices: Sequence[str], chosen: str) -> CanvasNode:
    entries = numbered(
        chunk("ListItem", {"Expression": f'"{each}"', "Name": each, "Selected": each == chosen})
        for each in choices
    )
    items = {"ListCount": len(choices), "ListMode": 1}  # a drop-down list
    return Parameter(VALUE_LIST, name, (220, ROW + 2), items, *entries)


def _panel(
    title: str, text: str, size: tuple[float, float], *, is_note: bool = False
) -> CanvasNode:
    flags = {"DrawIndices": False, "DrawPaths": False, "SpecialCodes": False, "Stream": False}
    look: Items = {"Colour": WHITE if is_note else YELLOW, "Multiline": True, "Wrap": True, **flags}
    items: Items = {"ScrollRatio": 0.0, "UserText": text}
    return Parameter(PANEL, title, size, items, chunk("PanelProperties", look))


def text_panel(text: str) -> CanvasNode:
    return _panel("", text, (220, ROW))


def note(text: str, width: float, title: str = "") -> CanvasNode:
    lines = sum(len(wrap(x, int(width - 12) // LETTER)) or 1 for x in text.splitlines())
    return _panel(title, text, (width, lines * LINE + 12 + ROW * bool(title)), is_note=True)


def readout(source: Port, lines: int) -> CanvasNode:
    """Return a panel that shows an output."""
    return _panel(source.name, "", (380, lines * LINE + 12 + ROW)).wire(Panel=source)


def brep(name: str, source: CanvasNode) -> CanvasNode:
    """Return a hidden Brep parameter, to which users can connect their own."""
    kind = Kind("Brep", PARAMETERS["Brep"])
    return Parameter(kind, name, (70, ROW + 4), {"Hidden": True}).wire(Brep=source)


def standard(name: str, *given: CanvasNode | float, is_shown: bool = False) -> CanvasNode:
    """Return one of Grasshopper's own components, with a wire or a number at each input."""
    kind_id, inputs, outputs = STANDARD[name]
    node = Capsule(Kind(name, UUID(kind_id)), name.split()[-1], {"Hidden": not is_shown})
    node.inputs = [Port(node, each) for each in inputs.split()]
    node.outputs = [Port(node, each) for each in outputs.split()]
    for port, value in zip(node.inputs, given, strict=True):
        if isinstance(value, CanvasNode):
            port.sources.append(value.outputs[0])
        else:
            item = numbered([chunk("Item", {"number": float(value)})])
            branch = numbered([chunk("Branch", {"Count": 1, "Path": "{0}"}, *item)])
            port.chunks.append(chunk("PersistentData", {"Count": 1}, *branch))
    return node.sized()


def hops(address: str, described: dict[str, Any]) -> CanvasNode:
    """Return a Hops component, with the ports that the server describes at `address`.

    Hops makes its inputs anew when a file opens, and keeps only their wires. So no value is stored
    in one. It keeps its outputs, and their wires, if their names are the server's.
    """
    items: Items = {
        "CacheResultsInMemory": True,
        "CacheSolveResults": True,
        "Description": described["Description"],
        "RemoteDefinitionLocation": address,
        "RemoteSolveVersion": version(0, 1, 0),
        "ShowInput_Enabled": False,
        "ShowInput_Path": False,
        "SynchronousSolve": True,
    }
    node = Capsule(HOPS, address.rpartition("/")[2], items)
    for each in described["Inputs"]:
        is_list = (each["AtLeast"], each["AtMost"]) != (1, 1)
        about = each["Name"], each["Description"], each["ParamType"], each["AtLeast"] == 0
        node.inputs.append(Port(node, *about, {"Access": int(is_list)}))
    node.outputs = [
        Port(node, each["Name"], each["Description"], each["ParamType"])
        for each in described["Outputs"]
    ]
    return node.sized()


def python_script(
    name: str, code: str, inputs: dict[str, str], outputs: Sequence[str]
) -> CanvasNode:
    """Return Rhino 8's script component. `inputs` has a description for each name."""
    marshal = dict.fromkeys(["MarshGuids", "MarshInputs", "MarshOutputs"], True)
    extra_ports = ["LibraryInput", "ScriptInput", "ScriptOutput", "StandardOutput"]
    items: Items = {
        "GraftStandardOutputLines": True,
        "ScriptComponentVersion": 3,
        "Tooltip": "",
        **marshal,
        **{f"Using{each}Param": False for each in extra_ports},
    }
    language = chunk("LanguageSpec", {"Taxon": "*.*.python", "Version": "3.*"})
    text = {"Text": b64encode(code.encode()).decode(), "Title": name}
    node = Capsule(PYTHON, name, items, chunk("Script", {**text, **marshal}, language))

    def port(name: str, description: str, is_input: bool) -> Port:
        settings: Items = {
            "AllowTreeAccess": is_input,
            "ScriptParamAccess": 0,  # one item
            "ScriptParameterVersion": 2,
            "ShowTypeHints": True,
            "ToolTip": description,
            "TypeHintID": NO_TYPE_HINT,
        }
        dotnet = {"AssemblyName": "System.Private.CoreLib", "TypeName": "System.Object"}
        converter = chunk("ConverterData", dotnet)
        return Port(node, name, description, "Script", is_input, settings, [converter])

    node.inputs = [port(name, description, True) for name, description in inputs.items()]
    node.outputs = [port(name, "", False) for name in outputs]
    return node.sized()
