"""HTML: a report on one page, which needs no other file and runs no script."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np

from voxelife_exporters.formats.sheet_layout import move_layer
from voxelife_exporters.formats.svg import svg_lines
from voxelife_exporters.model import Model, Section
from voxelife_exporters.model.drawing import Drawing, Sheet
from voxelife_exporters.model.text import xml_text
from voxelife_exporters.render.picture import render
from voxelife_exporters.runtime.progress import track

SHEET = 400  # mm
PICTURE = 900  # pixels, in place of a size that is meant for print
STYLE = """
body { margin: 0 auto; padding: 40px 28px; max-width: 1160px; background: #f4f1ec; color: #2b2b2b;
  font: 15px/1.5 Helvetica, Arial, sans-serif }
main, .pictures, .sheets { display: grid; grid-template-columns: 1fr 1fr; gap: 0 36px }
.wide { grid-column: 1 / -1 }
.pictures { display: flex; gap: 0 } .pictures img { flex: 1; min-width: 0 }
.sheets { gap: 14px } .sheets img { background: white; border-radius: 4px }
h1 { margin: 0 0 14px; font-size: 32px; letter-spacing: -0.5px }
h2, summary { margin: 30px 0 8px; font-size: 18px; font-weight: bold }
summary { cursor: pointer } p { margin: 0 0 10px; color: #666 } img { width: 100% }
ul { display: flex; flex-wrap: wrap; gap: 6px 20px; margin: 0 0 12px; padding: 0 }
li { list-style: none }
header ul { gap: 8px 44px; color: #666 }
header b { display: block; font-size: 26px; color: #b5553c }
li i { display: inline-block; width: 12px; height: 12px; margin-right: 6px; border-radius: 2px }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 4px 8px 4px 0; border-bottom: 1px solid #dcd6cc; text-align: left }
.figures th + th, .figures td + td { text-align: right }
th { color: #666; font-weight: normal } pre { overflow: auto; max-height: 30em }
@media (max-width: 760px) { main, .pictures, .sheets { display: block } }
@media print { body { background: none } img, tr { break-inside: avoid } }
"""


def write_html(model: Model, path: Path) -> None:
    assert model.page, "see `refusal`"
    page = model.page()
    title = xml_text(model.title or f"{model.name}: {page.subject}")
    figures = "".join(
        f"<li><b>{xml_text(n)}</b>{xml_text(what)}</li>" for n, what in page.headlines
    )
    each = track(page.sections, "Writing the page", len(page.sections))
    sections = "\n".join(part for section in each for part in _section(section))
    path.write_text(
        f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>{title}</title>\n'
        f'<meta name="viewport" content="width=device-width">\n<style>{STYLE}</style>\n'
        f"<header><h1>{title}</h1><ul>{figures}</ul></header>\n<main>\n{sections}\n</main>\n"
        f"<details><summary>Recipe</summary><pre>{xml_text(model.recipe)}</pre></details>\n"
        "</html>\n",
        "utf-8",
        newline="\n",
    )


def _section(section: Section) -> Iterator[str]:
    tag, heading = ("details", "summary") if section.is_folded else ("section", "h2")
    yield f'<{tag} class="wide">' if section.is_wide else f"<{tag}>"
    if section.heading:
        yield f"<{heading}>{xml_text(section.heading)}</{heading}>"
    if section.text:
        yield f"<p>{xml_text(section.text)}</p>"
    if section.key:
        swatch = '<li><i style="background: #{}"></i>{}</li>'
        swatches = (swatch.format(bytes(rgb).hex(), xml_text(text)) for rgb, text in section.key)
        yield f"<ul>{''.join(swatches)}</ul>"
    if section.pictures:
        yield f'<div class="pictures">{"".join(map(_picture, section.pictures))}</div>'
    if section.sheets:
        yield f'<div class="sheets">{"".join(map(_sheet, section.sheets))}</div>'
    if section.rows:
        head, *body = section.rows
        yield '<table class="figures">' if section.has_figures else "<table>"
        yield f"{_row(head, 'th')}{''.join(_row(row, 'td') for row in body)}</table>"
    yield f"</{tag}>"


def _row(cells: Sequence[str], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{xml_text(cell)}</{tag}>' for cell in cells)}</tr>\n"


def _picture(model: Model) -> str:
    view = replace(model.view, size=PICTURE) if model.view.dpi else model.view
    render(model, view).save(content := BytesIO(), "WEBP", quality=90)
    return _image(content.getvalue(), "webp", model.name)


def _sheet(sheet: Sheet) -> str:
    """Return a sheet as an image. The page resizes it, so it is drawn too small to get a scale."""
    shrink = SHEET / np.ptp(sheet.bounds(), axis=0).max()
    layers = [move_layer(layer, np.zeros(2), shrink) for layer in sheet.layers]
    svg = "".join(svg_lines(Drawing([Sheet(sheet.name, layers)]), "mm", sheet.name))
    return _image(svg.encode(), "svg+xml", sheet.name)


def _image(content: bytes, kind: str, name: str) -> str:
    data = b64encode(content).decode()
    return f'<img alt="{xml_text(name)}" src="data:image/{kind};base64,{data}">'
