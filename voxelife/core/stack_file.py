"""Saves and loads a `Stack` as an `.npz` file of plain arrays; see docs/exports.md.

The `[z, y, x]` arrays fill the whole box, so they are read and written in chunks.
"""

import math
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, get_args
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from pydantic import PositiveFloat

from voxelife.core.archives import open_archive
from voxelife.core.arguments import checks_types
from voxelife.core.cell_values import (
    BUILT_IN_VALUES,
    HIGHEST_STATE,
    HIGHEST_VALUE,
    VALUE_PREFIX,
    numbered_legend,
    require_value_name,
    require_whole,
)
from voxelife.core.connectivity import find
from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_BOX, MAX_CELLS, MAX_LAYERS, MAX_SPAN, require_within
from voxelife.core.options import Options
from voxelife.core.outputs import check_outputs, write_all
from voxelife.core.stack import Lattice, Stack
from voxelife.core.vox_file import is_vox, read_vox
from voxelife.core.wrong_files import reads
from voxelife_exporters.model import MILLIMETRES, Units
from voxelife_exporters.runtime.progress import track

VERSION = 1
CHUNK = 1 << 22  # sites
MAX_SMALL_ARRAY = 1 << 28  # bytes, for any array that is not a volume
MAX_VALUES = 100  # named values other than age and owner
MAX_POSITION = 10**15  # of a stack's origin, floor or turn

Shape = tuple[int, ...]
Sites = NDArray[np.int64]  # flat indices into the box, in ascending order


class Scale(Options):
    """The size of a saved stack's cells."""

    units: Units
    cell: PositiveFloat | tuple[PositiveFloat, PositiveFloat, PositiveFloat]

    def cell_in(self, units: Units) -> tuple[float, float, float]:
        ratio = MILLIMETRES[self.units] / MILLIMETRES[units]
        x, y, z = (np.broadcast_to(self.cell, 3) * ratio).tolist()
        return x, y, z

    def to_toml(self) -> str:
        """Return the shortest recipe from which `read_scale` reads this scale."""
        import tomli_w

        return tomli_w.dumps({"units": self.units, "placement": {"cell": self.cell}})


def write_stack(stack: Stack, path: Path | IO[bytes], recipe: str = "") -> None:
    require_within(math.prod(stack.shape), MAX_BOX, "sites in an .npz's box", "export .csv instead")
    _require_size(stack.shape)
    _require_value_count(len(stack.own_values))
    sites = np.ravel_multi_index(tuple(stack.cells.T), stack.shape)
    volumes = {
        "state": stack.cell_states,
        "age": _narrow_dtype(stack.cell_ages),
        "owner": _narrow_dtype(stack.cell_owners),
        **stack.own_values,
    }
    lists = {
        "version": VERSION,
        "legend": stack.legend,
        "generations": stack.generations,
        "lattice": stack.lattice,
        "origin": stack.origin,
        "floor": stack.floor,
        "turn": stack.turn,
        "parents": stack.parents,
        "recipe": recipe,
    }
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, values in volumes.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                _write_volume(member, stack.shape, sites, values)
        for name, value in lists.items():
            with archive.open(f"{name}.npy", "w") as member:
                npy.write_array(member, np.asarray(value), allow_pickle=False)


@reads(".npz", ".vox")
def read_stack(source: Path | IO[bytes], max_sites: int = MAX_BOX) -> Stack:
    """Read an `.npz`, or a `.vox` if the name ends so."""
    if isinstance(source, Path) and is_vox(source):
        stack = read_vox(source)
        require_within(math.prod(stack.shape), max_sites, f"sites in {source}", "crop it")
        return stack
    with _open(source) as archive:
        return _read(archive, max_sites)


@checks_types
def load_stack(path: str | Path) -> Stack:
    """Read the stack in an `.npz` or a MagicaVoxel `.vox` file."""
    return read_stack(Path(path))


@checks_types
def save_stack(stack: Stack, path: str | Path) -> None:
    """Write `stack` to an `.npz` file, which appears whole or not at all."""
    if len(stack) == 0:
        raise InputError("the stack has no live cells to save")
    outputs = check_outputs(path, inputs=(), suffixes=[".npz"])
    write_all(outputs, lambda temporary, _: write_stack(stack, temporary), ())


@reads(".npz", ".vox")
def read_scale(source: Path | IO[bytes]) -> Scale | None:
    """Return the cell size in the recipe that a stack was saved with, or None."""
    if is_vox(source):
        return None
    with _open(source) as archive:
        try:
            keys = tomllib.loads(str(_read_small(archive, "recipe", "U", ())))
            return Scale(units=keys["units"], cell=keys["placement"]["cell"])
        except (ValueError, KeyError, TypeError):  # a file from a script may hold anything there
            return None


@contextmanager
def _open(source: Path | IO[bytes]) -> Iterator[ZipFile]:
    path = source if isinstance(source, Path | str) else "the embedded stack"
    try:
        with open_archive(source) as archive:
            yield archive
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except BadZipFile as error:
        raise InputError(f"{path} is not an .npz file, or is damaged ({error})") from None


def _require_size(shape: Shape) -> None:
    require_within(shape[0], MAX_LAYERS, "layers", "use fewer")
    require_within(max(shape), MAX_SPAN, "cells across", "crop it")


def _require_value_count(count: int) -> None:
    require_within(count, MAX_VALUES, "named values", "use fewer")


def _narrow_dtype(values: NDArray[np.uint32]) -> NDArray[np.unsignedinteger]:
    return values.astype(np.uint16) if values.max(initial=0) < 1 << 16 else values


def _write_volume(member: IO[bytes], shape: Shape, sites: Sites, values: NDArray[Any]) -> None:
    header = {"descr": values.dtype.str, "fortran_order": False, "shape": shape}
    npy.write_array_header_1_0(member, header)
    size = math.prod(shape)
    for start in range(0, size, CHUNK):
        chunk = np.zeros(min(CHUNK, size - start), values.dtype)
        first, last = np.searchsorted(sites, [start, start + CHUNK])
        chunk[sites[first:last] - start] = values[first:last]
        member.write(chunk.data)


def _members(archive: ZipFile) -> dict[str, ZipInfo]:
    return {member.filename.removesuffix(".npy"): member for member in archive.infolist()}


def _read(archive: ZipFile, max_sites: int) -> Stack:
    members = _members(archive)
    version = _read_small(archive, "version", "iu", ())
    if version is not None and version > VERSION:
        raise InputError(f"it has format version {version}, from a later voxelife; please upgrade")
    if "state" not in members:
        raise InputError(f"it has no array called state, only: {', '.join(members) or 'nothing'}")
    _require_value_count(sum(key.startswith(VALUE_PREFIX) for key in members))
    shape, sites, states = _read_volume(archive, members["state"], max_sites)
    require_whole(states, HIGHEST_STATE, "state")
    if len(sites) == 0:
        raise InputError("its state array has no live cells")

    values = {}
    for key, member in members.items():
        if key not in BUILT_IN_VALUES and not key.startswith(VALUE_PREFIX):
            continue
        require_value_name(name := key.removeprefix(VALUE_PREFIX))
        own_shape, own_sites, numbers = _read_volume(archive, member, max_sites)
        if own_shape != shape:
            raise InputError(f"its {key} array has shape {own_shape}, but state has {shape}")
        if name in BUILT_IN_VALUES:
            if len(numbers) == 0:
                continue  # the stack's default applies
            require_whole(numbers, HIGHEST_VALUE, key)
            numbers = numbers.astype(np.uint32)
        if not np.array_equal(own_sites, sites):
            numbers = np.pad(numbers, (0, 1))[find(own_sites, sites)]
        values[name] = numbers

    stack = Stack(
        shape=(shape[0], shape[1], shape[2]),
        cells=np.column_stack(np.unravel_index(sites, shape)).astype(np.int32),
        cell_states=states.astype(np.uint8),
        generations=np.arange(shape[0]),
        values=values,
        legend=numbered_legend(int(states.max()) + 1),
    )
    return _read_metadata(stack, archive)


def _read_metadata(stack: Stack, archive: ZipFile) -> Stack:
    """Return `stack` with the optional arrays in the file, such as its legend and origin."""
    if (legend := _read_small(archive, "legend", "U", (-1,))) is not None:
        stack = replace(stack, legend=(*legend.tolist(), *stack.legend[len(legend) :]))
    if (generations := _read_small(archive, "generations", "iu", stack.shape[:1])) is not None:
        stack = replace(stack, generations=generations.astype(np.int64))
    if (lattice := _read_small(archive, "lattice", "U", ())) is not None:
        if lattice.item() not in get_args(Lattice):
            raise InputError(f"its lattice is not one of: {', '.join(get_args(Lattice))}")
        stack = replace(stack, lattice=lattice.item())
    if (origin := _read_position(archive, "origin", "iuf", (2,))) is not None:
        stack = replace(stack, origin=tuple(origin.tolist()))
    if (floor := _read_position(archive, "floor", "iu", ())) is not None:
        stack = replace(stack, floor=int(floor))
    if (turn := _read_position(archive, "turn", "iuf", ())) is not None:
        stack = replace(stack, turn=float(turn))
    if (parents := _read_small(archive, "parents", "iu", (-1,))) is not None:
        if ((parents < 0) | (parents >= np.maximum(np.arange(len(parents)), 1))).any():
            raise InputError("in its parents array, a parent needs a lower number than its child")
        stack = replace(stack, parents=parents.astype(np.uint32))
    return stack


def _read_position(archive: ZipFile, name: str, kinds: str, shape: Shape) -> NDArray[Any] | None:
    numbers = _read_small(archive, name, kinds, shape)
    if numbers is not None and not (np.abs(numbers.astype(float)) <= MAX_POSITION).all():
        raise InputError(f"its {name} must be within {MAX_POSITION:,} of 0, not {numbers.tolist()}")
    return numbers


def _read_header(member: IO[bytes]) -> tuple[Shape, bool, np.dtype[Any]]:
    is_short = npy.read_magic(member) == (1, 0)
    return (npy.read_array_header_1_0 if is_short else npy.read_array_header_2_0)(member)


def _read_small(archive: ZipFile, name: str, kinds: str, shape: Shape) -> NDArray[Any] | None:
    """Read a small array, or return None. Its dtype must be in `kinds`; shape −1 is any length."""
    if name not in (members := _members(archive)):
        return None
    with archive.open(members[name]) as member:
        found, _, dtype = _read_header(member)
        fits = found == shape or (shape == (-1,) and len(found) == 1)
        is_small = math.prod(found) * dtype.itemsize <= MAX_SMALL_ARRAY
        if not (fits and is_small and dtype.kind in kinds):
            raise InputError(f"its {name} array cannot be {dtype} of shape {found}")
        member.seek(0)
        array: NDArray[Any] = npy.read_array(member, allow_pickle=False)
        _require_end(member)
    return array


def _read_volume(
    archive: ZipFile, info: ZipInfo, max_sites: int
) -> tuple[Shape, Sites, NDArray[Any]]:
    """Read a volume. Return its shape, its non-zero sites, and its values at those sites."""
    name = info.filename.removesuffix(".npy")
    with archive.open(info) as member:
        shape, is_fortran_order, dtype = _read_header(member)
        if len(shape) != 3 or dtype.kind not in "biuf":
            raise InputError(
                f"{name} must be numbers of shape [z, y, x], not {dtype} of shape {shape}"
            )
        _require_size(shape)
        require_within(size := math.prod(shape), max_sites, "sites", "crop it")
        sites, values, count = [np.empty(0, np.int64)], [np.empty(0, dtype)], 0
        starts = range(0, size, CHUNK)
        for start in track(starts, "Reading the stack", len(starts)):
            length = min(CHUNK, size - start)
            chunk = np.frombuffer(member.read(length * dtype.itemsize), dtype, length)
            live = np.flatnonzero(chunk != 0)
            require_within(count := count + len(live), MAX_CELLS, "live cells", "crop it")
            sites.append(live + start)
            values.append(chunk[live])
        _require_end(member)
    found, numbers = np.concatenate(sites), np.concatenate(values)
    if is_fortran_order:
        found = np.ravel_multi_index(np.unravel_index(found, shape, order="F"), shape)
        order = np.argsort(found)
        found, numbers = found[order], numbers[order]
    return shape, found, numbers


def _require_end(member: IO[bytes]) -> None:
    """Raise if bytes remain. zipfile verifies the checksum only at the end of a member."""
    if member.read(1):
        raise BadZipFile("an array is longer than its header says")
