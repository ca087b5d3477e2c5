"""Shades a surface with a slight gloss, and darkens its outlines."""

import numpy as np
from numpy.typing import NDArray

from voxelife_exporters.model.vectors import dot, point
from voxelife_exporters.render.raster import Floats, Indices
from voxelife_exporters.runtime.native import native

SUNLIGHT, SKYLIGHT = (0.92, 0.85, 0.74), (1.2, 1.27, 1.42)


@native
def shade(
    nearest: Indices,
    depth: Floats,
    top: int,
    left: int,
    normals: Floats,
    colours: Floats,
    is_figure: NDArray[np.bool_],
    light: Floats,
    halfway: NDArray[np.float64],
    sums: Floats,
) -> None:
    """Add one of each pixel's four samples to `sums`: planes of red, green, blue and coverage.

    The samples are every second one of `nearest`, from `top` and `left`. The arrays that follow
    have a row for each that shows a face. The margin of `depth` is the width of an outline.
    """
    reach, spot = (len(depth) - len(nearest)) // 2, 0
    for y in range(sums.shape[1]):
        for x in range(sums.shape[2]):
            row, column = 2 * y + top, 2 * x + left
            if nearest[row, column] < 0:
                continue
            share = _outline(depth, row + reach, column + reach, reach) / 4
            sun, sky = light[spot, 0], light[spot, 1]
            mirrored = dot(point(normals, spot), (halfway[0], halfway[1], halfway[2]))
            gleam = 0.12 * sun * max(mirrored, 0.01) ** 16
            for channel in range(3):
                colour = colours[spot, channel]
                total = sun * SUNLIGHT[channel] + sky * SKYLIGHT[channel]
                if is_figure[spot]:  # nearly a silhouette, which draws less attention
                    total, gleam = 0.85 + 0.15 * total, 0.0
                # Light that bounces about in a hollow takes on the material's colour.
                bounced = max(1 - total, 0.0) * (0.06 + 0.1 * colour)
                sums[channel, y, x] += share * (colour * (total + bounced) + gleam)
            sums[3, y, x] += 0.25
            spot += 1


def _outline(depth: Floats, y: int, x: int, reach: int) -> float:
    """Return a factor that darkens depth edges, to separate near surfaces from far ones."""
    across, down = (
        depth[y, x - reach] + depth[y, x + reach],
        depth[y - reach, x] + depth[y + reach, x],
    )
    drop = (max(across, down) - 2.0 * depth[y, x]) / reach
    return 1 - min(max(float(drop - 4) / 40, 0.0), 0.4)
