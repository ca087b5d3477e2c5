"""The metrics of a housing scheme, for batch and search."""

import numpy as np

from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import Use

HELP = {
    "floor_area_ratio": "Housing: enclosed floor area over the site's area.",
    "coverage": "Housing: the share of the site that the building covers.",
    "shared_share": "Housing: the share of the floor area in corridors, cores and shared rooms.",
    "flats": "Housing: the number of flats.",
    "stacked": "Housing: the share of the upper flats that are a rectangle or L on an equal flat.",
    "chosen_share": "Housing by a table: the share of built cells that are as the rule chose.",
    "vetoed_share": "Housing by a table: the share of the rule's cells that the limits vetoed.",
    "cores": "Housing: the number of stair cores.",
    "terraced_share": "Housing: the share of the flats that open onto a roof terrace.",
    "garden_area": "Housing: the area of gardens above the ground, in the recipe's units squared.",
}


def metrics_of(scheme: Scheme | None) -> dict[str, float]:
    if scheme is None:
        return {}
    from scipy import ndimage

    values = {check.key: check.value for check in scheme.checks if check.value is not None}
    if outcome := scheme.outcome:
        values |= {"chosen_share": outcome.share, "vetoed_share": outcome.vetoed_share}
    return values | {
        "cores": ndimage.label(scheme.uses[0] == Use.CORE)[1],
        "terraced_share": np.count_nonzero(np.unique(scheme.terraces)) / int(scheme.flats.max()),
        "garden_area": np.count_nonzero(scheme.gardens[1:]) * scheme.grid.cell**2,
    }
