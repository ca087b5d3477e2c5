"""PLY, OFF and ASCII STL, as other programs write them."""

import struct

import numpy as np
import pytest
import trimesh

from support.file_readers import read_mesh
from voxelife.core.errors import InputError
from voxelife.geometry.meshes.files import read_mesh_file
from voxelife.geometry.meshes.validity import inspect_solid

# A prism on a U, so that two of its faces are concave.
PLAN = [(20, 0), (20, 20), (14, 20), (14, 6), (6, 6), (6, 20), (0, 20), (0, 0)]
POINTS = [(x, y, z) for z in (0, 10) for x, y in PLAN]
FACES = [[n, (n + 1) % 8, (n + 1) % 8 + 8, n + 8] for n in range(8)]
FACES += [list(range(7, -1, -1)), list(range(8, 16))]


def lines(rows, after=""):
    return "".join(" ".join(map(str, row)) + after + "\n" for row in rows)


def off(header="OFF\n16 10 0\n", colour=""):
    return (header + lines(POINTS, colour) + lines([[len(f), *f] for f in FACES], colour)).encode()


def ply(kind, name="vertex_indices"):
    header = (
        f"ply\nformat {kind} 1.0\ncomment end_header comes later\nelement vertex 16\n"
        "property float x\nproperty float32 y\nproperty double z\nproperty uchar red\n"
        f"element face 10\nproperty short flag\nproperty list uchar int {name}\n"
        "property list uint8 float texcoord\nelement edge 0\nproperty int vertex1\nend_header\n"
    )
    rows = [("ffdB", *point, 200) for point in POINTS]
    rows += [(f"hB{len(face)}iB2f", 7, len(face), *face, 2, 0.5, 0.25) for face in FACES]
    if kind == "ascii":
        return (header + lines(row[1:] for row in rows)).encode()
    order = ">" if "big" in kind else "<"
    return header.encode() + b"".join(struct.pack(order + code, *row) for code, *row in rows)


def stl(facet="facet normal 0 0 0\n", end="endsolid u\n", between=""):
    loops = [lines(("vertex", *POINTS[n]) for n in face) for face in FACES]
    facets = [f"{facet}outer loop\n{loop}endloop\nendfacet\n" for loop in loops]
    return f"solid vertex loop\n{between.join(facets)}{end}".encode()


FILES = {
    "plain.off": off(),
    "counts.off": off("OFF 16 10 24\n"),
    "tight.off": off("OFF16 10 0\n"),
    "bare.off": off("16 10\n"),
    "comments.off": off("# made by hand\nOFF # a U\n\n# counts\n16 10 0\n", " # a row\n"),
    "colours.off": off("COFF\n16 10 0\n", " 0.5 0.5 0.5 1"),
    "text.ply": ply("ascii"),
    "little.ply": ply("binary_little_endian"),
    "big.ply": ply("binary_big_endian", "vertex_index"),
    "plain.stl": stl(),
    "capitals.stl": stl().upper(),
    "no normals.stl": stl("facet\n"),
    "odd normals.stl": stl("facet normal -1.#IND00 nan 0\n"),
    "no end.stl": stl(end=""),
    "odd end.stl": stl(end="end solid\n\x1a").replace(b"endloop", b"end loop"),
    "solids.stl": stl(between="endsolid a\nsolid b\n"),
    "one line.stl": stl().replace(b"\n", b" "),
}


@pytest.mark.parametrize("name", FILES)
def test_mixed_and_concave_polygons_give_a_valid_solid(tmp_path, name):
    (path := tmp_path / name).write_bytes(FILES[name])
    verdict = inspect_solid(read_mesh(path))
    assert verdict.valid and verdict.triangles == 28 and verdict.volume == pytest.approx(2880)


@pytest.mark.parametrize("name", ["plain.off", "text.ply", "little.ply", "plain.stl"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    (path := tmp_path / name).write_bytes(FILES[name][:-45])
    with pytest.raises(InputError, match=f"{name}: .*cut short"):
        read_mesh(path)


def test_damaged_bytes_are_read_or_refused(tmp_path):
    rng = np.random.default_rng(0)
    for name in ("colours.off", "text.ply", "little.ply", "big.ply", "plain.stl") * 60:
        data = bytearray(FILES[name])
        data[rng.integers(len(data))] = rng.choice([*b"-9 .\n\0\xff"])
        (path := tmp_path / name).write_bytes(data)
        try:
            assert np.isfinite(read_mesh_file(path).corners).all()
        except InputError as error:
            assert name in str(error)


@pytest.mark.parametrize("kind", ["ply", "off", "stl_ascii"])
def test_triangles_are_read_as_trimesh_reads_them(tmp_path, kind):
    trimesh.creation.icosphere().export(path := tmp_path / f"ball.{kind[:3]}", kind)
    expected = trimesh.load_mesh(path, process=False).triangles
    assert np.array_equal(read_mesh_file(path).triangles(), expected)
