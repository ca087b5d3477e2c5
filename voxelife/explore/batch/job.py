"""A worker's job for one design: build, measure, export and render it."""

from base64 import b64encode
from dataclasses import dataclass, replace
from io import BytesIO
from warnings import catch_warnings

from voxelife.core.notes import NoteWarning, collecting_notes
from voxelife.explore.batch.bundle import Bundle
from voxelife.explore.metrics import Metrics, Value
from voxelife_exporters.model import Model

THUMBNAIL = (400, 400)  # pixels; the largest size that uses the fast lighting


@dataclass(frozen=True)
class Job:
    name: str
    bundle: Bundle
    formats: tuple[str, ...]  # suffixes, without the first dot
    metrics: tuple[str, ...]


@dataclass(frozen=True)
class JobResult:
    files: dict[str, bytes]  # by path within the results folder
    metrics: dict[str, Value]
    picture: str  # WebP, in base64
    notes: tuple[str, ...] = ()


def run_job(job: Job) -> JobResult:
    with job.bundle.unpacked() as (recipe, folder):
        metrics = Metrics(recipe)
        design = metrics.design
        with collecting_notes() as on_figures:
            values = metrics.of(job.metrics)
        paths = [folder / f"{job.name}.{suffix}" for suffix in job.formats]
        with catch_warnings(action="ignore", category=NoteWarning):  # they become notes
            design.save(*paths)
        design = design.with_notes([*on_figures, *design.notes_for(*paths)])
        files = {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}
        # Notes on reading the recipe are not stored: a later run may have different ones.
        notes = tuple(text for text in design.report.notes if text not in recipe.notes)
        return JobResult(dict(sorted(files.items())), values, _thumbnail(design.model), notes)


def _thumbnail(model: Model) -> str:
    from voxelife_exporters.render.picture import render

    render(model, replace(model.view, size=THUMBNAIL)).save(file := BytesIO(), "WEBP", quality=86)
    return b64encode(file.getvalue()).decode()
