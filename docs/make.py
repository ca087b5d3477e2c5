"""Remake generated docs: `uv run docs/make.py keys`, or `uv run docs/make.py gallery [NAME…]`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

import voxelife as vl
from voxelife.groups import Group, groups_in, kind_of
from voxelife_exporters.picture.render import render

DOCS = Path(__file__).parent
EXAMPLES = sorted((DOCS.parent / "examples").glob("*.toml"))
GALLERY_COLUMNS = 3
BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def keys_page() -> str:
    """Every recipe key, from the classes that define them."""
    intro = (
        "# Recipe keys\n\nGenerated from the code by `uv run docs/make.py keys`. "
        "[Recipes](recipes.md) explains how to set them.\n"
    )
    return "\n".join([intro, *_sections(vl.Recipe, "", set())])


def _sections(group: Group, path: str, seen: set[Group]) -> Iterator[str]:
    kind = f', kind = "{kind_of(group)}"' if kind_of(group) else ""
    yield f"## {path or 'Top level'}{kind}\n\n{' '.join((group.__doc__ or '').split())}\n"
    fields = {name: field for name, field in group.model_fields.items() if name != "kind"}
    rows = [_row(name, field) for name, field in fields.items() if field.description]
    yield "\n".join(["| Key | Default | Values | Meaning |", "|---|---|---|---|", *rows, ""])
    for name, field in fields.items():
        for inner in groups_in(field.annotation):
            if inner not in seen:
                seen.add(inner)
                yield from _sections(inner, f"{path}.{name}".lstrip("."), seen)


def _row(name: str, field: FieldInfo) -> str:
    default = field.get_default(call_default_factory=True)
    if field.is_required():
        shown = "required"
    else:
        shown = "" if default in (None, ()) else f"`{json.dumps(to_jsonable_python(default))}`"
    bounds = [
        f"{sign} {getattr(limit, bound):,}"
        for limit in field.metadata
        for bound, sign in BOUNDS.items()
        if hasattr(limit, bound)
    ]
    values = ", ".join([*(f"`{choice}`" for choice in _choices(field.annotation)), *bounds])
    return f"| `{name}` | {shown} | {values} | {field.description} |"


def _choices(annotation: object) -> list[object]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _choices(part)]


def gallery_page() -> str:
    """Each example's picture, linked to its recipe, over the comment that opens the recipe."""
    cards = [
        f'<td width="33%" valign="top"><a href="../examples/{path.name}">'
        f'<img src="gallery/{path.stem}.jpg" alt="{path.stem}"></a><br>'
        f"<b>{path.stem}</b>. {_caption(path)}</td>"
        for path in EXAMPLES
    ]
    rows = [cards[i : i + GALLERY_COLUMNS] for i in range(0, len(cards), GALLERY_COLUMNS)]
    table = "\n".join("<tr>\n" + "\n".join(row) + "\n</tr>" for row in rows)
    return (
        "# Gallery\n\nEach picture links to its recipe. To build one:\n\n"
        "```sh\nvoxelife build examples/chalice.toml -o chalice.png -o chalice.stl\n```\n\n"
        f"<table>\n{table}\n</table>\n"
    )


def _caption(recipe: Path) -> str:
    lines = recipe.read_text("utf-8").splitlines()
    end = next(number for number, line in enumerate(lines) if not line.startswith("#"))
    return " ".join(line.removeprefix("# ") for line in lines[:end])


def picture_examples(names: list[str]) -> None:
    for path in EXAMPLES:
        if path.stem in names or not names:
            design = vl.build(vl.Recipe.load(path, {"picture.size": [900, 1080]}))
            picture = DOCS / "gallery" / f"{path.stem}.jpg"
            render(design.model).save(picture, quality=88, subsampling=0)
            print(f"{path.stem}\n{design.report}\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["keys"]:
            (DOCS / "keys.md").write_text(keys_page(), "utf-8")
        case ["gallery", *names]:
            picture_examples(names)
            (DOCS / "gallery.md").write_text(gallery_page(), "utf-8")
        case _:
            sys.exit(__doc__)
