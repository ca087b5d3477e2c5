"""Reads the keys in a recipe's file or text, with advice on common TOML mistakes."""

import json
import re
import tomllib
from pathlib import Path

from voxelife.core.errors import InputError, NotARecipeError
from voxelife.core.limits import MAX_RECIPE_BYTES
from voxelife.core.reading import (
    NO_BREAK,
    bytes_of,
    reading,
    require_unicode,
    text_of,
    with_unix_lines,
)
from voxelife.core.wrong_files import reads
from voxelife.pipeline.embedded_recipe import RECIPE_READERS
from voxelife.pipeline.migration import migrate
from voxelife.pipeline.overrides import WINDOWS_PATH, Keys, expand_shorthand, normalise_keys

GENOME_TITLE = r"(?im)^[ \t]*sproutlife[ \t]+genome[ \t]*$"
STRING_OR_NO_BREAK = f"\"[^\"\n]*\"|'[^'\n]*'|{NO_BREAK}"
CURLY_QUOTES = "\u201c-\u201e\u2018-\u201b\u00ab\u00bb"
# Patterns for lines that are not valid TOML, each with its advice. The first match is used.
MISTAKES = {
    r'[^"]*".*\\': WINDOWS_PATH,
    f"[^#]*[{CURLY_QUOTES}]": 'type straight quotes, as in "life", in place of curly ones',
    r"[^#]*[\u3000\uff01-\uff5e]": "type ASCII spaces, digits and marks, not full-width ones",
    r"\s*(```|;|//)": "take that line out, or start it with #",
    r"[^=]*=\s*[-+]?[0-9]+,[0-9]": "write a number as 2.5 or 1200, and a list as [2, 5]",
    r"[^=]*=\s*(True|False|TRUE|FALSE|yes|no)\s*(#|$)": "write true or false, in lower case",
    r"[^=]*=\s*[-+]?\.[0-9]": "write a 0 before the point",
    r"[^=]*=[^\"'#]*\\": WINDOWS_PATH,
    r"[^=]*=\s*(?!true|false|[-+.0-9_]+\s*(#|$))[\w./~]": "put text in quotes, and no unit after "
    "a number",
    r"\s*[\w.-]+\s*:": "write = between a key and its value",
    r".*[^\t -~]": "save it as UTF-8, and use letters other than A to Z only in quotes",
}


@reads(".toml", ".vox", *RECIPE_READERS)
def read_keys(path: Path) -> Keys:
    """Read the keys in a TOML file or an export. Its strings record the file's folder.

    A SproutLife genome file gives a recipe that starts from its genomes, and a `.vox` file one
    that builds its cells.
    """
    suffix = path.suffix.lower()
    if suffix == ".vox":
        return {"engine": {"kind": "stack", "file": path}}
    with reading(f"the recipe {path}"):
        read_export = RECIPE_READERS.get(suffix)
        data = (
            read_export(path)
            if read_export
            else bytes_of(path, MAX_RECIPE_BYTES, "is it a recipe?")
        )
        text = text_of(data)
    try:
        tables = _parse_toml(text, str(path))
    except InputError:
        if re.search(GENOME_TITLE, with_unix_lines(text)):
            tables = {"engine": {"kind": "sproutlife", "genomes": [path.name]}}
        elif read_export or ".toml" in path.name.lower():  # Notepad adds .txt
            raise
        else:
            hint = "if it is a pattern, give it as seed.pattern"
            raise NotARecipeError(f"{path} is not a recipe; {hint}") from None
    return migrate(
        expand_shorthand(normalise_keys(tables, path.parent)), is_export=suffix in RECIPE_READERS
    )


def parse_keys(text: str) -> Keys:
    """Parse the text of a recipe into keys."""
    return migrate(expand_shorthand(normalise_keys(_parse_toml(text, "the recipe"))))


def _parse_toml(text: str, name: str) -> Keys:
    text = with_unix_lines(text)
    try:
        tables = tomllib.loads(_with_plain_spaces(text))
        lines = json.dumps(tables, ensure_ascii=False, indent=0, default=str).split("\n")
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name} is not valid TOML: {_explain_error(text, str(error))}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{name} has a number too long, or brackets too deep, to read") from None
    with reading(name):
        require_unicode(*lines)  # every key and value, but no comment
    return tables


def _with_plain_spaces(text: str) -> str:
    """Replace the no-break spaces that web pages and mail add, except within quotes."""
    if NO_BREAK not in text:
        return text
    return re.sub(STRING_OR_NO_BREAK, lambda found: " " if found[0] == NO_BREAK else found[0], text)


def _explain_error(text: str, message: str) -> str:
    """Return the parser's message, with advice for the line that it names."""
    place = re.search(r"\(at line ([0-9]+)", message)  # an attribute only from Python 3.14
    *above, line = text.split("\n")[: int(place[1])] if place else text.rstrip().split("\n")
    if _is_toml(line) and _is_toml("\n".join(above)):  # so the two clash
        return f"{message}; give each key and each [section] once"
    advice = next(
        (advice for pattern, advice in MISTAKES.items() if re.match(pattern, line[:500])), None
    )
    return f"{message}; {advice}" if advice else message


def _is_toml(text: str) -> bool:
    try:
        return tomllib.loads(_with_plain_spaces(text)) is not None
    except (ValueError, RecursionError):
        return False
