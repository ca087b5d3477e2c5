"""Save a run: its last generation as a pattern or a picture, or all of it as an animation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from voxelife.core.outputs import write_all
from voxelife.core.pattern import Pattern
from voxelife.core.wording import counted
from voxelife.engines.patterns.formats import WRITERS
from voxelife.engines.rules.rule import parse_rule
from voxelife.engines.rules.transition import Space
from voxelife.engines.running import Run, moments
from voxelife_exporters.render.sprites import SpriteMaker, cube, hexagon, square
from voxelife_exporters.runtime.progress import track

if TYPE_CHECKING:
    from PIL import Image

PICTURE, ANIMATIONS = ".png", (".gif", ".webp")
SUFFIXES = (*WRITERS, PICTURE, *ANIMATIONS)
PICTURE_SIZE, ANIMATION_SIZE = 1200, 720  # pixels along the longer side, roughly
MAX_FRAMES = 240
MAX_SHEET_SIDE = 1090  # cells per side in the picture of a 1D run; larger runs are subsampled
FRAME_MILLISECONDS, SLOW_MILLISECONDS, PAUSE_MILLISECONDS = 70, 200, 1000
FEW_FRAMES = 30  # up to this many are shown slowly


def save_run(
    seed: Pattern, rule: str | None, run: Run, paths: list[Path], inputs: Iterable[Path]
) -> None:
    """Write each file in the format that its suffix names. If one fails, none is changed."""

    def write(temporary: Path, _folder: Path) -> None:
        if (suffix := temporary.suffix.lower()) in WRITERS:
            temporary.write_text(WRITERS[suffix](run.last), "utf-8", newline="\n")
        elif suffix == PICTURE:
            draw_picture(seed, run).save(temporary)
        else:
            _save_animation(list(draw_frames(seed, rule, run)), temporary)

    write_all(paths, write, inputs)


def draw_picture(seed: Pattern, run: Run) -> "Image.Image":
    """Draw the last generation. It is drawn large and then shrunk, for anti-aliasing."""
    from voxelife_exporters.render.board_camera import BoardCamera, Outline

    shown, outline = summary_pattern(seed, run), Outline(_lattice(run))
    outline.include(shown.sites, shown.states)
    zoom = 1 if outline.sprite is square else 2
    camera, note = BoardCamera(outline, PICTURE_SIZE * zoom), _caption(run, len(run.history) - 1)
    page = camera.shoot(shown.sites, shown.states, _title(seed, run), note)
    return page.convert("RGB").reduce(zoom)


def summary_pattern(seed: Pattern, run: Run) -> Pattern:
    """Return the last generation or, for a 1D rule, all generations from the top down."""
    if _space(run) != "row":
        return run.last
    count = len(run.history)
    stride = -(-max(count, *(tally["width"] for tally in run.history)) // MAX_SHEET_SIDE) | 1
    rows = islice(moments(seed, run.last.rule), 0, count, stride)
    columns = [x[x % stride == 0] // stride for x in (row.cells[:, 1] for row in rows)]
    y = np.repeat(np.arange(len(columns)), [len(x) for x in columns])
    return Pattern.from_sites(np.column_stack([y, np.concatenate(columns)]))


def draw_frames(seed: Pattern, rule: str | None, run: Run) -> Iterator["Image.Image"]:
    """Draw evenly spaced generations. It runs twice: to find their bounds, and to draw them."""
    from voxelife_exporters.render.board_camera import BoardCamera, Outline

    outline = Outline(_lattice(run))
    for _, scene in _scenes(seed, rule, run, "Framing"):
        outline.include(scene.sites, scene.states)
    camera = BoardCamera(outline, ANIMATION_SIZE)
    for generation, scene in _scenes(seed, rule, run, "Filming"):
        yield camera.shoot(scene.sites, scene.states, _title(seed, run), _caption(run, generation))


def last_to_show(run: Run) -> int:
    """Return the last generation or, if the pattern died out, the first empty one."""
    living = (n for n, tally in enumerate(run.history) if tally["population"])
    return min(max(living, default=-1) + 1, len(run.history) - 1)


def _scenes(seed: Pattern, rule: str | None, run: Run, task: str) -> Iterator[tuple[int, Pattern]]:
    end = last_to_show(run)
    stride = -(-end // MAX_FRAMES) | 1  # odd, or blinkers would look still
    if _space(run) == "row":
        sheet = summary_pattern(seed, run)
        for n in [*range(0, end, stride), end]:
            grown = sheet.cells[:, 0] * (end + 1) < (n + 1) * sheet.size[1]
            yield n, replace(sheet, cells=sheet.cells[grown])
        return
    for n, moment in enumerate(track(islice(moments(seed, rule), end + 1), task, end + 1)):
        if n % stride == 0 or n == end:
            yield n, Pattern(moment.cells, (0, 0), states=moment.states, planes=moment.planes)


def _save_animation(images: list["Image.Image"], path: Path) -> None:
    duration = SLOW_MILLISECONDS if len(images) <= FEW_FRAMES else FRAME_MILLISECONDS
    images[0].save(
        path,
        save_all=True,
        append_images=images[1:],
        duration=[duration] * (len(images) - 1) + [PAUSE_MILLISECONDS] if images[1:] else duration,
        loop=0,
        lossless=True,  # for WebP
        method=2,
    )


def _space(run: Run) -> Space:
    return parse_rule(str(run.last.rule)).transition.space


def _lattice(run: Run) -> SpriteMaker:
    return {"cubic": cube, "hexagonal": hexagon}.get(_space(run), square)


def _title(seed: Pattern, run: Run) -> str:
    name = seed.name if seed.name.isascii() else ""  # the font has few non-ASCII letters
    return f"{name}    {run.last.rule}"


def _caption(run: Run, generation: int) -> str:
    return f"{counted(run.history[generation]['population'], 'cell')}    generation {generation:,}"
