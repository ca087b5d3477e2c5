"""`Embedded`: arrays that a recipe holds, and writes as text only when it is saved."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

from pydantic_core import core_schema

T = TypeVar("T")

NO_TEXT = "no_text"  # set this in a dump's context to write these values as empty strings


class Embedded(Generic[T]):
    """A value that replaces a key's text. It equals that text, so a saved recipe loads equal."""

    def __init__(self, value: T, encode: Callable[[T], str]) -> None:
        self.value, self._encode = value, encode

    @cached_property
    def text(self) -> str:
        return self._encode(self.value)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Embedded | str) and self.text == str(other))

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return repr(self.text)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        def serialise(value: object, info: core_schema.SerializationInfo) -> str:
            is_skipped = isinstance(value, Embedded) and (info.context or {}).get(NO_TEXT)
            return "" if is_skipped else str(value)

        as_text = core_schema.plain_serializer_function_ser_schema(
            serialise, info_arg=True, when_used="json"
        )
        return core_schema.is_instance_schema(cls, serialization=as_text)


def to_text(data: bytes) -> str:
    """Return `data` compressed, as base64."""
    return b64encode(zlib.compress(data)).decode()


def from_text(text: str, most: int) -> bytes:
    """Undo `to_text`, for at most this many bytes. Raise `ValueError` if the text is damaged."""
    try:
        return zlib.decompressobj().decompress(b64decode(text), most)
    except zlib.error as error:
        raise ValueError from error
