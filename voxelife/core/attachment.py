"""The `Attachment` protocol: data that an engine or a form adds to a design."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, Self, TypeVar

from voxelife_exporters.model import Model

T = TypeVar("T")


class Summary(NamedTuple):
    """An attachment's part of the report."""

    rows: tuple[tuple[str, str], ...] = ()  # labels and values, for people
    values: Mapping[str, object] = {}  # for JSON
    notes: tuple[str, ...] = ()


class Attachment:
    """Extra data, such as a housing scheme or a truss analysis. Each method is optional."""

    def raised(self, height: float) -> Self:
        """Return a copy moved up by `height`, to follow a form that was stood on the ground."""
        return self

    def added_to(self, model: Model) -> Model:
        """Return `model` with this attachment's tables and drawings, which are made lazily."""
        return model

    def summary(self) -> Summary:
        return Summary()

    def summary_for(self, uses: Collection[str]) -> Summary:
        """Return the figures that only these outputs work out, such as `.sun`."""
        return Summary()


def find_attachment(attachments: Iterable[Attachment], kind: type[T]) -> T | None:
    """Return the first attachment of class `kind`, or None."""
    return next((one for one in attachments if isinstance(one, kind)), None)
