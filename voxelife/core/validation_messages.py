"""Turns pydantic's list of errors into one line that names the key as the user typed it."""

import re
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from voxelife.core.errors import InputError, suggestion
from voxelife.core.schema import Group, dotted_path, groups_in, keys_of, kind_of


def explain(error: ValidationError, root: Group) -> InputError:
    """Return the most useful of the errors from validating `root`."""
    details = error.errors()
    # Prefer an unknown key, which may explain a missing one. In a union, prefer the error from the
    # type that the value has.
    detail = min(details, key=lambda d: (d["type"] != "extra_forbidden", _is_wrong_type(d)))
    keys, group = _typed_keys(detail, root)
    path = dotted_path(keys)
    if example := _suggest_list(detail, details):
        return InputError(f"{path} is a list, as in {example}, not {_short_repr(detail['input'])}")
    if isinstance(given := detail["input"], type):
        return InputError(
            f"{path} is the class {given.__name__}; call it, as in {given.__name__}()"
        )
    context: dict[str, Any] = detail.get("ctx", {})
    match detail["type"]:
        case "extra_forbidden":
            return InputError(_unknown_key(path, str(keys[-1]), group, root))
        case "missing" if isinstance(keys[-1], int):
            return InputError(f"{path.rpartition('[')[0]} needs more than {keys[-1]} values")
        case "missing":
            return InputError(f"{path} is missing")
        case "union_tag_not_found":
            name = next(key for key in reversed(keys) if isinstance(key, str))
            kinds = map(kind_of, groups_in(group.model_fields[name].annotation))
            choices = ", ".join(filter(None, kinds))
            return InputError(f"{path}.kind is missing; choose from {choices}")
        case "union_tag_invalid":
            return InputError(_not_one_of(f"{path}.kind", context["tag"], context["expected_tags"]))
        case "literal_error":
            same = (other["type"] for other in details if other["input"] is given)
            number = ", or give a number" * bool({*same} & {"int_parsing", "float_parsing"})
            return InputError(_not_one_of(path, given, context["expected"], number))
        case "value_error":
            return InputError(f"{path}: {context['error']}" if path else str(context["error"]))
        case "model_type" | "model_attributes_type":
            return InputError(f"{path} is a table of keys, not {_short_repr(detail['input'])}")
    message = detail["msg"].removeprefix("Input ").replace("tuple", "list").replace("Tuple", "list")
    wanted = message.partition(", unable to")[0].partition(" after validation")[0]
    return InputError(f"{path} {wanted}, not {_short_repr(detail['input'])}")


def _suggest_list(detail: ErrorDetails, details: list[ErrorDetails]) -> str | None:
    """Return `[30, 30]` for text such as `30x30`, if it was given where a list is valid."""
    given = detail["input"]
    if not any(other["type"] == "tuple_type" and other["input"] is given for other in details):
        return None
    parts = re.split(r"[xX×*,;\s]+", given.strip("() ")) if isinstance(given, str) else []
    are_numbers = all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", part) for part in parts)
    return f"[{', '.join(parts)}]" if are_numbers and 2 <= len(parts) <= 3 else None


def _is_wrong_type(detail: ErrorDetails) -> bool:
    """Return whether the error says only that the value does not fit this type."""
    given, least = detail["input"], detail.get("ctx", {}).get("min_length", 0)
    if detail["type"] == "too_short":  # pydantic does not count the items that it refused
        return isinstance(given, list | tuple) and len(given) >= least
    if detail["type"] == "literal_error":
        return isinstance(given, list | tuple | dict)
    return detail["type"].endswith(("_type", "_parsing"))


def _typed_keys(detail: ErrorDetails, root: Group) -> tuple[list[str | int], Group]:
    """Return the error's path without pydantic's union tags, and the group that it ends in."""
    keys: list[str | int] = []
    group, choices = root, [root]
    for place, part in enumerate(detail["loc"], 1):
        is_unknown_key = place == len(detail["loc"]) and detail["type"] == "extra_forbidden"
        tagged = [choice for choice in choices if part in (kind_of(choice), choice.__name__)]
        if isinstance(part, int):
            keys.append(part)
        elif tagged and not is_unknown_key:
            choices = tagged
        elif choices and (is_unknown_key or part in choices[0].model_fields):
            keys.append(part)
            group = choices[0]
            choices = [] if is_unknown_key else groups_in(group.model_fields[part].annotation)
    return keys, group


def _unknown_key(path: str, key: str, group: Group, root: Group) -> str:
    section = path.removesuffix(key)
    if key == "diameter" and "radius" in group.model_fields:
        return f"there is no key {path}; give {section}radius, which is half of it"
    everywhere = [(known, kind_of(owner)) for known, owner, _ in keys_of(root)]
    if kinds := {kind: None for known, kind in everywhere if known == path and kind}:
        return f"{path} is a key of {' and '.join(kinds)}, but {section}kind is {kind_of(group)}"
    elsewhere = [known for known, _ in everywhere if known.endswith(f".{key}") or known == key]
    elsewhere.sort(key=lambda known: (not known.startswith(section), known.count(".")))
    hint = (
        suggestion(key, group.model_fields, 0.85, section)
        or (f"; did you mean {elsewhere[0]}?" if elsewhere and key != "kind" else "")
        or suggestion(key, group.model_fields, prefix=section)
        or suggestion(path, [known for known, _ in everywhere if not section])
        or f"; the keys there are {', '.join(group.model_fields)}"
    )
    is_plain = path.isprintable() and len(path) < 100
    return f"there is no key {path if is_plain else _short_repr(path)}{hint}"


def _not_one_of(path: str, given: object, expected: str, other: str = "") -> str:
    choices = expected.replace(" or ", ", ").replace("'", "").split(", ")
    hint = suggestion(str(given), choices) or f"; choose from {', '.join(choices)}{other}"
    return f"{path} cannot be {_short_repr(given)}{hint}"


def _short_repr(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 40 else text[:39] + "…"
