"""A run's folder. The checkpoint remembers what the run wrote, so nothing else is overwritten."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from voxelife.errors import InputError
from voxelife.evolution.checkpoint import ELSEWHERE, Checkpoint
from voxelife_exporters.staging import staged

CHECKPOINT = "checkpoint.npz"
GENOMES, COMMONEST, LOGOS = "genomes.txt", "commonest.txt", "logos.png"
TABLE, PLOT, ANIMATION, WINDOW = "history.csv", "history.png", "board.gif", "window.toml"
RESULTS = (PLOT, TABLE, ANIMATION, LOGOS, GENOMES, COMMONEST, WINDOW)


def resumed(folder: Path, fresh: Checkpoint, ticks: int) -> Checkpoint:
    """The folder's checkpoint if it is of the same run as `fresh`, or `fresh` if there is none."""
    path = folder / CHECKPOINT
    checkpoint = Checkpoint.load(path) if path.exists() else fresh
    if keys := checkpoint.differences(fresh.engine, fresh.random_seed):
        raise InputError(f"{path} is from a run with another {', '.join(keys)}; {ELSEWHERE}")
    reached = max(checkpoint.state.tick, checkpoint.finished)
    if ticks < reached:
        raise InputError(
            f"the run in {folder} has reached tick {reached:,}; "
            "ask for at least that many, or choose another folder"
        )
    _digests(folder, checkpoint)
    return checkpoint


def save_results(folder: Path, checkpoint: Checkpoint, results: dict[str, bytes]) -> list[str]:
    """Write all but the files that the user has edited, and give the names of those.

    While the files change, the checkpoint vouches for both the old and the new.
    """
    found, old = _digests(folder, checkpoint), checkpoint.written
    edited = [name for name, digest in found.items() if digest not in old[name]]
    results = {name: data for name, data in results.items() if name not in edited}
    new = {name: [sha256(data).hexdigest()] for name, data in results.items()}
    both = {name: old.get(name, []) + digests for name, digests in new.items()}
    replace(checkpoint, written=old | both).save(folder / CHECKPOINT)
    for name, data in results.items():
        with staged(folder / name) as stand_in:
            stand_in.write_bytes(data)
    replace(checkpoint, written=old | new).save(folder / CHECKPOINT)
    return edited


def _digests(folder: Path, checkpoint: Checkpoint) -> dict[str, str]:
    """Of the results now in the folder, all of which this run must once have written."""
    found = {}
    for path in filter(Path.exists, (folder / name for name in RESULTS)):
        if path.name not in checkpoint.written:
            raise InputError(f"{path} was not written by this run; {ELSEWHERE}")
        try:
            found[path.name] = sha256(path.read_bytes()).hexdigest()
        except OSError as error:
            raise InputError(f"{path} is in the way: {error.strerror}; {ELSEWHERE}") from error
    return found
