"""Exports by purpose, their names, and the versions that are kept."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from io import BytesIO
from zipfile import ZipFile

import pytest
from PIL import Image

import voxelife as vl
from apps.studio.designs import commons
from voxelife.apps.studio import versions
from voxelife.apps.studio.exports import (
    CUTTER,
    EXPORT_GROUPS,
    PRINTER,
    RHINO,
    default_name,
    described,
    endings_for,
    export_bundle,
    export_file,
)
from voxelife.apps.studio.opening import open_uploads
from voxelife.apps.studio.uploads import Upload
from voxelife.apps.studio.versions import VersionFolder

SMALL = {"seed.pattern": "glider", "engine.layers": 3, "picture.size": 100}
TRUSS = SMALL | {"form.kind": "truss"}
SCREEN = {"form.kind": "screen", "form.size": [200, 200], "placement.cell": 20}
DESIGNS = {
    "smooth": SMALL | {"form.detail": 2},
    "blocks": SMALL | {"form.kind": "blocks"},
    "lines": TRUSS | {"form.solid": False},
    "kit": TRUSS | {"structure.connectors": True},
    "screen": SCREEN,
    "twisted screen": SCREEN | {"placement.twist": 30},
    "panels": SCREEN | {"panels.size": [120, 200]},
    "parts": SMALL | {"placement.cell": 90, "print": {"bed": [200] * 3, "fit_bed": False}},
}


@cache
def design(name):
    return commons() if name == "commons" else vl.build(vl.Recipe().with_keys(DESIGNS[name]))


@pytest.mark.parametrize("name", ["smooth", "lines", "twisted screen"])
def test_every_file_on_offer_is_written(name):
    for ending in design(name).endings:
        if not ending.endswith((".gif", ".trouble.png")):  # these are slow, and tested elsewhere
            file_name, content = export_file(design(name), ending, "mine")
            assert file_name.startswith(f"mine{ending}") and content


def test_a_format_that_is_not_on_offer_is_refused():
    for ending in (".stl", ".3mf", ".html"):
        assert ending not in design("lines").endings
        with pytest.raises(OSError, match="only"):
            export_file(design("lines"), ending)


@pytest.mark.parametrize("name", [*DESIGNS, "commons"])
def test_every_file_on_offer_is_described(name):
    assert [one for one in design(name).endings if not all(described(one, design(name)))] == []


@pytest.mark.parametrize(
    ("name", "purpose", "endings"),
    [
        ("lines", PRINTER, ""),
        ("lines", RHINO, ".3dm .obj .lines.dxf .ifc"),
        ("kit", PRINTER, ".connectors.stl .connectors.3mf"),
        ("kit", CUTTER, ".cuts.csv .nesting.csv"),
        ("parts", PRINTER, ".parts.stl .stl .3mf .trouble.png"),
        ("screen", CUTTER, ".sheets.dxf .sheets.svg"),
        ("panels", CUTTER, ".panels.dxf .panels.svg .panels.csv"),
        ("twisted screen", CUTTER, ""),
        ("commons", RHINO, ".3dm .obj .ifc"),
    ],
)
def test_a_purpose_lists_what_this_design_can_give(name, purpose, endings):
    assert purpose in EXPORT_GROUPS and endings_for(purpose, design(name)) == endings.split()


def test_names_tell_designs_apart_and_are_safe():
    assert default_name(design("blocks")) == "glider-blocks-31mm"
    assert default_name(design("commons")) == "commons-4-floors"
    drawn = vl.build(vl.Recipe().with_keys(DESIGNS["blocks"] | {"seed.pattern": "2o$2o!"}))
    assert default_name(drawn) == "b3s23-blocks-31mm"
    for given, name in {"../My vase.parts": "My-vase-parts", "nul": "nul-design"}.items():
        assert export_file(drawn, ".stl", given)[0] == f"{name}.stl"
    assert export_file(drawn, ".stl", "?")[0] == "b3s23-blocks-31mm.stl"


def test_exports_open_again():
    made = design("smooth")
    name, content = export_file(made, ".obj", "a")
    assert (name, sorted(ZipFile(BytesIO(content)).namelist())) == ("a.obj.zip", ["a.mtl", "a.obj"])
    for ending in (".toml", ".3dm"):
        opened = open_uploads(vl.Recipe(), [Upload(*export_file(made, ending))])
        assert opened.to_toml() == made.recipe.to_toml()
    again = vl.build(open_uploads(vl.Recipe(), [Upload(*export_file(made, ".npz"))]))
    assert again.stack.cells.tolist() == made.stack.cells.tolist()


def test_a_set_is_exported_at_once_and_names_what_it_lacks():
    chosen = {"a": lambda: design("screen"), "b": lambda: design("twisted screen")}
    content, problems = export_bundle(chosen | {"c": lambda: vl.build("lost.toml")}, CUTTER)
    assert ZipFile(BytesIO(content)).namelist() == ["a.sheets.dxf", "a.sheets.svg", "left-out.txt"]
    assert [problem.split()[0] for problem in problems] == ["b", "c"]


def test_a_version_is_a_recipe_file_that_nothing_replaces_or_deletes(tmp_path):
    store, names = VersionFolder(tmp_path / "versions"), ["smooth", "blocks", "lines", "screen"]
    made = [design(name) for name in names]
    with ThreadPoolExecutor() as tabs:
        kept = [version for version, _ in tabs.map(lambda one: store.keep(one, "vase"), made)]
    assert {one.name for one in store.versions()} == {"vase", "vase-2", "vase-3", "vase-4"}
    assert store.keep(made[0], "other") == (kept[0], False)
    assert vl.build(kept[1].path).report.volume == made[1].report.volume

    contents = sorted(one.path.read_bytes() for one in kept)
    first, second = (store.rename(one, "best") for one in kept[:2])
    assert (first.name, second.name) == ("best", "best-2")
    removed = store.remove(first)
    store.remove(store.rename(second, "best"))
    assert len(store.versions()) == 2
    assert sorted(path.read_bytes() for path in tmp_path.rglob("*.toml")) == contents
    assert store.put_back(removed) in VersionFolder(store.folder).versions()


def test_a_failed_write_leaves_no_empty_version(tmp_path, monkeypatch):
    def full(path, content):
        raise OSError("the disk is full")

    monkeypatch.setattr(versions, "write_durably", full)
    with pytest.raises(OSError, match="full"):
        VersionFolder(tmp_path).keep(design("blocks"))
    assert not VersionFolder(tmp_path).versions()


def test_pictures_and_figures_follow_the_recipe_file(tmp_path):
    version, _ = VersionFolder(tmp_path).keep(design("blocks"))
    before = version.picture()
    assert Image.open(BytesIO(before)).size == versions.PICTURE_SIZE
    assert ("Bed", "Fits the bed", "good") in version.figures()
    version.path.write_bytes(export_file(design("screen"), ".toml")[1])
    assert version.picture() != before and ("Cutting", "Can be cut", "good") in version.figures()
