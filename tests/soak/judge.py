"""Is an STL or OBJ file a valid solid? Judged from its bytes, with none of voxelife's code."""

import re
from functools import cached_property

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
ROUNDING = 1e-6  # of the largest coordinate on an axis: about eight steps of single precision
RAYS = 100
BATCH = 50_000  # triangles whose corners are in memory at once


def read_corners(path):
    """Each triangle's corners, shape (n, 3, 3), in the single precision that importers keep."""
    if path.suffix == ".stl":
        return np.fromfile(path, STL_TRIANGLE, offset=84)["corners"]
    text = path.read_bytes()
    points = np.loadtxt(re.findall(rb"^v (.*)", text, re.M), usecols=(0, 1, 2), ndmin=2)
    text = re.sub(rb"(?m)^f (\S+) (\S+) (\S+) (\S+)$", rb"f \1 \2 \3\nf \1 \3 \4", text)  # quads
    faces = re.sub(rb"/\S*", b"", b" ".join(re.findall(rb"^f (.*)", text, re.M)))
    return points.astype(np.float32)[np.fromstring(faces, int, sep=" ").reshape(-1, 3) - 1]


class Solid:
    """Triangles, merged where their corners are equal.

    Time and memory grow in step with the triangles, so the largest solid is judged whole too.
    """

    def __init__(self, corners):
        flat = (np.asarray(corners, np.float32) + np.float32(0)).reshape(-1, 3)  # −0 becomes 0
        firsts, numbers = _merged(np.ascontiguousarray(flat).view(np.uint32))
        self.points, self.faces = flat[firsts].astype(float), numbers.reshape(-1, 3)
        del flat
        self.shells = _groups(self.faces[:, :2].ravel(), self.faces[:, 1:].ravel())
        # Stretching an axis changes no crossing, and makes rounding alike on all three.
        self.reach = np.abs(self.points).max(axis=0).clip(1e-30)
        self.stretched = self.points / self.reach

    def faults(self):
        """The name and count of each kind of fault that it has."""
        found = self._faults_of_the_skin()
        found["crossing triangles"] = int(_crossing(self.stretched, self.faces, ROUNDING).sum())
        found["rays through overlapping or inside-out shells"] = sum(
            _is_wrapped_wrongly(*hits, 4 * ROUNDING) for hits in self._hits(self._aims())
        )
        found["negative volumes"] = int(self._shell_volumes.sum() <= 0)
        return {name: count for name, count in found.items() if count}

    @property
    def corners(self):
        return self.stretched[self.faces]

    @property
    def pieces(self):
        return int((self._shell_volumes > 0).sum())

    def holds(self, points):
        """For each point, whether it is inside."""
        points = points / self.reach + [1.37e-9, 0.61e-9, 0]  # off every edge
        rays = zip(points[:, 2], self._hits(points), strict=True)
        return np.array([facing[heights > z].sum() == 1 for z, (heights, facing) in rays])

    def _hits(self, points):
        """For the upright line through each point: the heights and facings of what it meets."""
        order = np.argsort(points[:, 0])
        lines, heights, facing = _hits(self.stretched, self.faces, *points[order, :2].T.copy())
        by_line = np.argsort(lines := order[lines], kind="stable")
        ends = np.searchsorted(lines[by_line], np.arange(1, len(points)))
        return [(heights[some], facing[some]) for some in np.split(by_line, ends)]

    def _faults_of_the_skin(self):
        tails, heads = self.faces.ravel(), np.roll(self.faces, -1, axis=1).ravel()
        numbers = np.arange(1, len(tails) + 1, dtype=np.int32)
        forth = csr_array((numbers, (tails, heads)), (len(self.points),) * 2)  # merges repeats
        back = forth.T.tocsr()
        found = {
            "open edges": (forth.astype(bool) > back.astype(bool)).nnz,
            "crowded edges": len(tails) - forth.nnz,
        }
        if not any(found.values()):
            twins = np.empty_like(numbers)
            twins[forth.data - 1] = back.data - 1
            found["pinched vertices"] = _circuits(twins) - len(self.points)
        flat = sum(int((~normals.any(axis=1)).sum()) for normals in self._normals(self.points))
        return found | {"flat triangles": flat}

    def _aims(self):
        """Points within faces that are not upright: some from all over, and some of each shell."""
        normals = self._normals(self.stretched)
        is_level = [np.abs(some[:, 2]) > 0.2 * np.linalg.norm(some, axis=1) for some in normals]
        level = np.flatnonzero(np.concatenate(is_level))
        firsts = level[np.unique(self.shells[self.faces[level, 0]], return_index=True)[1]]
        faces = np.concatenate([some[:: len(some) // RAYS + 1] for some in (level, firsts)])
        return np.einsum("c,nca->na", [0.2113, 0.3319, 0.4568], self.stretched[self.faces[faces]])

    def _normals(self, points):
        for faces in self._batches():
            a, b, c = points[faces.T]
            yield np.cross(b - a, c - a)

    @cached_property
    def _shell_volumes(self):
        apexes = np.empty((self.shells.max() + 1, 3))
        apexes[self.shells] = self.points
        volumes = np.zeros(len(apexes))
        for faces in self._batches():
            shell = self.shells[faces[:, 0]]
            a, b, c = self.points[faces.T] - apexes[shell]
            np.add.at(volumes, shell, (a * np.cross(b, c)).sum(axis=1) / 6)
        return volumes

    def _batches(self):
        return np.array_split(self.faces, len(self.faces) // BATCH + 1)


def _groups(one, other):
    size = max(one.max(), other.max()) + 1
    links = csr_array((np.ones(len(one), bool), (one, other)), (size, size))
    return connected_components(links, False)[1]


def _is_wrapped_wrongly(heights, facing, least):
    """Whether a stretch of an upright line is inside twice, or less than not at all."""
    order = np.argsort(-heights)
    wraps = facing[order].cumsum()[:-1][-np.diff(heights[order]) > least]
    return bool(((wraps < 0) | (wraps > 1)).any())


@njit(cache=True)
def _merged(rows):
    """The first of each set of equal rows, and the number of each row's set, by a hash table."""
    slots = np.full(2 * len(rows) + 1, -1, np.int32)
    firsts, numbers, count = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32), 0
    for n in range(len(rows)):
        x, y, z = _corner(rows, n)
        mixed = np.uint64(0)
        for word in (x, y, z):
            mixed = (mixed ^ np.uint64(word)) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(32)
        slot = np.int64(mixed % np.uint64(len(slots)))
        while slots[slot] >= 0 and _corner(rows, firsts[slots[slot]]) != (x, y, z):
            slot = (slot + 1) % len(slots)
        if slots[slot] < 0:
            slots[slot], firsts[count] = count, n
            count += 1
        numbers[n] = slots[slot]
    return firsts[:count].copy(), numbers


@njit(cache=True)
def _circuits(twins):
    """Over an edge and on to the next is a step round a vertex, which has one such circuit."""
    seen, count = np.zeros(len(twins), np.bool_), 0
    for start in range(len(twins)):
        edge = start
        count += not seen[edge]
        while not seen[edge]:
            seen[edge] = True
            edge = twins[edge] - twins[edge] % 3 + (twins[edge] + 1) % 3
    return count


@njit(cache=True)
def _hits(points, faces, xs, ys):
    """Each meeting of a triangle with an upright line, of which `xs` must be in order.

    It gives the line, the height, and whether the triangle faces up (1) or down (−1).
    """
    lines, heights, facing = [], [], []
    for face in range(len(faces)):
        a, b, c = _triangle(points, faces, face)
        line = np.searchsorted(xs, min(a[0], b[0], c[0]))
        while line < len(xs) and xs[line] <= max(a[0], b[0], c[0]):
            ax, bx, cx = a[0] - xs[line], b[0] - xs[line], c[0] - xs[line]
            ay, by, cy = a[1] - ys[line], b[1] - ys[line], c[1] - ys[line]
            u, v, w = bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx
            if min(u, v, w) > 0 or max(u, v, w) < 0:
                lines.append(line)
                heights.append((u * a[2] + v * b[2] + w * c[2]) / (u + v + w))
                facing.append(1 if u > 0 else -1)
            line += 1
    return np.array(lines), np.array(heights), np.array(facing)


@njit(cache=True)
def _crossing(points, faces, least):
    """For each triangle, whether it pierces another or is pierced, by more than `least`.

    Space is halved, on the axis that parts them best, until few enough are left to try in pairs.
    """
    low, high = np.empty((3, len(faces))), np.empty((3, len(faces)))
    for face in range(len(faces)):
        a, b, c = _triangle(points, faces, face)
        for axis in range(3):
            low[axis, face] = min(a[axis], b[axis], c[axis])
            high[axis, face] = max(a[axis], b[axis], c[axis])
    crosses = np.zeros(len(faces), np.bool_)
    waiting = [(np.arange(len(faces)).astype(np.int32), np.full(3, -np.inf))]
    while waiting:
        group, start = waiting.pop()  # the lowest corner of its part of space
        if len(group) > 60:
            axis, cut = _best_cut(low, high, group)
            before, after = group[low[axis][group] < cut], group[high[axis][group] >= cut]
            if len(before) ** 2 + len(after) ** 2 < len(group) ** 2:
                beyond = start.copy()
                beyond[axis] = max(cut, start[axis])
                waiting += [(before, start), (after, beyond)]
                continue
        for n, i in enumerate(group):
            for j in group[:n]:
                apart = False
                for axis in range(3):
                    apart |= (low[axis, i] >= high[axis, j]) | (low[axis, j] >= high[axis, i])
                    # A pair is tried only in the part where its overlap starts.
                    apart |= max(low[axis, i], low[axis, j]) < start[axis]
                if not apart:
                    one, other = _triangle(points, faces, i), _triangle(points, faces, j)
                    if _pierces(one, other, least) or _pierces(other, one, least):
                        crosses[i] = crosses[j] = True
    return crosses


@njit(cache=True)
def _best_cut(low, high, group):
    """The axis and the place of the cut that leaves the fewest pairs of boxes."""
    some = group[:: len(group) // 1000 + 1]  # enough to choose the cut; any cut is right
    fewest, best, where = np.inf, 0, 0.0
    for axis in range(3):
        lows, highs = low[axis][some], high[axis][some]
        cut = (lows.mean() + highs.mean()) / 2
        pairs = (lows < cut).sum() ** 2 + (highs >= cut).sum() ** 2
        if pairs < fewest:
            fewest, best, where = pairs, axis, cut
    return best, where


@njit(cache=True)
def _pierces(one, other, least):
    """Whether a side of the triangle `one` passes through the inside of `other`."""
    a, b, c = other
    normal = _unit_across(a, b, c)
    for side in range(3):
        p, q = one[side], one[(side + 1) % 3]
        over, under = _height(p, a, normal), _height(q, a, normal)
        if min(over, under) < -least and max(over, under) > least:
            t = over / (over - under)
            at = p[0] + t * (q[0] - p[0]), p[1] + t * (q[1] - p[1]), p[2] + t * (q[2] - p[2])
            depth = np.inf
            for start, end in ((a, b), (b, c), (c, a)):
                above = start[0] + normal[0], start[1] + normal[1], start[2] + normal[2]
                depth = min(depth, _height(at, start, _unit_across(start, above, end)))
            if depth > least:
                return True
    return False


@njit(cache=True, inline="always")
def _triangle(points, faces, face):
    a, b, c = _corner(faces, face)
    return _corner(points, a), _corner(points, b), _corner(points, c)


@njit(cache=True, inline="always")
def _corner(rows, n):
    return rows[n, 0], rows[n, 1], rows[n, 2]


@njit(cache=True)
def _unit_across(a, b, c):
    u, v = (b[0] - a[0], b[1] - a[1], b[2] - a[2]), (c[0] - a[0], c[1] - a[1], c[2] - a[2])
    x, y, z = u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]
    size = max(np.sqrt(x * x + y * y + z * z), 1e-300)
    return x / size, y / size, z / size


@njit(cache=True)
def _height(point, base, up):
    return (
        (point[0] - base[0]) * up[0] + (point[1] - base[1]) * up[1] + (point[2] - base[2]) * up[2]
    )
