"""How pictures and animations look."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import Field, field_validator

from voxelife.core.colour import HexColour, hex_colour, rgb
from voxelife.core.errors import InputError
from voxelife.core.notes import note
from voxelife.core.options import Options
from voxelife.core.unused_keys import Context, Ignored, OnlyFor
from voxelife_exporters.model import MILLIMETRES, PERSON, Cutaway, Model, View
from voxelife_exporters.model.drawing import ISO

PICTURE_SUFFIXES = (".png", ".gif", ".html")
FOR_FILES = OnlyFor("picture file", PICTURE_SUFFIXES)
NOT_FOR_VIEWER = OnlyFor("picture file", (*PICTURE_SUFFIXES, "thumbnail"))
DPI = 300
SIDES = {"left": (0, -1), "right": (0, 1), "front": (1, -1), "back": (1, 1), "top": (2, 1)}
EYE_LEVEL = 1600 / PERSON  # of a person's height
LOW_EYE = 0.3  # of the height of a model that is lower than a person
MAX_RATIO = 1000  # of the model's size, for the figure and the eye; past it, the model is a speck

Pixels = Annotated[int, Field(ge=16, le=10_000)]
Paper = Literal["A1", "A2", "A3", "A4"]
Side = Literal["front", "back", "left", "right", "top"]
Altitude = Annotated[float, Field(ge=3, le=90)]
Azimuth = Annotated[float, Field(ge=-360, le=360)]


def _is_seen_from_outside(at: Context) -> bool:
    if not (at.group.eye and at.design):
        return False
    low, high = (at.design.model.bounds() + at.design.model.origin)[:, :2]
    return bool(((at.group.eye[:2] < low) | (at.group.eye[:2] > high)).any())


IN_PERSPECTIVE = Ignored(
    "a perspective looks level", lambda at: at.group.perspective or at.group.eye
)
FROM_OUTSIDE = Ignored("picture.eye is outside the model, and looks at it", _is_seen_from_outside)
NO_CUT = Ignored.without("cutaway")


class Picture(Options):
    """A view in daylight: axonometric, or in perspective."""

    size: Annotated[Pixels | tuple[Pixels, Pixels] | Paper, FOR_FILES] = Field(
        default=1200,
        description="Pixels along the longer side, or [width, height], or a sheet from A4 to A1 at "
        f"{DPI} dpi, which is turned to suit the model. A GIF defaults to 480 pixels.",
    )
    azimuth: Annotated[Azimuth | None, FROM_OUTSIDE] = Field(
        default=None,
        description="The direction of the camera, in degrees anticlockwise from the front. By "
        "default -30; housing on a site with sides is seen from its streets.",
    )
    elevation: Annotated[float, IN_PERSPECTIVE] = Field(
        default=22,
        ge=-90,
        le=90,
        description="Degrees above the ground: 0 is an elevation, 90 a plan, -90 the underside.",
    )
    perspective: Annotated[bool, NOT_FOR_VIEWER] = Field(
        default=False,
        description="Look from eye level, 1.6 m above the ground, with verticals kept vertical. "
        "A model that is lower than a person is seen as if it were a building.",
    )
    eye: Annotated[tuple[float, float] | tuple[float, float, float] | None, NOT_FOR_VIEWER] = Field(
        default=None,
        description="Where a perspective is seen from: [x, y] at eye level, or [x, y, z]. It turns "
        "perspective on. From outside it looks at the model; inside, azimuth turns it.",
    )
    sun: Annotated[tuple[Azimuth, Altitude] | None, NOT_FOR_VIEWER] = Field(
        default=None,
        description="The sun's [azimuth, elevation], measured like the camera's. By default it is "
        "50° to the camera's left and 42° high.",
    )
    background: str = Field(
        default="#f4f1ec",
        description="The colour of the ground, as #rrggbb or a CSS name. With none, a PNG is "
        "transparent and keeps its shadow.",
    )
    cutaway: Annotated[Side | None, NOT_FOR_VIEWER] = Field(
        default=None, description="The side of the model to cut away, to show its inside."
    )
    cut_at: Annotated[float | None, NO_CUT] = Field(
        default=None, description="The x, y or z of the cutaway's plane. By default, the middle."
    )
    cut_colour: Annotated[HexColour, NO_CUT] = Field(
        default="#b8362a", description="The colour of the cut faces."
    )
    figure: Annotated[bool | Annotated[float, Field(gt=0)], NOT_FOR_VIEWER] = Field(
        default=False,
        description="Draw a person for scale: true for one of 1.75 m, or a height, such as 17.5 "
        "beside a 1:100 model in mm. Eye level follows that height.",
    )
    figure_at: Annotated[tuple[float, float] | None, Ignored.without("figure")] = Field(
        default=None, description="Where the person stands, as [x, y]. By default, on the left."
    )

    @field_validator("size", mode="before")
    @classmethod
    def _capitalise(cls, size: Any) -> Any:
        return size.upper() if isinstance(size, str) and size.upper() in get_args(Paper) else size

    @field_validator("background")
    @classmethod
    def _check_background(cls, text: str) -> str:
        return "none" if text.lower() in ("none", "transparent") else hex_colour(text)

    def view(self, model: Model | None = None) -> View:
        """Return the view of `model`. Without one, the keys that hold lengths are left out."""
        if isinstance(self.size, str):
            width, height = (round(side / MILLIMETRES["in"] * DPI) for side in ISO[self.size])
            view = View((width, height), dpi=DPI, may_turn=True)
        else:
            view = View(self.size)
        view = replace(view, elevation=self.elevation, sun=self.sun)
        if self.azimuth is not None:
            view = replace(view, azimuth=self.azimuth, is_aimed=True)
        if self.background == "none":
            view = replace(view, is_transparent=True)
        else:
            view = replace(view, background=rgb(self.background))
        has_lengths = self.perspective or self.eye or self.figure or self.cutaway
        return self._placed(view, model) if model and has_lengths else view

    def _placed(self, view: View, model: Model) -> View:
        """Add the figure, the eye and the cutaway."""
        box, person = model.bounds() + model.origin, PERSON / MILLIMETRES[model.units]
        size, height = float(np.ptp(box, axis=0).max()), float(np.ptp(box[:, 2]))

        def in_plan(key: str, point: tuple[float, ...] | None) -> tuple[float, ...] | None:
            if point and np.abs(point - box[0, : len(point)]).max() > MAX_RATIO * size:
                raise InputError(f"picture.{key} is too far from the model, which {_spans(box)}")
            return point and (point[0] - model.origin[0], point[1] - model.origin[1])

        figure = person if self.figure is True else float(self.figure)
        if figure > MAX_RATIO * size:
            raise InputError(
                "picture.figure is far larger than the model; give a lower height, or false"
            )
        if self.figure is True and size < person / 3:
            note(
                "the model is small beside a person of 1.75 m; if it is a scale model, give "
                f"picture.figure a height, such as {person / 100:.3g} for 1:100"
            )
        if figure:
            view = replace(view, figure=figure, figure_at=in_plan("figure_at", self.figure_at))
        if self.perspective or self.eye:
            is_large = figure or height >= person
            level = EYE_LEVEL * (figure or person) if is_large else LOW_EYE * height
            if self.eye and len(self.eye) == 3 and (level := self.eye[2] - box[0, 2]) <= 0:
                raise InputError(f"picture.eye must be above the ground, at z = {box[0, 2]:g}")
            view = replace(view, eye_height=max(level, size / 1e4), eye_at=in_plan("eye", self.eye))
        if self.cutaway:
            (axis, side), at = SIDES[self.cutaway], self.cut_at
            if at is not None and not box[0, axis] < at < box[1, axis]:
                raise InputError(f"picture.cut_at misses the model, which {_spans(box, [axis])}")
            at = None if at is None else at - model.origin[axis]
            view = replace(view, cutaway=Cutaway(axis, side, at, rgb(self.cut_colour)))
        return view


def _spans(box: Any, axes: Iterable[int] = range(3)) -> str:
    return "spans " + ", ".join(f"{'xyz'[n]} = {box[0, n]:.7g} to {box[1, n]:.7g}" for n in axes)
