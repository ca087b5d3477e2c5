"""The region of a SproutLife board, and the founders' places on its floor."""

import numpy as np

from voxelife.core.errors import InputError
from voxelife.core.notes import note
from voxelife.core.voxels import Voxels
from voxelife.core.wording import counted
from voxelife.engines.region import ENDLESS
from voxelife.engines.sproutlife.genomes import MAX_FOUNDERS, Founder
from voxelife.engines.sproutlife.options import SproutLifeOptions

WIDE_ENOUGH = 8  # cells from a wall; a founder prefers the middle to more room than this


def region_of(engine: SproutLifeOptions, layers: int | None = None) -> Voxels:
    """Return where the cells of a confined engine may live. Its shapes are placed mid-board."""
    low, high = np.full(2, -ENDLESS), np.full(2, ENDLESS)
    origins = [founder.origin[::-1] for founder in engine.founders if founder.origin]
    if engine.size:
        low, high = np.zeros(2, np.int64), np.array(engine.size[::-1])
    elif origins and not (engine.has_solids or layers):  # a mask may be far wider than the growth
        reach = max(engine.layer_ticks()[-1], engine.layers) + 2
        low, high = np.min(origins, axis=0) - reach, np.max(origins, axis=0) + reach + 1
    board = (0, *low), (layers or engine.layers, *high)
    region = engine.region(engine.middle, "square", board)
    assert region is not None
    return region


def founder_origins(floor: Voxels) -> list[tuple[int, int]]:
    """Return an x, y for each separate part of a floor: near its middle, and clear of its walls."""
    from scipy import ndimage

    plan = np.pad(floor.cells[0], 1)
    parts, count = ndimage.label(plan, np.ones((3, 3)))
    if count > MAX_FOUNDERS:
        raise InputError(f"the floor has {count:,} separate parts; set engine.founders")
    depth = np.minimum(ndimage.distance_transform_edt(plan), WIDE_ENOUGH)
    origins = []
    for rows, columns in ndimage.value_indices(parts, ignore_value=0).values():
        sites, room = np.column_stack([rows, columns]), depth[rows, columns]
        roomy = sites[room > room.max() - 0.5]
        y, x = roomy[np.square(roomy - sites.mean(axis=0)).sum(axis=1).argmin()]
        origins.append((int(x + floor.corner[2] - 1), int(y + floor.corner[1] - 1)))
    return origins


def note_founders_outside(founders: tuple[Founder, ...], region: Voxels) -> None:
    sites = np.array([(0, *one.origin[::-1]) for one in founders if one.origin]).reshape(-1, 3)
    if count := int((~region.holds(sites.astype(np.int64))).sum()):
        note(
            f"the floor of the mask, envelope or loft leaves out {counted(count, 'founder')} "
            f"of {len(sites):,}; cells outside it die"
        )
