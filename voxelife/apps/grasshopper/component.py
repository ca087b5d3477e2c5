"""A component and its parameters. Inputs are generated from the recipe's classes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, get_args, get_origin

from voxelife.apps.grasshopper.icons import icon_text
from voxelife.apps.grasshopper.space import DocumentSpace
from voxelife.apps.grasshopper.wire import Branch, ParamType, Request, Tree, decode_all, reply
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import collecting_notes
from voxelife.core.schema import Group, choices_in, groups_in, types_in
from voxelife.geometry.fields.gradient import Gradient
from voxelife.pipeline.length_keys import is_length

MANY = 2**31 - 1
MAX_SOLUTIONS = 200
TYPES: dict[type, ParamType] = {str: "Text", float: "Number", int: "Integer", bool: "Boolean"}
FIELD_HINT = " Give one number, or several from bottom to top, or use /recipe/field."

InputValues = dict[str, Any]  # values by input name, without the empty ones
Outputs = dict[str, Branch | Tree]


def takes_field(annotation: object) -> bool:
    return Gradient in groups_in(annotation)


@dataclass(frozen=True)
class Input:
    name: str
    type: ParamType
    description: str
    default: object = None
    at_most: int = 1
    key: str = ""  # the recipe key that it sets
    is_length: bool = False
    split: Callable[[list[Any]], list[Any]] | None = None  # gives a value for each solution

    @classmethod
    def of(cls, key: str, group: Group) -> Self:
        """Return the input for a recipe key: `engine.max_lifespan` becomes MaxLifespan."""
        name = key.rpartition(".")[2]
        option = group.model_fields[name]
        parts = types_in(option.annotation)
        kind = TYPES[next((python for python in TYPES if python in parts), str)]
        choices = choices_in(option.annotation)
        hint = f" One of {', '.join(map(str, choices))}." if choices else ""
        rows = [get_args(part) for part in parts if get_origin(part) is tuple]
        at_most = max([1, *(MANY if ... in row else len(row) for row in rows)])
        if takes_field(option.annotation):
            kind, hint = "Number", FIELD_HINT
        default = option.default if at_most == 1 and not option.is_required() else None
        description = re.sub(r"`| In Python, [^.]*\.", "", f"{option.description}{hint}")
        if is_scaled := is_length(group, name):
            description = description.replace("the recipe's units", "the document's units")
        label = name.title().replace("_", "")
        return cls(label, kind, description, default, at_most, key, is_scaled)

    def optional(self, name: str = "") -> Self:
        """Return it with no default, so that only what is connected sets its key."""
        usual = "" if self.default is None else f" By default, {str(self.default).lower()}."
        description = f"{self.description}{usual} It sets {self.key}."
        return replace(self, name=name or self.name, description=description, default=None)

    def describe(self, *, takes_lists: bool = False) -> dict[str, object]:
        """Describe it for Hops, which waits for data or a default unless AtLeast is 0."""
        return {
            "Name": self.name,
            "Nickname": self.name,
            "Description": self.description,
            "ParamType": self.type,
            "AtLeast": int(self.default is not None),
            "AtMost": MANY if takes_lists and self.at_most == 1 else self.at_most,
            "Default": self.default,
        }

    def read(self, request: Request, *, takes_lists: bool) -> list[Any]:
        """Return its value in each solution: an item, a list if it takes several, or a default."""
        try:
            values = decode_all(self.type, request.data(self.name))
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        if self.type == "Text":
            groups = [[x] for x in values] if self.at_most == 1 else [values]
            values = [text for x in groups for text in _strip_single_line(list(map(str, x)))]
        if not values:
            return [self.default]
        if self.split:
            return self.split(values)
        if takes_lists and self.at_most == 1:
            return values
        if self.is_length and self.at_most == 3 and len(values) not in (1, 3):
            raise InputError(f"{self.name} takes one number or three, not {len(values)}")
        if len(values) > self.at_most:
            raise InputError(
                f"{self.name} takes at most {self.at_most}; graft it to solve for each"
            )
        is_field = self.type == "Number" and self.key  # a single number is a constant field
        is_list = len(values) > 1 or (self.at_most == MANY and not is_field)
        return [values] if is_list else values


class Output(NamedTuple):
    name: str
    type: ParamType
    description: str
    is_item: bool = False  # a solution has one value at most, so several solutions share a branch


@dataclass(frozen=True)
class Component:
    description: str
    inputs: tuple[Input, ...]
    outputs: tuple[Output, ...]
    solver: Callable[["Component", InputValues, str | None], Outputs]  # str: the document's unit
    icon: str
    # It solves for each item of a list itself. If Hops did, it would merge the solutions' trees.
    takes_lists: bool = False
    on_error: dict[str, Tree] = field(default_factory=dict)  # its outputs if it cannot solve

    def describe(self) -> dict[str, object]:
        outputs = [
            {"Name": name, "Nickname": name, "ParamType": kind, "Description": description}
            for name, kind, description, _ in self.outputs
        ]
        return {
            "Description": self.description,
            "Icon": icon_text(self.icon),
            # Hops counts these two lists, and fails if they are missing.
            "InputNames": [each.name for each in self.inputs],
            "OutputNames": [each.name for each in self.outputs],
            "Inputs": [each.describe(takes_lists=self.takes_lists) for each in self.inputs],
            "Outputs": outputs,
        }

    def solve(self, request: Request) -> tuple[list[dict[str, object]], list[str]]:
        """Return the outputs, and the notes as warnings if there is no report to hold them."""
        lists = {x.name: x.read(request, takes_lists=self.takes_lists) for x in self.inputs}
        count = max(map(len, lists.values()))
        require_within(count, MAX_SOLUTIONS, "items in one list", "graft it")
        solutions, warnings = [], []
        for number in range(count):  # as in Grasshopper, a shorter list repeats its last item
            values = {name: items[min(number, len(items) - 1)] for name, items in lists.items()}
            given = {name: value for name, value in values.items() if value is not None}
            with collecting_notes() as notes:
                solutions.append(self.solver(self, given, request.modelunits))
            warnings += [] if "Report" in solutions[-1] else notes
        trees = {x.name: _merged(x, [one[x.name] for one in solutions]) for x in self.outputs}
        return reply(request.path, trees), list(dict.fromkeys(warnings))

    def keys(self, given: InputValues, space: DocumentSpace) -> dict[str, object]:
        """Return the recipe keys that were set. Skip defaults, which must not override files."""
        return {
            each.key: space.recipe_length(given[each.name]) if each.is_length else given[each.name]
            for each in self.inputs
            if each.key and given.get(each.name, each.default) != each.default
        }


def _merged(output: Output, solutions: list[Branch | Tree]) -> Tree:
    """Return one tree for all the solutions. Among several, each gets a branch of its own."""
    merged: Tree = {}
    for number, values in enumerate(solutions):
        start = (number,) if len(solutions) > 1 and not output.is_item else ()
        for path, branch in values.items() if isinstance(values, dict) else [((), values)]:
            merged.setdefault(start + path, []).extend(branch)
    return merged


def _strip_single_line(texts: list[str]) -> list[str]:
    """Strip a single line of spaces, and of the quotes that Windows' "Copy as path" adds."""
    whole = "\n".join(texts).strip()
    if "\n" in whole:
        return texts
    line = re.sub(r'^"([^"]*)"$', r"\1", whole).strip()
    return [line] if line else []
