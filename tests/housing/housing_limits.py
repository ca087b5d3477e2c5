"""Every housing limit, recomputed from an exported .npz alone. It imports nothing of voxelife."""

import math
import tomllib
from collections import Counter, defaultdict

import numpy as np
import shapely

ENCLOSED = {"flat", "corridor", "core", "shared", "shop"}
COMPASS = ["north", "north-west", "west", "south-west", "south", "south-east", "east", "north-east"]
SIDES = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def round_about(cell):
    z, y, x = cell
    return [(z, y + dy, x + dx) for dy, dx in SIDES]


def walk(starts, passable):
    """The steps from `starts` to each cell that can be reached on the same floor."""
    steps = dict.fromkeys(starts, 0)
    queue = list(steps)
    for cell in queue:
        for onward in round_about(cell):
            if onward in passable and onward not in steps:
                steps[onward] = steps[cell] + 1
                queue.append(onward)
    return steps


def pieces(cells):
    """The connected groups of `cells` on each floor."""
    left = set(cells)
    while left:
        left -= (piece := set(walk([min(left)], left)))
        yield piece


def two_ways_round(door, corridors, cores):
    """On a loop: by Menger's theorem, there are two routes if no one cell or core cuts off all."""
    near = set(walk([door], corridors))
    stairs = [core for core in pieces(cores) if any(near & set(round_about(c)) for c in core)]

    def leads_out(closed):
        reached = walk([door], near - closed)
        return any(c in cores and c not in closed for cell in reached for c in round_about(cell))

    return all(map(leads_out, [*({cell} for cell in near - {door}), *map(set, stairs)]))


def listed(value):
    return value if isinstance(value, list) else [value]


def edges_of(site):
    """Each edge with its kind and setback. Edges are picked singly, as for typed corners."""
    rings = [site["outline"], *site["holes"]]
    pairs = [(a, b) for ring in rings for a, b in zip(ring, ring[1:] + ring[:1], strict=True)]
    lines, sides = [shapely.LineString(pair) for pair in pairs], site.get("sides", [])
    outer = len(site["outline"])
    rest = "private" if any(side["kind"] in ("street", "front") for side in sides) else "street"
    found = [(x, rest if n < outer else "private", site["setback"]) for n, x in enumerate(lines)]
    right = -90 if shapely.LinearRing(site["outline"]).is_ccw else 90
    for side in sides:
        picked = {n - 1 for n in listed(side.get("number", []))}
        for name in listed(side.get("facing", [])):
            wanted = 90 + site["north"] + 45 * COMPASS.index(name)
            for n, ((x, y), (u, v)) in enumerate(pairs[:outer]):
                off = math.degrees(math.atan2(v - y, u - x)) + right - wanted
                picked |= {n} if math.cos(math.radians(off)) > 0.7071 else set()
        for point in np.reshape(side.get("near", []), (-1, 2)):
            picked.add(int(shapely.distance(lines, shapely.Point(point)).argmin()))
        setback = side.get("setback", 0 if side["kind"] == "party" else site["setback"])
        for n in picked or range(len(lines)):
            found[n] = lines[n], side["kind"], setback
    return found


def blocks_of(site):
    """The plan and the top of each of the neighbours' triangles."""
    rows = [line.split() for line in site.get("neighbours", "").splitlines() if line]
    points = np.array([row[1:] for row in rows if row[0] == "v"], float)
    faces = [points[[int(n) - 1 for n in row[1:]]] for row in rows if row[0] == "f"]
    ground = site.get("ground", site.get("level", 0))
    return [(shapely.MultiPoint(x[:, :2]).convex_hull, x[:, 2].max() - ground) for x in faces]


class Exported:
    def __init__(self, path):
        with np.load(path) as file:
            self.state, owner, legend = file["state"], file["owner"], file["legend"].tolist()
            self.origin, self.turn = file["origin"], math.radians(file["turn"])
            pinned = file.get("values.pinned", 0 * owner)
            recipe = tomllib.loads(str(file["recipe"]))
        self.brief, self.site = recipe["engine"], recipe["site"]
        self.cell, _, self.storey = recipe["placement"]["cell"]
        self.land = shapely.Polygon(self.site["outline"], self.site["holes"])
        self.uses = {
            tuple(c): legend[self.state[tuple(c)]] for c in np.argwhere(self.state).tolist()
        }
        self.enclosed = self.cells(*ENCLOSED)
        self.flats = defaultdict(set)
        for cell in map(tuple, np.argwhere(owner).tolist()):
            self.flats[int(owner[cell])].add(cell)
        self.pinned = set(map(tuple, np.argwhere(pinned).tolist()))
        self.is_framed = self.brief["kind"] == "commons"
        self.edges = edges_of(self.site)
        self.front = "front" if any(kind == "front" for _, kind, _ in self.edges) else "street"
        self.blocks = blocks_of(self.site) if self.site["obstruction_angle"] < 90 else []

    def level(self, floor):
        first = self.brief.get("ground_floor_height", self.storey)
        return first * min(floor, 1) + self.storey * max(floor - 1, 0)

    def ray(self, cell, side, length):
        """A line straight out from the middle of a wall. It starts just inside."""
        (_, y, x), (dy, dx) = cell, side
        reaches = 0.499, 0.5 + length / self.cell
        return shapely.LineString(
            [self.on_site(y + 0.5 + n * dy, x + 0.5 + n * dx) for n in reaches]
        )

    def boundary_ahead(self, cell, side):
        """The distance from a wall to the boundary, with that edge's kind and setback."""
        ray = self.ray(cell, side, self.land.length)
        start = shapely.Point(ray.coords[0])
        return min(
            (start.distance(ray & line) - 0.001 * self.cell, kind, setback)
            for line, kind, setback in self.edges
            if ray.intersects(line)
        )

    def cells(self, *uses):
        return {cell for cell, use in self.uses.items() if use in uses}

    def on_site(self, row, column):
        """As the manual has it. Whole numbers are corners of cells."""
        u, v = column * self.cell, -row * self.cell
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        return self.origin[0] + u * cos - v * sin, self.origin[1] + u * sin + v * cos

    def square(self, row, column):
        corners = [(0, 0), (0, 1), (1, 1), (1, 0)]
        return shapely.Polygon([self.on_site(row + y, column + x) for y, x in corners])

    def broken(self):
        """The names of the limits that do not hold."""
        limits = {
            **self._on_the_site(),
            **self._of_flats(),
            **self._of_structure(),
            **self._of_the_ground(),
        }
        return sorted(name for name, holds in limits.items() if not holds)

    def _on_the_site(self):
        brief, share = self.brief, self.cell**2 / self.land.area
        plan = {cell[1:] for cell in self.uses}
        built = shapely.MultiPolygon([self.square(*place) for place in plan]).geoms
        ratio = len(self.enclosed) * share
        least, most = brief.get("shared", (0, 1))
        ratio /= brief.get("floor_area_ratio", ratio)  # a rule's table may be left to decide it
        shared = 1 - len(self.cells("flat")) / len(self.enclosed - self.cells("shop"))
        floors = len(self.state)
        return {
            "setback": all(
                self.land.contains(cell.buffer(-1e-5))
                and all(line.distance(cell) >= setback - 1e-6 for line, _, setback in self.edges)
                for cell in built
            ),
            "clear": not any(
                self._takes(cell, area) for area in self.site.get("clear", []) for cell in built
            ),
            "density": abs(ratio - 1) <= brief["tolerance"] + 1e-9,
            "coverage": len(plan) * share <= brief.get("coverage", 1) + 1e-9,
            "shared": least - 1e-9 <= shared <= most + 1e-9,
            "height": floors <= brief.get("layers", floors)
            and self.level(floors) <= self.site.get("height_limit", math.inf) + 1e-9,
        }

    def _takes(self, square, area):
        corners = area.get("corners") or [area["at"]] * 2
        shape = shapely.Polygon(corners) if len(corners) > 2 else shapely.LineString(corners)
        return square.buffer(-1e-5).distance(shape) <= area["radius"]

    def _has_exit(self, core):
        """Whether a path leads from a core to a street, through no flat, shop or other core."""
        closed = self.cells("flat", "shop", *["core"] * bool(self.brief["core_area"])) - set(core)
        walls = shapely.union_all([self.square(y, x) for z, y, x in closed if not z])
        path = self.cell / 6  # half of its width
        paths = shapely.get_parts((self.land - walls).buffer(-path))
        streets = shapely.union_all([line for line, kind, _ in self.edges if kind == self.front])
        open_ground = shapely.union_all(paths[shapely.distance(paths, streets) < 1.01 * path])
        return all(open_ground.contains(self.square(y, x).centroid) for _, y, x in core)

    def _of_the_ground(self):
        shops, ground = self.cells("shop"), {cell for cell in self.enclosed if not cell[0]}
        return {
            "exits": all(map(self._has_exit, pieces(self.cells("core") & ground))),
            "shops": len(shops) >= self.brief["shops"] * len(ground) - 1e-9
            and all(
                any(self._is_shop_front(cell, side) for cell in shop for side in SIDES)
                for shop in pieces(shops)
            ),
        }

    def _is_shop_front(self, cell, side):
        distance, kind, setback = self.boundary_ahead(cell, side)
        is_near = kind == self.front and distance <= setback + 3 * self.cell + 1e-6
        return is_near and not cell[0] and self._is_open(cell, side, distance)

    def _is_open(self, cell, side, distance):
        (z, y, x), steps = cell, range(1, math.ceil(distance / self.cell - 1e-6) + 1)
        return self.enclosed.isdisjoint((z, y + n * side[0], x + n * side[1]) for n in steps)

    def has_outlook(self, cell, side):
        """Whether a wall is not a party wall, and is far enough from the wall that it faces."""
        least = self.brief["facing"] - 1e-4
        distance, kind, _ = self.boundary_ahead(cell, side)
        is_hole = kind == "private" and not self.ray(cell, side, distance + 1e-4).intersects(
            self.land.exterior
        )
        needed = {"party": max(least, self.cell - 1e-4), "private": least / 2}.get(kind, -1)
        ray, middle = self.ray(cell, side, least), self.level(cell[0] + 0.5)
        is_blocked = least > 0 and any(top > middle and ray.intersects(x) for x, top in self.blocks)
        return (
            (is_hole or distance >= needed) and self._is_open(cell, side, least) and not is_blocked
        )

    def stacked_share(self):
        """Of the flats that could stand on another, those that do and have at most six corners."""
        flats, shops = set(map(frozenset, self.flats.values())), self.cells("shop")
        upper = [flat for flat in flats if min(flat)[0] and not flat <= self.pinned]
        under = [{(z - 1, y, x) for z, y, x in flat} for flat in upper]
        under = [cells for cells in under if cells.isdisjoint(shops | self.pinned)]
        plans = [
            shapely.union_all([shapely.box(x, y, x + 1, y + 1) for _, y, x in c]) for c in under
        ]
        stacked = [
            cells in flats and shapely.get_num_coordinates(plan.normalize().simplify(0)) <= 7
            for cells, plan in zip(under, plans, strict=True)
        ]
        return np.mean(stacked) if stacked else 1

    def _of_flats(self):
        flats, air = self.flats.values(), self._air()
        sizes = Counter(len(flat) for flat in flats if not flat <= self.pinned)
        count = max(sizes.total(), 1)
        mix = {int(k): v for k, v in self.brief["mix"].items()}
        leeway = max(self.brief["mix_tolerance"], 1 / count) + 1e-9
        gardens, reach = self.cells("garden"), self.brief.get("garden_distance", 0) / self.cell
        return {
            "owner": set().union(*flats) == self.cells("flat")
            and sorted(self.flats) == list(range(1, len(flats) + 1)),
            "one piece": all(set(walk([min(flat)], flat)) == flat for flat in flats),
            "mix": all(
                abs(sizes[size] / count - mix.get(size, 0) / sum(mix.values())) <= leeway
                for size in mix
            )
            and all(mix.get(size) for size in sizes),
            "daylight": all(self._is_lit(cell, flat, air) for flat in flats for cell in flat),
            "facing": all(
                self._is_lit(cell, flat, air, self.has_outlook) for flat in flats for cell in flat
            ),
            # A commons' limit is on its slots. The file lacks the vacant ones.
            "stacked": self.stacked_share()
            >= self.brief["stacked"] - 2 * self.brief.get("vacancy", 0) - 1e-9,
            "escape": all(self._escapes(flat) for flat in flats),
            "two ways": all(
                self._escapes(flat, needs_two=True)
                for flat in flats
                if self.level(min(flat)[0]) > self.brief["two_ways_above"] + 1e-6
            ),
            "garden": not self.is_framed
            or all(
                any(g[0] == cell[0] and math.dist(g, cell) <= reach for g in gardens)
                for cell in self.cells("flat")
            ),
        }

    def _of_structure(self):
        if self.is_framed:
            borne = {
                (z, y, x) for z, y, x in self.enclosed if not z or (z - 1, y, x) in self.enclosed
            }
            rooms = [self.enclosed]
        else:
            borne = {c for c in self.enclosed if self._stands_on(c, self.enclosed)}
            rooms = [*self.flats.values(), self.cells("corridor", "core"), self.cells("shared")]
            rooms.append(self.cells("shop"))
        reaches = [(room, walk(room & borne, room)) for room in rooms]
        cores = self.cells("core")
        return {
            "cantilever": all(
                steps.get(cell, 99) <= self.brief["cantilever"]
                for room, steps in reaches
                for cell in room
            ),
            "cores": all(self._stands_on(cell, cores) for cell in cores),
            "core area": all(
                len(core) * self.cell**2 >= self.brief["core_area"] - 1e-6 for core in pieces(cores)
            ),
        }

    def _stands_on(self, cell, cells):
        return all((z, *cell[1:]) in cells for z in range(cell[0]))

    def _box(self, z):
        _, rows, columns = self.state.shape
        return {(z, y, x) for y in range(-1, rows + 1) for x in range(-1, columns + 1)}

    def _air(self):
        """Outside or in a wide court, and open to the sky or, in a frame, next to it."""
        floors = range(len(self.state))
        air = {c for z in floors for c in walk([(z, -1, -1)], self._box(z) - self.enclosed)}
        span = range(min(math.ceil(self.brief["court"] / self.cell - 1e-6), len(self.state[0])))
        for court in pieces({c for z in floors for c in self._box(z)} - self.enclosed - air):
            if any(
                all((z, y + a, x + b) in court for a in span for b in span) for z, y, x in court
            ):
                air |= court
        under = {(below, y, x) for z, y, x in self.uses for below in range(z)}
        sky = air - under
        if self.is_framed:
            return {cell for cell in air if any(c in sky for c in (cell, *round_about(cell)))}
        return sky

    def _is_lit(self, cell, flat, air, is_window=lambda cell, side: True):
        z, y, x = cell
        for dy, dx in SIDES:
            line = [(z, y + n * dy, x + n * dx) for n in range(1, self.brief["daylight"] + 1)]
            beyond = next((beyond for beyond in line if beyond not in flat), None)
            if beyond in air and is_window((z, beyond[1] - dy, beyond[2] - dx), (dy, dx)):
                return True
        return False

    def _escapes(self, flat, needs_two=False):
        """Two ways are two routes to different cores that share no cell but the first."""
        corridors, cores = self.cells("corridor"), self.cells("core")
        for door in {c for cell in flat for c in round_about(cell)} & corridors:
            ways = []
            for first in round_about(door):
                if first in cores:
                    ways.append((1, set(walk([first], cores))))
                elif first in corridors:
                    steps = walk([first], corridors - {door})
                    ends = {
                        c: n + 2
                        for cell, n in reversed(steps.items())  # the shortest is written last
                        for c in round_about(cell)
                        if c in cores
                    }
                    ways += [(min(ends.values()), {*steps, *walk(ends, cores)})] if ends else []
            is_two_way = any(a.isdisjoint(b) for _, a in ways for _, b in ways)
            is_two_way = is_two_way or (len(ways) > 1 and two_ways_round(door, corridors, cores))
            limit = self.brief["escape" if is_two_way else "dead_end"]
            if (is_two_way if needs_two else ways) and min(
                steps for steps, _ in ways
            ) * self.cell <= limit + 1e-9:
                return True
        return False
