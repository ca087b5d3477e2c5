"""A model that marks a print's trouble spots, seen from a little below."""

from dataclasses import replace

import numpy as np

from voxelife.core.wording import counted
from voxelife.fabrication.printability import PrintReport
from voxelife_exporters.model import RGB, Model, ModelLayer, View
from voxelife_exporters.model.mesh import Mesh

SOUND, UNSTEADY = (228, 224, 216), (240, 200, 110)
OVERHANG, START, NECK = (220, 60, 45), (130, 60, 190), (20, 130, 220)
MAX_MARKS = 500
FROM_BELOW = -14  # degrees


def trouble_model(mesh: Mesh, report: PrintReport, view: View) -> Model:
    trouble, steep = report.trouble, report.trouble.overhanging
    colours = np.where(trouble.unsteady[:, None], UNSTEADY, SOUND).astype(np.uint8)
    layers = [
        ModelLayer("solid", SOUND, Mesh(mesh.vertices, mesh.faces[~steep], colours, True)),
        ModelLayer("overhangs", OVERHANG, Mesh(mesh.vertices, mesh.faces[steep], None, True)),
    ]
    marks = [(START, (x, y, z)) for x, y, z in trouble.starts[:MAX_MARKS].tolist()]
    key: list[tuple[RGB | None, str]] = [
        (OVERHANG, f"Overhang past {report.overhang:g}°: {report.overhang_share:.2%}"),
        (START, f"{counted(report.mid_air_starts, 'start')} in mid-air"),
    ]
    if neck := trouble.neck:
        marks.append((NECK, neck.at))
        key.append((NECK, f"Thinnest neck: {neck.described(report.units)}"))
    if not report.stands:
        key.append((UNSTEADY, "Pieces that would not stand"))
    if not report.fits_bed:
        key.append((None, "Too large for the bed"))
    return Model(
        tuple(layer for layer in layers if layer.triangles),
        report.units,
        view=replace(view, elevation=FROM_BELOW),
        marks=tuple(marks),
        key=tuple(key),
    )
