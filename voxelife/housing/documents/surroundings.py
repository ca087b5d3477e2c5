"""The plot and the neighbours that pictures of a scheme show."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxelife.core.colour import rgb
from voxelife.geometry.meshes.booleans import as_mesh
from voxelife.housing.building.parts import prism
from voxelife.housing.documents.site_plan import SitePlan
from voxelife.housing.site.scheme import Scheme
from voxelife_exporters.model import Surroundings
from voxelife_exporters.model.mesh import joined

NEAR = 0.5  # of the site's size: neighbours that are farther off are left out of pictures
WIDEST = 3  # of the site's size: a wider piece of mesh, such as the ground, is shown only in part
LINE = 0.004  # of the site's size: the width of its outline
THICKNESS = 0.02  # of a storey: the plot's height above the ground around it


def surroundings(scheme: Scheme) -> Surroundings:
    """Return the plot with its outline, clear areas and streets, and the nearby neighbours."""
    site = SitePlan.of(scheme)
    box = np.reshape(site.land.bounds, (2, 2))
    inner = site.land.buffer(-LINE * np.ptp(box, axis=0).max(), join_style="mitre")
    regions = {
        "#6f6a60": site.land - inner,
        "#d5d9bf": inner - site.clear,
        "#8fb06c": inner & site.clear,
        "#b9bbbe": site.streets,
    }
    meshes = []
    for colour, region in regions.items():
        if region.area:
            mesh = as_mesh(prism(region, 0, THICKNESS * scheme.grid.storey))
            colours = np.full(mesh.vertices.shape, rgb(colour), np.uint8)
            meshes.append(replace(mesh, colours=colours))
    corners, buildings = np.empty((0, 3, 3), np.float32), np.empty(0, np.int32)
    if scheme.neighbours:
        corners, buildings = _nearby(scheme.neighbours.corners(), box)
        corners[..., 2] = corners[..., 2].clip(0)
    return Surroundings(joined(meshes), corners, buildings)


def _nearby(
    triangles: NDArray[np.float32], box: NDArray[np.float64]
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Return the triangles of the whole buildings near a site's box, and the building of each."""
    import trimesh
    from scipy import ndimage

    mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles))
    pieces = trimesh.graph.connected_component_labels(mesh.face_adjacency, len(triangles))
    plans, numbers = triangles[..., :2], np.arange(pieces.max() + 1)
    size = np.ptp(box, axis=0).max()
    low = np.transpose([ndimage.minimum(x, pieces, numbers) for x in plans.min(axis=1).T])[pieces]
    high = np.transpose([ndimage.maximum(x, pieces, numbers) for x in plans.max(axis=1).T])[pieces]
    is_wide = (high - low).max(axis=1) > WIDEST * size
    places = np.where(is_wide[:, None, None], plans, (low + high)[:, None] / 2)
    away = np.maximum(box[0] - places, places - box[1]).max(axis=(1, 2))
    is_near = away <= NEAR * size
    return triangles[is_near], pieces[is_near]
