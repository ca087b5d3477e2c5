"""The table in past_limits.txt, the files that it names, and a process with little to spare."""

import gzip
import io
import json
import math
import os
import sys
import zipfile
import zlib
from contextlib import redirect_stderr, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tomli_w
from PIL import Image

import voxelife as vl
from disk_faults import said
from voxelife.apps.cli.app import main
from voxelife.engines.sproutlife.genomes import Genome
from voxelife.pipeline.overrides import nest_keys, parse_overrides

WHOLE = bool(os.environ.get("VOXELIFE_ALL_LIMITS"))  # with the slow cases too
MEMORY, SECONDS = 3 << 30, 600 if WHOLE else 120  # for all cases together; it only ends a hang
FOR_EVER = "B/S012345678"


class Case(NamedTuple):
    words: str
    line: str

    @property
    def settings(self):
        return [word for word in self.line.split() if "=" in word and self.is_build]

    @property
    def is_build(self):
        return self.line.startswith("build")

    @property
    def recipe(self):
        """The name of its file, if it has one."""
        return None if self.settings else self.line.split()[1]

    @property
    def text(self):
        return tomli_w.dumps(nest_keys(parse_overrides(self.settings)))

    @property
    def outputs(self):
        return self.line.partition(" -o ")[2].split()


def cases():
    lines = Path(__file__).with_suffix(".txt").read_text().splitlines()
    chosen = (line for line in lines if line[0] not in ("#" if WHOLE else "#*"))
    return [Case(*line.removeprefix("* ").split(" | ")) for line in chosen]


def cap():
    import resource

    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    with suppress(ValueError):  # macOS takes no cap on memory
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))


def by_command(case):
    """The status, and what was printed as an error."""
    words = (f"--set={word}" if word in case.settings else word for word in case.line.split())
    sys.argv = ["voxelife", *words]
    with redirect_stderr(errors := io.StringIO()):
        try:
            main()
        except SystemExit as end:
            return end.code, said(errors.getvalue())


def by_python(case):
    vl.build(vl.Recipe.load(case.recipe, parse_overrides(case.settings))).save(*case.outputs)


def write_files(folder):
    """The inputs that the tables name. The huge ones are holes, which take no room."""
    holes = {
        "huge.stl": 2 * 10**9,
        "huge.3dm": 2 * 10**9,
        "huge.png": 4 * 10**8,
        "huge.dxf": 2 * 10**8,
        "huge.toml": 10**8,
        "huge.vox": 25 * 10**7,
        "huge.obj": 5 * 10**7,
        "huge.rle": 32 * 10**6,
        "huge.txt": 4 * 10**6,
    }
    for name, limit in holes.items():
        with (folder / name).open("wb") as file:
            file.write(_png(1) if name.endswith(".png") else b"#\n" * 50_000)  # not binary
            file.truncate(limit + 1)
    ring = [[50 * np.cos(turn), 50 * np.sin(turn)] for turn in np.linspace(0, 6.28, 20_002)]
    copies = "".join(f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 10 + "</g>" for n in range(7))
    square = '<rect id="g0" width="100" height="100"/>'
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="100mm" height="100mm">{}</svg>'
    genomes = vl.GenomeFile.of(vl.SproutLife().evolving(), [Genome(lifespan=9)]).text()
    heading, organism = genomes.split("Organisms : 1\n")
    zigzag = " ".join(f"{n % 2 * 100},{n / 100}" for n in range(10_000))
    levels = "".join(f"{n} {n - 3} {n - 3} {n - 3} {n - 3}\n" for n in range(4, 40))
    texts = {
        **{
            f"slab{side}.rle": f"x = 0, y = 0, rule = {FOR_EVER}\n" + f"{side}o$" * side + "!"
            for side in (7, 30, 100, 1000, 3300, 5000)
        },
        "dust.rle": f"x = 0, y = 0, rule = {FOR_EVER}\n" + ("ob" * 200 + "2$") * 200 + "!",
        "corners.rle": "2o9000b2o$2o9000b2o9000$2o$2o!",
        "zigzag.svg": svg.format(f'<polyline fill="none" stroke="red" points="{zigzag}"/>'),
        "crowd.txt": f"{heading}Organisms : 10001\n{organism * 10_001}",
        "row.rle": "o2999b" * 300 + "!",
        "apgcode.toml": f"seed.pattern = 'xs4_{'3' * 1_000_001}'",
        "rule.toml": f"engine.rule = 'B3/S{'2' * 300_000}'",
        "parts.toml": "[[seed.parts]]\npattern = 'block'\n" * 10_001,
        "soups.toml": "".join(
            f"[[seed.parts]]\nsoup.size = 4096\nat = [{5000 * n}, 0]\n" for n in range(150)
        ),
        "long.obj": "".join(f"v 0 0 {n}\n" for n in range(100_001))
        + f"l {' '.join(map(str, range(1, 100_002)))}\n",
        "wall.obj": "v 0 0 0\nv 9 0 0\nv 9 0 9\nv 0 0 9\nf 1 2 3 4\n",
        "zigzag.obj": "v 0 0 0\nv 0 0 1\nl" + " 1 2" * 100_001,
        "ragged.csv": "1," * 6000 + "1\n" + "1\n" * 6000,
        "full.mc": "[M2]\n" + "********$" * 8 + "\n" + levels,
        "rows.csv": "name,layers\n" + "a,3\n" * 2_000_000,
        "round.geojson": json.dumps({"type": "Polygon", "coordinates": [[*ring, ring[0]]]}),
        "copies.svg": svg.format(square + copies),
        "filters.svg": svg.format(f"{square}<filter>{'<feOffset/>' * 1001}</filter>"),
        "dots.svg": svg.format(
            '<pattern id="p" patternUnits="userSpaceOnUse" width="1" height="1">'
            '<rect width=".6" height=".6"/></pattern>'
            '<rect width="300" height="300" fill="url(#p)"/>'
        ),
        "square.svg": svg.format(square),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    Image.fromarray((np.indices((64, 64)) % 2).any(axis=0)).save(folder / "specks.png")
    (folder / "vast.png").write_bytes(_png(11_000))
    _npz(folder / "vast.npz", (2000, 2000, 2000))
    _npz(folder / "tall.npz", (100_001, 1, 1))
    _npz(folder / "full.npz", (400, 400, 400), is_filled=WHOLE)
    _dxf(folder / "deep.dxf", depth=17, copies=1)
    _dxf(folder / "copies.dxf", depth=7, copies=10)
    _stl(folder / "cube.stl", 1)
    if WHOLE:
        (folder / "bomb.rle.gz").write_bytes(gzip.compress(b"o" * 32_000_001, 1))
        _stl(folder / "fine.stl", 16_667)
        _stl(folder / "finest.stl", 166_667)


def _png(side):
    """Only the header of a square picture."""

    def chunk(body):
        return (len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)

    header = chunk(b"IHDR" + side.to_bytes(4) * 2 + bytes([8, 0, 0, 0, 0]))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT") + chunk(b"IEND")


def _npz(path, shape, is_filled=False):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("state.npy", "w") as member,
    ):
        header = {"descr": "|u1", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(member, header)
        member.write(b"\1" * (math.prod(shape) * is_filled))


def _dxf(path, depth, copies):
    """Blocks within blocks, round one line."""
    import ezdxf

    document = ezdxf.new()
    document.blocks.new("0").add_line((0, 0), (1, 0))
    for level in range(1, depth + 1):
        block = document.blocks.new(str(level))
        for _ in range(copies):
            block.add_blockref(str(level - 1), (0, 0))
    document.modelspace().add_blockref(str(depth), (0, 0))
    document.saveas(path)


def _stl(path, cubes):
    """A row of cubes, of twelve triangles each."""
    import trimesh

    triangles = np.zeros((cubes, 12), "3f4,(3,3)f4,u2")
    triangles["f1"] = trimesh.creation.box().triangles + 0.5
    triangles["f1"][..., 0] += 2 * np.arange(cubes)[:, None, None]
    Path(path).write_bytes(bytes(80) + (12 * cubes).to_bytes(4, "little") + triangles.tobytes())
