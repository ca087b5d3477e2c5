"""A recipe that names drawings or meshes. One that does not is spared their readers."""

from voxelife.cad.drawn import is_drawing
from voxelife.recipe import Recipe


def with_files_traced(recipe: Recipe) -> Recipe:
    """`recipe` with its drawn seed, mask and envelope as cells."""
    bounds = (getattr(recipe.engine, key, None) for key in ("mask", "envelope"))
    path = recipe.seed.path
    if not ((path and is_drawing(path)) or any(getattr(b, "file", None) for b in bounds)):
        return recipe
    from voxelife.tracing.fitting import traced
    from voxelife.tracing.geometry import geometry_of

    return traced(recipe, geometry_of(recipe))
