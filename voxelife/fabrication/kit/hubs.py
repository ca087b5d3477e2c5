"""Sort the nodes of a truss into types of hub, and turn each type the way that it prints best."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.limits import require_within
from voxelife.forms.structure.sections import Floats
from voxelife.forms.structure.sockets import CORE, FOOT, SLEEVE, Sockets
from voxelife_exporters.runtime.progress import track

MAX_TYPES = 2_000
ALIKE = 1e-4  # radians, and shares of a size: a hundredth of a millimetre along a bar of 100 mm
BIN = 0.05  # of `Hub.spread`; hubs that are alike differ by less
SPINS = (0, 15, 30, 45, 60, 75)  # degrees
DOWN = np.array([0.0, 0.0, -1.0])


@dataclass(frozen=True, eq=False)
class Hub:
    """The sockets around a node at the origin. Each array has a row for each socket."""

    directions: Floats
    bores: Floats
    sleeves: Floats
    setbacks: Floats
    depths: Floats
    leg: float  # down to the ground, if it has a foot; otherwise 0
    base: float = 0  # down to the flat that it is printed on; 0 if it stands on a socket's mouth
    mark: str = ""

    @property
    def mouths(self) -> Floats:
        return self.setbacks + self.depths

    @property
    def core(self) -> float:
        return float(self.sleeves.max())

    @property
    def size(self) -> Floats:
        """The sides of a box that holds it."""
        tips = self.directions * self.mouths[:, None]
        rims = SLEEVE * self.sleeves[:, None] * np.sqrt((1 - self.directions**2).clip(0))
        core = (FOOT if self.leg else CORE) * self.core * np.array([[1], [-1]]) * np.ones(3)
        return np.asarray(
            np.ptp(np.vstack([tips + rims, tips - rims, core, self.leg * DOWN]), axis=0)
        )

    @cached_property
    def axes(self) -> Floats:
        """The directions of the sockets, and then of the foot."""
        return np.vstack([self.directions, DOWN]) if self.leg else self.directions

    @cached_property
    def sizes(self) -> Floats:
        """A size for each axis. A foot's is negative, so that it equals no socket's."""
        return np.append(self.bores, -self.leg) if self.leg else self.bores

    @cached_property
    def cosines(self) -> Floats:
        return self.axes @ self.axes.T

    @property
    def spread(self) -> float:
        """A number that rotation does not change."""
        return float((self.cosines**2 + self.cosines).mean() * len(self.axes))

    def scaled(self, by: float) -> Self:
        names = "bores", "sleeves", "setbacks", "depths", "leg", "base"
        return replace(self, **{name: getattr(self, name) * by for name in names})

    def select(self, order: NDArray[np.intp]) -> Self:
        names = "directions", "bores", "sleeves", "setbacks", "depths"
        return replace(self, **{name: getattr(self, name)[order] for name in names})


@dataclass(frozen=True, eq=False)
class HubType:
    hub: Hub  # as it is printed
    nodes: NDArray[np.intp]
    rotations: Floats  # (n, 3, 3): from the printer's bed to each node
    ends: NDArray[np.intp]  # (n, sockets): the bar end in each socket at each node


def hub_types(sockets: Sockets) -> list[HubType]:
    """Return the hubs that differ by more than a rotation, marked from the ground up."""
    truss = sockets.truss
    at_nodes = np.split(np.argsort(truss.bars.ravel(), kind="stable"), truss.valences.cumsum())
    outward, setbacks = truss.outward, sockets.setbacks.ravel()
    bins: dict[tuple[int, int], list[Hub]] = defaultdict(list)
    copies: dict[Hub, list[tuple[int, Floats, NDArray[np.intp]]]] = {}
    heights = (truss.nodes[:, 2] / truss.lengths.max()).round(6)
    nodes = [n for n in np.argsort(heights, kind="stable").tolist() if len(at_nodes[n])]
    for node in track(nodes, "Sorting hubs", len(nodes)):
        ends = at_nodes[node]
        bores, sleeves, depths = (
            sizes[ends // 2] for sizes in (sockets.bores, sockets.sleeves, sockets.depths)
        )
        hub = Hub(outward[ends], bores, sleeves, setbacks[ends], depths, sockets.legs[node])
        count, place = len(hub.axes), int(hub.spread // BIN)
        for known in (one for step in (0, -1, 1) for one in bins[count, place + step]):
            if found := _rotation_onto(known, hub):
                copies[known].append((node, found[0], ends[found[1][: len(ends)]]))
                break
        else:
            bins[count, place].append(hub)
            copies[hub] = [(node, np.eye(3), ends)]
            advice = "use fewer cells, or a placement that does not bend, twist or taper"
            require_within(len(copies), MAX_TYPES, "or more types of hub", advice)
    types = []
    for number, (hub, found_at) in enumerate(copies.items(), 1):
        places, rotations, ends = map(np.array, zip(*found_at, strict=True))
        turn, base = _print_pose(hub)
        turn = _tightest_spin(replace(hub, directions=hub.directions @ turn.T)) @ turn
        posed = replace(hub, directions=hub.directions @ turn.T, base=base, mark=f"H{number}")
        x, y, z = posed.directions.round(5).T + 0.0
        order = np.lexsort((np.arctan2(y, x), -z))  # letters run from the top down
        types.append(HubType(posed.select(order), places, rotations @ turn.T, ends[:, order]))
    return types


def frame_along(axis: Floats, toward: Floats | None = None) -> Floats:
    """Return a rotation that takes z to `axis`, and x as near to `toward` as it can."""
    if toward is None or np.linalg.norm(_cross(axis, toward)) < ALIKE:
        toward = np.eye(3)[np.abs(axis).round(5).argmin()]
    side = _cross(axis, toward)
    side /= np.linalg.norm(side)
    return np.column_stack([_cross(side, axis), side, axis])


def _cross(a: Floats, b: Floats) -> Floats:
    """Return the cross product. `np.cross` is slow for one pair."""
    return np.array([a[n - 2] * b[n - 1] - a[n - 1] * b[n - 2] for n in range(3)])


def _rotation_onto(one: Hub, other: Hub) -> tuple[Floats, NDArray[np.intp]] | None:
    """Return the rotation that turns `one` into `other`, and where each axis goes; or None."""
    if np.abs(np.sort(one.cosines, None) - np.sort(other.cosines, None)).max() > 2 * ALIKE:
        return None
    second = np.abs(one.cosines[0]).argmin()
    back = frame_along(one.axes[0], one.axes[second]).T
    is_alike = np.abs(one.sizes[:, None] / other.sizes - 1) < ALIKE
    fits = np.abs(other.cosines - one.cosines[0, second]) < 2 * ALIKE
    for a, b in np.argwhere(fits & is_alike[0][:, None] & is_alike[second]):
        rotation = frame_along(other.axes[a], other.axes[b]) @ back
        misses = np.linalg.norm((one.axes @ rotation.T)[:, None] - other.axes, axis=2)
        if (matches := (misses < ALIKE) & is_alike).any(axis=1).all():
            return rotation, matches.argmax(axis=1)
    return None


def _tightest_spin(hub: Hub) -> Floats:
    """Return the rotation about z with which the hub takes the least room on a square bed."""
    spins = [frame_along(-DOWN, np.array([np.cos(x), np.sin(x), 0])) for x in np.radians(SPINS)]
    sizes = np.array([replace(hub, directions=hub.directions @ x.T).size[:2] for x in spins])
    return spins[int((sizes.max(axis=1) * sizes.prod(axis=1) / hub.core**3).round(4).argmin())]


def _print_pose(hub: Hub) -> tuple[Floats, float]:
    """Return the rotation with the least overhang, and `Hub.base`.

    A hub stands on its foot. Or it stands on a flat under its core, if no socket then points
    down. Or else it stands on the mouth of a socket.
    """
    if hub.leg:
        return np.eye(3), hub.leg
    ways = hub.directions
    a, b = np.triu_indices(len(ways), 1)
    normals = np.cross(ways[a], ways[b])
    ups = np.vstack([ways.sum(axis=0), ways, ways[a] + ways[b], normals, -normals])
    if len(ways) == 2:  # if they are in line, they have no normal
        ups = np.vstack([ups, frame_along(ways[0])[:, 0]])
    lengths = np.linalg.norm(ups, axis=1, keepdims=True)
    ups = (ups / lengths.clip(ALIKE))[lengths[:, 0] > ALIKE]
    ups = ups[(ups @ ways.T).min(axis=1) > -ALIKE]
    has_flat = len(ups) > 0
    ups = ups if has_flat else -ways
    rises = ups @ ways.T
    # A sleeve needs support if it is within 45° of level, unless it lies on the bed.
    costs = (np.sqrt(0.5) - np.abs(rises)).clip(0) + (rises < -ALIKE) * (rises > ALIKE - 1)
    costs = np.where(has_flat & (rises < ALIKE), 0.1, costs) @ hub.mouths / hub.core
    if not has_flat:
        lowest = (hub.sleeves * np.sqrt((1 - rises**2).clip(0)) - rises * hub.mouths).max(axis=1)
        costs += 1e3 * (np.maximum(lowest, CORE * hub.core) / hub.mouths - 1)
    return frame_along(ups[costs.round(4).argmin()]).T, hub.core * has_flat
