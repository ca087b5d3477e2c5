"""Define a step: a component that adds keys and geometry to a pending recipe."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from voxelife.apps.grasshopper import wire
from voxelife.apps.grasshopper.building import Part, load
from voxelife.apps.grasshopper.component import Component, Input, InputValues, Outputs
from voxelife.apps.grasshopper.pending import (
    FAILED,
    PASSED_ON,
    RECIPE,
    PackedShapes,
    PendingRecipe,
    with_functions,
)
from voxelife.apps.grasshopper.shapes import Shapes
from voxelife.apps.grasshopper.space import DocumentSpace
from voxelife.apps.server.middleware import MAX_REQUEST_BYTES
from voxelife.core.errors import InputError
from voxelife.core.limits import require_within
from voxelife.core.notes import collecting_notes, no_effect, note, notes_so_far
from voxelife.core.schema import Group
from voxelife.pipeline.overrides import Keys, combine_settings


@dataclass
class Addition:
    """What one step adds. `keys` starts with those of its connected inputs."""

    before: PendingRecipe
    given: InputValues
    space: DocumentSpace
    inputs: tuple[Input, ...]
    keys: Keys
    drawn: dict[Part, Shapes] = field(default_factory=dict)
    # False if its keys make sense only with geometry, or with keys that a later step may set
    is_complete: bool = True

    def shapes(self, name: str) -> Shapes | None:
        """Return the geometry that is connected to an input, if there is any."""
        if (items := self.given.get(name)) is None:
            return None
        items = items if isinstance(items, list) else [items]
        return Shapes(name, list(map(self.space.to_recipe, items)))

    def pop_earlier(self, key: str) -> object:
        """Remove and return the value that an earlier step gave a key, to build on it."""
        return self.before.keys.pop(key, None)

    def drop_unused(self, section: str, group: Group, reason: str) -> None:
        """Drop the keys that `group` lacks, with a note. Users leave their sliders connected."""
        unused = [
            each
            for each in self.inputs
            if each.key in self.keys
            and each.key.startswith(f"{section}.")
            and each.key.split(".")[1] not in group.model_fields
        ]
        for each in unused:
            del self.keys[each.key]
        if unused:
            note(no_effect([each.name for each in unused], reason))


def step(
    description: str,
    icon: str,
    inputs: tuple[Input, ...],
    edit: Callable[[Addition], None] | None = None,
) -> Component:
    """Return a step. `edit` adds what its inputs do not give by their keys alone."""
    return Component(
        description,
        (RECIPE, *inputs),
        (PASSED_ON,),
        partial(_solve, edit),
        icon,
        takes_lists=True,
        on_error={PASSED_ON.name: {(): wire.texts([FAILED])}},
    )


def option(key: str, group: Group, name: str = "") -> Input:
    """Return a step's input for a recipe key."""
    return Input.of(key, group).optional(name)


def _solve(
    edit: Callable[[Addition], None] | None,
    component: Component,
    given: InputValues,
    unit: str | None,
) -> Outputs:
    pending = PendingRecipe.given(given, unit)
    space = DocumentSpace.of(None, unit, pending.units)
    change = Addition(pending, given, space, component.inputs, component.keys(given, space))
    if edit:
        edit(change)
    pending.keys = combine_settings(pending.keys, change.keys)
    if change.is_complete:
        _check(change.keys, pending)
    for part, shapes in change.drawn.items():
        if earlier := pending.drawn.get(part):
            note(no_effect([f"an earlier {earlier.name}"], f"{shapes.name} is connected here"))
        pending.drawn[part] = PackedShapes.of(shapes)
    pending.notes += notes_so_far()
    text = pending.text()  # the next component must send it back in its request
    require_within(len(text), MAX_REQUEST_BYTES, "bytes in a Recipe", "use simpler geometry")
    return {PASSED_ON.name: wire.texts([text])}


def _check(own: Keys, pending: PendingRecipe) -> None:
    """Raise if a step's keys are wrong both alone and with the rest, so that it turns red."""
    with collecting_notes():
        try:
            load("", own)
        except InputError as alone:
            try:
                load(pending.source, {key: with_functions(x) for key, x in pending.keys.items()})
            except InputError:
                raise alone from None
