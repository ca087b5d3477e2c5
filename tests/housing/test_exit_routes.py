"""Exit routes stay on the site, and a core with no such route misses the street."""

import numpy as np
import pytest
import shapely
from shapely.affinity import rotate

import voxelife as vl
from voxelife.housing.documents.plans import regions_in_model
from voxelife.housing.layout.brief import HousingBrief
from voxelife.housing.layout.context import LayoutContext
from voxelife.housing.site.exit_routes import exit_routes
from voxelife.housing.site.grid import SiteGrid
from voxelife.housing.site.regions import region_of
from voxelife.housing.site.scheme import Scheme
from voxelife.housing.site.uses import Use


def empty_scheme(outline, **keys):
    """One floor on a site whose first side is its only street."""
    keys = {"sides": [{"number": 1}]} | keys
    plot = vl.Plot(outline=np.asarray(outline).tolist(), **keys).resolved("m")
    grid = SiteGrid.on(plot, 3.6, 3, "m")
    uses = np.zeros((1, *grid.buildable.shape), np.uint8)
    return Scheme(plot, grid, "m", uses, uses.astype(np.int32))


def with_core(outline, at, **keys):
    scheme = empty_scheme(outline, **keys)
    column, row = scheme.grid.from_site(at).astype(int)
    assert scheme.grid.buildable[row, column]
    scheme.uses[0, row, column] = Use.CORE
    return scheme


def misses_the_street(scheme):
    brief = HousingBrief(court=1).in_units("m")
    return LayoutContext(brief, scheme.plot, scheme.grid, "m").shut_in_cores(scheme.uses[0]).any()


@pytest.mark.parametrize("seed", range(24))
def test_routes_on_a_slanted_site_keep_to_it_and_reach_the_street(seed):
    random = np.random.default_rng(seed)
    angles = np.linspace(-0.9, 4.04, 9) + random.uniform(-0.25, 0.25, 9)
    corners = np.roll(random.uniform(14, 36, 9) * np.exp(1j * angles), 1)
    land = rotate(shapely.Polygon(np.c_[corners.real, corners.imag]), random.uniform(0, 360))
    outline = land.exterior.coords[:-1]
    scheme = empty_scheme(outline, setback=random.uniform(0, 3))
    street, fence = shapely.LineString(outline[:2]), shapely.LineString([*outline[1:], outline[0]])
    cells, found = np.argwhere(scheme.grid.buildable), 0
    for share in (0, 0.3, 0.5, 0.7, 0.9):
        scheme.uses[0, *cells.T] = (random.random(len(cells)) < share) * Use.FLAT
        scheme.uses[0, *(core := random.choice(cells))] = Use.CORE
        routes = exit_routes(scheme)
        assert len(routes) == (not misses_the_street(scheme))
        flats = regions_in_model(scheme, region_of(scheme.uses[0] == Use.FLAT))
        flats = shapely.GeometryCollection([shapely.Polygon(x[0], x[1:]) for x in flats])
        for route in routes:
            door, *_, end = shapely.points(route.coords)
            middle = shapely.Point(scheme.grid.to_model(core[::-1] + 0.5))
            assert 1.79 < door.distance(middle) < 2.2 and end.distance(street) < 0.01
            assert land.buffer(0.01).covers(route)
            assert not shapely.dwithin([fence, flats], route, 0.58).any()
        found += len(routes)
    assert found


@pytest.mark.parametrize("shift", [0, 1.2, 2.4])
@pytest.mark.parametrize("gap", [0.3, 1.1, 1.3])
def test_a_route_needs_its_width_where_the_site_narrows(gap, shift):
    """Two thin strips of the neighbours' land nearly divide the site."""
    x, y = 14 + shift, 12 + shift
    east = [[30, y - 0.1], [x + gap, y], [30, y + 0.1]]
    west = [[0, y + 0.1], [x, y], [0, y - 0.1]]
    scheme = with_core([[0, 0], [30, 0], *east, [30, 36], [0, 36], *west], [6, 26], setback=1)
    assert misses_the_street(scheme) == (gap < 1.2)
    assert len(exit_routes(scheme)) == (gap > 1.2)
    for route in exit_routes(scheme):
        assert route.distance(shapely.MultiPoint([east[1], west[1]])) > 0.59


def test_the_report_gives_the_longest_route(housing):
    longest = max(route.length for route in exit_routes(housing.scheme))
    assert housing.report.as_dict()["longest_exit_route"] == longest
    assert dict(housing.report.rows())["Exits"].endswith(f"to the street is {longest:.3g} m")


def test_a_route_over_open_ground_is_straight():
    scheme = with_core([[0, 0], [30, 0], [30, 36], [0, 36]], [15, 26])
    ((row, column),) = np.argwhere(scheme.uses[0])
    (route,) = exit_routes(scheme)
    assert route.length == pytest.approx(scheme.grid.to_model([column, row + 1])[1], abs=0.01)
