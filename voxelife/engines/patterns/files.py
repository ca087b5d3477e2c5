"""The bytes of a pattern file, which may be gzipped or lie in a zip, as in `all.zip/gun.rle`."""

import gzip
import io
import re
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from voxelife.core.errors import InputError
from voxelife.core.limits import MAX_IMAGE_BYTES
from voxelife.engines.patterns.image import SIGNATURE

MAX_FILE_BYTES = 32_000_000  # after unzipping
CHUNK = 1 << 20
PATTERN_FILE = re.compile(
    r"\.(rle3?|cells|life?|mcl?|apg|vox|txt|[ct]sv|png|jpe?g|gif|bmp|tiff?|webp)(\.gz)?$",
    re.IGNORECASE,
)
WINDOWS_FILES = ("Thumbs.db", "desktop.ini")  # that Windows leaves in folders
GZIP_MAGIC, ZIP_MAGIC = b"\x1f\x8b", b"PK\x03\x04"


def file_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise InputError(f"it is a folder; see its patterns with: voxelife patterns {path}")
    zip_path = next((folder for folder in path.parents if folder.is_file()), None)
    if zip_path:
        with ZipFile(zip_path) as archive:
            return member_bytes(archive, path.relative_to(zip_path).as_posix())
    with path.open("rb") as file:
        if file.peek(4)[:4] != ZIP_MAGIC:
            return _read_and_gunzip(file, path.stat().st_size)
    with ZipFile(path) as archive:
        names = member_names(archive)
        if not any(map(PATTERN_FILE.search, names)) and (len(names) != 1 or Path(names[0]).suffix):
            raise InputError("the zip holds no patterns")
        if len(names) != 1:
            raise InputError(f"it is a zip; see its patterns with: voxelife patterns {path}")
        return member_bytes(archive, names[0])


def member_names(archive: ZipFile) -> list[str]:
    return [name for name in archive.namelist() if not (name.endswith("/") or is_hidden(name))]


def member_bytes(archive: ZipFile, name: str) -> bytes:
    try:
        with archive.open(name) as file:
            return _read_and_gunzip(file, archive.getinfo(name).file_size)
    except KeyError:
        raise InputError(f"the zip holds no {name}") from None


def is_hidden(name: str) -> bool:
    return any(
        part.startswith((".", "__MACOSX")) or part in WINDOWS_FILES for part in name.split("/")
    )


def _read_and_gunzip(file: IO[bytes], size: int) -> bytes:
    data = _read_within_limit(file, size)
    return (
        _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)))
        if data[:2] == GZIP_MAGIC
        else data
    )


def _read_within_limit(file: IO[bytes] | gzip.GzipFile, size: int = 0) -> bytes:
    """Read `file`, and raise if it is too large. `size` may be too low, as for a pipe."""
    chunks = [file.read(CHUNK)]
    limit, length = MAX_IMAGE_BYTES if SIGNATURE.match(chunks[0]) else MAX_FILE_BYTES, 0
    while chunks[-1]:
        if max(size, length := length + len(chunks[-1])) > limit:
            raise InputError(f"it is past the limit of {limit:,} bytes for a pattern")
        chunks.append(file.read(CHUNK))
    return b"".join(chunks)
