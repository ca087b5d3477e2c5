"""The states and named values of cells, and checks of the arrays that users give for them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxelife.core.errors import InputError

TWO_STATES = ("dead", "alive")
HIGHEST_STATE = 255
BUILT_IN_VALUES = ("age", "owner")  # whole numbers; every stack has a default for them
HIGHEST_VALUE = (1 << 32) - 1  # of an age or an owner
COLOUR_VALUE = "argb"  # a cell's own colour, as 0xFFRRGGBB; 0 if it has none
VALUE_PREFIX = "values."  # starts the name of any other value, in an .npz file or a table


def numbered_legend(states: int) -> tuple[str, ...]:
    """Return default names for this many states."""
    return (*TWO_STATES, *(f"state {state}" for state in range(2, states)))


def checked_states(given: ArrayLike, axes: str) -> NDArray[np.uint8]:
    """Convert `given` to an array of states with these axes. Raise if a value would change."""
    try:
        array = np.asarray(given)
    except ValueError:
        raise InputError(f"states must be an array of [{axes}], with equally long rows") from None
    if array.ndim != len(axes.split(",")) or array.dtype.kind not in "biuf":
        raise InputError(
            f"states must be numbers of shape [{axes}], not {array.dtype} of shape {array.shape}"
        )
    if _is_masked(given):
        raise InputError("states cannot be masked; use .filled(0) to leave those cells empty")
    if array.dtype not in (bool, np.uint8):
        require_whole(array, HIGHEST_STATE, "states")
    return array.astype(np.uint8, copy=False)


def checked_values(
    name: str, given: ArrayLike, cells: NDArray[np.int32], shape: tuple[int, ...]
) -> NDArray[Any]:
    """Return a value for each cell, from one number, one for each cell, or an array of `shape`."""
    require_value_name(name)
    try:
        array = np.asarray(given)
    except ValueError:
        raise InputError(f"the rows of {name} are not equally long") from None
    if array.dtype.kind not in "biuf" or array.shape not in ((), (len(cells),), shape):
        raise InputError(
            f"{name} must be one number, or numbers of shape {(len(cells),)} or {shape}, "
            f"not {array.dtype} of shape {array.shape}"
        )
    if _is_masked(given):
        raise InputError(f"{name} cannot be masked; use .filled(0)")
    values = array[tuple(cells.T)] if array.ndim == 3 else np.full(len(cells), array)
    if name not in BUILT_IN_VALUES:
        return values
    require_whole(values, HIGHEST_VALUE, name)
    return values.astype(np.uint32)


def require_whole(numbers: NDArray[Any], highest: int, name: str) -> None:
    """Raise unless all the numbers are whole, and from 0 to `highest`."""
    fits = (numbers >= 0) & (numbers <= np.float64(highest))
    if numbers.dtype.kind == "f":
        fits &= numbers == np.floor(numbers)
    if not fits.all():
        wrong = numbers[~fits].flat[0]
        raise InputError(f"{name} must hold whole numbers from 0 to {highest:,}, not {wrong}")


def require_value_name(name: str) -> None:
    if not name.isidentifier() or name == "state":
        raise InputError(f"a value cannot be called {name!r}; use one word, other than state")


def are_equal(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """Return whether two dicts hold the same values and arrays. NaN equals NaN."""
    return first.keys() == second.keys() and all(
        np.array_equal(value, second[name], equal_nan=np.asarray(value).dtype.kind == "f")
        for name, value in first.items()
    )


def _is_masked(given: object) -> bool:
    """Return whether this is a masked array that hides a value. The type test saves an import."""
    return type(given) is not np.ndarray and bool(np.ma.is_masked(given))
