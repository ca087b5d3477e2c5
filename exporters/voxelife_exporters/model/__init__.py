"""The `Model`: the only input of an exporter."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from textwrap import shorten
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from voxelife_exporters.model.curves import Curves
from voxelife_exporters.model.instances import Instances
from voxelife_exporters.model.mesh import Mesh, bounding_box

if TYPE_CHECKING:
    from PIL.Image import Image

    from voxelife_exporters.model.drawing import Drawing, Sheet
    from voxelife_exporters.model.members import Members
    from voxelife_exporters.model.objects import NamedObject
    from voxelife_exporters.model.storeys import Storeys

Units = Literal["mm", "cm", "m", "in", "ft"]
MILLIMETRES: dict[Units, float] = {"mm": 1, "cm": 10, "m": 1000, "in": 25.4, "ft": 304.8}

PERSON = 1750  # mm: the height of a figure that is drawn for scale

RGB = tuple[int, int, int]
Columns = dict[str, NDArray[Any]]
Table = Callable[[], Columns]  # made on demand, since most exports need none
Divider = Callable[[Any], Iterable["NamedObject"]]  # it is given a layer's content


class Frame(NamedTuple):
    """One picture of an animation."""

    picture: "Image"
    milliseconds: int


class Cells(NamedTuple):
    """Equal cubes on a grid."""

    sites: NDArray[np.int32]  # (n, 3) as x, y, z
    colours: NDArray[np.uint8]  # (n, 3)


@dataclass(frozen=True, eq=False)
class ModelLayer:
    """Geometry with a name and a colour: a layer in Rhino, a group and material in OBJ."""

    name: str
    colour: RGB
    content: Mesh | Instances | Curves
    walls: float = 0  # if its solids stand for rooms, the thickness of their walls in a section
    is_planting: bool = False  # a section does not fill it
    is_perforated: bool = False  # a view gives it a tone, to tell its material from its holes
    # `replace` does not copy this field, so a layer with new content has no stale objects.
    divider: Divider | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        """Convert the content to single precision, which the writers need."""
        if not isinstance(content := self.content, Instances):
            content = replace(content, vertices=np.asarray(content.vertices, np.float32))
        if isinstance(content, Mesh):
            content = replace(content, faces=np.asarray(content.faces, np.int32))
        object.__setattr__(self, "content", content)

    def __repr__(self) -> str:
        kind = type(self.content).__name__
        return f"<ModelLayer {self.name!r}: {kind}, {self.triangles:,} triangles>"

    def divided(self, divider: Divider) -> Self:
        """Return a copy that formats with named objects write as the objects from `divider`.

        It is called only then, with the content as it is then, so the objects follow a move.
        """
        object.__setattr__(layer := replace(self), "divider", divider)
        return layer

    def meshes(self) -> Iterator[Mesh]:
        """Yield its triangle meshes, if it has any."""
        if isinstance(self.content, Instances):
            yield from self.content.meshes()
        elif isinstance(self.content, Mesh):
            yield self.content

    def parts(self) -> Iterator[Mesh | Curves]:
        return iter([self.content]) if isinstance(self.content, Curves) else self.meshes()

    @property
    def triangles(self) -> int:
        if isinstance(self.content, Instances):
            return len(self.content) * len(self.content.prototype.faces)
        return len(self.content.faces) if isinstance(self.content, Mesh) else 0

    def colours_of(self, part: Mesh | Curves) -> NDArray[np.uint8]:
        """Return the part's own colour at each vertex, or else the layer's colour."""
        if part.colours is not None:
            return part.colours
        return np.broadcast_to(np.array(self.colour, np.uint8), part.vertices.shape)


@dataclass(frozen=True)
class Cutaway:
    """A plane across one axis. Pictures leave out what lies on one side of it."""

    axis: int
    side: int  # 1 removes the higher coordinates, and -1 the lower
    at: float | None  # None is the middle
    colour: RGB


@dataclass(frozen=True)
class View:
    """The camera, light and background for a picture. Points are relative to the model's origin."""

    size: int | tuple[int, int] = 1200  # pixels: the longer side, or width and height
    azimuth: float = -30  # degrees anticlockwise from the front
    elevation: float = 22
    is_aimed: bool = field(default=False, kw_only=True)  # the user chose the azimuth
    background: RGB = (244, 241, 236)
    is_transparent: bool = False  # `background` is then only behind labels
    dpi: int | None = None
    may_turn: bool = False  # swap the width and the height, if that suits the model
    sun: tuple[float, float] | None = None  # azimuth and elevation; None follows the camera
    eye_height: float | None = None  # above the ground; it makes the picture a perspective
    eye_at: tuple[float, ...] | None = None  # in plan; None steps back until the model fits
    cutaway: Cutaway | None = None
    figure: float = 0  # the height of a person who is drawn for scale
    figure_at: tuple[float, ...] | None = None  # in plan; None is beside the model

    def unplaced(self) -> Self:
        """Return the view without its eye, figure and cutaway, which suit only one model."""
        return replace(self, eye_height=None, eye_at=None, cutaway=None, figure=0, figure_at=None)

    @property
    def longer_side(self) -> int:
        return self.size if isinstance(self.size, int) else max(self.size)


@dataclass(frozen=True)
class EarthAnchor:
    """Where one point of a model's ground plane is on the earth, in WGS 84."""

    point: tuple[float, float]  # not relative to the model's origin
    longitude: float
    latitude: float
    north: float  # degrees anticlockwise from the y axis
    crs: str | None = None  # the map grid, if the model has its coordinates


@dataclass(frozen=True, eq=False)
class Surroundings:
    """What pictures show around a model. Its z = 0 is at the model's lowest point."""

    ground: Mesh  # the plot, with vertex colours
    neighbours: NDArray[np.float32]  # the corners of their triangles, (n, 3, 3)
    buildings: NDArray[np.integer]  # for each triangle, the number of its building


@dataclass(frozen=True, eq=False)
class Model:
    """Named layers of geometry, and tables about them. Z is up."""

    layers: tuple[ModelLayer, ...]
    units: Units = "mm"
    # Vertices are relative to this point: single precision breaks meshes at survey coordinates.
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    tables: Mapping[str, Table] = field(default_factory=dict)  # the first is the main one
    name: str = "voxelife"
    title: str = ""  # the project's name, which heads drawings, a page and an IFC file
    recipe: str = ""  # TOML that rebuilds it
    view: View = View()
    # In pictures: text at a point or on a named layer, and rings that show through the model.
    labels: tuple[tuple[str, tuple[float, float, float] | str], ...] = ()
    marks: tuple[tuple[RGB, tuple[float, float, float]], ...] = ()
    key: tuple[tuple[RGB | None, str], ...] = ()  # in pictures, captions; a heading has no colour
    surroundings: Callable[[], Surroundings] | None = None  # in pictures only
    # Made on demand, like tables. The first is used if the file name names no drawing.
    drawings: Mapping[str, Callable[[], "Drawing"]] = field(default_factory=dict)
    unlisted: tuple[str, ...] = ()  # drawings that repeat another, or only say why there is none
    storeys: Callable[[], "Storeys"] | None = None  # for IFC
    members: Callable[[], "Members"] | None = None  # for IFC and the drawing of lines
    page: Callable[[], "Page"] | None = None  # for HTML
    moments: Callable[[], Iterator["Model"]] | None = None  # for GIF
    frames: Callable[[], Iterable["Frame"]] | None = None  # for GIF, in place of the moments
    cells: Callable[[], Cells] | None = None  # for VOX
    anchor: EarthAnchor | None = None
    north: float | None = None  # degrees anticlockwise from the y axis, if it has a sun
    turn: float = 0  # degrees anticlockwise from the x axis to a building's own grid
    levels: tuple[float, ...] = ()  # the z of the top of each plate in the layer `floors`

    def __repr__(self) -> str:
        layers = shorten(", ".join(layer.name for layer in self.layers), 200)
        return f"<Model of {self.triangles:,} triangles in {self.units}, with layers {layers}>"

    def meshes(self) -> Iterator[Mesh]:
        return (mesh for layer in self.layers for mesh in layer.meshes())

    @property
    def triangles(self) -> int:
        return sum(layer.triangles for layer in self.layers)

    @property
    def origin_note(self) -> str:
        """A sentence that gives the origin, for formats that have no field for one."""
        return "Coordinates are relative to {} {} {}.".format(*self.origin)

    @property
    def visible(self) -> list[ModelLayer]:
        """The solids; or the curves if there are none, since centre lines lie within solids."""
        return [layer for layer in self.layers if layer.triangles] or list(self.layers)

    def bounds(self) -> NDArray[np.float64]:
        """Return the lowest and highest corner of the visible layers, with shape (2, 3)."""
        boxes = [bounding_box(part.vertices) for layer in self.visible for part in layer.parts()]
        return bounding_box(np.concatenate(boxes))


@dataclass(frozen=True, eq=False)
class Section:
    """One part of a `Page`."""

    heading: str
    text: str = ""
    pictures: Sequence[Model] = ()  # each is shown in its own view
    sheets: Sequence["Sheet"] = ()
    key: Sequence[tuple[RGB, str]] = ()  # what the colours mean
    rows: Sequence[Sequence[str]] = ()  # a table, whose first row is the header
    has_figures: bool = False  # its columns after the first are aligned right
    is_folded: bool = False  # collapsed until the reader opens it
    is_wide: bool = True  # two narrow sections stand side by side


@dataclass(frozen=True, eq=False)
class Page:
    """A one-page report on a model."""

    subject: str  # in the heading, it follows the model's name
    headlines: Sequence[tuple[str, str]]  # numbers, each with its label
    sections: Sequence[Section]
