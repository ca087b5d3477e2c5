"""The options of the building form."""

from typing import Literal, Self

from pydantic import Field

from voxelife.forms.shape import Commission, Shape
from voxelife.options import Options
from voxelife.placement.site import Site


class Building(Options):
    """Slabs, flats, windows, terraces and gardens, a layer each. For housing and commons."""

    kind: Literal["building"] = "building"
    windows: bool = Field(
        default=True, description="Cut windows into the walls. They are most of the triangles."
    )
    trees: bool = Field(default=True, description="Plant the gardens, which shows the scale.")
    fused: bool = Field(
        default=False,
        description="One solid of one colour, for printing, instead of layers of parts that touch.",
    )

    def resolved(self, site: Site) -> Self:
        return self

    def shape(self, commission: Commission) -> Shape:
        from voxelife.forms.building.layers import building_layers, fused_layer

        site, painter, scheme = commission.site, commission.painter, commission.scheme
        assert scheme, "a recipe allows this form only on a site"
        given = scheme, self.windows, self.trees, painter
        layers = (fused_layer(*given),) if self.fused else building_layers(*given)
        stack = (
            scheme.stack() if scheme.is_framed and "base" not in site.stack.legend else site.stack
        )
        pieces = int(stack.label_pieces("face").max()) + 1
        return Shape(layers, pieces)
