"""Lays a screen's drawings flat, and checks that drawings which are read from above are level."""

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.notes import note
from voxelife.core.wording import figure
from voxelife.engines.patterns.drawing import Sketch
from voxelife.geometry.cad.drawn import Points
from voxelife.geometry.cad.planes import FLAT, LEANING, NEARLY_LEVEL, Plane, check_level
from voxelife.geometry.placement.column import Column
from voxelife.pipeline.cad_files import CadInputs
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.model.drawing import is_closed

SQUARE = 0.01  # degrees: a plane that is this near to the front view is in it


def in_plan(recipe: Recipe, geometry: CadInputs) -> CadInputs:
    """Return the drawings as they are to be seen from above."""
    if recipe.form.is_plate:
        return _laid_flat(recipe, geometry)
    # A 3D engine keeps the heights of a seed that has only points.
    if geometry.seed and (geometry.seed.curves or getattr(recipe.engine, "dimensions", 2) < 3):
        check_level(_strokes(geometry.seed), "the drawn seed")
    check_level(_outlines(geometry.boundary), "the mask or boundary", needs_area=True)
    for n, plan in (geometry.plans or {}).items():
        check_level(_outlines(plan), f"engine.loft[{n}].plan", needs_area=True)
    return geometry


def _laid_flat(recipe: Recipe, geometry: CadInputs) -> CadInputs:
    """Turn a screen's outline and seed into the plan, where y stands for the wall's z."""
    outline, seed = _outlines(geometry.boundary), geometry.seed
    name = "outline" if outline else "seed"
    plane = Plane.of(outline or _strokes(seed))
    if plane and outline and not plane.is_flat:
        raise InputError(
            f"the screen's outline is not flat: it leaves its plane by {figure(plane.warp)} "
            f"{recipe.units}; draw it in one plane, or give a curved wall as a surface, with "
            "placement.kind = surface"
        )
    askew = Plane.of([plane.laid_flat(one) if plane else one for one in _strokes(seed)])
    if askew and askew.slope > LEANING:
        note("the drawn seed is not in the outline's plane, so it is distorted; draw it there")
    if plane is None:
        return geometry
    _, y, z = plane.middle.tolist()
    is_plan = plane.slope < NEARLY_LEVEL

    def flat(points: Points) -> Points:
        shift = [0, 0 if is_plan else z - y, 0]
        return np.asarray((plane.laid_flat(points) + shift) * [1, 1, 0])

    if not is_plan and isinstance(recipe.placement, Column) and not recipe.placement.at:
        _note_position(plane, np.concatenate(outline or _strokes(seed)), name, recipe.units)
    return geometry._replace(
        seed=seed and Sketch(list(map(flat, seed.curves)), flat(seed.points)),
        boundary=geometry.boundary and list(map(flat, geometry.boundary)),
        wall_y=0 if is_plan else y,
    )


def _note_position(plane: Plane, points: Points, name: str, units: str) -> None:
    """Say where the screen stands, unless that is where it was drawn."""
    angles = {
        f"leans {figure(round(90 - plane.slope, 2))}° from the vertical": 90 - plane.slope,
        f"is turned {figure(round(plane.turn, 2))}° from the x axis": abs(plane.turn),
    }
    found = [words for words, angle in angles.items() if angle > SQUARE]
    if np.ptp(points @ plane.axes[2]) > FLAT * plane.size:
        found.append("has parts at different depths")
    if found:
        middle = ", ".join(f"{round(value, 3) + 0:.12g}" for value in plane.middle.tolist())
        note(
            f"the {name} {' and '.join(found)}; the screen has its true shape, but stands upright "
            f"along x, with its middle at ({middle}) {units}. To build it in place, give it as a "
            "surface, with placement.kind = surface"
        )


def _outlines(curves: list[Points] | None) -> list[Points]:
    """Return the closed curves, or else all of them."""
    return list(filter(is_closed, curves or ())) or curves or []


def _strokes(seed: Sketch | None) -> list[Points]:
    return [*seed.curves, seed.points] if seed else []
