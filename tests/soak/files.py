"""The files that random recipes name: drawings, meshes, images and tables, in several formats."""

import json
from zipfile import ZipFile

import ezdxf
import numpy as np
import rhino3dm as rhino
import trimesh
from PIL import Image, ImageDraw

import vox_bytes

MESHES = (".obj", ".obj", ".stl", ".ply", ".off", ".glb", ".3dm", ".3mf")
LAYER = "drawn"  # of everything in a DXF or .3dm file
PLACE = -0.11, 51.5  # the longitude and latitude of the origin of GeoJSON files
DEGREE = 69_440, 111_258  # its length there, east and north, in metres
GRID = "EPSG:27700", (531_284, 179_646)  # its national grid, and its place on that, in metres


def _path(dice, name, *suffixes):
    """A name of its own, since a recipe may draw several files of one kind."""
    return dice.folder / f"{name}-{dice.whole(0, 10**9)}{dice.pick(*suffixes)}"


def _rhino_file():
    model = rhino.File3dm()
    model.Settings.ModelUnitSystem = getattr(rhino.UnitSystem, "None")
    model.Layers.AddLayer(LAYER, (0, 0, 0, 255))
    return model


def drawing(dice, name, outlines):
    """Closed outlines in the recipe's units."""
    path = _path(dice, name, ".dxf", ".3dm")
    if path.suffix == ".dxf":
        document = ezdxf.new(units=0)
        for corners in outlines:
            document.modelspace().add_lwpolyline(corners, close=True, dxfattribs={"layer": LAYER})
        document.saveas(path)
    else:
        model = _rhino_file()
        for corners in outlines:
            model.Objects.AddPolyline([rhino.Point3d(x, y, 0) for x, y in [*corners, corners[0]]])
        model.Write(str(path))
    return str(path)


def svg(dice, name, outlines):
    """Filled outlines that are given in cells. An SVG has a true size, in millimetres."""
    path, side = _path(dice, name, ".svg"), 20 * dice.cell * 1000 / dice.metre
    points = (" ".join(f"{x},{y}" for x, y in corners) for corners in outlines)
    shapes = "".join(f'<polygon points="{corners}"/>' for corners in points)
    size = f'width="{side:.9f}mm" height="{side:.9f}mm" viewBox="-10 -10 20 20"'
    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{shapes}</svg>')
    return str(path)


def silhouette(dice, name, outlines):
    """Dark outlines on white, with a pixel for each cell."""
    path, image = _path(dice, name, ".png", ".jpg", ".bmp", ".gif"), Image.new("L", (16, 16), 255)
    for corners in outlines:
        ImageDraw.Draw(image).polygon([(x + 8, y + 8) for x, y in corners], fill=0)
    image.save(path)
    return str(path)


def noise(dice):
    random = np.random.default_rng(dice.whole(0, 10**9))
    pixels = random.integers(0, 256, (dice.pick(1, 3, 300), dice.pick(1, 5, 40), 4), np.uint8)
    Image.fromarray(pixels).save(path := _path(dice, "field", ".png", ".png", ".tif", ".webp"))
    return str(path)


def table(dice, name, rows):
    """A CSV file, with the separators and line ends of one spreadsheet or another."""
    path, comma, end = _path(dice, name, ".csv"), dice.pick(*",;\t"), dice.pick("\n", "\r\n")
    text = "".join(comma.join(map(str, row)) + end for row in rows)
    path.write_text(text, dice.pick("utf-8", "utf-8-sig"), newline="")
    return str(path)


def mesh(dice, name, points, faces):
    """Triangles in the recipe's units."""
    path, points = _path(dice, name, *MESHES), np.array(points, float)
    if path.suffix == ".3dm":
        model, shape = _rhino_file(), rhino.Mesh()
        for point in points.tolist():
            shape.Vertices.Add(*point)
        for face in faces:
            shape.Faces.AddFace(*face)
        model.Objects.AddMesh(shape)
        model.Write(str(path))
    elif path.suffix == ".3mf":
        _write_3mf(path, points * 1000 / dice.metre, faces)
    elif path.suffix == ".obj":
        lines = [*(("v", *point) for point in points), *(("f", *np.add(f, 1)) for f in faces)]
        path.write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))
    else:
        if path.suffix == ".glb":  # it is in metres, with y up
            points = points[:, [0, 2, 1]] * [1, 1, -1] / dice.metre
        trimesh.Trimesh(points, faces, process=False).export(path)
    return str(path)


def _write_3mf(path, millimetres, faces):
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in millimetres)
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in faces)
    with ZipFile(path, "w") as archive:
        archive.writestr(
            "3D/3dmodel.model",
            '<model unit="millimeter" '
            'xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">'
            f'<resources><object id="1" type="model"><mesh><vertices>{vertices}</vertices>'
            f"<triangles>{triangles}</triangles></mesh></object></resources>"
            '<build><item objectid="1"/></build></model>',
        )


def voxels(dice, name, colours):
    """A MagicaVoxel file of a [z, y, x] array of colour numbers, in which 0 is empty."""
    path, where = _path(dice, name, ".vox"), np.argwhere(colours)
    listed = np.column_stack([where[:, ::-1], colours[colours > 0]])
    chunks = vox_bytes.model(listed), vox_bytes.palette(*vox_bytes.COLOURS)
    path.write_bytes(vox_bytes.vox(*chunks, version=dice.pick(150, 200)))
    return str(path)


def geojson(dice, name, outlines, properties):
    """Polygons that are given in the recipe's units from `PLACE`, as longitudes and latitudes."""
    rings = (np.array([*one, one[0]]) / dice.metre / DEGREE + PLACE for one in outlines)
    shapes = ({"type": "Polygon", "coordinates": [ring.tolist()]} for ring in rings)
    features = [
        {"type": "Feature", "geometry": shape, "properties": own}
        for shape, own in zip(shapes, properties, strict=True)
    ]
    path = _path(dice, name, ".geojson")
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return str(path)


def genomes(dice):
    """A SproutLife genome file, with a few organisms of a few genes."""

    def organism(dice):
        lifespan = dice.whole(15, 60)
        genes = dice.several(0, 4, lambda one: [one.whole(*x) for x in ((1, 14), (-4, 4), (-4, 4))])
        return f"lifespan : {lifespan}\n" + "".join(f"{age}, {x}, {y}\n" for age, x, y in genes)

    organisms, path = dice.several(1, 3, organism), _path(dice, "genomes", ".txt")
    mode = dice.pick("friendly", "competitive1", "competitive2")
    settings = f"seedType : Bentline1_RPentomino\ncompetitiveMode : {mode}\n"
    parts = ["SproutLife Genome\nV1\n", settings, f"Saved Organisms : {len(organisms)}\n"]
    path.write_text("\n".join([*parts, *organisms]), newline=dice.pick("\n", "\r\n"))
    return str(path)


def tetrahedron(dice, name, size):
    points = np.eye(4, 3, -1) * size * [dice.real(1, 2), dice.real(1, 2), dice.real(1, 2)]
    return mesh(dice, name, points, [(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)])
