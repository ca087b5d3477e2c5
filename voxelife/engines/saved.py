"""The engine that loads a saved stack instead of growing one."""

from base64 import b64decode, b64encode
from dataclasses import replace
from io import BytesIO
from math import prod
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from voxelife.core.cell_values import HIGHEST_STATE, require_whole
from voxelife.core.embedded import Embedded
from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_BOX, require_within
from voxelife.core.options import InputPath
from voxelife.core.stack import Stack
from voxelife.core.stack_file import Scale, read_scale, read_stack, write_stack
from voxelife.core.unused_keys import Ignored
from voxelife.engines.engine import Engine, Growth, R


class ScaledStack(NamedTuple):
    stack: Stack
    scale: Scale | None


class SavedStack(Engine):
    """Cells from an earlier build, or from a script of your own."""

    kind: Literal["stack"] = "stack"
    file: InputPath | None = Field(
        default=None,
        description="An .npz file, in which an array called state, of shape [z, y, x], is enough; "
        "or a MagicaVoxel .vox file.",
    )
    data: Annotated[str | Embedded[ScaledStack] | None, Ignored.beside("file")] = Field(
        default=None, description="In place of a file: its bytes in base64, as exports hold it."
    )

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not (self.file or self.data):
            raise InputError("engine.file is missing")
        return self

    @classmethod
    def of(cls, stack: Stack, scale: Scale | None = None) -> Self:
        """Make an engine that gives `stack` without reading a file."""
        if not len(stack):
            raise InputError("the stack has no live cells")
        require_within(prod(stack.shape), MAX_BOX, "sites in the stack's box", "crop it")
        require_whole(stack.cell_states, HIGHEST_STATE, "states")
        as_saved = replace(stack, floor=0, wrap_axis=None)  # a file holds neither
        return cls(data=Embedded(ScaledStack(as_saved, scale), _encode))

    def run(self, recipe: R) -> Growth[R]:
        """Load the stack. Its saved cell size and units apply, unless the placement sets a size."""
        if not recipe.placement.is_sized and (scale := self.scale()):
            has_units = "units" in recipe.model_fields_set or recipe.placement.height
            units = recipe.units if has_units else scale.units
            placement = recipe.placement.replace(cell=scale.cell_in(units))
            recipe = recipe.replace(units=units, placement=placement)
        return Growth(recipe, self.grow(recipe.random_seed))

    def grow(self, random_seed: int) -> Stack:
        if isinstance(self.data, Embedded) and not self.file:
            return self.data.value.stack
        return read_stack(self._source())

    def scale(self) -> Scale | None:
        """Return the cell size and units that were saved with the stack, if any."""
        if isinstance(self.data, Embedded) and not self.file:
            return self.data.value.scale
        return read_scale(self._source())

    def embedded(self, stack: Stack) -> Self:
        return self.of(stack, self.scale()) if self.file else self

    def _source(self) -> Path | BytesIO:
        try:
            return self.file or BytesIO(b64decode(str(self.data)))
        except ValueError:
            raise InputError("engine.data is not base64; it may have been cut short") from None


def _encode(held: ScaledStack) -> str:
    stack, scale = held
    write_stack(stack, archive := BytesIO(), scale.to_toml() if scale else "")
    return b64encode(archive.getvalue()).decode()
