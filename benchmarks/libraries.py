"""Each hand-written part beside its library: `uv run --all-extras benchmarks/libraries.py`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import open3d
import trimesh
from scipy import ndimage
from skimage.measure import marching_cubes

import voxelife as vl
from voxelife.forms.isosurface.draft import draft
from voxelife.geometry.meshes.self_intersections import crossing_triangles
from voxelife.geometry.meshes.simplify import simplify_meshes
from voxelife.geometry.meshes.voxelise import voxelise
from voxelife_exporters.model.mesh import Mesh


class Side(NamedTuple):
    job: Callable[[], Any]
    describe: Callable[[Any], str] = lambda result: ""

    def run(self) -> tuple[float, str]:
        """Return the CPU time and the result of a second run, which has nothing to compile."""
        self.job()
        start = process_time()
        result = self.job()
        return process_time() - start, self.describe(result)


Comparison = tuple[str, Side, str, Side]


def recipe(**keys: object) -> vl.Recipe:
    return vl.Recipe.load(None, keys)


def bodies(vertices: np.ndarray, faces: np.ndarray) -> str:
    """Count the closed surfaces, which are the pieces and the voids."""
    return f"shells: {trimesh.Trimesh(vertices, faces, process=False).body_count:,}"


def on_cells(name: str, stack: vl.Stack) -> Iterator[Comparison]:
    dense = np.pad(stack.array("state") > 0, 1)
    yield (
        f"Marching cubes, {name}",
        Side(lambda: draft(stack.cells), lambda made: bodies(made.points, made.faces)),
        "scikit-image",
        Side(lambda: marching_cubes(dense, 0.5), lambda made: bodies(*made[:2])),
    )
    yield (
        f"Connected components, {name}",
        Side(lambda: stack.label_pieces("corner").max() + 1, "pieces: {}".format),
        "SciPy",
        Side(lambda: ndimage.label(dense, np.ones((3, 3, 3)))[1], "pieces: {}".format),
    )


def writing(design: vl.Design, folder: Path) -> Iterator[Comparison]:
    theirs, count = design.to_trimesh(), design.report.triangles
    for suffix in ".obj", ".stl":
        path = folder / f"model{suffix}"
        yield (
            f"Writing {suffix}, {count:,} triangles",
            Side(lambda path=path: design.save(path)),
            "trimesh",
            Side(lambda path=path: theirs.export(path.with_stem("peer"))),
        )


def on_meshes() -> Iterator[Comparison]:
    design = vl.build(recipe(form={"detail": 3}))
    count = design.report.triangles
    mesh, legacy = next(iter(design.model.meshes())), design.to_open3d()

    def crossings(vertices: np.ndarray, faces: np.ndarray) -> str:
        made = Mesh(np.array(vertices, np.float32), np.array(faces, np.int32))
        return f"crossing triangles: {crossing_triangles(made).sum():,}"

    yield (
        f"Simplifying {count:,} triangles to a twentieth",
        Side(
            lambda: simplify_meshes([mesh], count // 20, None, None)[0],
            lambda made: crossings(made.vertices, made.faces),
        ),
        "Open3D",
        Side(
            lambda: legacy.simplify_quadric_decimation(count // 20),
            lambda made: crossings(made.vertices, made.triangles),
        ),
    )
    small = vl.build(recipe(engine={"layers": 30}, form={"detail": 2}))
    ours, peer = next(iter(small.model.meshes())), small.to_open3d()
    yield (
        f"Self-intersections, {small.report.triangles:,} triangles",
        Side(lambda: crossing_triangles(ours).sum(), "found: {}".format),
        "Open3D",
        Side(lambda: len(peer.get_self_intersecting_triangles()), "found: {}".format),
    )


def voxelising() -> Comparison:
    """Two spheres that overlap, as the solids of a massing model often do."""
    sphere = trimesh.creation.icosphere(5, 30)
    both = trimesh.util.concatenate(
        [sphere.copy().apply_translation([49.5, 49.5, x]) for x in (34.5, 64.5)]
    )
    points = np.indices((100,) * 3, np.float32).reshape(3, -1).T
    centres = ([49.5, 49.5, 34.5], [49.5, 49.5, 64.5])
    true = np.any([np.linalg.norm(points - c, axis=1) < 30 for c in centres], axis=0).sum()

    def by_rays() -> np.ndarray:
        scene = open3d.t.geometry.RaycastingScene()
        scene.add_triangles(both.vertices.astype(np.float32), both.faces.astype(np.uint32))
        return scene.compute_occupancy(points).numpy()

    def share(inside: np.ndarray) -> str:
        return f"{inside.sum() / true:.0%} of the volume"

    ours = Side(lambda: voxelise(np.array(both.vertices), np.array(both.faces), (100,) * 3), share)
    return "Voxelising two spheres that overlap", ours, "Open3D", Side(by_rays, share)


def main() -> None:
    print("| Job | Library | Speed | Our result | Its result |\n|---|---|---|---|---|")
    glider = vl.grow(recipe(seed="glider", engine={"layers": 600}))
    board = {"size": 96, "layers": 96}
    soup = vl.build(recipe(seed={"soup": {"size": 96}}, engine=board, form={"detail": 1}))
    with TemporaryDirectory() as folder:
        for job, ours, library, theirs in (
            *on_cells("glider of 600 layers", glider),
            *on_cells("96³ soup", soup.stack),
            *writing(soup, Path(folder)),
            *on_meshes(),
            voxelising(),
        ):
            (cost, result), (their_cost, their_result) = ours.run(), theirs.run()
            print(f"| {job} | {library} | {their_cost / cost:.1f}× | {result} | {their_result} |")


if __name__ == "__main__":
    main()
