"""A plot and its neighbours in pictures."""

from dataclasses import replace

import numpy as np
import pytest
from manifold3d import Manifold

from voxelife.geometry.meshes.booleans import as_mesh
from voxelife_exporters.model import Model, ModelLayer, Surroundings, View
from voxelife_exporters.render.animation import GrowthOrder, growth, turn
from voxelife_exporters.render.figure import ON_LIGHT
from voxelife_exporters.render.picture import render

VIEW = View((120, 90), azimuth=0, background=(0, 0, 255))
BEHIND, IN_FRONT = ((30, 4, 14), (-10, 14, 0)), ((30, 4, 30), (-10, -8, 0))


def box(sides, at):
    return as_mesh(Manifold.cube(sides).translate(at))


def on_site(*neighbours, margin=2):
    """A red cube on a green plot."""
    plot = box((10 + 2 * margin, 10 + 2 * margin, 0.05), (-margin, -margin, 0))
    plot = replace(plot, colours=np.full((8, 3), (0, 200, 0), np.uint8))
    corners = np.array([box(*one).corners() for one in neighbours], np.float32).reshape(-1, 3, 3)
    around = Surroundings(plot, corners, np.arange(len(corners)) // 12)
    cube = ModelLayer("cube", (200, 0, 0), box((10, 10, 10), (0, 0, 0)))
    return Model((cube,), view=VIEW, surroundings=lambda: around)


def counts(picture):
    """Return how many pixels show the cube, the plot and the neighbours."""
    r, g, b = np.asarray(picture, int).T
    return (r > g + b + 20).sum(), (g > r + b + 20).sum(), (np.minimum(r, g) > 100).sum()


@pytest.mark.parametrize("view", [VIEW, replace(VIEW, eye_height=1.6)])
def test_neighbours_show_but_neither_hide_nor_shrink_the_model(view):
    alone, behind, both = (
        counts(render(on_site(*some), view)) for some in ([], [BEHIND], [BEHIND, IN_FRONT])
    )
    assert alone[0] > 1500 and alone[1] > 30
    assert min(behind[2], both[2]) > alone[2] + 500
    assert [behind[0], both[0]] == pytest.approx([alone[0]] * 2, rel=0.08)


def test_a_neighbour_does_not_hide_the_figure():
    beside, view = ((8, 10, 10), (-8, 0, 0)), replace(VIEW, figure=3, background=(255, 255, 255))
    pictures = (np.asarray(render(on_site(*some), view), int) for some in ([], [beside]))
    alone, shown = ((np.abs(one - ON_LIGHT).max(axis=2) < 12).sum() for one in pictures)
    assert alone > 15 and shown == pytest.approx(alone, rel=0.3)


def test_a_huge_plot_does_not_make_the_model_a_speck():
    assert counts(render(on_site(margin=5000)))[0] > 1000


def test_the_underside_is_shown_without_surroundings():
    assert counts(render(on_site(BEHIND), replace(VIEW, elevation=-60)))[1] == 0


def test_animations_keep_the_plot_and_the_model_in_view():
    model = replace(on_site(BEHIND, IN_FRONT), view=replace(VIEW, size=(60, 45)))
    order = GrowthOrder(lambda points: points[:, 2] / 5 - 0.5, 2, are_floors=True)
    for frame in *growth(model, order), *turn(model):
        cube, plot, _ = counts(frame.picture)
        assert cube > 250 and plot > 15
