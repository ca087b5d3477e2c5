"""Fits a loft to the cells: its plans to the board, and its heights to layers."""

from collections.abc import Container, Mapping
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

import numpy as np

from voxelife.core.errors import InputError, SizeError
from voxelife.core.limits import MAX_LAYERS, require_within
from voxelife.core.notes import note
from voxelife.core.schema import value_at
from voxelife.core.wording import counted
from voxelife.engines.loft import Level, loft_voxels, plans_of
from voxelife.engines.mask import polygon_mask
from voxelife.engines.patterns.drawing import ADVICE, DrawingGrid
from voxelife.engines.rules.transition import Space
from voxelife.engines.seeding import Seeded
from voxelife.geometry.cad.drawn import Points
from voxelife.geometry.cad.regions import enclosed_region
from voxelife.geometry.placement.placement import Placement
from voxelife.geometry.placement.scale import triple
from voxelife.geometry.placement.transform import Triple
from voxelife_exporters.model import Units
from voxelife_exporters.model.drawing import is_closed

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry as Region

Levels = tuple[Level, ...]

FEW_LAYERS = 10  # too few to show a texture
FAR_TOO_LOW = 5  # times its height that a loft would need


def cell_for(loft: Levels, cell: Triple) -> Triple:
    """Return `cell`, made a little taller or lower so that whole layers fill the loft's height."""
    height = loft[-1].height - loft[0].height
    fitted = height / _layer_count(loft, cell[2])
    return cell if np.isclose(fitted, cell[2], rtol=1e-9, atol=0) else (*cell[:2], fitted)


def with_cell(placement: Placement, cell: Triple, *, is_given: bool) -> Placement:
    """Return `placement` with the cells that `cell_for` gave."""
    if cell == triple(placement.cell):
        return placement.replace(cell=placement.cell or cell[0])
    if is_given:
        note(f"cells are {cell[2]:.6g} high, so that the top is at the last height of engine.loft")
    return placement.replace(cell=cell)


def centred_grid(grid: DrawingGrid, outlines: list[Points]) -> DrawingGrid:
    """Return `grid`, moved so that it shares the symmetry of the drawn `outlines`."""
    region = _united(outlines)
    if grid.lattice == "hexagonal":
        middle = np.array(region.centroid.coords[0])
    else:
        low, high = np.reshape(region.bounds, (2, 2))
        cells_across = np.round((high - low) / grid.cell[:2])
        middle = (low + high + (1 - cells_across % 2) * grid.cell[:2]) / 2
    return replace(grid, origin=np.append(middle, grid.origin[2]))


def plans_on(
    grid: DrawingGrid, loft: Levels, drawn: Mapping[int, "Region"], middle: Points
) -> Levels:
    """Return the loft with typed plans only, in cells from the grid's origin.

    `drawn` has the regions of its drawings, in cells. The others are centred on `middle`.
    """
    x, y, _ = grid.in_cells(middle).round(9)
    return tuple(
        level.replace(plan=polygon_mask(drawn[n]) if n in drawn else level.plan.moved(x + 1j * y))
        for n, level in enumerate(loft)
    )


def note_typed_plans(loft: Levels, drawn: Container[int], cell_width: float, units: Units) -> None:
    """Add a note if a typed plan may have been meant in the recipe's units, as its height is."""
    is_coarse = loft[-1].height - loft[0].height < FEW_LAYERS * cell_width
    is_typed = any(n not in drawn and not level.is_fitted for n, level in enumerate(loft))
    if is_typed and (cell_width != 1 or is_coarse):
        note(
            f"the heights of engine.loft are in {units}, but a disc, ring, polygon or image is "
            f"measured in cells, each {cell_width:g} {units} wide"
            + "; for finer growth, set a smaller placement.cell and type larger plans"
            * is_coarse
        )


def middle_of_plans(outlines: list[Points]) -> Points:
    """Return the centroid of what the closed curves cover, as x, y, z."""
    return np.array([*_united(outlines).centroid.coords[0], 0])


def with_layers(loft: Levels, cell_height: float, space: Space, first: int = 0) -> Levels:
    """Return the loft with the layer of each plan. Raise if growth cannot spread that fast."""
    from voxelife.engines.pairing import least_rise

    count = _layer_count(loft, cell_height)
    require_within(count, MAX_LAYERS, "layers in the loft", ADVICE)
    heights = np.array([level.height - loft[0].height for level in loft])
    layers = np.floor(heights / heights[-1] * count + 0.5).clip(max=count - 1).astype(int)
    needed = [least_rise(*two) for two in pairwise(plans_of(loft, space, count)[0])]
    if (np.diff(layers) < needed).any():
        # Only a loft that is far too low suggests a drawing in the wrong units.
        error = SizeError if sum(needed) > FAR_TOO_LOW * count else InputError
        raise error(_too_low(loft, np.diff(layers).tolist(), needed, cell_height))
    return tuple(level.replace(layer=first + int(z)) for level, z in zip(loft, layers, strict=True))


def with_loft(engine: Seeded, loft: Levels, space: Space) -> Seeded:
    """Return `engine` with a fitted loft, and with as many layers as that has."""
    from scipy import ndimage

    from voxelife.engines.pairing import Plane

    cells = loft_voxels(loft, space).cells
    if (pieces := ndimage.label(cells, [Plane(space == "hexagonal").around] * 3)[1]) > 1:
        note(
            f"engine.loft is in {pieces} pieces, which are too far apart to be joined at a cell a "
            "layer; make it taller, or add a plan that joins them"
        )
    if "layers" not in type(engine).model_fields:
        return engine.replace(loft=loft)
    if (given := value_at(engine, "layers")) not in (None, len(cells)):
        raise InputError(
            f"engine.layers is {given}, but the heights of engine.loft give "
            f"{counted(len(cells), 'layer')}; leave engine.layers out, or change placement.cell"
        )
    return engine.replace(loft=loft, layers=len(cells))


def _layer_count(loft: Levels, cell_height: float) -> int:
    return max(round((loft[-1].height - loft[0].height) / cell_height), 1)


def _united(outlines: list[Points]) -> "Region":
    import shapely

    return shapely.union_all([enclosed_region([one]) for one in filter(is_closed, outlines)])


def _too_low(loft: Levels, rises: list[int], needed: list[int], cell_height: float) -> str:
    """Say which plans are too near each other, and which heights would do."""
    n = int(np.argmax(np.less(rises, needed)))
    layers = list(accumulate(map(max, rises, needed), initial=0))
    layers[-1] += 1  # the last height is the top of its layer
    heights = [f"{loft[0].height + z * cell_height:.12g}" for z in layers]
    cause = (
        f"would have to spread {counted(needed[n], 'cell')} in {counted(rises[n], 'layer')}, and "
        "growth spreads at most a cell a layer"
        if rises[n]
        else "has two plans in one layer"
    )
    advice = (
        f"a last height of {heights[-1]} or more would do"
        if len(loft) == 2
        else f"heights of {', '.join(heights)} would do"
    )
    return (
        f"from height {loft[n].height:g} to {loft[n + 1].height:g}, engine.loft {cause}; {advice}"
    )
