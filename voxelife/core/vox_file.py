"""Reads a MagicaVoxel `.vox` file as a `Stack`: what is visible in the scene's first frame."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.core.cell_values import COLOUR_VALUE, numbered_legend
from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_CELLS, MAX_LAYERS, MAX_SPAN, require_within
from voxelife.core.notes import note
from voxelife.core.reading import bytes_of, reading
from voxelife.core.stack import Stack
from voxelife.core.vox_chunks import ADVICE, SceneNode, VoxModel, VoxScene, damaged, parse_scene
from voxelife.core.wording import counted

MAX_BYTES = 250_000_000
MAX_NODES = 100_000  # a node counts each time that it is used

Integers = NDArray[np.int64]


class Instance(NamedTuple):
    """A model at one place in the scene."""

    model: VoxModel
    rotation: Integers
    translation: Integers

    def sites(self) -> Integers:
        """Return each voxel's x, y, z. A model turns about the voxel corner at half its size."""
        local = self.model.voxels[:, :3] - np.array(self.model.size) // 2
        axes, signs = np.abs(self.rotation).argmax(axis=1), self.rotation.sum(axis=1)
        # On a reversed axis, the voxel from 0 to 1 becomes the one from -1 to 0.
        return np.asarray(local[:, axes] * signs + (self.translation - (signs < 0)))


def is_vox(path: object) -> bool:
    return isinstance(path, Path) and path.suffix.lower() == ".vox"


def read_vox(path: Path, max_cells: int = MAX_CELLS) -> Stack:
    with reading(path):
        return decode_vox(bytes_of(path, MAX_BYTES, ADVICE), max_cells)


def decode_vox(data: bytes, max_cells: int = MAX_CELLS) -> Stack:
    """Return the voxels in their bounding box. A state is a colour's place in the palette."""
    scene = parse_scene(data)
    instances = _visible_instances(scene)
    require_within(sum(len(one.model.voxels) for one in instances), max_cells, "voxels", ADVICE)
    if not any(one.model.voxels[:, 3].any() for one in instances):
        raise InputError("it has no visible voxels")
    indices = np.concatenate([one.model.voxels[:, 3] for one in instances])
    sites = np.concatenate([one.sites() for one in instances])[indices > 0]
    stack, rows = _stack_at(sites)
    indices = indices[indices > 0][rows]
    states = _places(scene.shown)[indices]
    argb = np.pad(scene.palette, ((0, 0), (1, 0)), constant_values=255).view(">u4")[:, 0]
    return replace(
        stack,
        cell_states=states,
        values={COLOUR_VALUE: argb.astype(np.uint32)[indices - 1]},
        legend=numbered_legend(int(states.max()) + 1),
    )


def _stack_at(sites: Integers) -> tuple[Stack, NDArray[np.intp]]:
    """Return a stack of these x, y, z, and each cell's row. Of equal sites, the last is used."""
    x, y, z = sites[::-1].T
    axes = z - z.min(), y.max() - y, x - x.min()  # a stack's first row is the farthest
    layers, height, width = shape = [int(axis.max()) + 1 for axis in axes]
    require_within(layers, MAX_LAYERS, "layers", ADVICE)
    require_within(max(shape), MAX_SPAN, "cells across", ADVICE)
    _, first = np.unique(np.ravel_multi_index(axes, shape), return_index=True)
    cells = np.column_stack([axis[first].astype(np.int32) for axis in axes])
    stack = Stack((layers, height, width), cells, np.ones(len(cells), np.uint8), np.arange(layers))
    return stack, len(sites) - 1 - first


def _places(shown: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return each colour index's place in the editor's palette, from 1 to 255."""
    places, used = np.arange(256, dtype=np.uint8), shown[shown > 0][:255]
    places[used] = np.arange(1, len(used) + 1)
    return places


def _visible_instances(scene: VoxScene) -> list[Instance]:
    """Walk the scene graph. A file with none holds one model for each frame."""
    still = SceneNode(is_hidden=False, model=0, is_animated=len(scene.models) > 1)
    nodes = scene.nodes or {0: still if scene.models else SceneNode(is_hidden=False)}
    instances, hidden, visits, is_animated = [], 0, 1, False
    waiting = [(0, 0, False, np.eye(3, dtype=np.int64), np.zeros(3, np.int64))]
    while waiting:
        number, depth, is_hidden, rotation, translation = waiting.pop()
        if (node := nodes.get(number)) is None or depth >= len(nodes):
            raise damaged("its scene graph has a missing node or a loop")
        require_within(visits := visits + len(node.children), MAX_NODES, "scene nodes", ADVICE)
        is_hidden = is_hidden or node.is_hidden or node.layer in scene.hidden_layers
        is_animated |= node.is_animated and not is_hidden
        translation = translation + rotation @ node.translation
        rotation = rotation @ _rotation(node.rotation)
        waiting += [(n, depth + 1, is_hidden, rotation, translation) for n in node.children[::-1]]
        if node.model is None:
            continue
        if not 0 <= node.model < len(scene.models):
            raise damaged("its scene graph names a missing model")
        if is_hidden:
            hidden += 1
        else:
            instances.append(Instance(scene.models[node.model], rotation, translation))
    if hidden:
        note(f"the .vox file has {counted(hidden, 'hidden object')}; only visible ones are read")
    if is_animated:
        note("the .vox file has several frames; only the first is read")
    return instances


@cache
def _rotation(bits: int) -> Integers:
    """Unpack a matrix: 2 bits for the column of each of the first two rows, then 3 signs."""
    first, second = bits & 3, bits >> 2 & 3
    if first == second or 3 in (first, second) or not 0 <= bits < 128:
        raise damaged(f"{bits} is not a rotation")
    matrix = np.zeros((3, 3), np.int64)
    for row, column in enumerate((first, second, 3 - first - second)):
        matrix[row, column] = -1 if bits >> (4 + row) & 1 else 1
    return matrix
