"""The shape of a kit once it is assembled: a hub at each node, and the cut bars between them."""

from dataclasses import replace

import numpy as np
from manifold3d import CrossSection
from numpy.typing import NDArray

from voxelife.core.notes import note
from voxelife.core.truss import Truss
from voxelife.core.wording import counted, lengths
from voxelife.fabrication.kit.attachment import KitAttachment
from voxelife.fabrication.kit.hubs import frame_along
from voxelife.fabrication.kit.kit import Kit
from voxelife.fabrication.kit.plates import HUB_COLOUR
from voxelife.fabrication.printer import Printer
from voxelife.forms.shape import Form, FormContext, Shape
from voxelife.forms.structure.attachment import TrussAttachment
from voxelife.geometry.meshes.booleans import as_mesh
from voxelife_exporters.model import ModelLayer
from voxelife_exporters.model.instances import Instances
from voxelife_exporters.model.mesh import Mesh, joined

SIDES = 16
HAIR = 0.004  # of a bar's radius; it is drawn so much short at each end, to stay a separate solid


def kit_shape(form: Form, context: FormContext, printer: Printer) -> Shape:
    """Return the shape of a truss form with hubs. Its `fused_form` is the truss in one piece."""
    printer.in_millimetres(context.units)  # refuses a bed in millimetres in a recipe in metres
    lines = form.replace(solid=False).shape(context)
    (frame,) = (one for one in lines.attachments if isinstance(one, TrussAttachment))
    kit = Kit.of(frame.truss, frame.structure, printer.bed, context.units)
    truss, frame = kit.truss, replace(frame, truss=kit.truss)
    if (dropped := int(lines.facts["bars_untangled"])) and not frame.structure.untangle:
        note(f"the kit leaves out {counted(dropped, 'bar')} that would cross others or crowd a hub")
    if kit.bed != printer.bed_in(kit.units):
        note(
            f"the largest hubs need a bed of {lengths(kit.bed, kit.units)}; set print.bed to yours"
        )
    attachments = frame, KitAttachment(kit, frame, context.transform.cell[2])
    shape = replace(lines, tables=truss.tables(), attachments=attachments)
    if not getattr(form, "solid", True):
        return shape
    painter = context.painter
    layers = [ModelLayer("bars", painter.overall, _bars(truss, painter.of_cells()))]
    for kind in kit.types:
        places = np.dstack([kind.rotations, truss.nodes[kind.nodes]])
        copies = Instances(kit.meshes[kind.hub.mark], places)
        layers.append(ModelLayer(kind.hub.mark, HUB_COLOUR, copies))
    return replace(shape, layers=(*layers, *lines.layers), fused_form=form)


def _bars(truss: Truss, node_colours: NDArray[np.uint8] | None) -> Mesh:
    """Return each bar as a closed rod or tube, from the bottom of one socket to the other."""
    assert truss.joints
    hairs = HAIR * truss.radii
    starts = truss.joints.setbacks[:, 0] + hairs
    origins = truss.nodes[truss.bars[:, 0]] + starts[:, None] * truss.directions
    sizes = np.column_stack([truss.radii, truss.radii, truss.cut_lengths - 2 * hairs])
    frames = np.array([frame_along(way) for way in truss.directions]) * sizes[:, None]
    places = np.dstack([frames, origins])
    bores = 0 * hairs if truss.walls is None else (1 - truss.walls / truss.radii).round(6)
    colours = None if node_colours is None else node_colours[truss.bars].mean(axis=1)
    meshes: list[Mesh] = []
    for bore in np.unique(bores):
        section, which = CrossSection.circle(1, SIDES), bores == bore
        section = section - CrossSection.circle(bore, SIDES) if bore > 0 else section
        own = None if colours is None else colours[which].astype(np.uint8)
        meshes += Instances(as_mesh(section.extrude(1)), places[which], own).meshes()
    return replace(joined(meshes), is_curved=True)
