"""Group, describe, name and zip the files that a design can export."""

import re
from collections.abc import Callable, Iterator, Mapping
from io import BytesIO
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from warnings import catch_warnings
from zipfile import ZIP_DEFLATED, ZipFile

from voxelife.apps.studio.verdicts.solids import is_in_parts, is_printed
from voxelife.core.errors import InputError
from voxelife.core.notes import NoteWarning
from voxelife.core.path_sandbox import confined_to
from voxelife.core.schema import value_at
from voxelife.pipeline.design import Design
from voxelife_exporters.runtime.progress import track
from voxelife_exporters.runtime.staging import FormatError

LONGEST_NAME = 60

# For a suffix, a word before a suffix, or both: what the file is, and what it holds.
DESCRIPTIONS = {
    ".3dm": ("Rhino model", "In layers, with its units and recipe"),
    ".obj": ("Mesh for any modeller", "Zipped with its materials"),
    ".glb": ("Model for Blender or the web", "In colour"),
    ".ply": ("Mesh with colours", "A colour at each vertex"),
    ".stl": ("The solid", "Opens in any slicer"),
    ".3mf": ("The solid, in colour", "With its units"),
    ".vox": ("Cells for MagicaVoxel", "In colour"),
    ".npz": ("Cells for NumPy", "As arrays"),
    ".toml": ("Recipe", "Builds this design again"),
    ".ifc": ("BIM model", "For Revit, Archicad or an engineer"),
    ".html": ("Report", "One page to read or print"),
    ".png": ("Picture", "Shaded, with shadows"),
    "growth": ("Growth animation", "The form as it grows"),
    "turn": ("Turntable animation", "The form from all sides"),
    ".gif": ("Animation of the moves", "Dwellings as they change places"),
    "axon": ("Axonometric", "A line drawing from above"),
    "elevation": ("Elevation", "A line drawing from the front"),
    "plans": ("Plans", "Level cuts, to scale"),
    "sections": ("Sections", "Upright cuts, to scale"),
    "lines": ("Centre lines", "To give your own profiles"),
    "sheets": ("Cut file", "Closed outlines at full size"),
    "panels": ("Panels to cut", "Numbered, and laid flat at full size"),
    "panels.csv": ("List of panels", "The size, mass and forming of each"),
    "vetoes": ("Vetoes", "Where the limits overruled the rule"),
    "parts": ("Parts with pegs", "Each fits the bed"),
    "trouble": ("Trouble spots", "Overhangs and thin places, from below"),
    "connectors": ("Hubs", "Laid out on the bed, with their marks"),
    "connectors.csv": ("List of hubs", "Each type, and where it is printed"),
    "cuts": ("Cut list", "Each length of bar, and how many"),
    "nesting": ("Sawing plan", "Which bars come from each stock length"),
    "sockets": ("Sockets", "Which bar goes into each"),
    "cells": ("Cells", "The place and age of each"),
    "bars": ("Bars", "The ends and length of each"),
    "nodes": ("Nodes", "The place of each"),
    "forces": ("Forces", "Tension and compression in each bar"),
    "joints": ("Joints", "The angles and movement at each"),
    "reactions": ("Reactions", "The load on each support"),
    "crossings": ("Crossings", "Bars that pass through each other"),
    "utilisation": ("Utilisation", "Bars coloured by how hard they work"),
    "stress": ("Stress", "Bars coloured by their stress"),
    "buckling": ("Buckling", "Bars coloured by their risk"),
    "deflection": ("Deflection", "Bars coloured by how far they move"),
    "faults": ("Faults", "Loose nodes, crossings and tight joints"),
    "modules": ("Modules", "The place and turn of each"),
    "counts": ("Counts", "How many of each module"),
    "paths": ("Paths", "The points of each line"),
    "flats": ("Schedule of flats", "The floor, type and area of each"),
    "types": ("Flat types", "How many of each"),
    "areas": ("Areas", "Floor by floor"),
    "floors": ("Floors", "The height and area of each"),
    "limits": ("Limits", "Each limit of the brief, with its value"),
    "slots": ("Slots", "Which are taken, and which vacant"),
    "sun": ("Sun", "The hours that each flat gets"),
}


class ExportGroup(NamedTuple):
    title: str
    icon: str
    endings: str  # the files that serve it, if the design can give them

    @property
    def word(self) -> str:
        return self.title.split()[-1].lower()


RHINO = ExportGroup("For Rhino", "deployed_code", ".3dm .obj .lines.dxf .ifc")
PRINTER = ExportGroup(
    "For a printer", "print", ".connectors.stl .connectors.3mf .parts.stl .stl .3mf .trouble.png"
)
CUTTER = ExportGroup(
    "For a cutter",
    "content_cut",
    ".panels.dxf .panels.svg .panels.csv .sheets.dxf .sheets.svg .cuts.csv .nesting.csv",
)
BOARD = ExportGroup(
    "For a board", "image", ".png .axon.svg .elevation.svg .plans.svg .sections.svg .html"
)
EXPORT_GROUPS = (RHINO, PRINTER, CUTTER, BOARD)
AS_RECIPES = ExportGroup("As recipes", "description", ".toml")


def endings_for(group: ExportGroup, design: Design) -> list[str]:
    """Return the endings of the design's files that serve `group`, the most useful first."""
    unwanted = set() if is_in_parts(design) else {".parts.stl"}
    if design.recipe.is_kit:  # only its hubs are printed
        unwanted = {".parts.stl", ".stl", ".3mf", ".trouble.png"}
    if design.truss:  # its bars are sawn, and its slices would be tiny loose pieces
        unwanted |= {".sheets.dxf", ".sheets.svg"}
    if design.recipe.form.is_plate:
        unwanted |= {".plans.svg", ".sections.svg"}
    possible = set(design.endings) - unwanted
    return [ending for ending in group.endings.split() if ending in possible]


def described(ending: str, design: Design) -> tuple[str, str]:
    """Return what a file is, and what it holds."""
    word = ending[1:].rpartition(".")[0]
    if word == "sheets" and not design.recipe.form.is_plate:
        return "Laser sheets", "Numbered slices to cut and stack"
    if ending in (".stl", ".3mf") and (scale := design.recipe.print.scale):
        return DESCRIPTIONS[ending][0], f"A model at 1:{scale:g}, in millimetres"
    if ending in (".stl", ".3mf") and not is_printed(design):
        return DESCRIPTIONS[ending][0], "At full size; scale it in your slicer"
    if ending == ".html" and design.recipe.is_kit:
        return "Assembly guide", "Step by step, to read or print"
    found = DESCRIPTIONS.get(ending[1:]) if word else None
    return found or DESCRIPTIONS.get(word or ending, ((word or ending[1:]).capitalize(), ""))


def safe_name(text: str) -> str:
    """Return `text` as a name that any system allows. Dots go, since they select a view."""
    name = re.sub(r"[\W_]+", "-", text).strip("-")[:LONGEST_NAME].strip("-")
    is_reserved = re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", name, re.IGNORECASE)  # on Windows
    return f"{name}-design" if is_reserved else name


def default_name(design: Design) -> str:
    """Name a design by its source, form and height, as in `glider-truss-2m`."""
    recipe, name = design.recipe, design.model.name
    if design.scheme:
        return f"{recipe.engine.kind}-{design.report.layers}-floors"
    rule = value_at(recipe, "engine.rule")
    rule = f"rule {rule}" if isinstance(rule, int) else rule if isinstance(rule, str) else ""
    own = "" if name == recipe.engine.kind else name
    source = value_at(recipe, "engine.look") or own or rule.replace("/", "") or name
    form = "kit" if recipe.is_kit else recipe.form.kind
    is_plain = recipe.placement.kind == "column" and form != "smooth"
    height, units = design.report.size[2], recipe.units
    size = f"{height:.0f}{units}" if height >= 1 else ""
    words = [source[:30], form * (form != "smooth"), recipe.placement.kind * (not is_plain), size]
    return safe_name(" ".join(words).lower())


def export_file(design: Design, ending: str, name: str = "") -> tuple[str, bytes]:
    """Return the export's file name and content. Several files are put in one zip."""
    name = safe_name(name) or default_name(design)
    files = _files_of(design, name + ending)
    return next(iter(files.items())) if len(files) == 1 else (f"{name}{ending}.zip", _zip(files))


class Download(NamedTuple):
    content: bytes | None  # a zip, unless there is nothing to put in it
    problems: list[str]


def export_bundle(designs: Mapping[str, Callable[[], Design]], group: ExportGroup) -> Download:
    """Zip the files of these named designs. One that cannot be made does not stop the others."""
    files, problems = dict[str, bytes](), []
    for name, make in track(designs.items(), "Exporting", len(designs)):
        try:
            design = make()
        except InputError as error:
            problems.append(f"{name} is left out: {error}")
            continue
        if not (endings := endings_for(group, design)):
            problems.append(f"{name} has no files {group.title.lower()}")
        for ending in track(endings, "Writing", len(endings)):
            try:
                files |= _files_of(design, name + ending)
            except (InputError, FormatError) as error:
                problems.append(f"{name}{ending} is left out: {error}")
    if files and problems:
        files["left-out.txt"] = "\n".join(problems).encode()
    return Download(_zip(files) if files else None, problems)


def numbered(name: str) -> Iterator[str]:
    """Yield `name`, and then numbered ones to try if it is taken."""
    return (f"{name}-{number}" if number > 1 else name for number in count(1))


def _files_of(design: Design, name: str) -> dict[str, bytes]:
    quietly = catch_warnings(action="ignore", category=NoteWarning)  # the page shows them
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, confined_to(None), quietly:
        return {file.name: file.read_bytes() for file in design.save(Path(scratch, name))}


def _zip(files: Mapping[str, bytes]) -> bytes:
    with ZipFile(zipped := BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return zipped.getvalue()
