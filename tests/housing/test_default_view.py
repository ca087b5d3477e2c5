"""The side from which a scheme is pictured."""

import pytest

import voxelife as vl

OUTLINE = [[0, 0], [40, 0], [40, 30], [0, 30]]


def azimuth(sides, outline=OUTLINE, **picture):
    sides = [{"kind": kind, "facing": facing} for kind, facing in sides.items()]
    site, engine = {"outline": outline, "sides": sides}, {"kind": "housing", "layers": 3}
    return vl.build(vl.Recipe(site=site, engine=engine, picture=picture)).model.view.azimuth


@pytest.mark.parametrize("outline", [OUTLINE, OUTLINE[::-1]])
def test_a_scheme_is_seen_from_its_street_and_not_its_party_wall(outline):
    assert azimuth({"street": "south", "party": "west"}, outline) == 30
    assert azimuth({"street": "north", "party": "east"}, outline) == -150


def test_a_given_azimuth_is_kept():
    assert azimuth({"street": "south", "party": "west"}, azimuth=-30) == -30
