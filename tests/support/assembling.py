"""Assembles a kit from its STL and its tables, with none of voxelife's code."""

import csv
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import trimesh
from manifold3d import Manifold, Mesh64
from scipy.spatial.transform import Rotation

from support.check_solid import read_triangles

TABLES = ("bars", "cuts", "nodes", "connectors", "sockets")
MILLIMETRES = {"mm": 1, "cm": 10, "m": 1000, "in": 25.4, "ft": 304.8}


@dataclass
class Socket:
    bottom: np.ndarray  # its middle
    way: np.ndarray  # out of the mouth
    radius: float


def read_table(path):
    def value(text):
        return float(text) if text[:1] in tuple("-0123456789") else text

    with path.open(encoding="utf-8") as file:
        return [{name: value(text) for name, text in row.items()} for row in csv.DictReader(file)]


def read_shells(path):
    points, faces = np.unique(read_triangles(path).reshape(-1, 3), axis=0, return_inverse=True)
    whole = trimesh.Trimesh(points.astype(float), faces.reshape(-1, 3), process=False)
    return whole.split(only_watertight=False, repair=False)


def flat_patches(mesh):
    is_flat = mesh.face_adjacency_angles < np.radians(4)
    return trimesh.graph.connected_components(mesh.face_adjacency[is_flat], min_len=2)


def find_sockets(mesh):
    """A socket's bottom is a flat disc with walls that rise all round it."""
    sockets = []
    for patch in (patch for patch in flat_patches(mesh) if len(patch) >= 10):
        rim = np.isin(mesh.face_adjacency, patch).sum(axis=1) == 1
        if mesh.face_adjacency_convex[rim].any():
            continue
        areas = mesh.area_faces[patch]
        middle = areas @ mesh.triangles_center[patch] / areas.sum()
        reaches = np.linalg.norm(mesh.vertices[mesh.face_adjacency_edges[rim]] - middle, axis=2)
        if reaches.min() > 0.97 * reaches.max():
            way = trimesh.unitize(areas @ mesh.face_normals[patch])
            sockets.append(Socket(middle, way, reaches.max()))
    return sockets


def printed_hubs(stem):
    """Yield each copy's mark and mesh, with its node at the origin, and its sockets by letter.

    The STL is read as millimetres, as a slicer does, and converted to the cut list's unit.
    """
    unit = read_table(stem.with_suffix(".cuts.csv"))[0]["units"]
    plates = sorted(stem.parent.glob(f"{stem.name}.connectors-*.stl"))
    plates = plates or [stem.with_suffix(".connectors.stl")]
    copies, listed = (read_table(stem.with_suffix(f".{n}.csv")) for n in ("connectors", "sockets"))
    for number, path in enumerate(plates, 1):
        for shell in read_shells(path):
            low, high = shell.bounds
            (copy,) = (
                row
                for row in copies
                if row["plate"] == number
                and (low < _point(row)).all()
                and (_point(row) < high).all()
            )
            shell.apply_translation(-_point(copy))
            turn = np.radians(-copy["turn"])
            shell.apply_transform(trimesh.transformations.rotation_matrix(turn, [0, 0, 1]))
            shell.apply_scale(1 / MILLIMETRES[unit])
            rows, sockets = [row for row in listed if row["hub"] == copy["hub"]], {}
            for socket in find_sockets(shell):
                sockets[max(rows, key=lambda r: _point(r, "d{}") @ socket.way)["socket"]] = socket
            yield copy["hub"], shell, sockets


def faults_of_assembly(stem, hubs, slack):
    """Put a printed hub at each node and a cut bar between, and count what goes wrong."""
    bars, cuts, nodes = (read_table(stem.with_suffix(f".{name}.csv")) for name in TABLES[:3])
    box, faults, ways = defaultdict(list), Counter(), defaultdict(dict)
    for mark, *hub in hubs:
        box[mark].append(hub)
    for bar in bars:
        way = trimesh.unitize(_point(bar, "{}2") - _point(bar, "{}1"))
        ways[bar["start"]][bar["start_socket"]], ways[bar["end"]][bar["end_socket"]] = way, -way
    solids, placed = [], {}
    for node in (node for node in nodes if node["bars"]):
        mesh, sockets = box[node["hub"]].pop()
        assert sockets.keys() == ways[node["node"]].keys(), f"the sockets of {node['hub']}"
        wanted = [ways[node["node"]][letter] for letter in sockets]
        found = [socket.way for socket in sockets.values()]
        weights = [1] * len(found) + [1e-5]  # a hub that is free to turn stays upright
        turn = Rotation.align_vectors([*wanted, [0, 0, 1]], [*found, [0, 0, 1]], weights)[0]
        for letter, socket in sockets.items():
            bottom = turn.apply(socket.bottom) + _point(node)
            placed[node["node"], letter] = Socket(bottom, turn.apply(socket.way), socket.radius)
        points = turn.apply(np.array(mesh.vertices)) + _point(node)
        solids.append(Manifold(Mesh64(points, np.array(mesh.faces, np.uint64))))
    faults["spare hubs"] = sum(map(len, box.values()))
    pile = {cut["mark"]: cut for cut in cuts}
    for bar in bars:
        one, other = (placed[bar[end], bar[f"{end}_socket"]] for end in ("start", "end"))
        cut, span = pile[bar["mark"]], other.bottom - one.bottom
        cut["count"] -= 1
        length, way = np.linalg.norm(span), trimesh.unitize(span)
        for given in (cut["length"], bar["cut_length"]):
            faults["bars too short"] += given < length - slack
            faults["bars too long"] += given > length + slack
        faults["crooked sockets"] += min(one.way @ way, -other.way @ way) < np.cos(0.003)
        faults["sockets too narrow"] += min(one.radius, other.radius) < cut["diameter"] / 2
        rod = Manifold.cylinder(cut["length"] - 2 * slack, cut["diameter"] / 2, -1, 24, True)
        frame = trimesh.geometry.align_vectors([0, 0, 1], way)[:3, :3]
        solids.append(rod.transform(np.c_[frame, one.bottom + span / 2]))
    faults["miscounted bars"] = sum(abs(cut["count"]) for cut in cuts)
    assert all(solid.volume() > 0 for solid in solids)
    low, high = np.reshape([solid.bounding_box() for solid in solids], (-1, 2, 3)).swapaxes(0, 1)
    meet = np.triu(((low[:, None] < high) & (low < high[:, None])).all(axis=2), 1)
    faults["overlaps"] = sum(not (solids[a] ^ solids[b]).is_empty() for a, b in np.argwhere(meet))
    return {name: int(count) for name, count in faults.items() if count}


def _point(row, name="{}"):
    return np.array([row[name.format(axis)] for axis in "xyz"])
