"""The keys that say how a file is read. Each is drawn only beside a file that it suits."""

from pathlib import Path

from soak import files

IMAGES = (".png", ".jpg", ".bmp", ".gif")
LAYERED = (".dxf", ".3dm")
UNITLESS = (*LAYERED, ".obj", ".stl", ".ply", ".off")
NEAR_UNITS = {"in": "cm", "ft": "dm", "m": "yd"}  # any other would make a speck or a vast job
OFTEN = 0.2


def add_file_keys(dice, value, name=""):
    """Add such keys to each table within `value`, which is the value of the key `name`."""
    if isinstance(value, list):
        for number, item in enumerate(value):
            if isinstance(item, dict):
                add_file_keys(dice[number], item, name)
    elif isinstance(value, dict):
        for key, inner in value.items():
            add_file_keys(dice[key], inner, key)
        choices = _for_a_site(dice, value) if name == "site" else _for_a_file(dice, value, name)
        value |= {key: choice for key, choice in choices.items() if dice[key].chance(OFTEN)}


def _for_a_file(dice, table, name):
    suffix, choices = _suffix(table.get("file") or table.get("pattern")), {}
    if suffix in LAYERED:
        choices["cad_layer"] = files.LAYER
    if suffix in UNITLESS and name not in ("parts", "shapes"):  # these are sized in cells
        choices["file_units"] = dice.pick(dice.units, NEAR_UNITS.get(dice.units, dice.units))
    if suffix in IMAGES and table.get("kind") != "image":
        choices["image"] = dice["bitmap"].table("Bitmap")
    if suffix == ".csv" and "pattern" in table:
        choices["csv"] = dice["table"].table("Csv")
    if "genomes" in table:
        choices["organism"] = dice.pick(1, 1, 2, "all")
    return choices


def _for_a_site(dice, site):
    outline, neighbours, choices = _suffix(site.get("outline")), _suffix(site.get("neighbours")), {}
    if outline == ".geojson":
        choices |= {"layer": dice.pick("A", "lot=A", "*"), "at": list(files.PLACE)}
    if outline in LAYERED:
        choices |= {"layer": files.LAYER, "file_units": dice.units}
    if neighbours == ".geojson":
        choices["neighbour_height"] = dice.pick("height", dice.real(3, 30) * dice.metre)
    if neighbours in UNITLESS:
        choices |= {"neighbours_file_units": dice.units, "ground": dice.real(-2, 2) * dice.cell}
    return choices


def _suffix(value):
    return Path(value).suffix if isinstance(value, str) else ""
