"""Remove the shells of a marched surface that do not correspond to its cells.

Blending can leave a crumb (a small shell with no cell in it), or close the mouth of a hollow.
Crumbs are removed and such hollows are filled. A void that the cells enclose stays, as one void.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.connectivity import Keys, Labels, components, label_voids
from voxelife.core.stack import Stack
from voxelife.forms.isosurface.marching import CLEARANCE
from voxelife.forms.isosurface.weld import KEY_BITS, GridMesh, keyed_sites, site_keys
from voxelife.geometry.meshes.shells import label_shells, select_vertices
from voxelife_exporters.model.mesh import slabs

Gaps = NDArray[np.intp]  # stretches of a row, each named by the crossing that it starts at


@dataclass(frozen=True)
class Crossings:
    """Where the rows of samples pass through the surface, in reading order.

    Even crossings enter the solid and odd ones leave it.
    """

    keys: Keys  # of the last sample before each; see `site_keys`
    shells: Labels

    @classmethod
    def of(cls, points: NDArray[np.float32], axes: list[int], shells: Labels, detail: int) -> Self:
        keys, crossed = [], []
        for rows in slabs(len(points)):
            along = points[rows, axes[2]].astype(np.float64) * detail + CLEARANCE / 2
            on_row = np.flatnonzero(along - np.floor(along) > CLEARANCE)
            samples = points[rows].take(on_row, axis=0).astype(np.float64) * detail + CLEARANCE / 2
            keys.append(site_keys(*np.floor(samples).astype(np.int64).T[axes]))
            crossed.append(shells[rows].take(on_row))
        unsorted = np.concatenate(keys)
        order = np.argsort(unsorted, kind="stable")  # quick where they are in order already
        return cls(unsorted.take(order), np.concatenate(crossed).take(order))

    def gaps(self, *, solid: bool) -> Gaps:
        first, rows = 0 if solid else 1, self.keys >> KEY_BITS + 2
        return np.flatnonzero(rows[first:-1:2] == rows[first + 1 :: 2]) * 2 + first

    def joined_by(self, gaps: Gaps) -> Labels:
        """Label the shells, with equal labels for those that `gaps` connect."""
        one, other = self.shells.take(gaps), self.shells.take(gaps + 1)
        return components(int(self.shells.max()) + 1, one[apart := one != other], other[apart])

    def shells_before(self, samples: NDArray[np.int32]) -> Labels:
        """Return the last shell that each sample's row passes through before that sample."""
        return self.shells[np.searchsorted(self.keys, site_keys(*samples.T)) - 1]


def remove_stray_shells(surface: GridMesh, stack: Stack, detail: int) -> tuple[GridMesh, int]:
    """Return `surface` without crumbs and new voids, and its number of bodies. It is used up."""
    shells = label_shells(len(surface.points), surface.faces)
    if not shells.any():
        return surface, 1
    # Rows must have two ends, so a wrapped axis is put first.
    axes = [2, 0, 1] if stack.wrap_axis == 2 else [0, 1, 2]
    crossings = Crossings.of(surface.points, axes, shells, detail)
    stack = _transpose(stack, axes)
    firsts = np.full(int(shells.max()) + 1, len(crossings.keys))
    np.minimum.at(firsts, crossings.shells, np.arange(len(crossings.keys)))
    is_body = firsts % 2 == 0
    air = crossings.gaps(solid=False)
    air_space = crossings.joined_by(air)
    enclosed = np.isin(air_space, air_space[~is_body])
    hollow = air[enclosed[crossings.shells[air]]]
    voids = _true_voids(crossings, hollow, air_space, stack, detail)
    filled = enclosed & ~np.isin(air_space, voids)

    material = np.r_[crossings.gaps(solid=True), air[filled[crossings.shells[air]]]]
    body = crossings.joined_by(material)
    kept = ~filled & np.isin(body, body[crossings.shells_before(stack.cells * detail)])
    points, faces = select_vertices(
        surface.points, surface.faces, kept.take(shells), overwrite=True
    )
    return GridMesh(points, faces), int((kept & is_body).sum())


def _transpose(stack: Stack, axes: list[int]) -> Stack:
    if axes == sorted(axes):
        return stack
    cells = stack.cells[:, axes]
    shape = stack.shape[axes[0]], stack.shape[axes[1]], stack.shape[axes[2]]
    return replace(stack, cells=cells[np.lexsort(cells.T[::-1])], shape=shape)


def _true_voids(
    crossings: Crossings, hollow: Gaps, air_space: Labels, stack: Stack, detail: int
) -> Labels:
    """Return, for each void among the cells, the air space that holds most of it."""
    first, last = keyed_sites(crossings.keys[hollow]), keyed_sites(crossings.keys[hollow + 1])
    centres = first // detail + np.array([0, 0, 1])
    holds_centre = ~(first[:, :2] % detail).any(axis=1)
    holds_centre &= centres[:, 2] * detail <= last[:, 2]
    holds_centre &= ((centres >= 0) & (centres < stack.shape)).all(axis=1)
    is_ring = stack.wrap_axis is not None
    voids = label_voids(stack.cells, stack.shape, centres[holds_centre], ring=is_ring)
    spaces = air_space[crossings.shells[hollow[holds_centre]]]
    pairs, rows = np.unique(np.c_[voids, spaces][voids > 0], axis=0, return_counts=True)
    largest_first = pairs[np.argsort(-rows, kind="stable")]
    return np.asarray(largest_first[np.unique(largest_first[:, 0], return_index=True)[1], 1])
