"""The versions that the user keeps: recipe files in a folder, which are never replaced or deleted.

Their pictures and figures are cached by the recipe's content, and are made again if they are lost.
"""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version as release_of
from io import BytesIO
from pathlib import Path

from voxelife.apps.studio.autosave import Autosave, autosaves_in, write_durably
from voxelife.apps.studio.exports import default_name, export_file, numbered, safe_name
from voxelife.apps.studio.verdicts.checker import CHECKS, verdict_of
from voxelife.core.errors import InputError
from voxelife.core.reading import reading
from voxelife.core.schema import value_at
from voxelife.pipeline.build import build
from voxelife.pipeline.design import Design
from voxelife_exporters.runtime.staging import writing

VERSIONS = "versions"  # their folder, in the autosave folder
REMOVED, CACHE = "removed", ".cache"  # folders in that
PICTURE_SIZE = 420, 420
FIGURES = ("Size", "Form", "Cells", "Pieces", "Volume", "Open", "Panels", "Kit", "Tubes")
HOUSING_FIGURES = ("Size", "Site", "Flats", "Area", "Sun")

Figure = tuple[str, str, str]  # a label, a value, and the level if it is a verdict


@dataclass(frozen=True, order=True)
class Version(Autosave):
    @property
    def name(self) -> str:
        return self.path.stem

    def design(self) -> Design:
        return build(self.recipe())

    def picture(self, design: Design | None = None) -> bytes:
        """Return a small JPEG. Giving the `design` saves building it."""
        return self._cached(".jpg", lambda: _picture_of(design or self.design()))

    def figures(self) -> list[Figure]:
        text = self._cached(".json", lambda: json.dumps(figures_of(self.design())).encode())
        return [(label, value, level) for label, value, level in json.loads(text)]

    def _cached(self, suffix: str, make: Callable[[], bytes]) -> bytes:
        with reading(f"the version {self.name}"):
            path = self.path.parent / CACHE / (cache_name(self.path) + suffix)
        with suppress(OSError):
            return path.read_bytes()
        content = make()
        with suppress(InputError, OSError):  # it can be made again
            write_durably(path, lambda: content)
        return content


@dataclass(frozen=True)
class VersionFolder:
    """The folder of versions. Several tabs and servers may use it at once."""

    folder: Path

    def versions(self) -> list[Version]:
        """Return the versions, newest first."""
        return [Version(one.time, one.path) for one in autosaves_in(self.folder)]

    def keep(self, design: Design, name: str = "") -> tuple[Version, bool]:
        """Store the design, unless it is already there. Return its version, and if that is new."""
        content = export_file(design, ".toml")[1]
        for version in self.versions():
            with suppress(OSError):
                if version.path.read_bytes() == content:
                    return version, False
        path = _reserve(self.folder, safe_name(name) or default_name(design))
        try:
            write_durably(path, lambda: content)
        except BaseException:
            path.unlink()
            raise
        return next(one for one in self.versions() if one.path == path), True

    def rename(self, version: Version, name: str) -> Version:
        if not (name := safe_name(name)):
            raise InputError("a name needs a letter or a digit")
        return version if name == version.name else _move(version, self.folder, name)

    def remove(self, version: Version) -> Version:
        """Move the version into the folder `removed`, and return it there."""
        return _move(version, self.folder / REMOVED, version.name)

    def put_back(self, version: Version) -> Version:
        return _move(version, self.folder, version.name)


def cache_name(version: Path) -> str:
    """Return the name of a version's cached files. It changes with the recipe and the release."""
    return hashlib.sha256(release_of("voxelife").encode() + version.read_bytes()).hexdigest()[:24]


def figures_of(design: Design) -> list[Figure]:
    """Return the verdicts and the main figures, by which versions are compared."""
    verdicts = {CHECKS[check]: found for check in CHECKS if (found := verdict_of(check, design))}
    rows = dict(design.report.rows()) | {k: v for one in verdicts.values() for k, v in one.rows}
    if design.scheme:  # the report has a row for each type
        rows["Flats"] = f"{len(set(design.scheme.flats.flat) - {0}):,}"
    labels = HOUSING_FIGURES if design.scheme else FIGURES
    rule = value_at(design.recipe, "engine.look") or value_at(design.recipe, "engine.rule")
    return [
        *((about, verdict.headline, verdict.level) for about, verdict in verdicts.items()),
        *((label, rows[label], "") for label in labels if label in rows),
        *[("Rule", str(rule), "")] * isinstance(rule, str | int),
    ]


def _picture_of(design: Design) -> bytes:
    from voxelife_exporters.model import View
    from voxelife_exporters.render.picture import render

    view = design.model.view  # only its direction is used, so that all versions look alike
    plain = View(size=PICTURE_SIZE, azimuth=view.azimuth, elevation=view.elevation)
    render(design.model, plain).convert("RGB").save(file := BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def _reserve(folder: Path, name: str) -> Path:
    """Create an empty file with this name, or with a number after it, and return its path."""
    with writing(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for unused in numbered(name):
            with suppress(FileExistsError):
                (path := folder / f"{unused}.toml").touch(exist_ok=False)
                break
    return path


def _move(version: Version, folder: Path, name: str) -> Version:
    path = _reserve(folder, name)
    with writing(version.path):
        try:
            version.path.replace(path)
        except OSError:
            path.unlink()
            raise
    return replace(version, path=path)
