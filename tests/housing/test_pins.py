"""Pinned dwellings and drawn seeds, judged from exported files."""

import csv
import json
from itertools import pairwise

import ezdxf
import numpy as np
import pytest
import rhino3dm
import shapely
from shapely import affinity

import voxelife as vl
from housing.housing_limits import Exported
from voxelife.core.notes import collecting_notes
from voxelife.pipeline.build import growth_of

CELL = 3.6
FIVE_SIDES = [[0, 0], [72, 0], [72, 30], [46, 52], [0, 44]]
SMALL = [[0, 0], [50, 0], [50, 36], [0, 36]]
QUICK = {"kind": "housing", "rule": "B3/S23", "layers": 3, "floor_area_ratio": 0.8}
LAYOUTS = {
    **{x: {"kind": "housing", "rule": x} for x in ("courtyard", "hill", "cluster", "towers")},
    "ranked": {"kind": "housing", "rule": "B3/S23"},
    "commons": {"kind": "commons"},
}


def box(x, y, columns=2, rows=2):
    """A dwelling whose corner and size are in cells."""
    return shapely.box(*np.multiply([x, y, x + columns, y + rows], CELL))


TEN = [box(1, 1), box(3, 1, 3), box(6, 1), box(11, 1), box(13, 1, 4), box(1, 7), box(3, 7)]
TEN += [box(8, 8, 3), box(11, 8), box(15, 4).union(box(17, 4, 1, 1))]
THREE = [box(2, 2), box(4, 2, 3), box(9, 6)]


def pinning(pins, engine=QUICK, site=None, **keys):
    return vl.Recipe(
        site={"outline": SMALL} | (site or {}), engine=engine | {"pinned": pins}, **keys
    )


def scheme_of(recipe):
    return growth_of(recipe).attachments[0]


def misses(cells, shapes, floor=0):
    """How far the nearest exported flat on a floor is from each shape."""
    flats = [
        shapely.union_all([cells.square(y, x) for _, y, x in flat])
        for flat in cells.flats.values()
        if min(flat)[0] == floor
    ]
    return np.array([shapely.hausdorff_distance(shape, flats).min() for shape in shapes])


def write_dxf(path, layers, scale=1):
    drawing = ezdxf.new(units=0)
    for layer, shapes in layers.items():
        for shape in shapes:
            corners = np.multiply(shape.exterior.coords[:-1], scale)
            drawing.modelspace().add_lwpolyline(corners, close=True, dxfattribs={"layer": layer})
    drawing.saveas(path)
    return path


@pytest.mark.parametrize("layout", LAYOUTS)
def test_ten_dwellings_are_built_as_drawn_within_every_limit(exported, layout):
    cells = exported(pinning(TEN, LAYOUTS[layout], {"outline": FIVE_SIDES}, random_seed=2))
    assert misses(cells, TEN).max() < 1e-6
    assert len(cells.pinned) == round(sum(pin.area for pin in TEN) / CELL**2)
    assert cells.broken() == []


@pytest.mark.parametrize("layout", ["hill", "ranked", "commons"])
def test_upper_pins_get_support_and_high_ones_two_ways_out(exported, layout):
    pins = [{"corners": THREE[0], "floor": 2}, {"corners": THREE[2], "floor": 7}, THREE[1]]
    cells = exported(pinning(pins, LAYOUTS[layout], {"outline": FIVE_SIDES}))
    for shape, floor in zip(THREE, (2, 0, 7), strict=True):
        assert misses(cells, [shape], floor) < 1e-6
    assert cells.broken() == []


def test_the_grid_turns_and_shifts_to_the_pins_unless_it_is_fixed(exported):
    turned = [affinity.rotate(affinity.translate(x, 4.3, 3.1), 17, (25, 18)) for x in THREE[:2]]
    odd = shapely.box(35, 20, 43.1, 27.7)
    assert misses(exported(pinning([*turned, odd])), turned).max() < 1e-6
    recipe = pinning(turned, site={"turn": 0})
    cells, offsets = exported(recipe), [pin.offset for pin in scheme_of(recipe).pins]
    assert cells.turn == 0
    assert min(offsets) > 0.5
    assert offsets == pytest.approx(misses(cells, turned), abs=0.3)


def test_the_grid_stays_against_a_party_wall_and_slides_along_it(exported):
    pin = affinity.translate(box(0, 2), 0, 1.3)
    cells = exported(pinning([pin], site={"sides": [{"kind": "party", "facing": "west"}]}))
    assert misses(cells, [pin]) < 1e-3
    assert cells.broken() == []


@pytest.mark.parametrize(
    ("pin", "fault"),
    [
        (shapely.box(1, 20, 8, 27), "it is 1 m from the boundary (site.setback: at least 3 m)"),
        (shapely.box(60, 20, 67, 27), "it lies 10 m outside site.outline"),
        (shapely.box(46, 20, 52, 25), "10.0 m² of it is outside site.outline"),
        (box(10, 1), "of it is in site.clear"),
        (box(3, 2), "it overlaps P1 by 2 cells"),
        (box(6, 4, 5, 5), "it is 3 cells deep from a window that has daylight (engine.daylight: 2"),
        (shapely.box(22, 22, 22.5, 22.5), "hold the middle of no cell"),
        ({"corners": box(8, 5), "floor": 3}, "it is on floor 3 (engine.layers: floors 0 to 2)"),
    ],
)
def test_a_pin_that_breaks_a_limit_is_named_with_it(pin, fault):
    scheme = scheme_of(pinning([THREE[0], pin], site={"clear": [{"at": [40, 7], "radius": 2}]}))
    assert list(scheme.pin_names.values()) == ["P1"]
    assert scheme.notes[-1].startswith("pinned dwelling P2 is not built: ")
    assert fault in scheme.notes[-1]


def test_a_pin_may_not_take_the_light_of_an_earlier_one():
    ring = [box(5, 4), box(3, 4), box(7, 4), box(5, 2), box(5, 6)]
    assert "takes the daylight from 4 cells of P1" in scheme_of(pinning(ring)).pins[-1].fault


def test_given_cores_serve_the_pins_that_they_reach():
    engine = QUICK | {"cores": [[16, 16]], "floor_area_ratio": 0.4}
    near, far = scheme_of(pinning([THREE[0], box(10, 6)], engine)).pins
    assert not near.fault
    assert "no corridor from one of engine.cores can reach it" in far.fault


def test_pins_that_the_brief_cannot_hold_are_named_but_a_bad_brief_is_refused():
    engine = QUICK | {"floor_area_ratio": 0.35, "coverage": 0.2, "attempts": 8, "shared": [0, 1]}
    pins = scheme_of(pinning([*THREE, box(2, 6), box(10, 2)], engine)).pins
    assert any("coverage was" in pin.fault for pin in pins)
    assert not all(pin.fault for pin in pins)
    with pytest.raises(vl.UnmetBrief):
        vl.grow(pinning(THREE, QUICK | {"floor_area_ratio": 5, "attempts": 2}))


def test_shops_do_not_replace_pins(exported):
    front = [box(1, 1), box(3, 1)]
    cells = exported(pinning(front, QUICK | {"shops": 0.2}))
    assert misses(cells, front).max() < 1e-6
    assert cells.cells("shop")


def test_only_pins_on_the_street_give_way_to_shops():
    front, back = [box(x, 1) for x in range(1, 13, 2)], box(2, 7)
    site = {"sides": [{"kind": "street", "facing": "south"}]}
    engine = {"kind": "housing", "rule": "courtyard", "layers": 2, "shops": 0.1, "attempts": 10}
    *on_street, behind = scheme_of(pinning([*front, back], engine, site)).pins
    assert not behind.fault
    assert 0 < sum("shops on the ground floor" in pin.fault for pin in on_street) < len(front)


def test_a_pin_whose_cells_would_cross_the_setback_keeps_its_size():
    edge = shapely.box(39.5, 14.4, 47, 21.6)  # the grid follows the others, and ends at 44.4
    others = [affinity.translate(x, 1.2) for x in THREE]
    *_, pin = scheme_of(pinning([*others, edge])).pins
    assert (pin.fault, len(pin.cells)) == ("", 4)
    assert pin.offset < CELL


def test_a_commons_adds_its_pins_to_the_default_coverage_only():
    engine = {"kind": "commons", "layers": 4, "floor_area_ratio": 0.7}
    assert growth_of(pinning(THREE[:2], engine)).recipe.engine.coverage == 0.47
    given = growth_of(pinning(THREE[:2], engine | {"coverage": 0.4}))
    assert given.recipe.engine.coverage == 0.4


def drawn(folder, suffix):
    """`THREE` in a file, with a decoy on another layer."""
    path, layers = folder / f"flats{suffix}", {"Flats": THREE, "Trees": [box(2, 6)]}
    shapes = [(name, np.array(x.exterior.coords)) for name, some in layers.items() for x in some]
    if suffix == ".dxf":
        return {"file": write_dxf(path, layers, 1000), "file_units": "mm"}
    if suffix == ".3dm":
        model = rhino3dm.File3dm()
        model.Settings.ModelUnitSystem = rhino3dm.UnitSystem.Meters
        numbers = {name: model.Layers.AddLayer(name, (0, 0, 0, 255)) for name in layers}
        for name, ring in shapes:
            (on := rhino3dm.ObjectAttributes()).LayerIndex = numbers[name]
            model.Objects.AddPolyline([rhino3dm.Point3d(x, y, 0) for x, y in ring], on)
        model.Write(str(path))
    elif suffix == ".svg":
        points = [" ".join(f"{x},{-y}" for x, y in ring) for _, ring in shapes]
        flats = "".join(f'<polygon points="{text}"/>' for text in points[:3])
        groups = f'<g id="Flats">{flats}</g><g id="Trees"><polygon points="{points[3]}"/></g>'
        path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg">{groups}</svg>')
    else:
        features = [
            {
                "type": "Feature",
                "properties": {"use": name},
                "geometry": {"type": "Polygon", "coordinates": [(ring + 1000).tolist()]},
            }
            for name, ring in shapes
        ]
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return {"file": path}


@pytest.mark.parametrize("suffix", [".dxf", ".3dm", ".svg", ".geojson"])
def test_a_drawing_is_read_and_embedded(exported, tmp_path, suffix):
    pin, shift = drawn(tmp_path, suffix) | {"cad_layer": "Flats"}, 1000 * (suffix == ".geojson")
    recipe = pinning(pin, site={"outline": np.add(SMALL, shift).tolist()})
    cells = exported(recipe)
    assert misses(cells, [affinity.translate(x, shift, shift) for x in THREE]).max() < 1e-5
    assert len(cells.brief["pinned"]) == 3
    (tmp_path / "saved.toml").write_text(growth_of(recipe).recipe.to_toml(), "utf-8")
    pin["file"].unlink()
    assert np.array_equal(exported(vl.Recipe.load(tmp_path / "saved.toml")).state, cells.state)


def test_geojson_in_degrees_gives_floors_and_names(tmp_path):
    def feature(shape, **properties):
        ring = np.array(shape.exterior.coords) / [69_440, 111_258] + [-0.1, 51.5]
        geometry = {"type": "Polygon", "coordinates": [ring.tolist()]}
        return {"type": "Feature", "properties": properties, "geometry": geometry}

    features = [feature(shapely.Polygon(SMALL), id="lot"), feature(THREE[0], name="Ada", floor=1)]
    path = tmp_path / "map.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    (pin,) = scheme_of(pinning(path, site={"outline": path, "layer": "lot"})).pins
    assert (pin.name, pin.floor, pin.fault, len(pin.cells)) == ("Ada", 1, "", 4)
    assert shapely.hausdorff_distance(pin.drawn, THREE[0]) < 0.05


def test_the_survey_may_hold_the_pins_with_no_layers(tmp_path):
    path = write_dxf(tmp_path / "survey.dxf", {"0": [shapely.Polygon(SMALL), *THREE]}, 100)
    design = vl.build(pinning(path, site={"outline": path, "file_units": "cm"}))
    assert len(design.scheme.pin_names) == 3
    assert design.scheme.grid.site_area == pytest.approx(50 * 36)
    assert not any("hole" in note for note in design.report.notes)


def test_only_the_curves_that_are_not_pins_count_as_holes(tmp_path):
    shapes = {"0": [shapely.Polygon(SMALL), shapely.box(40, 5, 45, 9)], "Flats": THREE}
    path = write_dxf(tmp_path / "survey.dxf", shapes)
    with collecting_notes() as notes:
        growth_of(pinning({"file": path, "cad_layer": "Flats"}, site={"outline": path}))
    assert any("1 hole of 20 m²" in note for note in notes)


def test_a_hole_in_a_pin_is_noted(tmp_path):
    path, house = tmp_path / "house.geojson", box(2, 2, 3, 3) - box(3, 3, 1, 1)
    path.write_text(json.dumps(house.__geo_interface__))
    with collecting_notes() as notes:
        growth_of(pinning(path))
    assert any("each hole in engine.pinned has no effect" in note for note in notes)


def test_lines_enclose_dwellings_and_their_heights_give_floors(tmp_path):
    drawing = ezdxf.new(units=6)
    for shape, height in zip(THREE, (35, 35, 38), strict=True):
        ring = [(*corner, height) for corner in shape.exterior.coords]
        for start, end in pairwise(ring):
            drawing.modelspace().add_line(start, end)
    drawing.saveas(tmp_path / "lines.dxf")
    pins = scheme_of(pinning(tmp_path / "lines.dxf")).pins
    assert sorted((pin.floor, len(pin.cells)) for pin in pins) == [(0, 4), (0, 6), (1, 4)]


@pytest.mark.parametrize(("units", "metre"), [("mm", 1000), ("ft", 1 / 0.3048)])
def test_other_units_and_survey_coordinates(exported, units, metre):
    pins = [shapely.transform(x, lambda xy: (xy + 530_000) * metre) for x in THREE]
    outline = (np.add(SMALL, 530_000) * metre).tolist()
    cells = exported(pinning(pins, site={"outline": outline}, units=units))
    assert misses(cells, pins).max() < 1e-4 * metre


def test_plans_schedule_and_report_mark_the_pins(tmp_path):
    design = vl.build(pinning([{"corners": THREE[0], "name": "<Ada>"}, THREE[1], box(0, 5)]))
    design.save(*(tmp_path / name for name in ("a.csv", "a.dxf", "a.npz")))
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        rows = {row["pinned"]: row for row in csv.DictReader(file) if row["pinned"]}
    assert sorted(rows) == ["<Ada>", "P2"]
    assert [float(rows["<Ada>"][x]) for x in ("x", "y", "pin_offset")] == [10.8, 10.8, 0]
    texts = ezdxf.readfile(tmp_path / "a.dxf").modelspace().query("TEXT")
    assert {x.dxf.text for x in texts if "pin" in x.dxf.layer} == {"<Ada>", "P2", "P3"}
    assert "2 of 3 are built" in str(design.report)
    assert len(Exported(tmp_path / "a.npz").pinned) == 10


def test_a_pinned_dwelling_cannot_move(tmp_path):
    engine = {"kind": "commons", "layers": 4, "floor_area_ratio": 0.7, "vacancy": 0.2}
    design = vl.build(pinning(THREE[:2], engine))
    design.save(tmp_path / "a.slots.csv")
    with (tmp_path / "a.slots.csv").open(encoding="utf-8-sig") as file:
        offered = {int(n) for row in csv.DictReader(file) for n in row["open_to"].split()}
    pins = design.scheme.pin_names
    assert len(pins) == 2
    assert offered
    assert offered.isdisjoint(pins)
    moves = [{"flat": min(pins), "to": design.scheme.vacant_slots[0]}]
    with pytest.raises(vl.InputError, match="a pinned dwelling cannot move"):
        vl.grow(pinning(THREE[:2], engine | {"moves": moves}))


def test_a_table_grows_from_the_pins(exported):
    table = [
        {"floor": 0, "to_seed": "..2", "becomes": "flat"},
        {"cell": "flat", "floor": 0, "to_core": 1, "becomes": "corridor"},
    ]
    for pin in box(2, 2), box(14, 5):
        engine = {"kind": "housing", "table": table, "layers": 2}
        cells = exported(pinning([pin], engine, {"outline": FIVE_SIDES}))
        assert len(cells.flats) > 2
        assert max(pin.distance(cells.square(y, x)) for _, y, x in cells.enclosed) < 7 * CELL


@pytest.mark.parametrize("bad", [[[[0, 0], [1, 1]]], [{"floor": 1}], 5, [[["a", 0]] * 3]])
def test_bad_pins_are_refused_by_name(bad):
    with pytest.raises(vl.InputError, match=r"engine\.pinned"):
        pinning(bad)


def test_a_drawn_seed_keeps_its_scale_and_place(tmp_path):
    path, site = write_dxf(tmp_path / "seed.dxf", {"0": THREE}), {"outline": FIVE_SIDES, "turn": 20}
    grown = growth_of(vl.Recipe(site=site, engine=QUICK, seed={"pattern": path}))
    scheme = grown.attachments[0]
    middles = scheme.grid.to_model(np.argwhere(scheme.grid.buildable)[:, ::-1] + 0.5)
    inside = shapely.contains_xy(shapely.union_all(THREE), middles)
    assert inside.sum() > 10
    assert np.array_equal(scheme.live[0][scheme.grid.buildable], inside)

    design = vl.build(vl.Recipe(site=site, engine=QUICK, seed={"pattern": path}))
    (saved := tmp_path / "saved.toml").write_text(design.recipe.to_toml(), "utf-8")
    path.unlink()
    assert np.array_equal(scheme_of(vl.Recipe.load(saved, {"random_seed": 3})).live, scheme.live)
    assert vl.Recipe.load(saved, {"seed.pattern": "acorn"}).engine.seed_at is None


def test_a_seed_that_is_drawn_off_the_site_is_centred_with_a_note(tmp_path):
    path = write_dxf(tmp_path / "seed.dxf", {"0": [box(200, 0)]})
    design = vl.build(vl.Recipe(site={"outline": SMALL}, engine=QUICK, seed={"pattern": path}))
    assert any("the drawn seed lies outside the site" in note for note in design.report.notes)
