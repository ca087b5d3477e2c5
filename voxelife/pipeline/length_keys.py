"""Which recipe keys hold lengths."""

from voxelife.core.schema import Group

# For each class of options and its subclasses, the keys that are in the recipe's units.
LENGTHS = {
    "Envelope": "skin profile",
    "Stroke": "points radius",
    "Level": "height",
    "Gradient": "start end",
    "Attractor": "points reach",
    "HousingBrief": "ground_floor_height outer_wall inner_wall facing court dead_end escape "
    "two_ways_above cores garden_distance pinned",
    "Plot": "outline holes at setback level height_limit neighbours neighbour_height ground",
    "Side": "near setback",
    "ClearArea": "at corners radius",
    "Sinews": "min_thickness",
    "Trussed": "radius end_radius precision",
    "Screen": "size plate_thickness web smallest_hole largest_hole margin",
    "Panels": "size joint margin fixing_hole fixing_spacing",
    "Placement": "cell height at radius points corners thickness",
    "Structure": "tube sizes socket_depth socket_wall socket_clearance stock_length kerf",
    "Finish": "liner rim",
    "Floors": "height thickness",
    "Primitive": "centre size radius height",
    "MeshSolid": "mesh",
    "Printer": "bed neck peg clearance",
    "Simplify": "tolerance",
    "Picture": "eye cut_at figure figure_at",
    "Drawings": "heights section_x section_y sheet thickness gap kerf",
}


def is_length(group: Group, name: str) -> bool:
    return any(name in LENGTHS.get(base.__name__, "").split() for base in group.__mro__)
