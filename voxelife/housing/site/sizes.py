"""Advice for a site or neighbours whose size is not plausible, which is mostly a wrong unit."""

from pathlib import Path

import numpy as np

from voxelife.core.embedded import Embedded
from voxelife.core.notes import no_effect, note
from voxelife.core.wording import lengths
from voxelife.geometry.cad.drawn import Points
from voxelife.geometry.file_sizes import (
    SizedFile,
    explaining_size,
    size_advice,
    unit_in_use,
)
from voxelife.housing.site.coordinates import FARTHEST, is_geojson, metres
from voxelife.housing.site.geojson import read_geojson
from voxelife.housing.site.neighbours import require_near, triangles_of
from voxelife.housing.site.plot import Plot
from voxelife_exporters.model import MILLIMETRES, Units
from voxelife_exporters.model.mesh import bounding_box

SITE = 10, 1000  # m across
NEIGHBOURS = 3, 5000  # m across
WIDEST = 0.02  # degrees, or about 2 km


def checked_plot(given: Plot, units: Units) -> Plot:
    """Return the site resolved, once its neighbours are seen to suit it."""
    plot = given.resolved(units)
    _note_unused_units(given, units)
    _check_neighbours(given, plot, units)
    return plot


def outline_advice(given: Plot, plot: Plot, units: Units) -> str:
    """Return what may be wrong with the outline's size. `plot` is `given`, resolved."""
    corners, file = np.array(plot.rings[0]), _outline_file(given, plot, units)
    numbers = corners * (MILLIMETRES[units] / unit_in_use(file, units) if file else 1)
    if _are_degrees(numbers) or _are_degrees(numbers[:, ::-1]):
        x, y = numbers[0]
        return (
            f"the corners, such as {x:.7g}, {y:.7g}, look like longitude and latitude; give them "
            "as a GeoJSON file, which is projected"
        )
    if file:
        return size_advice([file], units)
    advice = f"the site is {lengths(tuple(np.ptp(corners, axis=0).tolist()), units)}"
    return advice if isinstance(given.outline, Path) else f"{advice}, in the recipe's units"


def _check_neighbours(given: Plot, plot: Plot, units: Units) -> None:
    """Raise if the neighbours lie far from the outline, and note an unlikely size."""
    if not isinstance(plot.neighbours, str | Embedded):
        return
    outline = _outline_file(given, plot, units)
    mesh = _neighbours_file(given, triangles_of(plot.neighbours), units)
    files = [file for file in (outline, mesh) if file]
    fixed = [] if outline else [bounding_box(np.array(plot.rings[0]))]
    with explaining_size(lambda: size_advice(files, units, metres(FARTHEST, units), fixed)):
        require_near(plot.neighbours, plot.rings[0], units)
    if mesh and not mesh.is_plausible():
        note(f"site.neighbours has an unlikely size: {size_advice([mesh], units)}")


def _note_unused_units(given: Plot, units: Units) -> None:
    """Note a key for units whose files are all maps, with the units of their coordinate system."""
    files: dict[str, list[object]] = {"file_units": [given.outline], "neighbours_file_units": []}
    files["neighbours_file_units" if given.neighbours_file_units else "file_units"].append(
        given.neighbours
    )
    for key, sources in files.items():
        paths = [path for path in sources if isinstance(path, Path) and getattr(given, key)]
        if paths and all(_is_map(path, given, units) for path in paths):
            note(no_effect([f"site.{key}"], "a GeoJSON file's coordinate system gives its size"))


def _is_map(path: Path, given: Plot, units: Units) -> bool:
    is_told = path == given.outline and given.crs
    return is_geojson(path) and bool(is_told or read_geojson(path, units, None)[1])


def _outline_file(given: Plot, plot: Plot, units: Units) -> SizedFile | None:
    """Return the outline's file, unless a map's coordinate system gives it its size."""
    path = given.outline
    if not isinstance(path, Path) or (
        is_geojson(path) and (plot.latitude, plot.longitude) != (given.latitude, given.longitude)
    ):
        return None
    plausible = metres(SITE[0], units), metres(SITE[1], units)
    return SizedFile.of("site.file_units", path, given.file_units, plot.rings[0], plausible)


def _neighbours_file(given: Plot, triangles: Points, units: Units) -> SizedFile | None:
    if not isinstance(path := given.neighbours, Path) or is_geojson(path):
        return None
    # site.file_units would change the outline's file as well.
    is_own = given.neighbours_file_units or isinstance(given.outline, Path)
    key = "site.neighbours_file_units" if is_own else "site.file_units"
    plausible = metres(NEIGHBOURS[0], units), metres(NEIGHBOURS[1], units)
    return SizedFile.of(key, path, given.units_of_neighbours, triangles, plausible)


def _are_degrees(points: Points) -> bool:
    """Return whether these may be a site's longitudes and latitudes. None lies at sea near 0, 0."""
    is_on_earth = (np.abs(points) <= [360, 90]).all() and np.abs(points).max() > 2
    return bool(is_on_earth and np.ptp(points, axis=0).max() < WIDEST)
