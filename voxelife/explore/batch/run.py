"""`batch` makes many designs, and reuses those that are already in the folder."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from voxelife.core.arguments import checks_types
from voxelife.core.errors import InputError
from voxelife.core.notes import note
from voxelife.core.outputs import SUFFIXES
from voxelife.explore.batch.bundle import Packer
from voxelife.explore.batch.choices import table_value
from voxelife.explore.batch.cluster import workers_for
from voxelife.explore.batch.job import Job, JobResult, run_job
from voxelife.explore.batch.page import page_text
from voxelife.explore.batch.plan import PlannedDesign, Source, inputs_of, plan
from voxelife.explore.batch.results import PAGE, TABLE, ResultRow, Results, table_text
from voxelife.explore.batch.workers import Failure, Workers
from voxelife.explore.metrics import Value, default_metrics, group_of
from voxelife.explore.result_notes import keeps_notes
from voxelife.explore.results_folder import Folder, Notes
from voxelife.pipeline.output_keys import uses_of
from voxelife.pipeline.output_names import name_notes
from voxelife.pipeline.recipe import Recipe
from voxelife_exporters.runtime.progress import task

SUMMARY = "index"  # the record of the table and the page; no design may have this name


@keeps_notes
@checks_types
def batch(
    source: Source | Iterable[Source],
    folder: str | Path,
    *,
    vary: Mapping[str, object] | None = None,
    settings: Mapping[str, object] | None = None,
    base: Source | None = None,
    formats: str | Iterable[str] = "stl",
    figures: str | Iterable[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Results:
    """Make each source with every combination of the keys in `vary`, into `folder`.

    A source is a recipe, a pattern file, a folder of either, or a CSV file with one design a row;
    patterns and rows start from `base`. `figures` adds to the default ones. A design that fails
    becomes a row with its reason.
    """
    sources = [source] if isinstance(source, Recipe | str | Path) else list(source)
    paths = [Path(source).resolve() for source in sources if not isinstance(source, Recipe)]
    if Path(folder).resolve() in paths:
        raise InputError(f"the results cannot go into {folder}, which the designs come from")
    suffixes, named = checked_formats(formats), checked_metrics(figures)
    designs = plan(sources, vary or {}, settings or {}, base, uses_in(suffixes, named))
    title = paths[0].stem if len(paths) == 1 else "Designs"
    inputs = [*paths, *inputs_of(base), *(path for planned in designs for path in planned.inputs)]
    with workers_for(jobs, scheduler) as workers, open_results(Path(folder), inputs) as store:
        if store.notes(SUMMARY).get("is_search"):
            note(f"a search's table and page were here; {store.back_up(store.names())} keeps them")
        rows = run_all(designs, store, workers, suffixes, named)
        publish(store, rows, page_text(title, rows))
    return Results(store.path, rows)


def checked_formats(formats: str | Iterable[str]) -> tuple[str, ...]:
    """Validate formats, and return their suffixes without the first dot, plus `toml`."""
    suffixes = [word.strip(".") for word in _words(formats)]
    for suffix in suffixes:
        if f".{suffix.rpartition('.')[2]}" not in SUFFIXES or not suffix.replace(".", "").isalnum():
            known = ", ".join(known[1:] for known in SUFFIXES)
            raise InputError(f"there is no format {suffix}; choose from {known}")
        if name_notes([Path(f"NAME.{suffix}")]):
            view, ending = suffix.split(".")[-2:]
            raise InputError(f"there is no view named {view} in .{ending} files")
    return tuple(dict.fromkeys([*suffixes, "toml"]))


def checked_metrics(metrics: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(group_of, _words(metrics)))


def uses_in(formats: Iterable[str], metrics: Iterable[str]) -> set[str]:
    """Return the outputs that a batch makes of each design, as `OnlyFor` names them."""
    files = uses_of(f"design.{suffix}" for suffix in formats)
    return {"thumbnail", *files, *(group_of(name).use for name in metrics)}


@contextmanager
def open_results(path: Path, inputs: Iterable[Path]) -> Iterator[Folder]:
    """Open the results folder, and raise if the table or the page cannot be written there."""
    with Folder.opened(path, inputs) as folder:
        folder.require_free(SUMMARY, (TABLE, PAGE))
        yield folder


def publish(
    folder: Folder, rows: tuple[ResultRow, ...], page: str, *, is_search: bool = False
) -> None:
    texts = {TABLE: table_text(rows), PAGE: page}
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    folder.save(SUMMARY, files, {"is_search": is_search})


def run_all(
    designs: Sequence[PlannedDesign],
    folder: Folder,
    workers: Workers,
    formats: tuple[str, ...],
    metrics: tuple[str, ...],
    make_room: Callable[[Mapping[str, str]], None] = lambda keys: None,
) -> tuple[ResultRow, ...]:
    """Make the designs, and return their rows in order. A failed design changes no files.

    `make_room` is called once, with each design's key, when the first design has succeeded.
    """
    outcomes: dict[str, Notes | Failure] = {}
    jobs, keys, packer, release = [], {}, Packer(), version("voxelife")
    for planned in designs:
        if isinstance(bundle := packer.pack(planned.recipe), Failure):
            outcomes[planned.stem] = bundle
            continue
        job = Job(planned.stem, bundle, formats, _columns(bundle.recipe, metrics))
        keys[job.name] = sha256(f"{release} {bundle.fingerprint()}".encode()).hexdigest()
        if outcome := _earlier_outcome(job, keys[job.name], folder):
            outcomes[planned.stem] = outcome
        else:
            jobs.append(job)
    make_room_once = cache(lambda: make_room(keys))
    with task("Making designs", len(jobs)) as advance:
        for job, result in workers.each(run_job, jobs):
            if isinstance(result, JobResult):
                make_room_once()
                outcomes[job.name] = _save_result(job.name, result, keys[job.name], folder)
            else:
                outcomes[job.name] = result
            advance(1)
    if not all(isinstance(outcome, Failure) for outcome in outcomes.values()):
        make_room_once()
    return tuple(_row(planned, outcomes[planned.stem], metrics) for planned in designs)


def _words(given: str | Iterable[str]) -> list[str]:
    text = given if isinstance(given, str) else ",".join(given)
    return text.lower().replace(",", " ").split()


def _columns(recipe: Recipe, named: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*named, *default_metrics(recipe)]))


def _earlier_outcome(job: Job, key: str, folder: Folder) -> Notes | Failure | None:
    """Return a reusable earlier result, a `Failure` if files are in the way, or else None."""
    notes, files = folder.notes(job.name), [f"{job.name}.{end}" for end in job.formats]
    is_current = notes.get("key") == key
    if is_current and {*files, *job.metrics} <= {*notes["files"], *notes.get("figures", ())}:
        return notes | {"reused": True}
    # A saved recipe may be the input of its own design. That is fine if it does not change.
    if folder.guard.is_input(folder.path / (recipe := f"{job.name}.toml")):
        files.remove(recipe)
    try:
        folder.require_free(job.name, files)
    except InputError as error:
        return Failure.of(error)
    return None


def _save_result(name: str, result: JobResult, key: str, folder: Folder) -> Notes | Failure:
    notes = {"figures": result.metrics, "picture": result.picture, "notes": result.notes}
    is_same_design = folder.has(recipe := f"{name}.toml", result.files[recipe])
    try:
        return folder.save(name, result.files, notes, key, keep_others=is_same_design)
    except InputError as error:
        return Failure.of(error)


def _row(planned: PlannedDesign, outcome: Notes | Failure, named: tuple[str, ...]) -> ResultRow:
    keys: dict[str, Value] = {key: table_value(value) for key, value in planned.keys.items()}
    if isinstance(outcome, Failure):
        return ResultRow(planned.name, keys, reason=outcome.reason)
    assert isinstance(planned.recipe, Recipe)
    return ResultRow(
        planned.name,
        keys,
        {name: outcome["figures"][name] for name in _columns(planned.recipe, named)},
        tuple(sorted(file for file in outcome["files"] if "/" not in file)),
        f"{planned.stem}.toml",
        reused=outcome.get("reused", False),
        picture=outcome["picture"],
        notes=(*planned.recipe.notes, *outcome.get("notes", ())),
        units=planned.recipe.units,
    )
