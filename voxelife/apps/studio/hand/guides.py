"""What is shown over the form: its region, tinted by a field, and the handles of a tool."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxelife.apps.studio.automata import Automaton
from voxelife.apps.studio.frames import base64_of
from voxelife.apps.studio.hand.field_edits import DENSITY, FieldKey, parts_of
from voxelife.apps.studio.hand.lofts import middle_of_plan, reach_of_plan
from voxelife.apps.studio.hand.profiles import profile_of
from voxelife.apps.studio.previews import Preview
from voxelife.core.attachment import find_attachment
from voxelife.core.notes import collecting_notes
from voxelife.core.schema import value_at
from voxelife.core.voxels import Voxels
from voxelife.core.wording import figure
from voxelife.engines.mask import area_of, row_step
from voxelife.engines.steering.goal import Goal
from voxelife.engines.steering.rounds import FULL
from voxelife.geometry.fields.attractor import Attractor
from voxelife.geometry.fields.field import AnyField, extremes, sample
from voxelife.geometry.fields.gradient import Gradient
from voxelife.geometry.fields.kind import Range
from voxelife.geometry.fields.scene import Scene
from voxelife.geometry.meshes.slicing import rings_of
from voxelife.geometry.placement.transform import Points, axis_of
from voxelife.pipeline.design import Design

Handle = dict[str, Any]  # web/steering.js describes its keys

MAX_SAMPLES = 150_000  # a larger region is shown more coarsely
MAX_SITES = 30_000_000
MAX_HANDLES = 200


def tint_range(key: FieldKey, field: AnyField) -> Range:
    """Return the values that get the lightest and the darkest tint."""
    values = np.clip([*key.usual, *extremes(field)], *key.span)
    return float(np.nanmin(values)), float(np.nanmax(values))


def guide_mesh(preview: Preview, key: FieldKey | None) -> dict[str, object] | None:
    """Return a mesh around the sites that may live, with the field of `key` at its vertices.

    If there is no such region, the mesh lies around the cells.
    """
    from scipy.ndimage import gaussian_filter
    from skimage.measure import marching_cubes

    design = preview.design
    if np.prod(design.transform.stack.shape) > MAX_SITES:
        return None
    sites, values = _tinted_sites(preview, key)
    step = max(round((sites.cells.size / MAX_SAMPLES) ** (1 / 3)), 1)
    steps = np.where(np.array(sites.cells.shape) > 8 * step, step, 1)  # a thin wall must remain
    picked = tuple(slice(None, None, each) for each in steps)
    inside, weighted = (
        gaussian_filter(np.pad(one[picked].astype(np.float32), 2), 0.8)
        for one in (sites.cells, values * sites.cells)
    )
    if inside.max() <= 0.3:
        return None
    tints = weighted / inside.clip(1e-6)
    points, faces, _, _ = marching_cubes(inside, 0.3)
    world = design.transform.to_world((points - 2) * steps + sites.corner) + design.model.origin
    corner = world.min(axis=0)
    return {
        "corner": corner.tolist(),
        "points": base64_of((world - corner).astype("<f4")),
        "faces": base64_of(faces[:, ::-1].astype("<u4")),
        "values": key and base64_of(tints[tuple(points.round().astype(int).T)].astype("<f4")),
    }


def field_handles(field: AnyField, kind: str, size: float) -> list[Handle]:
    """Return the handles of a field's attractors, or of its gradients. `size` is the model's."""
    handles: list[Handle] = []
    for path, part in parts_of(field):
        if isinstance(part, Gradient) and kind == part.kind:
            first, *_, last = part.values or (0, 1)
            handles += [
                {
                    "path": (*path, "start"),
                    "name": "Start",
                    "caption": "Start",
                    "at": part.start,
                    "value": first,
                },
                {
                    "path": (*path, "end"),
                    "name": "End",
                    "at": part.end,
                    "value": last,
                    "to": (*path, "start"),
                    "caption": "End",
                },
            ]
        elif isinstance(part, Attractor) and kind == part.kind and part.points:
            near = (part.values or (0, 1))[0]
            for place, point in enumerate(part.points[:MAX_HANDLES]):
                name = f"Attractor {place + 1}"
                handles.append(
                    {
                        "path": (*path, "points", place),
                        "name": name,
                        "at": point,
                        "value": near,
                        "removable": True,
                    }
                )
            handles.append(
                {
                    "path": (*path, "reach"),
                    "name": "Reach",
                    "caption": "Reach",
                    "at": point,
                    "radius": part.reach or size,
                    "round": True,
                }
            )
    return handles


def profile_handles(design: Design) -> list[Handle]:
    points = profile_of(design)
    return [
        {"path": [n], "name": f"Point {n + 1}", "at": (0, 0, z), "radius": radius}
        | {"lifts": n > 0, "removable": n > 0}
        for n, (radius, z) in enumerate([] if points is None else points.tolist())
    ]


def plan_handles(design: Design) -> list[Handle]:
    """Return a handle for each plan of the loft, with its outlines where the model has them."""
    import shapely

    stack, handles = design.transform.stack, []
    down = row_step("hexagonal" if stack.lattice == "hexagonal" else "square")
    loft = list(value_at(design.recipe, "engine.loft") or ())

    def placed(xy: Points, layer: float) -> Points:
        rows = xy[:, 1] / down.imag
        sites = np.column_stack([np.full(len(xy), layer), rows, xy[:, 0] - down.real * rows])
        world = design.transform.to_world(sites - [stack.floor, *stack.origin[::-1]])
        return np.asarray(world + design.model.origin)

    for n, level in enumerate(loft):
        area, layer = area_of(level.plan), level.layer + (0.5 if level is loft[-1] else -0.5)
        middle, parts = middle_of_plan(area), shapely.get_parts(area.simplify(0.05))
        centre, edge = placed(
            np.array([[middle.real + x, middle.imag] for x in (0, reach_of_plan(area))]), layer
        )
        handles.append(
            {
                "path": [n],
                "name": f"Plan {n + 1}",
                "caption": f"{figure(level.height)} {design.recipe.units}",
                "at": centre.tolist(),
                "radius": float(np.linalg.norm(edge - centre)),
                "lifts": n > 0 and design.recipe.placement.has_level_layers,
                "removable": True,
                "outlines": [
                    (placed(ring, layer) - centre).tolist()
                    for part in parts
                    for ring in rings_of(part)
                ],
            }
        )
    return handles


def _tinted_sites(preview: Preview, key: FieldKey | None) -> tuple[Voxels, NDArray[Any]]:
    """Return the sites to show, in the grid of the model, and the value at each."""
    design, stack = preview.design, preview.design.transform.stack
    goal = find_attachment(design.attachments, Goal)
    if goal and (not key or key.key == DENSITY):
        return goal.region.in_box_of(stack), goal.target / np.float32(FULL)
    region = goal.region if goal else None
    if not region and design.recipe.engine.takes_seed and design.recipe.engine.has_board:
        region = Automaton(design.recipe).region
    if design.recipe.form.is_plate:
        sites = Voxels(np.ones(stack.shape, bool), np.zeros(3, np.int64))
    elif region and len(region.cells) > 1:
        sites = region.in_box_of(stack)
    else:
        from scipy.ndimage import maximum_filter

        sites = Voxels(maximum_filter(stack.state > 0, 3), np.zeros(3, np.int64))
    if not key:
        return sites, sites.cells
    inside = sites.window(np.zeros(3, np.int64), stack.shape)  # only there is a form's field read
    cells = np.argwhere(inside).astype(np.int32)
    states = np.ones(len(cells), np.uint8)
    placed = replace(stack, cells=cells, cell_states=states, values={}, axis=axis_of(stack))
    transform = replace(design.transform, stack=placed, stands=False)
    scene = Scene(transform, design.recipe.units, design.recipe.surroundings)
    values = np.zeros(stack.shape, np.float32)
    with collecting_notes():
        values[inside] = sample(key.field_or_even(preview.source), scene, key.key).values
    return Voxels(inside, np.zeros(3, np.int64)), values
