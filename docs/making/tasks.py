"""The index of the key reference: what a reader wants to do, its keys, and the page about it."""

TASKS = {
    "Shape": (
        ("Fill my 3D model", "engine.envelope engine.density", "your-massing.md"),
        ("Grow only on its outside", "engine.envelope.skin engine.weave", "geometry-in.md#skins"),
        ("Make a vase or a bowl", "engine.envelope.profile finish.liner finish.rim", "finish.md"),
        ("Grow within a plan or a logo", "engine.mask seed.pattern", "geometry-in.md"),
        ("Grow from one plan to another", "engine.loft", "steering.md#lofts"),
        ("Cover a wall or a roof", "placement.kind=surface", "placement.md#surface"),
        ("Make a ring or an arch", "placement.kind=ring placement.upright", "placement.md#ring"),
        ("Twist or taper it", "placement.twist placement.taper", "placement.md#column"),
        ("Set its size", "units placement.height placement.cell", "placement.md#size"),
        ("Add a bore, a seat or floors", "finish.cut finish.add finish.floors", "finish.md"),
    ),
    "Texture": (
        ("Choose a texture", "engine.look", "looks.md"),
        ("Get another of the same kind", "random_seed", "patterns.md#soups"),
        ("Make it denser or more open", "engine.density form.thickness", "steering.md"),
        ("Make it finer, or stretch it", "placement.cell engine.speed", "growth.md"),
        ("Make it smoother", "form.detail form.flow form.calm", "forms.md#smooth"),
        ("Make it symmetric", "seed.soup.symmetry", "patterns.md#soups"),
        ("Let the sun shape it", "engine.density site.latitude sun.day", "fields.md#sun"),
        ("Make roots or a tree", "form.kind=sinews engine.kind=sproutlife", "forms.md#sinews"),
        ("Use my own rule and seed", "engine.rule seed.pattern engine.layers", "rules.md"),
    ),
    "Making": (
        ("Print it", "repair.base print.support_free print.bed", "printing.md"),
        ("Print a scale model", "print.scale", "printing.md#scale-models"),
        ("Get a smaller file", "form.detail simplify.triangles", "printing.md#fewer-triangles"),
        ("Edit it as a SubD", "form.kind=cage", "forms.md#cage"),
        ("Cut a screen from sheets", "form.kind=screen form.open panels.size", "screens.md"),
        ("Cut it as a stack of slices", "drawing.thickness drawing.kerf", "drawings.md"),
        ("Check a frame of bars", "form.kind=truss structure.tube", "structure.md"),
        ("Build a frame as a kit", "structure.connectors", "kit.md"),
    ),
    "Showing and exploring": (
        ("Colour it", "colour.by colour.palette colour.field", "pictures.md#colour"),
        ("Set up a picture", "picture.azimuth picture.perspective picture.cutaway", "pictures.md"),
        ("Draw plans and sections", "drawing.heights drawing.scale", "drawings.md"),
        ("Find the best of many", "search.vary search.limits search.goals", "search.md"),
    ),
}

HOUSING_TASKS = {
    "Site": (
        ("Use my own site", "site.outline site.layer site.setback", "your-site.md"),
        ("Name streets, or keep a tree", "site.sides site.clear", "housing.md#the-site"),
        ("Add neighbours and the sun", "site.neighbours site.latitude", "housing.md#sun"),
    ),
    "Building": (
        ("Choose the type of building", "engine.rule engine.table", "housing-rules.md"),
        (
            "Set the density and height",
            "engine.floor_area_ratio engine.coverage engine.layers",
            "housing.md#the-brief",
        ),
        ("Set the mix of flats", "engine.flat_types", "housing.md#flat-types-and-areas"),
        ("Add shops", "engine.shops engine.ground_floor_height", "housing.md#the-site"),
        ("Place flats and stairs", "engine.pinned engine.cores", "housing.md#pinned-dwellings"),
        ("Let dwellings move", "engine.kind=commons engine.moves", "housing.md#the-commons"),
    ),
}
