"""A drawn seed as cells of a site's grid, at its own scale and place."""

from dataclasses import replace

import numpy as np

from voxelife.core.notes import note
from voxelife.engines.patterns.drawing import DrawingGrid, Sketch, pattern_at
from voxelife.engines.patterns.seed import Seed
from voxelife.geometry.cad.curves import read_drawing
from voxelife.geometry.cad.planes import check_level
from voxelife.geometry.placement.transform import Points
from voxelife.housing.site.coordinates import Point
from voxelife.housing.site.grid import SiteGrid
from voxelife_exporters.model import Units


def seed_on_site(seed: Seed, grid: SiteGrid, units: Units) -> tuple[Seed, Point | None]:
    """Return the seed with its drawing as cells, and their middle in the site's coordinates."""
    assert seed.path
    curves, points = read_drawing(seed.path, units, seed.cad_layer, seed.file_units)
    check_level([*curves, points], "the drawn seed")

    def in_cells(drawn: Points) -> Points:
        return np.insert((grid.from_site(drawn[:, :2]) - 0.5) * [1, -1], 2, 0, axis=1)

    sketch = Sketch([in_cells(curve) for curve in curves], in_cells(points))
    plan, size = sketch.vertices[:, :2] * [1, -1] + 0.5, grid.buildable.shape[::-1]
    if (plan.max(axis=0) < 0).any() or (plan.min(axis=0) > size).any():
        note(
            "the drawn seed lies outside the site, so it is centred there and has no true size; "
            "draw it in the outline's coordinates, or set seed.file_units"
        )
        return seed, None
    sites = DrawingGrid(np.zeros(3), (1, 1, 1)).sites_of(sketch, flat=True)
    x, y = grid.to_model((sites.min(axis=0) + sites.max(axis=0) + 1)[:0:-1] / 2) + grid.origin
    drawn = replace(pattern_at(sites), name=seed.path.stem)
    return seed.replace(pattern=drawn, cad_layer=None, file_units=None), (float(x), float(y))
