"""The suffix table: a new format is one file, and one line here."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from voxelife_exporters.runtime.staging import FormatError

if TYPE_CHECKING:
    from voxelife_exporters.model import Model

Writer = Callable[["Model", Path], None]


def _lazy_writer(name: str) -> Writer:
    """Return a writer that imports `module:name` when it is called, which keeps startup fast."""

    def write(model: "Model", path: Path) -> None:
        if reason := refusal(path.suffix.lower(), model):
            raise FormatError(reason)
        resolve_name(f"{__name__}.{name}")(model, path)

    return write


def refusal(suffix: str, model: "Model") -> str:
    """Return why a format cannot hold `model`, or "" if it can."""
    match suffix:
        case ".stl" | ".3mf" if not model.triangles:
            name = suffix[1:].upper()
            return f"{name} holds only solids, and this model is made of lines; use .3dm or .obj"
        case ".ifc" if not (model.storeys or model.members):
            return "IFC holds storeys or members, which only housing and commons, or a truss, have"
        case ".html" if not model.page:
            return "only housing, commons and kits (structure.connectors) have a report page"
    return ""


WRITERS: dict[str, Writer] = {
    ".stl": _lazy_writer("stl:write_stl"),
    ".obj": _lazy_writer("obj:write_obj"),
    ".3dm": _lazy_writer("rhino:write_3dm"),
    ".glb": _lazy_writer("glb:write_glb"),
    ".ply": _lazy_writer("ply:write_ply"),
    ".3mf": _lazy_writer("three_mf:write_3mf"),
    ".vox": _lazy_writer("vox:write_vox"),
    ".dxf": _lazy_writer("dxf:write_dxf"),
    ".svg": _lazy_writer("svg:write_svg"),
    ".png": _lazy_writer("png:write_png"),
    ".csv": _lazy_writer("table:write_csv"),
    ".ifc": _lazy_writer("ifc:write_ifc"),
    ".html": _lazy_writer("html:write_html"),
    ".gif": _lazy_writer("gif:write_gif"),
}
HOLD_NO_RECIPE = ".stl", ".ply", ".vox", ".dxf", ".csv", ".gif"  # so none is made for them
