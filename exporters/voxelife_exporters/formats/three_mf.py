"""3MF, for slicers: one mesh in the model's units, with a colour for each layer.

The layers share one object, because PrusaSlicer makes an object of each 3MF component and drops it
to the bed. A second file tells PrusaSlicer which triangles belong to each named part.
"""

from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from voxelife_exporters.formats.numbers import Part, exact, lines, whole
from voxelife_exporters.model import Model
from voxelife_exporters.model.mesh import slabs
from voxelife_exporters.model.text import xml_text
from voxelife_exporters.runtime.progress import track

UNIT_NAMES = {"mm": "millimeter", "cm": "centimeter", "m": "meter", "in": "inch", "ft": "foot"}
COLOURS_ID, OBJECT_ID = 1, 2
MOST_TRIANGLES_WITHOUT_ZIP64 = 15_000_000  # some slicers cannot open ZIP64
XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
CONTENT_TYPES = f"""{XML}<Types xmlns="{PACKAGE}/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
<Default Extension="config" ContentType="application/xml"/>
</Types>
"""
RELATIONSHIPS = f"""{XML}<Relationships xmlns="{PACKAGE}/relationships">
<Relationship Id="model" Target="/3D/3dmodel.model" Type="{SCHEMAS}/2013/01/3dmodel"/>
</Relationships>
"""


def write_3mf(model: Model, path: Path) -> None:
    is_large = model.triangles > MOST_TRIANGLES_WITHOUT_ZIP64
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in {
            "[Content_Types].xml": CONTENT_TYPES,
            "_rels/.rels": RELATIONSHIPS,
            "Metadata/Slic3r_PE_model.config": _slicer_parts(model),
        }.items():
            with archive.open(name, "w") as member:
                member.write(text.encode())
        with archive.open("3D/3dmodel.model", "w", force_zip64=is_large) as member:
            member.writelines(track(_document(model), "Compressing"))


def _document(model: Model) -> Iterator[bytes]:
    bases = "".join(
        f'<base name="{xml_text(layer.name)}" displaycolor="#{bytes(layer.colour).hex().upper()}"/>'
        for layer in model.visible
    )
    yield (
        f'{XML}<model unit="{UNIT_NAMES[model.units]}" xmlns="{SCHEMAS}/core/2015/02" '
        'xmlns:voxelife="urn:voxelife">\n<metadata name="Application">voxelife</metadata>\n'
        f'<metadata name="Description">{model.origin_note}</metadata>\n'
        f'<metadata name="voxelife:recipe">{xml_text(model.recipe)}</metadata>\n'
        f'<resources>\n<basematerials id="{COLOURS_ID}">{bases}</basematerials>\n'
        f'<object id="{OBJECT_ID}" name="{xml_text(model.name)}" pid="{COLOURS_ID}" pindex="0">\n'
        "<mesh>\n<vertices>\n"
    ).encode()
    yield from _vertices(model)
    yield b"</vertices>\n<triangles>\n"
    yield from _triangles(model)
    yield (
        "</triangles>\n</mesh>\n</object>\n</resources>\n"
        f'<build><item objectid="{OBJECT_ID}"/></build>\n</model>\n'
    ).encode()


def _vertices(model: Model) -> Iterator[bytes]:
    for mesh in model.meshes():
        for rows in slabs(len(mesh.vertices)):
            x, y, z = map(exact, mesh.vertices[rows].T)
            vertex: list[Part] = [b'<vertex x="', *x, b'" y="', *y, b'" z="', *z, b'"/>\n']
            yield lines(vertex)


def _triangles(model: Model) -> Iterator[bytes]:
    first = 0
    for number, layer in enumerate(model.visible):
        # The first layer's colour is the object's own, so its triangles need not name it.
        end = b'" pid="%d" p1="%d"/>\n' % (COLOURS_ID, number) if number else b'"/>\n'
        for mesh in layer.meshes():
            for rows in slabs(len(mesh.faces)):
                a, b, c = map(whole, (mesh.faces[rows] + first).T)
                yield lines([b'<triangle v1="', *a, b'" v2="', *b, b'" v3="', *c, end])
            first += len(mesh.vertices)


def _slicer_parts(model: Model) -> str:
    """Return PrusaSlicer's list of the object's parts, each a named range of triangles."""
    volumes, first = [], 0
    for layer in model.visible:
        volumes.append(
            f'<volume firstid="{first}" lastid="{first + layer.triangles - 1}">'
            f'<metadata type="volume" key="name" value="{xml_text(layer.name)}"/></volume>\n'
        )
        first += layer.triangles
    return (
        f'{XML}<config>\n<object id="{OBJECT_ID}">\n'
        f'<metadata type="object" key="name" value="{xml_text(model.name)}"/>\n'
        f"{''.join(volumes)}</object>\n</config>\n"
    )
