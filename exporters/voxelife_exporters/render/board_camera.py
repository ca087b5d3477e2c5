"""Cells drawn on a page with a caption. Pages are palette images, which animate cheaply."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from voxelife_exporters.render.sprites import MIN_WIDTH_FOR_GAP, NOTHING, SHADES, SpriteMaker, cube

Sites = NDArray[np.int64]
Pixels = NDArray[np.uint8]

STEPS = 12  # colours in each of the palette's ramps
RAMPS = {
    "ground": ("#faf7f2", "#efebe2"),
    "trail": ("#efebe2", "#b5cbd8"),
    "crowd": ("#7d8596", "#22293a"),  # from one cell in a pixel to a pixel full of cells
    "decay": ("#c8502d", "#f1d9a8"),
    "height": ("#6f9fc0", "#f6d9a0"),
    "text": ("#faf7f2", "#565c6c"),
}
GROUND, TRAIL, CROWD, DECAY, HEIGHT, TEXT = range(0, len(RAMPS) * STEPS, STEPS)
INK, COLOURS = CROWD + STEPS - 1, len(RAMPS) * STEPS
WIDEST_CELL = 1 / 18  # of the page
PIXELS_AT_ONCE = 1 << 21


class Outline:
    """The extent of all the cells so far, on a page where a cell is one pixel wide."""

    def __init__(self, sprite: SpriteMaker) -> None:
        self.sprite = sprite
        self.extremes: list[Sites] = []  # cells that are farthest in some direction
        self.states = 1

    def include(self, sites: Sites, states: Pixels | None) -> None:
        if len(sites):
            sites = np.concatenate([sites, *self.extremes])
            reach = np.column_stack([sites @ self.sprite(1).axes, sites])
            self.extremes = [sites[np.append(reach.argmin(axis=0), reach.argmax(axis=0))]]
            self.states = max(self.states, 1 if states is None else int(states.max()))


class BoardCamera:
    """A fixed view of everything inside an outline. Cells of earlier frames leave a trail."""

    def __init__(self, outline: Outline, size: int) -> None:
        self._is_solid, self._states = outline.sprite is cube, outline.states
        origin = np.zeros((1, 3 if self._is_solid else 2), np.int64)
        extremes = np.concatenate(outline.extremes or [origin])
        self._levels = int(extremes[:, 0].min()), int(np.ptp(extremes[:, 0]))
        self._margin, self._font = size // 24, ImageFont.load_default(size // 44)

        span = np.ptp(extremes @ outline.sprite(1).axes, axis=0).max() + 3
        self._tile = outline.sprite(min((size - 2 * self._margin) / span, size * WIDEST_CELL))
        corners = extremes @ self._tile.axes
        used = np.ptp(corners, axis=0) + self._tile.faces.shape
        border = max(np.abs(self._tile.axes).max(), size // 100)  # a cell, at least
        height, width = np.maximum(np.ceil(used + 2 * border), (size // 5, size * 0.62)).astype(int)
        self._shape = int(height), int(width)
        self._shift = np.floor((self._shape - used) / 2) - corners.min(axis=0)
        self._ground = self._empty_board()
        self._glow = np.zeros(self._shape, np.uint8)

    def shoot(self, sites: Sites, states: Pixels | None, title: str, note: str) -> Image.Image:
        """Draw one frame with its caption."""
        cells = self._cells(sites, states)
        board = np.where(self._glow > 1, TRAIL + self._glow, self._ground)
        if not self._is_solid and self._states == 1:
            self._glow = np.where(cells > 0, STEPS - 1, self._glow * 0.8).astype(np.uint8)
        margin = self._margin
        page = np.pad(np.where(cells > 0, cells, board), [(margin, 0), (margin, margin)])
        image = Image.fromarray(np.concatenate([page, self._caption(title, note)]))
        image.putpalette(PALETTE)
        return image

    def _cells(self, sites: Sites, states: Pixels | None) -> Pixels:
        colours = np.full(len(sites), INK)
        if self._is_solid:
            lowest, rise = self._levels
            steps = STEPS - 1 if self._states == 1 else 2  # warm colours then mean dying
            colours = HEIGHT + (sites[:, 0].astype(int) - lowest) * steps // max(rise, 1)
        elif self._tile.axes.max() < 1:
            places = self._places(sites)
            share = np.bincount(places)[places] * np.linalg.det(self._tile.axes)
            colours = CROWD + np.minimum(share * STEPS, STEPS - 1).astype(int)
        if states is not None:
            age = (states.astype(int) - 2) * (STEPS - 1) // max(self._states - 2, 2)
            colours = np.where(states > 1, DECAY + age, colours)
        order = np.argsort(sites.sum(axis=1)) if self._is_solid else slice(None)  # far ones first
        return self._draw_sprites(sites[order], colours[order])

    def _draw_sprites(self, sites: Sites, colours: Sites) -> Pixels:
        pixels = np.zeros(self._shape, np.uint8)
        y, x = np.nonzero(self._tile.faces != NOTHING)
        offsets, faces = y * self._shape[1] + x, self._tile.faces[y, x]
        places, batch = self._places(sites), PIXELS_AT_ONCE // len(offsets)
        for start in range(0, len(sites), batch):
            some = slice(start, start + batch)
            pixels.put(places[some, None] + offsets, SHADED[colours[some, None], faces])
        return pixels

    def _places(self, sites: Sites) -> Sites:
        y, x = (sites @ self._tile.axes + self._shift).round(6).astype(np.int64).T
        return np.asarray(y * self._shape[1] + x)

    def _empty_board(self) -> Pixels:
        """Draw pale dead cells, if they are large enough to tell apart."""
        if self._is_solid:
            return np.zeros(self._shape, np.uint8)
        if self._tile.axes.max() < MIN_WIDTH_FOR_GAP:
            return np.full(self._shape, GROUND + STEPS - 1, np.uint8)
        height, width = self._shape
        corners = np.array([[0, 0], [0, width], [height, 0], [height, width]]) - self._shift
        reach = (corners @ np.linalg.inv(self._tile.axes)).astype(np.int64)
        low, high = reach.min(axis=0), reach.max(axis=0)
        sites = np.argwhere(np.ones(high - low + 1)) + low
        at = sites @ self._tile.axes + self._shift
        sites = sites[((at >= 0) & (at + self._tile.faces.shape <= self._shape)).all(axis=1)]
        return self._draw_sprites(sites, np.full(len(sites), GROUND + STEPS - 1))

    def _caption(self, title: str, note: str) -> Pixels:
        margin, width = self._margin, self._shape[1]
        strip = Image.new("L", (width + 2 * margin, 2 * margin))
        pen, room = ImageDraw.Draw(strip), width - self._font.getlength(note) - margin
        title = "".join(filter(str.isprintable, title[:120])).strip()
        while len(title) > 3 and self._font.getlength(title) > room:
            title = title[:-4] + "..."
        pen.text((margin, margin), title, 255, self._font, "lm")
        pen.text((margin + width, margin), note, 255, self._font, "rm")
        tones = np.asarray(strip) // (256 // STEPS + 1)
        return np.where(tones > 0, TEXT + tones, GROUND).astype(np.uint8)


def _palette() -> tuple[bytes, Pixels]:
    """Return the palette, and the index of each colour in each shade. Only cubes are shaded."""
    ends = ([list(bytes.fromhex(end[1:])) for end in ramp] for ramp in RAMPS.values())
    plain = np.concatenate([np.linspace(first, last, STEPS) for first, last in ends])
    solid = np.arange(DECAY, TEXT)
    shaded = np.tile(np.arange(COLOURS)[:, None], len(SHADES))
    shaded[solid, 1:] = COLOURS + np.arange(len(solid) * (len(SHADES) - 1)).reshape(len(solid), -1)
    sides = plain[INK] + (plain[solid, None] - plain[INK]) * np.array(SHADES[1:])[:, None]
    colours = np.concatenate([plain, sides.reshape(-1, 3)])
    return colours.round().astype(np.uint8).tobytes(), shaded.astype(np.uint8)


PALETTE, SHADED = _palette()
