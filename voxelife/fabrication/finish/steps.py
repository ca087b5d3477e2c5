"""Applies a finish's steps to a solid, drops the crumbs, and checks the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_SAMPLES_ACROSS, require_within
from voxelife.core.notes import no_effect, note
from voxelife.fabrication.finish.workpiece import Workpiece
from voxelife.geometry.meshes.booleans import (
    as_mesh,
    bounds,
    evaluated,
    holds,
    to_valid_mesh,
    union,
)
from voxelife.geometry.meshes.shells import label_shells, select_vertices, shell_volumes
from voxelife.geometry.meshes.voxelise import ASKEW
from voxelife.geometry.placement.transform import Points
from voxelife.geometry.solids import How
from voxelife_exporters.model.mesh import Mesh, area_vectors, bounding_box, unit
from voxelife_exporters.runtime.progress import task

if TYPE_CHECKING:
    from manifold3d import Manifold

CRUMB = 0.1  # a cut-off part is dropped if under this share of the largest of its piece
HAIR = 2e-3  # of a cell: a distance that is too small to see
NUDGES = (0, 1, -3)  # hairs by which the form is moved, if it touches a solid only in a line
FAR = 20  # times the form's own reach; past it, precision is the likely cause of a fault
MISPLACED = "check the position and the units of each solid"
FLUSH = '; to grow past an envelope and trim to it, set finish.keep = "envelope"'
NO_CHANGE = {
    "add": "it adds nothing",
    "cut": "it cuts nothing",
    "keep": "it trims nothing",
}


class Step(NamedTuple):
    """One exact solid, and what is done with it."""

    how: How
    solid: "Manifold"
    key: str = ""  # named in a note if the step changes nothing


class Finished(NamedTuple):
    mesh: Mesh
    pieces: int
    crumbs: tuple[float, ...]  # the volume of each piece that was dropped


@dataclass(frozen=True, eq=False)
class Steps:
    """A finish as solids, in order. Neighbouring steps of one kind act as their union."""

    steps: Sequence[Step]
    piece: Workpiece
    beside: Sequence[Step] = ()  # solids in a layer of their own, which the cuts also act on

    @cached_property
    def _groups(self) -> "list[tuple[How, Manifold]]":
        runs = groupby(self.steps, lambda step: step.how)
        return [(how, union([step.solid for step in run])) for how, run in runs]

    @cached_property
    def span(self) -> Points:
        """The bounding box of the form and of all that is added."""
        added = (bounds(step.solid) for step in (*self.steps, *self.beside) if step.how == "add")
        return bounding_box(np.concatenate([self.piece.box, *added]))

    @cached_property
    def fixed(self) -> "Manifold":
        """The solid that the steps give with no form."""
        return self.applied_to(union([]))

    @cached_property
    def room(self) -> "Manifold":
        """The space that no step cuts away, within a box that is larger than the result."""
        from manifold3d import Manifold

        size = np.ptp(self.span, axis=0).max() + self.piece.cell
        box = Manifold.cube([4 * size] * 3, center=True)
        return self.applied_to(box.translate(self.span.mean(axis=0).tolist()))

    def applied_to(self, solid: "Manifold", stop: int | None = None) -> "Manifold":
        for how, tool in self._groups[:stop]:
            solid = solid + tool if how == "add" else solid - tool if how == "cut" else solid ^ tool
        return solid

    def finish(self, form: "Manifold") -> Finished:
        """Return the valid solid that the steps make of `form`."""
        hair = HAIR * self.piece.cell
        for nudge in NUDGES:
            with task("Finishing"):
                moved = form.translate((nudge * hair * ASKEW).tolist()) if nudge else form
                result = evaluated(self.applied_to(moved))
                if result.is_empty():
                    hows = [step.how for step in self.steps if step.key and step.how != "add"]
                    keys = " and ".join(f"finish.{how}" for how in sorted({*hows})) or "the finish"
                    extent = replace(self.piece, box=self.span).extent
                    raise InputError(f"nothing is left after {keys}; {extent}")
            self._require_near(result)
            crumbs: list[float] = []
            if valid := to_valid_mesh(result, tidy=partial(self._tidied, moved, crumbs)):
                self._note_idle_steps(form, result)
                return Finished(*valid, tuple(crumbs))
        if (reach := np.abs(bounds(result)).max()) > FAR * np.abs(self.piece.box).max():
            raise InputError(
                f"the finish reaches {reach / self.piece.cell:,.0f} cells from the model, which is "
                f"too far for single precision; {MISPLACED}; {self.piece.extent}"
            )
        raise InputError(
            "the finished model is not a valid solid, as its parts touch in a line or a point, or "
            "are too thin; move or resize the shapes of the finish"
        )

    def _require_near(self, result: "Manifold") -> None:
        """Raise if an added solid lies so far out that single precision would spoil the form."""
        reach, own = np.abs(bounds(result)).max(), np.abs(self.piece.box).max()
        if reach > 2 * own:
            advice = f"{MISPLACED}; {self.piece.extent}"
            what = "cells from the model to the far end of the finish"
            require_within(round(reach / self.piece.cell), MAX_SAMPLES_ACROSS, what, advice)

    def _tidied(self, form: "Manifold", crumbs: list[float], mesh: Mesh) -> tuple[Mesh, int]:
        """Drop the crumbs and list their volumes. Fill the pockets that no step asked for."""
        shells = label_shells(len(mesh.vertices), mesh.faces)
        volumes = shell_volumes(mesh, shells)
        is_small = volumes < CRUMB * volumes.max()
        is_cut = self._on_a_cut(mesh, shells, is_small)
        is_dust = np.abs(volumes) < (HAIR * 10 * self.piece.cell) ** 3
        is_crumb = is_cut & (volumes > 0)
        if is_crumb.any():
            parents = self._parents(form, mesh, shells)
            largest = np.zeros(parents.max() + 1)
            np.maximum.at(largest, parents, volumes)
            is_crumb &= volumes < np.maximum(CRUMB * largest[parents], CRUMB * self.piece.cell**3)
        is_pocket = (volumes < 0) & ~is_cut & ~self._is_own_void(mesh, shells, volumes)
        kept = ~(is_crumb | is_pocket | (is_dust & is_small))
        crumbs[:] = volumes[is_crumb].tolist()
        tidy = Mesh(*select_vertices(mesh.vertices, mesh.faces, kept[shells]), faceted=True)
        return tidy, int((kept & (volumes > 0)).sum())

    def _on_a_cut(
        self, mesh: Mesh, shells: NDArray[np.integer], among: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        """Return which of some shells have a face that a cut made."""
        faces = mesh.faces[among[shells[mesh.faces[:, 0]]]]
        found = np.zeros(len(among), bool)
        if len(faces) and any(how != "add" for how, _ in self._groups):
            corners = mesh.vertices[faces]
            beyond = corners.mean(axis=1) + unit(area_vectors(corners)) * HAIR * self.piece.cell
            found[shells[faces[~holds(self.room, beyond), 0]]] = True
        return found

    def _is_own_void(
        self, mesh: Mesh, shells: NDArray[np.integer], volumes: Points
    ) -> NDArray[np.bool_]:
        """Return which shells are voids within the cavity of an added solid."""
        found = np.zeros(len(volumes), bool)
        if volumes.min() < 0:
            for cavity in (one for one in self.fixed.decompose() if one.volume() < 0):
                points = np.flatnonzero(volumes[shells] < 0)
                low, high = bounds(cavity) + HAIR * self.piece.cell * np.array([[-1], [1]])
                inside = ((mesh.vertices[points] >= low) & (mesh.vertices[points] <= high)).all(1)
                found[shells[points[inside]]] = True
        return found

    def _parents(
        self, form: "Manifold", mesh: Mesh, shells: NDArray[np.integer]
    ) -> NDArray[np.integer]:
        """Return, for each shell, the piece that it was a part of before the last cuts."""
        from scipy.spatial import KDTree

        adds = [n + 1 for n, (how, _) in enumerate(self._groups) if how == "add"]
        whole = as_mesh(self.applied_to(form, max(adds, default=0)))
        pieces = label_shells(len(whole.vertices), whole.faces)
        if not pieces.any():
            return np.zeros(shells.max() + 1, np.intp)
        # A cut leaves most vertices where they were, so a shell's nearest vertex is its own.
        tree = KDTree(whole.vertices, balanced_tree=False)
        gaps, nearest = map(np.asarray, tree.query(mesh.vertices))
        order = np.lexsort((gaps, shells))
        return np.asarray(pieces[nearest[order[np.unique(shells[order], return_index=True)[1]]]])

    def _note_idle_steps(self, form: "Manifold", result: "Manifold") -> None:
        """Note the steps that left no face on the result, and took nothing else away."""
        if not any(step.key for step in self.steps):
            return
        mesh = result.to_mesh()
        runs = zip(mesh.run_original_id, np.diff(mesh.run_index), strict=False)
        seen = {number for number, count in runs if count}
        idle = [step for step in self.steps if step.key and step.solid.original_id() not in seen]
        if not idle:
            return
        before = [step for step in self.steps if step.how == "add" or not step.key]
        uncut = [Steps(before, self.piece).applied_to(form), *(one.solid for one in self.beside)]
        least = (HAIR * self.piece.cell) ** 3
        for how, solid, key in idle:
            acts = how != "add" and any((one ^ solid).volume() > least for one in uncut)
            if acts and how == "keep":
                acts = any((one - self._groups[-1][1]).volume() > least for one in uncut)
            if not acts:
                left = [result, *(one ^ self.room for one in uncut[1:])]
                box = bounding_box(np.concatenate([bounds(x) for x in left if not x.is_empty()]))
                advice = FLUSH if how == "keep" and self.piece.region else ""
                extent = replace(self.piece, box=box).extent
                note(no_effect([key], f"{NO_CHANGE[how]}; {extent}{advice}"))
