"""Light a scene and shade its pixels.

A large picture is lit at a lower resolution, by many more lamps, and then shaded in bands. So only
the finished picture takes memory in proportion to its size.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from voxelife_exporters.model import View
from voxelife_exporters.model.mesh import Mesh
from voxelife_exporters.render.backdrop import brightness, ground_points, ground_shadow, row_colours
from voxelife_exporters.render.camera import NEAR, Camera, Vector
from voxelife_exporters.render.cutting import ahead_of
from voxelife_exporters.render.framing import is_inside
from voxelife_exporters.render.light import UP, Lamps, ShadowMap, lamps_around
from voxelife_exporters.render.raster import Floats, Indices, upsample
from voxelife_exporters.render.scene import GAMMA, RenderScene, Spots
from voxelife_exporters.render.shading import shade
from voxelife_exporters.runtime.progress import Advance, task, track
from voxelife_exporters.runtime.threads import in_parallel

LARGE = 1600  # pixels along the longer side
LIT = 1200  # the same, at which a large picture is lit
BAND = 1 << 18  # pixels that are shaded at once in a large picture
FINEST_SHADOW = 1 / 2000  # of the scene's size; it limits the memory of shadow maps
FILL = 0.45  # the light in a closed room, where the open sky gives about 0.5
SUN_RADIUS = 2.5  # degrees
# The four samples of every pixel, in a view that is twice as fine.
SAMPLES = [np.s_[y::2, x::2] for y, x in ((0, 0), (1, 1), (0, 1), (1, 0))]
BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.float32)


@dataclass(frozen=True, eq=False)
class Shot:
    """The camera and the light for one picture."""

    view: View
    camera: Camera
    sun: Vector
    lamps: tuple[int, int]  # how many make the sun, and the sky; multiples of 4
    sky_maps: dict[bytes, ShadowMap] | None = None  # kept between pictures of one scene
    sky_mesh: Mesh | None = None  # a coarser copy of the scene's mesh, for the sky's soft shadows

    @property
    def is_from_below(self) -> bool:
        """Whether the underside is shown. The sky is then below too, and there is no ground."""
        return bool(self.camera.axes[2, 2] > 0)


@dataclass(frozen=True, eq=False)
class _Lit:
    """What a camera's samples show, and the light on them."""

    depth: Floats  # with a margin, for outlines
    nearest: Indices
    samples: list[tuple[Spots, Floats]]  # for each of `SAMPLES`; the light is sun and sky, (n, 2)


def expose(scene: RenderScene, shot: Shot) -> tuple[Image.Image, Indices]:
    """Return the picture, and the layer that each pixel shows, perhaps at a lower resolution."""
    camera, shown = shot.camera, ahead_of(scene, shot.camera)
    longer = max(camera.width, camera.height)
    coarse = camera.scaled(LIT / longer) if longer > LARGE else camera
    with task("Casting shadows", sum(shot.lamps)) as advance:
        lit, shadow = _light(scene, shown, shot, coarse, advance)
    layers = np.append(shown.layers, np.int32(-1))[lit.nearest[::2, ::2]]
    if longer <= LARGE:
        return Image.fromarray(_pixels(shot, lit, shadow, range(camera.height))), layers

    known, height = _light_table(lit), max(BAND // camera.width, 1)
    del lit

    def band(top: int) -> Image.Image:
        rows, reach = range(top, min(top + height, camera.height)), -(-longer // 1600)
        lit = _relit(shown, camera.scaled(2), rows, reach, coarse.scaled(2), known)
        return Image.fromarray(_pixels(shot, lit, shadow, rows))

    picture = Image.new(
        "RGBA" if shot.view.is_transparent else "RGB", (camera.width, camera.height)
    )
    tops = range(0, camera.height, height)
    bands = track(in_parallel(band, tops), "Shading", len(tops))
    for top, pixels in zip(tops, bands, strict=True):
        picture.paste(pixels, (0, top))
    return picture, layers


def _light(
    scene: RenderScene, shown: RenderScene, shot: Shot, camera: Camera, advance: Advance
) -> tuple[_Lit, Image.Image | None]:
    """Return the light on what `camera` sees of the scene, and the ground's brightness."""
    fine, pixel = camera.scaled(2), max(camera.pixel, FINEST_SHADOW)
    depth, nearest = fine.capture(shown.mesh)
    dome = lamps_around(-UP if shot.is_from_below else UP, 112, shot.lamps[1])
    sun = Lamps(lamps_around(shot.sun, SUN_RADIUS, shot.lamps[0]), scene.mesh, pixel)
    sky = Lamps(dome, shot.sky_mesh or scene.mesh, 1.5 * pixel, shot.sky_maps)
    sharp = ground_points(shot.camera, 480 if camera is shot.camera else LIT)
    soft = ground_points(shot.camera, 240)
    sunny, open_sky = (np.zeros(grid.shape[:2], np.float32) for grid in (sharp, soft))
    samples = []
    # Each sample uses a quarter of the lamps, so a pixel gets all lamps at the cost of one sample.
    for turn, spots in enumerate(_spots(shown, fine, depth, nearest)):
        own, light = slice(turn, None, len(SAMPLES)), np.empty((len(spots.points), 2), np.float32)
        for kind, (lamps, grid, total) in enumerate([(sun, sharp, sunny), (sky, soft, open_sky)]):
            light[:, kind], on_ground = lamps.illuminate(own, spots, grid.reshape(-1, 3), advance)
            total += on_ground.reshape(total.shape)
        if camera.eye is not None and is_inside(scene, shot.view):
            light[:, 1] += _fill_light(spots, light[:, 1], camera.eye)
        samples.append((spots, light))
    fades = camera.eye is None or shot.view.is_transparent
    shadow = None if shot.is_from_below else ground_shadow(sunny, open_sky, fades)
    return _Lit(np.pad(depth, 1, mode="edge"), nearest, samples), shadow


def _fill_light(spots: Spots, sky: Floats, eye: Vector) -> Floats:
    """Return more light for what the sky hardly reaches. It stands for light that a room reflects.

    It comes from the eye and from above, so that it shows the shape of the walls.
    """
    toward = eye - spots.points
    facing = np.vecdot(spots.normals, toward) / np.linalg.norm(toward, axis=1).clip(NEAR)
    strength = 0.4 + 0.6 * facing**2 + 0.2 * spots.normals[:, 2]
    return np.asarray(FILL * strength * (1 - sky / (2 * FILL)).clip(0), np.float32)


def _spots(
    scene: RenderScene, camera: Camera, depth: Floats, nearest: Indices, top: int = 0
) -> Iterator[Spots]:
    """Yield the surface points that each of the samples shows, in the rows from `top`."""
    for sample in SAMPLES:
        rows, columns = np.nonzero(nearest[sample] >= 0)
        rows, columns = 2 * rows + sample[0].start, 2 * columns + sample[1].start
        seen = np.stack([columns, rows + top, depth[rows, columns]], axis=1, dtype=np.float32)
        yield scene.spots(camera.locate(seen), nearest[rows, columns])


def _light_table(lit: _Lit) -> Floats:
    """Return the distance, normal and light of each sample, as `upsample` takes them."""
    known = np.zeros((*lit.nearest.shape, 6), np.float32)
    known[..., 0] = lit.depth[1:-1, 1:-1]
    for sample, (spots, light) in zip(SAMPLES, lit.samples, strict=True):
        known[sample][lit.nearest[sample] >= 0, 1:] = np.column_stack([spots.normals, light])
    return known


def _relit(
    scene: RenderScene, fine: Camera, rows: range, reach: int, coarse: Camera, known: Floats
) -> _Lit:
    """Return a band of a large picture, with the light that the `coarse` camera has found."""
    depth, nearest = fine.capture(scene.mesh, range(2 * rows.start - reach, 2 * rows.stop + reach))
    nearest, samples = nearest[reach:-reach], []
    for spots in _spots(scene, fine, depth[reach:-reach], nearest, 2 * rows.start):
        light = np.empty((len(spots.points), 2), np.float32)
        upsample(coarse.see(spots.points), spots.normals, known, light)
        samples.append((spots, light))
    if not rows.start:  # nothing is drawn above the frame, which would look like an edge
        depth[:reach] = depth[reach]
    return _Lit(np.pad(depth, [(0, 0), (reach, reach)], mode="edge"), nearest, samples)


def _pixels(shot: Shot, lit: _Lit, shadow: Image.Image | None, rows: range) -> NDArray[np.uint8]:
    """Return these rows of the picture."""
    camera, halfway = shot.camera, shot.sun - shot.camera.axes[2]
    halfway /= max(np.linalg.norm(halfway), 1e-6)
    sums = np.zeros((4, len(rows), camera.width), np.float32)
    for (down, across), (spots, light) in zip(SAMPLES, lit.samples, strict=True):
        surface = spots.normals, spots.colours, spots.is_figure, light, halfway
        shade(lit.nearest, lit.depth, down.start, across.start, *surface, sums)
    canvas, cover, ground = sums[:3], sums[3], brightness(shadow, camera, rows)
    if shot.view.is_transparent:
        levels = _with_alpha(canvas, cover, ground)
    else:
        canvas += (1 - cover) * ground * row_colours(shot.view, camera, rows).T[..., None]
        levels = np.clip(canvas, 0, 1) ** (1 / GAMMA)
    levels *= 255
    if max(camera.width, camera.height) > LARGE:  # dither, since one level would be a wide band
        levels += (BAYER[np.ix_(np.array(rows) % 4, np.arange(camera.width) % 4)] + 0.5) / 16
    else:
        levels += 0.5
    return np.dstack(list(levels.astype(np.uint8)))


def _with_alpha(canvas: Floats, cover: Floats, ground: Floats) -> Floats:
    """Return colour and opacity. Edges hold only the model's colour, and shadows are thin black."""
    alpha = 1 - (1 - cover) * ground ** (1 / GAMMA)
    colours = np.clip(canvas / np.maximum(cover, 1e-6), 0, 1) ** (1 / GAMMA)
    return np.array([*colours * cover / np.maximum(alpha, 1e-6), alpha])
