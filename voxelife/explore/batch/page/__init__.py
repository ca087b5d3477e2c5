"""The contact sheet: one self-contained HTML file, with its pictures embedded."""

import html
import json
from base64 import b64encode
from collections import Counter
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files
from string import Template

from voxelife.explore.batch.page.columns import (
    caption_of,
    figure_unit,
    in_page_order,
    in_units,
    key_unit,
)
from voxelife.explore.batch.results import ResultRow, names_in
from voxelife.explore.metrics import METRICS, help_of

RANKING = {
    "score": "How well it meets the goals: 1 is the best of those that met the limits.",
    "front": "Whether no other design here is better at one goal and as good at the rest.",
}
SCRIPTS = ("basics.js", "filters.js", "plot.js", "sheet.js")


def page_text(
    title: str, rows: tuple[ResultRow, ...], search: Mapping[str, object] | None = None
) -> str:
    """Return the HTML page of a batch or, if `search` data is given, of a search."""
    figures = in_page_order(names_in(row.figures for row in rows))
    keys = {key: f"[{key}]" if key in figures else key for key in names_in(x.keys for x in rows)}
    used = Counter(row.units for row in rows if not row.reason)
    units = used.most_common(1)[0][0] if used else "mm"
    content = {
        "keys": list(keys.values()),  # the table [sun] has the name of a figure
        "units": {shown: key_unit(key, used) for key, shown in keys.items()}
        | {name: figure_unit(name, units) for name in figures},
        "figures": {name: help_of(name) if name in METRICS else RANKING[name] for name in figures},
        "designs": [
            {
                "name": row.name,
                "values": {keys[key]: value for key, value in row.keys.items()}
                | in_units(row.figures, row.units, units),
                "caption": () if row.reason else caption_of(row.figures),
                "reason": row.reason,
                "notes": row.notes,
                "recipe": row.recipe,
                "files": row.files,
                "picture": row.picture,
            }
            for row in rows
        ],
        "search": search,
    }
    script = "\n".join(map(_part, SCRIPTS))
    return Template(_part("page.html")).substitute(
        title=html.escape(title),
        style=_part("page.css"),
        # Escape <, so that a user's text cannot close the script element.
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        digest=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _part(name: str) -> str:
    return (files(__name__) / name).read_text("utf-8")
