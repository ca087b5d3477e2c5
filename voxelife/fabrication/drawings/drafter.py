"""Draws one view of a model, whole or cut, as layers with their pens and fills."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import shapely
from manifold3d import CrossSection, Manifold, OpType

from voxelife.core.limits import require_within
from voxelife.fabrication.drawings.hidden_lines import (
    CURVED,
    FLAT_FACED,
    NO_CREASE,
    PLATES,
    SMOOTH,
    TUBES,
    Body,
    Crease,
    Seen,
    length_of,
    outlines,
    regions_of,
    seen,
)
from voxelife.geometry.meshes.slicing import solid_of
from voxelife_exporters.formats.sheet_layout import move_layer
from voxelife_exporters.model import MILLIMETRES, Model, ModelLayer
from voxelife_exporters.model.curves import Curves
from voxelife_exporters.model.drawing import (
    BLACK,
    BOLD,
    FINE,
    HEAVY,
    LIGHT,
    MEDIUM,
    DrawingLayer,
    Line,
    Sheet,
)
from voxelife_exporters.model.mesh import joined
from voxelife_exporters.runtime.progress import track

MAX_DRAWN = 15_000_000  # triangles
TRIAL_CUTS = 24
SHORTEST_DASHED = 5  # mm
GREY, TONE, WHITE = (70, 70, 70), (165, 165, 165), (255, 255, 255)
PENS = (HEAVY, MEDIUM), (BOLD, LIGHT), (BOLD, FINE)  # for the profile and the contours
MOST_INK = 0.08  # the share of a view that its contours may cover, before a finer pen is taken

Solids = list[tuple[ModelLayer, Manifold]]


def require_drawable(model: Model) -> None:
    advice = "lower form.detail, or use fewer cells"
    require_within(model.triangles, MAX_DRAWN, "triangles to draw or slice", advice)


def solids_of(model: Model) -> Solids:
    require_drawable(model)
    meshes = [(layer, joined(list(layer.meshes()))) for layer in model.visible]
    return [(x, solid_of(mesh.vertices, mesh.faces, f"the layer {x.name}")) for x, mesh in meshes]


class Drafter:
    """Draws a model at one scale. The work is done in mm on paper, and returned in model units."""

    def __init__(self, model: Model, scale: float) -> None:
        require_drawable(model)
        self.model, self.scale, self.box = model, scale, model.bounds()
        self.zoom = MILLIMETRES[model.units] / scale

    @cached_property
    def solids(self) -> Solids:
        return solids_of(self.model)

    @cached_property
    def exposed(self) -> Solids:
        """The solids, with floors cut back to the growth, so that a line marks where they meet."""
        rest = [solid for layer, solid in self.solids if not self._is_floors(layer)]
        return [
            (x, Manifold.batch_boolean([solid, *rest], OpType.Subtract))
            if self._is_floors(x)
            else (x, solid)
            for x, solid in self.solids
        ]

    def whole(self, name: str, axes: Line) -> Sheet:
        if self.model.triangles:
            view = seen(self._bodies(axes))
            room = MOST_INK * sum(shapely.Polygon(x[0], x[1:]).area for x in view.silhouette)
            length = sum(map(length_of, view.contours))
            pens = next((pair for pair in PENS if pair[1] * length <= room), PENS[-1])
            backing, *strokes = _linework(view, *pens)
            has_tone = any(layer.is_perforated for layer in self.model.layers)
            tone = [DrawingLayer("plate", TONE, regions=view.silhouette)] * has_tone
            return self._sheet(name, [backing, *tone, *strokes])
        matrix = self._matrix(axes)[:2]
        lines = [
            curves.vertices[line] @ matrix[:, :3].T + matrix[:, 3]
            for layer in self.model.layers
            if isinstance(curves := layer.content, Curves)
            for line in curves.polylines()
        ]
        return self._sheet(name, [DrawingLayer("contours", BLACK, lines, weight=MEDIUM)])

    def cuts(self, axes: Line, depths: Sequence[tuple[str, float]]) -> Iterator[Sheet]:
        """Yield a sheet for each name and distance towards the viewer at which to cut."""
        if not depths:
            return
        around = shapely.MultiLineString(outlines(self._bodies(axes)))
        solids, exposed = (
            [(layer, solid.transform(self._matrix(axes))) for layer, solid in some]
            for some in (self.solids, self.exposed)
        )
        for name, depth in track(depths, "Drawing", len(depths)):
            *fills, cut = _cut(solids, depth * self.zoom, self.zoom)
            behind = [
                self._body(layer, solid.trim_by_plane((0, 0, -1), -depth * self.zoom))
                for layer, solid in exposed
            ]
            view = seen(behind, cut.lines)
            left = shapely.buffer(
                [shapely.Polygon(x[0]) for x in view.silhouette], 0.3, quad_segs=2
            )
            gone = shapely.get_parts(
                shapely.line_merge(shapely.difference(around, shapely.union_all(left)))
            )
            lines = [
                shapely.get_coordinates(line) for line in gone if line.length > SHORTEST_DASHED
            ]
            removed = DrawingLayer("cut_away", GREY, lines, weight=FINE, is_dashed=True)
            yield self._sheet(name, [*_linework(view, MEDIUM, LIGHT), removed, *fills, cut])

    def depth_range(self, axes: Line) -> Line:
        """Return the model's least and greatest distance towards the viewer."""
        depths = [mesh.vertices @ axes[2] for mesh in self.model.meshes() if len(mesh.faces)]
        return np.array([min(map(np.min, depths)), max(map(np.max, depths))])

    def middle(self, axes: Line) -> float:
        """Return the depth of the default cut: the middle, or through the nearest rooms."""
        middle = float(self.depth_range(axes).mean())
        meshes = [mesh for layer in self.model.layers if layer.walls for mesh in layer.meshes()]
        if not meshes:
            return middle
        corners = np.unique(joined(meshes).vertices @ axes[2])
        gaps = np.argsort(-np.diff(corners), kind="stable")[:TRIAL_CUTS]
        places = (corners[gaps] + corners[gaps + 1]) / 2
        to_view = np.column_stack([axes, np.zeros(3)])
        rooms = [solid.transform(to_view) for layer, solid in self.solids if layer.walls]
        areas = np.array([sum(solid.slice(at).area() for solid in rooms) for at in places])
        places = places[areas >= 0.4 * areas.max()]
        return float(places[np.abs(places - middle).argmin()])

    def _matrix(self, axes: Line) -> Line:
        """Return the map to paper. All views but plans are centred, so that they line up."""
        shift = 0 if np.array_equal(axes, np.eye(3)) else -axes[0] @ self.box.mean(axis=0)
        return np.asarray(np.column_stack([axes, [shift, 0, 0]]) * self.zoom)

    def _bodies(self, axes: Line) -> list[Body]:
        matrix, bodies = self._matrix(axes), []
        for number, layer in enumerate(self.model.visible):
            if self._is_floors(layer):
                bodies.append(self._body(layer, self.exposed[number][1].transform(matrix)))
                continue
            mesh = joined(list(layer.meshes()))
            vertices = mesh.vertices @ matrix[:, :3].T + matrix[:, 3]
            if mesh.has_quads:  # a control cage, which is read by its edges
                edges = np.stack([mesh.polygons, np.roll(mesh.polygons, 1, axis=1)], axis=2)
                net = edges[edges[..., 0] < edges[..., 1]]
                bodies.append(Body(vertices, mesh.faces, NO_CREASE, net))
            else:
                bodies.append(Body(vertices, mesh.faces, self._crease(layer)))
        return bodies

    def _body(self, layer: ModelLayer, solid: Manifold) -> Body:
        mesh = solid.to_mesh64()
        vertices, faces = np.array(mesh.vert_properties), np.array(mesh.tri_verts, np.int32)
        return Body(vertices, faces, self._crease(layer))

    def _is_floors(self, layer: ModelLayer) -> bool:
        return bool(self.model.levels) and layer.name == "floors"

    def _crease(self, layer: ModelLayer) -> Crease:
        if self._is_floors(layer):
            return PLATES
        if any(isinstance(other.content, Curves) for other in self.model.layers):
            return TUBES  # around those centre lines
        mesh = next(layer.meshes())
        return CURVED if mesh.is_curved else FLAT_FACED if mesh.faceted else SMOOTH

    def _sheet(self, name: str, layers: list[DrawingLayer]) -> Sheet:
        return Sheet(name, [move_layer(layer, np.zeros(2), 1 / self.zoom) for layer in layers])


def _linework(view: Seen, profile: float, contours: float) -> list[DrawingLayer]:
    return [
        DrawingLayer("silhouette", WHITE, regions=view.silhouette, is_backing=True),
        DrawingLayer("creases", GREY, view.creases, weight=FINE),
        DrawingLayer("contours", BLACK, view.contours, weight=contours),
        DrawingLayer("profile", BLACK, view.profile, weight=profile),
    ]


def _cut(solids: Solids, depth: float, zoom: float) -> list[DrawingLayer]:
    """Return the filled cut of each layer, and then the outline of all that is solid in them."""
    layers, areas = [], []
    for layer, solid in solids:
        if layer.is_planting:
            continue
        area, name = solid.slice(depth), layer.name
        if layer.walls:
            (rooms, area), name = _hollowed(area, layer.walls * zoom), "walls"
            red, green, blue = (255 - (255 - value) // 3 for value in layer.colour)
            layers.append(DrawingLayer(layer.name, (red, green, blue), regions=regions_of(rooms)))
        layers.append(DrawingLayer(name, BLACK, regions=regions_of(area)))
        areas.append(area)
    whole = regions_of(CrossSection.batch_boolean(areas, OpType.Add))
    rings = [ring for region in whole for ring in region]
    return [*layers, DrawingLayer("cut", BLACK, rings, weight=MEDIUM)]


def _hollowed(rooms: CrossSection, wall: float) -> tuple[CrossSection, CrossSection]:
    """Split the upright cut of solid rooms into their insides and the walls at both sides."""
    insides = []
    for room in rooms.decompose():
        left, bottom, right, top = room.bounds()
        if (width := right - left - 2 * wall) > 0:
            insides.append(
                CrossSection.square((width, top - bottom)).translate((left + wall, bottom))
            )
    inside = CrossSection.batch_boolean(insides, OpType.Add)
    return rooms ^ inside, rooms - inside
