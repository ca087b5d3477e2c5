"""Tell ink from paper in a rendered SVG, as for a logo in an image, and trace its edge."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree
from shapely.geometry.base import BaseGeometry
from skimage.measure import find_contours

from voxelife.core.limits import require_within
from voxelife.geometry.cad.drawn import Points
from voxelife.geometry.cad.regions import nested_region
from voxelife.geometry.graphics import CLEAR, FAINT, Levels, Mask, background_colour, white_shapes

Coverage = NDArray[np.float32]  # the share of each pixel that is ink
Colour = tuple[int, ...]

WHITE = (255, 255, 255)
COVERED = 0.9  # the opaque share of a page that has a background, which may have round corners
SMOOTHING = 0.2  # pixels by which a traced edge may be straightened
MAX_OUTLINES = 50_000
SNAP = 1.0  # pixels by which a traced vertex may move to a drawn one


class Paper(NamedTuple):
    colour: Colour = WHITE
    is_bare: bool = True  # the page has no background
    is_ink: bool = False  # the background is darker than what is on it


def paper_of(page: Levels, has_lines: bool) -> Paper:
    """Return the background of the page's pixels. Its hairlines, if any, are not in them."""
    if (page[..., 3] > 127).mean() < COVERED:
        return Paper()
    flat = _over(page, WHITE)
    channels = [np.asarray(channel) for channel in (flat.convert("L"), *flat.split())]
    if (found := background_colour(channels, invert=False)) is None:
        return Paper()
    brightness, *colour = found.tolist()
    flat = _over(page, tuple(colour))
    shapes = _contrast(flat, tuple(colour)) > CLEAR
    if not shapes.any():
        is_blank = min(colour) > 255 - FAINT and page[..., 3].all()
        return Paper(tuple(colour), is_bare=False) if has_lines or is_blank else Paper()
    is_lighter = (np.asarray(flat.convert("L"))[shapes] > brightness + FAINT).mean() > 0.5
    return Paper(tuple(colour), is_bare=False, is_ink=bool(is_lighter))


def marked(pixels: Levels, paper: Paper) -> Mask:
    """Return the pixels that may hold ink, however little."""
    if paper.is_bare or paper.is_ink:
        return np.asarray(pixels[..., 3] > 0)
    return _contrast(_over(pixels, paper.colour), paper.colour) > 0


def ink_of(pixels: Levels, paper: Paper, whole: Levels | None = None) -> Coverage:
    """Return how much of each pixel is ink.

    White is ink only where it touches no other colour in `whole`, which defaults to `pixels`.
    """
    flat, alpha = _over(pixels, paper.colour), pixels[..., 3] / np.float32(255)
    contrast = _contrast(flat, paper.colour)
    if paper.is_ink:
        level = Image.new("RGB", (1, 1), paper.colour).convert("L").getpixel((0, 0))
        is_lighter = np.asarray(flat.convert("L")) > np.asarray(level) + FAINT // 2
        return np.asarray(np.minimum(alpha, 1 - _coverage(contrast * is_lighter, CLEAR)))
    if whole is None:
        whole, whole_contrast = pixels, contrast
    else:
        whole_contrast = _contrast(_over(whole, paper.colour), paper.colour)
    clear = max(min(CLEAR, int(whole_contrast.max()) // 2), FAINT // 2)
    ink = _coverage(contrast, clear)
    if paper.is_bare:
        opaque = whole[..., 3] > 127
        if (white := white_shapes(opaque, opaque & (whole_contrast > clear))).any():
            ink = np.maximum(ink, alpha * ndimage.maximum_filter(white, 3))
    return ink


def trace(ink: Coverage, corners: Points) -> BaseGeometry:
    """Return the inked area, in pixels. Vertices near drawn `corners` move to them exactly."""
    contours = find_contours(np.pad(ink, 1), 0.499)
    require_within(len(contours), MAX_OUTLINES, "painted outlines", "save it as a PNG")
    drawn, pieces = KDTree(corners), []
    for contour in contours:
        ring = shapely.get_coordinates(
            shapely.LineString(contour[:, ::-1] - 0.5).simplify(SMOOTHING)
        )
        gaps, nearest = drawn.query(ring, distance_upper_bound=SNAP)
        if len(ring) > 3:
            ring[np.isfinite(gaps)] = corners[np.asarray(nearest)[np.isfinite(gaps)]]
            area = shapely.make_valid(
                shapely.Polygon(ring), method="structure", keep_collapsed=False
            )
            pieces.append((shapely.Polygon(contour), area))
    return _nested(*np.array(pieces, object).T) if pieces else shapely.Polygon()


def _nested(traced: NDArray[np.object_], areas: NDArray[np.object_]) -> BaseGeometry:
    """Join `areas`, of which some are holes, as their exact `traced` outlines show."""
    starts = shapely.get_point(shapely.get_exterior_ring(traced), 0)
    depths = np.bincount(shapely.STRtree(starts).query(traced, "contains")[1], minlength=len(areas))
    return nested_region(areas, depths)


def _over(pixels: Levels, colour: Colour) -> Image.Image:
    image = Image.fromarray(pixels)
    flat = Image.new("RGB", image.size, colour)
    flat.paste(image, mask=image)
    return flat


def _contrast(flat: Image.Image, colour: Colour) -> Levels:
    differences = flat.point([abs(value - level) for level in colour for value in range(256)])
    return np.asarray(np.maximum.reduce([np.asarray(each) for each in differences.split()]))


def _coverage(contrast: Levels, clear: int) -> Coverage:
    """Return 1 inside shapes. A pixel on an edge is compared with its strongest neighbour."""
    strongest = ndimage.maximum_filter(contrast, 3)
    coverage = (strongest > clear).astype(np.float32)
    edge = (strongest > clear) & (ndimage.minimum_filter(contrast, 3) <= clear)
    coverage[edge] = contrast[edge] / strongest[edge]
    return np.asarray(coverage)
