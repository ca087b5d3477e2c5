"""Parses the chunks of a MagicaVoxel `.vox` file into its models, scene graph and palette."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.limits import require_within

SIGNATURE = re.compile(rb"VOX .\0\0\0", re.DOTALL)
VERSIONS = (150, 200)
MAX_RECORDS = 500_000  # chunks, frames and attributes
ADVICE = "save a part of the scene"

Attributes = dict[bytes, bytes]


class VoxModel(NamedTuple):
    size: tuple[int, ...]  # x, y, z
    voxels: NDArray[np.uint8]  # (n, 4) as x, y, z and colour index


class SceneNode(NamedTuple):
    """A transform, a group or a shape, in the first frame of any animation."""

    is_hidden: bool
    children: tuple[int, ...] = ()
    model: int | None = None
    layer: int = -1
    rotation: int = 0b100  # packed; this one turns nothing
    translation: tuple[int, ...] = (0, 0, 0)
    is_animated: bool = False


def default_palette() -> NDArray[np.uint8]:
    """Return MagicaVoxel's colours: a 6×6×6 cube without black, then red, green, blue and grey."""
    cube = list(product(range(15, -1, -3), repeat=3))[:-1]
    steps = [step for step in range(15, 0, -1) if step % 3]
    hues = [*np.eye(3, dtype=int), np.ones(3, int)]
    digits = np.array([*cube, *(hue * step for hue in hues for step in steps)])
    return np.asarray(digits * 0x11, np.uint8)


@dataclass
class VoxScene:
    models: list[VoxModel] = field(default_factory=list)
    nodes: dict[int, SceneNode] = field(default_factory=dict)
    hidden_layers: set[int] = field(default_factory=set)
    palette: NDArray[np.uint8] = field(default_factory=default_palette)  # RGB for index 1 to 255
    # The colour index in each place of the editor's palette, which the user may have reordered.
    shown: NDArray[np.uint8] = field(default_factory=lambda: np.arange(1, 256, dtype=np.uint8))


def damaged(cause: str) -> InputError:
    return InputError(f"it is a damaged .vox file: {cause}")


class _Cursor:
    """Reads values from bytes, and never past their end."""

    def __init__(self, data: memoryview, records: Iterator[int]) -> None:
        self.data, self._records = data, records

    def take(self, length: int) -> memoryview:
        if not 0 <= length <= len(self.data):
            raise damaged("it is cut short, or a length in it is wrong")
        taken, self.data = self.data[:length], self.data[length:]
        return taken

    def ints(self, length: int) -> tuple[int, ...]:
        data = self.take(4 * length)
        return struct.unpack(f"<{length}i", data)

    def number(self) -> int:
        return self.ints(1)[0]

    def attributes(self) -> Attributes:
        self._count_record()
        return {self._string(): self._string() for _ in range(self.number())}

    def chunk(self) -> tuple[bytes, "_Cursor", "_Cursor"]:
        """Return the next chunk's name, content and children."""
        self._count_record()
        name = bytes(self.take(4))
        content, children = (_Cursor(self.take(size), self._records) for size in self.ints(2))
        return name, content, children

    def _string(self) -> bytes:
        self._count_record()
        return bytes(self.take(self.number()))

    def _count_record(self) -> None:
        require_within(next(self._records), MAX_RECORDS, "chunks and attributes", ADVICE)


def parse_scene(data: bytes) -> VoxScene:
    """Parse a file's bytes. Materials, cameras and unknown chunks are skipped."""
    if not SIGNATURE.match(data):
        raise InputError("it is not a MagicaVoxel file" if data else "it is empty")
    file = _Cursor(memoryview(data)[4:], count(1))
    if (version := file.number()) not in VERSIONS:
        raise InputError(f"it has .vox version {version}; voxelife reads 150 and 200")
    name, _, chunks = file.chunk()
    if name != b"MAIN":
        raise damaged("it has no MAIN chunk")
    scene, size = VoxScene(), None
    while chunks.data:
        name, content, _ = chunks.chunk()
        match name:
            case b"SIZE":
                size = content.ints(3)
            case b"XYZI":
                scene.models.append(_model(size, content))
                size = None
            case b"RGBA":
                scene.palette = np.asarray(content.take(4 * 255)).reshape(-1, 4)[:, :3]
            case b"IMAP":
                scene.shown = np.asarray(content.take(256))
            case b"nTRN" | b"nGRP" | b"nSHP":
                number = content.number()
                scene.nodes[number] = _node(name, content)
            case b"LAYR":
                number = content.number()
                if _is_hidden(content.attributes()):
                    scene.hidden_layers.add(number)
    return scene


def _model(size: tuple[int, ...] | None, content: _Cursor) -> VoxModel:
    if size is None:
        raise damaged("a model has no size")
    voxels = np.asarray(content.take(4 * content.number())).reshape(-1, 4)
    if len(voxels) and any(int(voxels[:, axis].max()) >= size[axis] for axis in range(3)):
        raise damaged("a voxel lies outside its model")
    return VoxModel(size, voxels)


def _node(name: bytes, content: _Cursor) -> SceneNode:
    node = SceneNode(_is_hidden(content.attributes()))
    if name == b"nGRP":
        require_within(length := content.number(), MAX_RECORDS, "objects in a group", ADVICE)
        return node._replace(children=content.ints(length))
    if name == b"nSHP":
        models = [(content.number(), content.attributes()) for _ in range(content.number())]
        model, _ = min(models, key=lambda pair: _frame_number(pair[1]), default=(None, None))
        return node._replace(model=model, is_animated=len(models) > 1)
    child, _, layer, length = content.ints(4)
    frames = [content.attributes() for _ in range(length)]
    first: Attributes = min(frames, key=_frame_number, default={})
    return node._replace(
        children=(child,),
        layer=layer,
        rotation=_numbers(first, b"_r", (node.rotation,))[0],
        translation=_numbers(first, b"_t", node.translation),
        is_animated=length > 1,
    )


def _is_hidden(attributes: Attributes) -> bool:
    return attributes.get(b"_hidden") == b"1"


def _frame_number(attributes: Attributes) -> int:
    return _numbers(attributes, b"_f", (0,))[0]


def _numbers(attributes: Attributes, key: bytes, default: tuple[int, ...]) -> tuple[int, ...]:
    """Return the whole numbers in an attribute, which must have as many as `default`."""
    if key not in attributes:
        return default
    words = attributes[key].split(maxsplit=len(default))
    if len(words) != len(default) or not all(re.fullmatch(rb"-?\d{1,10}", w) for w in words):
        raise damaged("a position, rotation or frame is not given in whole numbers")
    return tuple(map(int, words))
