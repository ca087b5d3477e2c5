"""The `GridTransform` protocol, which maps grid space to the world, and its simplest kind."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from voxelife.core.stack import Stack

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry as Region

Points = NDArray[np.float64]
Triple = tuple[float, float, float]

FAR_AWAY = 50  # model sizes from the origin; farther out, single precision is too coarse
ROW_PITCH = {"square": 1.0, "hexagonal": np.sqrt(3) / 2}
ROW_SHIFT = {"square": 0.0, "hexagonal": -0.5}  # of each row, relative to the row before


def grid_to_xyz(points: NDArray[np.number], stack: Stack) -> Points:
    """Convert grid z, y, x to x, y, z in cells on the stack's lattice, with row 0 at the back.

    Reversing the axes and flipping the rows are both reflections, so together they keep faces
    pointing outward. This is the only place where axes are swapped.
    """
    xyz = points.T[::-1].astype(np.float64, order="C")
    if shift := ROW_SHIFT[stack.lattice]:
        xyz[0] += shift * xyz[1]
    xyz[1] *= -ROW_PITCH[stack.lattice]
    return xyz.T


def cell_steps(lattice: str) -> Points:
    """Return a cell's x, y and z sides in grid space. The second undoes a hexagonal row's shift."""
    return np.array([[0, 0, 1], [0, -1, ROW_SHIFT[lattice]], [1, 0, 0]])


def origin_for(point: Points, size: float) -> Points:
    """Return the local origin for a model of this size at this point: zero unless it is far."""
    near = FAR_AWAY * size
    decimals = -int(np.floor(np.log10(near))) if 0 < near < 1 else 0  # a whole unit may be far
    return np.asarray(point.round(decimals) * (np.abs(point).max() > near) + 0.0)


def plan_box(stack: Stack) -> tuple[Points, Points]:
    """Return the centre and the size of the cells' bounding box in plan, in cells.

    If the stack has an `axis`, the box is the smallest one that is centred on it.
    """
    _, rows, columns = stack.shape
    corners = np.array([[0, 0, 0], [0, rows - 1, columns - 1]])
    plan = grid_to_xyz(corners if stack.lattice == "square" else stack.cells, stack)[:, :2]
    if stack.axis is not None:
        x, y = np.subtract(stack.axis, stack.origin)
        centre = grid_to_xyz(np.array([[0, y, x]]), stack)[0, :2]
        return centre, 2 * np.abs(plan - centre).max(axis=0) + 1
    return (plan.min(axis=0) + plan.max(axis=0)) / 2, np.ptp(plan, axis=0) + 1


def axis_of(stack: Stack) -> tuple[float, float]:
    """Return the centre of `plan_box` as a position on the board."""
    x, y = plan_box(stack)[0].tolist()
    row = -y / ROW_PITCH[stack.lattice]
    return x - ROW_SHIFT[stack.lattice] * row + stack.origin[0], row + stack.origin[1]


@dataclass(frozen=True, eq=False, kw_only=True)
class GridTransform(ABC):
    """Maps positions in a stack's grid, as z, y, x, to the world.

    A subclass defines the three abstract methods. The other methods suit a grid that does not bend.
    """

    is_axis_aligned: ClassVar[bool] = False  # all cells are equal boxes along the world's axes

    stack: Stack
    cell: Triple  # x, y, z
    swept_axis: int = 0  # the grid axis that a bend follows: 0 for the layers, 2 for the columns
    flat_ends: tuple[bool, bool] = (True, False)  # cut flat at the first and the last layer
    stands: bool = True  # false where the user has given world coordinates
    ground: float = 0.0  # the z on which it stands
    origin: Triple = (0.0, 0.0, 0.0)  # what world coordinates are relative to
    offset: Triple = (0.0, 0.0, 0.0)  # a final shift

    @abstractmethod
    def _mapped(self, points: Points, knots: Points | None) -> Points:
        """Map points from `grid_to_xyz` to the world, without the offset. It may change them."""

    @abstractmethod
    def _layers_at(self, points: Points) -> Points:
        """Do the work of `layers_at`, for points with the offset already subtracted."""

    @property
    @abstractmethod
    def reach(self) -> float:
        """How far the placement takes the form from the origin, in cells. It limits precision."""

    def to_world(self, points: NDArray[np.number], knots: Points | None = None) -> Points:
        """Map grid points to the world.

        With `knots`, grid positions along the swept axis, a bend runs straight from knot to knot.
        Triangles that lie between two knots then all bend alike, and so stay apart.
        """
        world = self._mapped(grid_to_xyz(points, self.stack), knots)
        return world + self.offset if any(self.offset) else world

    def layers_at(self, points: NDArray[np.floating]) -> Points:
        """Return the grid z of world points on the form. The centres of layer 3 give 3."""
        return self._layers_at(np.subtract(points, self.offset, dtype=np.float64))

    @property
    def outline(self) -> "Region | None":
        """The exact edge of a surface with its windows, as a polygon of grid x and z.

        On a tube, whose stack has `wrap_axis` 2, it runs on for half a turn past each end.
        """
        return None

    @property
    def may_cross(self) -> bool:
        """Whether it bends in a way that may make triangles cross, so that they must be checked."""
        return False

    def shares(self, points: NDArray[np.number]) -> Points:
        """Return how far grid points lie across and up the front, from 0 to 1."""
        return np.asarray((points[:, ::-2] + 0.5) / self.stack.shape[::-2])

    def holds_bars(self, ends: Points) -> NDArray[np.bool_]:
        """Return which straight bars keep to the shape that the user drew. `ends` is (n, 2, 3)."""
        return np.ones(len(ends), bool)

    def nodes(self) -> Points:
        """Return the world point of each cell, as a node of a truss."""
        return self.to_world(self.stack.cells)

    def feet(self) -> NDArray[np.bool_] | None:
        """Return which cells are supported, if that is not decided by their layers."""
        return None

    @cached_property
    def _centring(self) -> Points:
        """The shift, in cells, that centres the stack in plan and stands it on z = 0."""
        return np.append(-plan_box(self.stack)[0], 0.5)

    def raised(self, height: float) -> Self:
        """Return a copy that is moved up by `height`."""
        x, y, z = self.offset
        return replace(self, offset=(x, y, z + height))

    def knots(self, each: int) -> Points:
        """Return `each` knots per cell, along the swept axis and a little past its ends."""
        return np.arange(-4 * each, (self.stack.shape[self.swept_axis] + 4) * each) / each

    def sags(self, points: NDArray[np.number]) -> Points:
        """Return the vector to each point from the middle of the chord through its cell."""
        half = np.eye(3)[self.swept_axis] / 2
        chords = (self.to_world(points - half) + self.to_world(points + half)) / 2
        return self.to_world(points) - chords

    def cell_axes(self, points: NDArray[np.number]) -> Points:
        """Return a cell's x, y and z sides in the world at each point, as columns of (n, 3, 3)."""
        steps = cell_steps(self.stack.lattice) / 2
        sides = [self.to_world(points + step) - self.to_world(points - step) for step in steps]
        return np.stack(sides, axis=2)

    @property
    def most_sag(self) -> float:
        """The longest of the cells' `sags`, divided by the shortest side of a cell."""
        return 0.0

    @property
    def warp(self) -> float:
        """The twist per layer, in degrees, that would warp square cells as much as these cells."""
        return 0.0

    @property
    def ends_nearly_meet(self) -> bool:
        """Whether the ends of an open bend face each other, about one layer apart."""
        return False

    @property
    def rests_on_its_side(self) -> bool:
        """Whether it is a closed loop, which has no ends, or an arc laid on the ground."""
        return False

    def with_tangents(self, half: float) -> Self:
        """Return a transform for straight cells that extend by `half` on each side of the centre.

        A chord would miss a cell's centre, so its ends move from the bend to the tangent at the
        centre.
        """
        return self


class ColumnTransform(GridTransform):
    """A straight column, centred on the origin and standing on z = 0."""

    is_axis_aligned = True

    def _mapped(self, points: Points, knots: Points | None) -> Points:
        points += self._centring
        points *= self.cell
        return points

    def _layers_at(self, points: Points) -> Points:
        return points[:, 2] / self.cell[2] - 0.5

    @property
    def reach(self) -> float:
        return float((np.abs(self.offset) / self.cell).max())  # each axis is rounded by itself
