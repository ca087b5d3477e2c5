"""An SVG seed or mask is what a browser paints, and its hairlines are curves."""

import base64
import gzip
import io

import numpy as np
import pytest
import shapely
from PIL import Image

import voxelife as vl
from support.file_readers import read_curves
from voxelife.core.notes import collecting_notes
from voxelife.geometry.cad import svg_render
from voxelife.geometry.cad.curves import read_drawing
from voxelife.geometry.cad.regions import enclosed_region
from voxelife_exporters.model.drawing import is_closed

PAGE = 'width="60mm" height="60mm" viewBox="0 0 60 60"'
PEN = 'fill="none" stroke="black" stroke-width=".2"'


def rect(x=10, y=10, width=20, height=10, more=""):
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" {more}/>'


def behind(colour):
    return f'<rect width="100%" height="100%" fill="{colour}"/>'


def png():
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def embedded(data, kind="png"):
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def document(body, page=PAGE):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"<svg {spaces} {page}>{body}</svg>"


@pytest.fixture
def save(tmp_path):
    def save(body, page=PAGE):
        (tmp_path / "a.svg").write_text(document(body, page), "utf-8")
        return tmp_path / "a.svg"

    return save


def read(path, layer=None):
    """Return the filled area, the open curves and the notes."""
    with collecting_notes() as notes:
        curves, _ = read_drawing(path, "mm", layer)
    lines = [shapely.LineString(curve) for curve in curves if not is_closed(curve)]
    return enclosed_region(list(filter(is_closed, curves))), lines, " ".join(notes)


def cells(path):
    keys = {"seed.pattern": path, "placement.cell": 1, "engine.layers": 1}
    return np.count_nonzero(vl.grow(vl.Recipe.load(None, keys)).state)


BIG = (10, 10, 40, 40)
CELLS = {
    "clip": (
        f'<clipPath id="c">{rect()}</clipPath><g clip-path="url(#c)">{behind("red")}</g>',
        200,
    ),
    "mask": (
        '<mask id="m">' + rect(more='fill="#fff"') + "</mask>" + rect(*BIG, 'mask="url(#m)"'),
        200,
    ),
    "nonzero": ('<path d="M5 10H55V40H5Z M15 15H45V35H15Z"/>', 1500),
    "evenodd": ('<path fill-rule="evenodd" d="M5 5H40V40H5Z M20 20H55V55H20Z"/>', 1650),
    "no Z": ('<path fill="#222" d="M10 10H50V30H30V50H10"/>', 1200),
    "unpainted frame": (rect(5, 5, 50, 50, 'fill="none"') + rect(), 200),
    "off the page": (rect() + rect(x=-200), 200),
    "partly off the page": (rect(x=-5), 150),
    "colour on colour": (rect(*BIG) + rect(14, 14, 32, 32, 'fill="#c22"'), 1600),
    "white on colour": (rect(*BIG) + rect(5, 25, 50, 10, 'fill="#fff"'), 1200),
    "pale beside black": (rect() + rect(x=30, more='fill="#fec"'), 400),
    "white alone": (rect(more='fill="#fff"'), 200),
    "white background": (behind("#fff") + rect(), 200),
    "coloured background": (behind("gold") + rect(), 200),
    "dark background": (behind("navy") + rect(more='fill="gold"'), 3400),
    "CSS": (
        rect(*BIG, 'style="fill:red"')
        + f"<g>{rect(y=20)}</g><style>:root{{--paper:#fff}} g>rect{{fill:var(--paper)}}</style>",
        1400,
    ),
    "Figma's white": (rect(*BIG) + rect(more='style="fill:color(display-p3 1 1 1)"'), 1400),
    "CSS transform": (rect() + rect(more='style="transform:translateY(20px)"'), 400),
    "empty shapes": (rect() + '<path/><path d=""/><polygon/><rect/><circle/><use/>', 200),
    "nested page": (rect(more=PEN) + f'<svg y="30">{rect(more=PEN)}</svg>', 400),
    "currentColor": ('<g color="teal">' + rect(more='fill="currentColor"') + "</g>", 200),
    "gradient": (
        '<linearGradient id="g"><stop stop-color="gold"/><stop offset="1"/></linearGradient>'
        + rect(more='fill="url(#g)"'),
        200,
    ),
    "opacity": (rect(more='opacity=".4"') + rect(y=30, more='opacity="0"'), 200),
    "symbol": (
        f'<symbol id="s" viewBox="0 0 2 2">{rect(0, 0, 1, 1, PEN.replace(".2", ".01"))}</symbol>'
        '<use xlink:href="#s" x="5" y="5" width="40" height="40"/>',
        400,
    ),
    "image": (f'<image x="5" y="5" width="20" height="20" xlink:href="{embedded(png())}"/>', 400),
    "thick stroke": (rect(*BIG, 'fill="none" stroke="red" stroke-width="4"'), 44**2 - 36**2),
    "outlines": (rect(*BIG, PEN) + rect(20, 20, more=PEN), 1400),
    "default stroke": (rect(more='fill="none" stroke="red"'), 200),
    "white outlines": (rect(*BIG, 'fill="#fff" stroke="red"') + rect(20, 20, more=PEN), 1400),
    "dashed outline": (rect(more=f'{PEN} stroke-dasharray="1 3"'), 200),
    "outline on black": (behind("#000") + rect(more=PEN.replace("black", "#fff")), 200),
    "outline in pieces": (f'<path {PEN} d="M10 10h20v10"/><path {PEN} d="M10 10v10h20"/>', 200),
    "outline beside a shape": (rect() + rect(y=30, more=PEN), 400),
    "outline partly off the page": (rect(x=-5, more=PEN), 150),
}


@pytest.mark.parametrize("name", CELLS)
def test_cells(save, name):
    body, count = CELLS[name]
    assert cells(save(body)) == count


@pytest.mark.parametrize(
    ("page", "shape", "bounds"),
    [
        (
            PAGE.replace('t="60', 't="120') + ' preserveAspectRatio="none"',
            rect(),
            (10, -40, 30, -20),
        ),
        (PAGE.replace('h="60', 'h="120'), rect(x=-50, width=40), (-30, -20, -10, -10)),
        ("", rect(x=-10.123), (-10.123, -20, 9.877, -10)),
        ('viewBox="0 0 1e6 1e6"', rect(), (10, -20, 30, -10)),
        ('width="6cm" viewBox="0 0 .06 .06"', rect(0.01, 0.01, 0.02, 0.01), (10, -20, 30, -10)),
        ('viewBox="5e6 0 60 60"', rect(x=5_000_010.1), (5_000_010.1, -20, 5_000_030.1, -10)),
        (PAGE + ' style="background:gold"', rect(), (10, -20, 30, -10)),
    ],
)
def test_true_size_and_place(save, page, shape, bounds):
    assert read(save(shape, page))[0].bounds == pytest.approx(bounds, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_triangles_give_their_union(save, seed):
    triangles = np.random.default_rng(seed).uniform(0, 60, (5, 3, 2))
    body = "".join(f'<polygon points="{" ".join(map(str, t.ravel()))}"/>' for t in triangles)
    union = shapely.union_all(shapely.polygons(triangles * [1, -1]))
    assert (read(save(body))[0] ^ union).area < 0.01 * union.length


def test_a_thin_frame_around_a_logo_is_not_filled(save):
    region, _, notes = read(save(rect(*BIG, PEN) + rect(20, 20)))
    assert region.area == pytest.approx(200 + 160 * 0.2) and "1 thin outline" in notes


def test_only_the_visible_parts_of_open_lines_count(save):
    clip = f'<clipPath id="c">{rect(0, 0, 30, 60)}</clipPath>'
    line = f'<path {PEN} d="M10 40h40" clip-path="url(#c)"/><path {PEN} d="M40 50h99"/>'
    hidden = f'<path {PEN} d="M10 55h9"/>' + rect(5, 53, 20, 4, 'fill="#fff"') + rect(5, 57, 20, 1)
    _, lines, _ = read(save(clip + line + hidden))
    assert [line.length for line in lines] == pytest.approx([20, 20], abs=0.2)


def test_dots_smaller_than_a_pixel_mark_cells(save):
    dots = "".join(f'<circle cx="{x}" cy="9" r=".002"/>' for x in (5, 30, 55))
    assert cells(save(dots)) == 3


def test_layers(save):
    used = '<use href="#r" y="20"/>' + rect(y=45, more=PEN)
    path = save('<g><g id="A">' + rect(more='id="r"') + f'</g><g id="B">{used}</g></g>')
    assert read(path, "a")[0].bounds == (10, -20, 30, -10)
    assert read(path, "b")[0].bounds == (10, -55, 30, -30)
    with pytest.raises(vl.InputError, match="layers in use: A, B"):
        read(path, "C")


def test_a_mask_is_painted_and_may_be_compressed(tmp_path):
    (path := tmp_path / "a.svgz").write_bytes(gzip.compress(document(CELLS["no Z"][0]).encode()))
    keys = {"engine.mask.file": path, "placement.cell": 1, "engine.layers": 1}
    full = {"seed.soup.density": 1}
    assert np.count_nonzero(vl.grow(vl.Recipe.load(None, keys | full)).state) == 1200


def test_a_guide_is_not_spoilt_by_leftovers(save):
    guide = f'<path {PEN} d="M5 5h30"/>' + rect(more='fill="none"') + rect(x=-99)
    (curve,) = read_curves(save(guide + rect(more='opacity="0"')), "mm")
    assert curve.tolist() == [[5, -5, 0], [35, -5, 0]]


def test_text_in_a_missing_font_is_painted_and_noted(save):
    text = '<text x="5" y="40" font-size="30" font-family="No Such Font">HI</text>'
    region, _, notes = read(save(text))
    assert len(region.geoms) == 2 and "No Such Font" in notes


def test_a_letter_that_no_font_has_is_noted(save):
    notes = read(save('<text y="40">é\U0010fff0</text>'))[2]
    assert "no installed font has \U0010fff0;" in notes


def test_lines_between_painted_shapes_enclose_nothing(save):
    region, lines, _ = read(save(rect() + rect(y=40) + f'<path {PEN} d="M12 20v20M28 20v20"/>'))
    assert region.area == 400 and len(lines) == 2


def test_text_with_no_font_at_all_is_refused(save, monkeypatch):
    render = svg_render._render
    no_fonts = {"skip_system_fonts": True}
    monkeypatch.setattr(svg_render, "_render", lambda tree, given: render(tree, given | no_fonts))
    with pytest.raises(vl.InputError, match="no font"):
        read(save('<text y="40">HI</text>'))


def test_other_files_are_not_read(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "b.png", "#b.png", "data":
        (tmp_path / name).write_bytes(png())
    image = '<image y="30" width="20" height="20" xlink:href="{}"/>'.format
    nested = embedded(document(image(tmp_path / "b.png")).encode(), "svg+xml")
    body = "".join(map(image, [tmp_path / "b.png", "b.png", "#b.png", nested]))
    for number, link in enumerate([tmp_path / "b.png", "#b.png"]):
        body += f'<filter id="f{number}"><feImage href="{link}"/></filter>'
        body += rect(y=40, more=f'filter="url(#f{number})"')
    region, _, notes = read(save(rect() + body))
    assert region.area == 200 and "other files" in notes


def test_nested_patterns_are_counted_before_they_are_painted(save):
    body = "".join(
        f'<pattern id="p{n}" width="1" height="1">{rect(more=f"fill={link!r}") * 10}</pattern>'
        for n in range(9)
        for link in [f"url(#p{n + 1})"]
    )
    with pytest.raises(vl.InputError, match="objects is past the limit"):
        read(save(body + rect(more='fill="url(#p0)"')))


def test_a_slow_filter_is_stopped(save, monkeypatch):
    monkeypatch.setattr(svg_render, "SECONDS", 1)
    slow = '<filter id="f"><feTurbulence baseFrequency=".1" numOctaves="99999999"/></filter>'
    with pytest.raises(vl.InputError, match="past the limit of 1 seconds"):
        read(save(slow + rect(more='filter="url(#f)"')))


@pytest.mark.parametrize("tail", [" L NaN 4 H50", "Z M30 0 L40", " undefined", "Z 5 5", "C1 2 3"])
def test_a_path_is_painted_up_to_its_first_error(save, tail):
    region, _, notes = read(save(f'<path d="M10 10H30V20H10{tail}"/><path d="L5 5 9 0z"/>'))
    assert region.area == pytest.approx(200, rel=0.01)
    assert notes == "read 2 paths of the SVG only up to an error, as a browser does"


def test_compact_path_data_has_no_error(save):
    region, _, notes = read(save('<path d=" m1e1,30.0.0.0a10 10 0 1020-0,10,10,0,1,0-20+0z, "/>'))
    assert (region.area, notes) == (pytest.approx(100 * np.pi, rel=0.01), "")


def test_an_empty_file_is_called_empty(tmp_path):
    (tmp_path / "a.svg").touch()
    with pytest.raises(vl.InputError, match=r"it is empty$"):
        read(tmp_path / "a.svg")
