"""DXF blocks, clips, fills and paper space."""

import math

import ezdxf
import pytest
import shapely
from ezdxf.xclip import XClip

from support.file_readers import read_curves
from voxelife import InputError
from voxelife.core.notes import collecting_notes
from voxelife.geometry.cad.curves import read_drawing
from voxelife.geometry.cad.regions import enclosed_region
from voxelife_exporters.model.drawing import is_closed


@pytest.fixture
def document():
    return ezdxf.new(units=4)


@pytest.fixture
def saved(document, tmp_path):
    def save():
        document.saveas(path := tmp_path / "a.dxf")
        return path

    return save


def square(layout, x, y, side):
    layout.add_lwpolyline(shapely.box(x, y, x + side, y + side).exterior.coords[:4], close=True)


def region(path):
    return enclosed_region([curve for curve in read_curves(path, "mm") if is_closed(curve)])


def test_nested_blocks_with_a_z_scale_of_zero(document, saved):
    square(document.blocks.new("inner"), 0, 0, 10)
    document.blocks.new("outer").add_blockref("inner", (0, 0), {"zscale": 77})
    for x in (0, 20):
        document.modelspace().add_blockref("outer", (x, 0), {"zscale": 77})
    path = saved()
    path.write_text(path.read_text().replace("\n77.0\n", "\n0\n"))
    assert region(path).area == 200


def test_mirrored_sheared_and_arrayed_blocks(document, saved):
    half = document.blocks.new("half", base_point=(1, 0))
    half.add_arc((1, 0), 2, -90, 90)
    half.add_line((1, -2), (1, 2))
    document.blocks.new("turned").add_blockref("half", (0, 0), {"rotation": 30})
    space = document.modelspace()
    space.add_blockref("turned", (0, 0), {"xscale": -3}).grid((2, 3), (20, 20))
    assert region(saved()).area == pytest.approx(6 * 3 * 2 * math.pi, rel=1e-3)
    space.delete_all_entities()
    space.add_blockref("half", (5, 0), {"extrusion": (0, 0, -1)})
    assert region(saved()).bounds == pytest.approx((-7, -2, -5, 2), abs=1e-3)


@pytest.mark.parametrize(
    ("boundary", "is_inverted", "area"),
    [
        ([(-1, -1), (11, 11)], False, 96),
        ([(-1, -1), (11, 11)], True, 400),
        ([(-1, -1), (5, 11)], False, 48),
        ([(-1, -1), (5, 11)], True, 448),
        ([(-1, -1), (11, -1), (-1, 11)], False, 48),
        ([(2, 2), (8, 8)], False, 4),  # only the inner square is shown
    ],
)
def test_a_clipped_block(document, saved, boundary, is_inverted, area):
    block = document.blocks.new("parts")
    square(block, 0, 0, 10)
    square(block, 4, 4, 2)
    square(block, 40, 0, 20)
    clip = XClip(document.blocks.new("outer").add_blockref("parts", (7, 9), {"rotation": 20}))
    clip.set_block_clipping_path(boundary)
    if is_inverted:
        clip.invert_clipping_path(ignore_acad_compatibility=True)
    document.modelspace().add_blockref("outer", (100, 0), {"xscale": -2})
    assert region(saved()).area == pytest.approx(2 * area)
    clip.disable_clipping()
    assert region(saved()).area == pytest.approx(2 * 496)


def test_a_clip_cuts_lines_and_hides_points(document, saved):
    block = document.blocks.new("parts")
    block.add_line((0, 0, 3), (20, 0, 3))
    block.add_point((2, 2))
    block.add_point((12, 2))
    insert = document.modelspace().add_blockref("parts", (0, 0))
    XClip(insert).set_block_clipping_path([(-5, -5), (5, 5)])
    (line,), points = read_drawing(saved(), "mm")
    assert (line.tolist(), points.tolist()) == ([[0, 0, 3], [5, 0, 3]], [[2, 2, 0]])


def test_curves_in_paper_space_are_named(document, saved):
    square(document.layout("Layout1"), 0, 0, 10)
    with pytest.raises(InputError, match=r"only curves in paper space .* from Layout1"):
        read_curves(saved(), "mm")


def test_fills_are_read_where_there_are_no_curves(document, saved):
    space = document.modelspace()
    hatch = space.add_hatch()
    hatch.paths.add_polyline_path([(0, 0), (10, 0), (10, 10), (0, 10)])
    hatch.paths.add_edge_path().add_arc((5, 5), 2)
    space.add_solid([(20, 0), (24, 0), (20, 3), (24, 3)])
    assert region(saved()).area == pytest.approx(112 - 4 * math.pi, rel=1e-3)
    square(space, 0, 0, 10)
    with collecting_notes() as notes:
        assert region(saved()).area == 100
    assert notes == ["not read from a.dxf: 2D solids; hatches"]


def test_text_alone_is_named(document, saved):
    document.modelspace().add_mtext("Plan")
    with pytest.raises(InputError, match=r"only text \(explode it to outlines\)"):
        read_curves(saved(), "mm")


def test_a_multiline_is_its_lines(document, saved):
    corners = [(0, 0), (10, 0), (10, 10), (0, 10)]
    document.modelspace().add_mline(corners, close=True, dxfattribs={"justification": 1})
    assert region(saved()).area == pytest.approx(40)
