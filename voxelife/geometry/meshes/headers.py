"""Find the units and the origin that a mesh file states."""

import json
import re
from pathlib import Path
from typing import NamedTuple, Self
from zipfile import ZipFile

from voxelife.core.limits import MAX_MESH_BYTES, require_within
from voxelife.core.units import UNITS, FileUnits
from voxelife_exporters.model import MILLIMETRES, Units

HEAD = 4096  # bytes at the start of a file
UNIT = f"({'|'.join(MILLIMETRES)})"
NUMBER = r"(-?[0-9]{1,15}(?:\.[0-9]+)?)"
# STL, OBJ and PLY have no field for units, so voxelife writes them in a comment.
COMMENT = rf"voxelife(?: model)?\W+[Uu]nits: {UNIT}\b"
ORIGIN = rf"relative to {NUMBER} {NUMBER} {NUMBER}"
MILLIMETRES_IN_3MF = {
    "micron": 0.001,
    "millimeter": 1,
    "centimeter": 10,
    "inch": 25.4,
    "foot": 304.8,
    "meter": 1000,
}


class Header(NamedTuple):
    """The units and the origin of a mesh file."""

    units: Units | None = None
    scale: float = 1  # from the coordinates in the file to `units`
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)  # in `units`
    objects: tuple[tuple[str, int], ...] = ()  # each one's label and triangle count, in order

    @classmethod
    def with_unit(cls, millimetres: float) -> Self:
        """Return the header for a unit of this length. Units that recipes lack become mm."""
        for units, length in MILLIMETRES.items():
            if abs(millimetres / length - 1) < 1e-9:
                return cls(units)
        return cls("mm", millimetres)

    def overridden(self, file_units: FileUnits | None) -> Self:
        """Return the header that the file would have if it declared `file_units`."""
        if file_units is None:
            return self
        header = self.with_unit(UNITS[file_units][0])
        x, y, z = (place * header.scale / self.scale for place in self.origin)
        return header._replace(origin=(x, y, z), objects=self.objects)


def header_of(path: Path) -> Header:
    match path.suffix.lower():
        case ".glb":
            return _of_glb(path)
        case ".3mf":
            return _of_3mf(path)
    with path.open("rb") as file:
        head = _ascii(file.read(HEAD))
    stated = re.search(COMMENT, head)
    units = next((units for units in MILLIMETRES if stated and stated[1] == units), None)
    return Header(units, origin=_origin_in(head)) if units else Header()


def _of_glb(path: Path) -> Header:
    """Read a GLB header. glTF is in metres, but voxelife's own files return to their units."""
    with path.open("rb") as file:
        length = int.from_bytes(file.read(20)[12:16], "little")
        text = file.read(min(length, path.stat().st_size))
    try:
        asset = json.loads(text)["asset"]
        if asset["generator"] != "voxelife":
            return Header("m")
        units, (x, y, z) = asset["extras"]["units"], map(float, asset["extras"]["origin"])
        return Header(units, 1000 / MILLIMETRES[units], (x, y, z))
    except (ValueError, KeyError, TypeError):  # damage is reported when the triangles are read
        return Header("m")


def _of_3mf(path: Path) -> Header:
    with ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        require_within(unpacked, MAX_MESH_BYTES, "bytes when unpacked", "use a coarser mesh")
        # Any further models lie in folders below the main one.
        models = sorted(archive.namelist(), key=lambda name: name.count("/"))
        main = next((name for name in models if name.lower().endswith(".model")), None)
        if main is None:
            raise ValueError("it holds no model")
        with archive.open(main) as member:
            head = _ascii(member.read(HEAD))
    stated = re.search(r"""<(?:\w+:)?model\s[^>]*?\bunit\s*=\s*["'](\w+)""", head)
    unit = stated[1] if stated else "millimeter"
    if unit not in MILLIMETRES_IN_3MF:
        raise ValueError(f"its unit, {unit}, is not one of: {', '.join(MILLIMETRES_IN_3MF)}")
    header = Header.with_unit(MILLIMETRES_IN_3MF[unit])
    return header._replace(origin=_origin_in(head)) if "urn:voxelife" in head else header


def _ascii(head: bytes) -> str:
    """Return the ASCII characters in bytes that may be binary, UTF-8 or UTF-16."""
    return head.replace(b"\0", b"").decode("ascii", "ignore")


def _origin_in(head: str) -> tuple[float, float, float]:
    found = re.search(ORIGIN, head)
    x, y, z = map(float, found.groups()) if found else (0.0, 0.0, 0.0)
    return x, y, z
