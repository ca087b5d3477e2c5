"""Every reader names a file that it does not take, and says what to do with it."""

import gzip
import io
import random
import re
from pathlib import Path
from zipfile import ZipFile

import pytest
import trimesh
from PIL import Image

import voxelife as vl
from voxelife.apps.studio.opening import open_uploads
from voxelife.apps.studio.uploads import Upload
from voxelife.core.file_formats import FORMATS, suffixes_of
from voxelife.core.schema import keys_of
from voxelife.engines.sproutlife.genome_file import read_genome_file
from voxelife.explore.batch.csv_input import read_designs
from voxelife.geometry.meshes.files import read_mesh_file

SAMPLES = Path(__file__).parents[1] / "samples"
NOISE = random.Random(1).randbytes(2000)
PLOT = [[0, 0], [40, 0], [40, 30], [0, 30]]


def grown(**keys):
    return vl.build(vl.Recipe.load(None, {k.replace("__", "."): v for k, v in keys.items()}))


READERS = {
    "seed": lambda path: grown(seed__pattern=path),
    "mask": lambda path: grown(engine__mask__file=path),
    "envelope": lambda path: grown(engine__envelope=path),
    "module": lambda path: grown(form="modules", form__shapes=[path], engine__layers=1),
    "guide": lambda path: grown(placement="curve", placement__file=path),
    "site": lambda path: grown(engine="housing", site__outline=path),
    "neighbours": lambda path: grown(engine="housing", site__outline=PLOT, site__neighbours=path),
    "stack": lambda path: grown(engine="stack", engine__file=path),
    "recipe": vl.Recipe.load,
    "check": read_mesh_file,
    "fit": vl.fit,
    "genomes": read_genome_file,
    "batch": read_designs,
    "studio": lambda path: open_uploads(vl.Recipe(), [Upload(path.name, path.read_bytes())]),
}


def zipped(*names):
    with ZipFile(made := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, NOISE)
    return made.getvalue()


def png():
    Image.new("L", (4, 4)).save(made := io.BytesIO(), "PNG")
    return made.getvalue()


DWG = b"AC1032\0\0\0\0\0" + NOISE
STEP = b"ISO-10303-21;\nHEADER;\nFILE_SCHEMA(('%s'));\nENDSEC;\nDATA;\n#1=POINT('',(0.,1.,2.));\n"
IGES = "".join(f"110,0.,{n}.,0.,1.,1.,0.;".ljust(64) + f"{n:8}P{n:7}\n" for n in range(1, 9))
KML = b'<?xml version="1.0"?>\n<kml><coordinates>\n1,2,0\n2,2,0\n2,3,0\n</coordinates></kml>'
OTHERS = {
    "a.dwg": (DWG, "DWG drawing"),
    "a.DGN": (b"\xd0\xcf\x11\xe0" + NOISE, "DGN drawing"),
    "a.stp": (STEP % b"AUTOMOTIVE_DESIGN", "STEP model"),
    "a.igs": (IGES.encode(), "IGES model"),
    "a.ifc": (STEP % b"IFC4", "IFC model"),
    "a.shp": (b"\0\0\x27\x0a" + bytes(20) + NOISE, "shapefile"),
    "a.dbf": (b"\3" + NOISE, "part of a shapefile"),
    "lots.zip": (zipped("lots/a.dbf", "lots/a.shp", "read me.txt"), "shapefile"),
    "a.kml": (KML, "KML or KMZ map"),
    "a.kmz": (zipped("doc.kml"), "KML or KMZ map"),
    "a.rvt": (b"\xd0\xcf\x11\xe0" + NOISE, "Revit model"),
    "a.ai": (b"%PDF-1.6\n" + NOISE, "Illustrator file"),
    "a.xlsx": (zipped("[Content_Types].xml", "xl/workbook.xml"), "workbook"),
    "a.gh": (NOISE, "Grasshopper definition"),
    "a.laz": (b"LASF" + NOISE, "point cloud"),
    "dwg.dxf": (DWG, "DWG drawing, though its name ends in .dxf"),
    "dwg.toml": (DWG, "DWG drawing"),
    "dwg": (DWG, "DWG drawing"),
    "step.stl": (STEP % b"CONFIG_CONTROL_DESIGN", "STEP model, though its name ends in .stl"),
    "pdf.svg": (b"%PDF-1.4\n" + NOISE, "PDF"),
    "heic.jpg": (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + NOISE, "HEIC photograph"),
    "xlsx.csv": (zipped("[Content_Types].xml", "xl/workbook.xml"), "workbook"),
    "page.rle": (b"<!DOCTYPE html>\n<html><body>Not found</body></html>", "web page"),
}


def refusal(reader, folder, name, data):
    (path := folder / name).write_bytes(data)
    with pytest.raises(vl.InputError) as caught:
        READERS[reader](path)
    assert "\n" not in str(caught.value)
    return str(caught.value).replace(str(folder), "")


@pytest.mark.parametrize("reader", READERS)
def test_every_reader_names_a_format_that_is_not_read(tmp_path, reader):
    for name, (data, called) in OTHERS.items():
        said = refusal(reader, tmp_path, name, data)
        assert name in said and re.search(f"it is an? (\\w+ )?{called}", said), said
        assert re.search("convert it to|download", said) and "UTF" not in said, said


@pytest.mark.parametrize("reader", READERS)
def test_no_binary_file_is_told_to_become_text(tmp_path, reader):
    for suffix in ".toml", ".csv", ".svg", ".geojson", ".json", ".obj", ".rle", ".txt", ".abc":
        assert "it is a binary file" in refusal(reader, tmp_path, f"a{suffix}", NOISE)
    for name in "a.dxf", "a.png", "a.stl", "a.npz", "a.zip":
        assert "UTF-8" not in refusal(reader, tmp_path, name, NOISE)
    for data in gzip.compress(NOISE), zipped("a.csv"):
        assert "UTF-8" not in refusal(reader, tmp_path, "a.csv", data)


@pytest.mark.parametrize(
    ("reader", "name", "advice"),
    [
        ("mask", "a.dwg", "convert it to .dxf with AutoCAD, Rhino or the free ODA File Converter$"),
        ("envelope", "a.dwg", "convert it to .stl with AutoCAD or Rhino$"),
        ("site", "lots.zip", "convert it to .geojson with QGIS or ogr2ogr$"),
        ("mask", "a.shp", "convert it to .dxf with QGIS$"),
        ("mask", "a.laz", "convert it to .stl .* give that as engine.envelope"),
        ("recipe", "a.xlsx", "convert it to .csv .* the table of voxelife batch$"),
    ],
)
def test_the_conversion_gives_what_the_key_takes(tmp_path, reader, name, advice):
    assert re.search(advice, refusal(reader, tmp_path, name, OTHERS[name][0]))


@pytest.mark.parametrize(
    ("reader", "name", "advice"),
    [
        *(("seed", f"mesh.{end}", "as .*engine.envelope") for end in ("obj", "stl", "ply", "off")),
        *(("fit", name, "give it as") for name in ("site.geojson", "drawing.svg", "recipe.toml")),
        ("seed", "site.geojson", "a GeoJSON file; give it as site.outline"),
        ("seed", "recipe.toml", "a recipe; give it as the recipe of voxelife build"),
        ("mask", "mesh.stl", "an STL mesh; give it as engine.envelope"),
        ("stack", "drawing.svg", "an SVG drawing; give it as seed.pattern, engine.mask"),
        ("site", "seed.rle", "a pattern; give it as seed.pattern"),
        ("stack", "mesh.ply", "a PLY mesh; give it as engine.envelope"),
        ("recipe", "mesh.stl", "an STL mesh; give it as engine.envelope"),
    ],
)
def test_a_format_for_another_key_is_sent_there(tmp_path, reader, name, advice):
    assert re.search(advice, refusal(reader, tmp_path, name, (SAMPLES / name).read_bytes()))


def test_a_format_that_is_read_under_another_suffix_is_to_be_renamed(tmp_path):
    glb = trimesh.creation.box().export(file_type="glb")
    assert refusal("check", tmp_path, "a.stl", glb).endswith("; rename it to end in .glb")
    assert "to end in .png, and give it as seed" in refusal("mask", tmp_path, "a.dxf", png())


def test_a_zip_says_what_it_holds(tmp_path):
    for reader in "seed", "site", "check":
        said = refusal(reader, tmp_path, "a.zip", zipped("plan.dxf", "licence"))
        assert said.endswith("it is a zip that holds a DXF drawing; unpack it first")


def test_a_pattern_is_still_read_by_its_content(tmp_path):
    for name in "a.xls", "a.xyz", "a.html", "a.dat":
        (tmp_path / name).write_text("0\t0\t0\n1\t0\t0\n5\t1\t0\n7\t2\t0\n")
        assert len(vl.Seed(pattern=tmp_path / name, csv={"layout": "points"}).load(0)) == 4


def test_damage_to_the_right_format_keeps_its_own_message(tmp_path):
    assert "the image is damaged" in refusal("seed", tmp_path, "a.txt", png()[:40])
    assert "UTF-8" in refusal("recipe", tmp_path, "a.toml", "seed = 'é'".encode("utf-16-le"))


def test_the_table_names_real_keys_and_formats_that_are_read():
    keys, read = (
        {key for key, *_ in keys_of(vl.Recipe)},
        suffixes_of(*filter(lambda f: f.uses, FORMATS)),
    )
    assert len(suffixes_of(*FORMATS)) == len(set(suffixes_of(*FORMATS)))
    for one in FORMATS:
        assert one.uses or one.converters or one.advice
        assert {*one.converters} <= {*read, ".txt"}
        assert {*re.findall(r"[a-z]+\.[a-z]+", " ".join(one.uses))} <= keys
