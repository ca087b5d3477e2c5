"""Pruning deletes old repeats, unused copies and outdated cached files, and never a design."""

import os
import time
from random import Random

import pytest

from voxelife.apps.studio import uploads
from voxelife.apps.studio.pruning import KEPT_DAYS, prune
from voxelife.apps.studio.uploads import Upload
from voxelife.apps.studio.versions import cache_name

OLD = KEPT_DAYS + 1


def aged(path, days=OLD):
    os.utime(path, (time.time() - days * 24 * 3600,) * 2)
    return path


def written(path, text, days=OLD):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return aged(path, days)


def autosave(folder, number, text, days=OLD):
    return written(folder / f"2026-01-01-120000-{number:08x}.toml", text, days)


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """Open a file, as the studio did some days ago."""
    monkeypatch.setattr(uploads, "_folders", [tmp_path / "files"])
    monkeypatch.setattr(uploads, "allow_reading", lambda folder: None)

    def opened(text, days=OLD):
        path = Upload("mass.obj", text.encode()).stored()
        aged(path.parent, days)
        return path

    return opened


@pytest.mark.parametrize("seed", range(5))
def test_every_design_stays_and_so_does_every_recent_file(tmp_path, seed):
    rng = Random(seed)
    saves = [(f"random_seed = {rng.randrange(6)}", rng.uniform(0, 90)) for _ in range(40)]
    paths = [autosave(tmp_path, number, *save) for number, save in enumerate(saves)]
    prune(tmp_path)
    left = [save for save, path in zip(saves, paths, strict=True) if path.exists()]
    old = [save for save in saves if save[1] > KEPT_DAYS]
    latest = {min(save for save in old if save[0] == text) for text, _ in old}
    assert set(left) == set(saves) - set(old) | latest != set(saves)


def test_the_users_own_files_and_versions_stay(tmp_path):
    autosave(tmp_path, 0, "random_seed = 1")
    for name in "a.toml", "b.toml", "versions/a.toml", "versions/.cache/a.jpg":
        written(tmp_path / name, "random_seed = 1", 2 * OLD)
    for name in "drawings", "0123456789abcdef":
        aged(written(tmp_path / "files" / name / "mass.obj", "v 0 0 0").parent)
    before = files_in(tmp_path)
    prune(tmp_path)
    assert files_in(tmp_path) == before


def test_a_copy_goes_only_if_it_is_old_unedited_and_named_by_no_recipe(tmp_path, copy):
    unused, _ = copy("unused"), copy("recent", 1)
    copy("edited").write_text("by hand")
    Upload("mass.obj", copy("opened again").read_bytes()).stored()
    for place in ".", "versions", "versions/removed":
        written(tmp_path / place / "a.toml", f"placement.file = '{copy(place)}'")
    before = files_in(tmp_path)
    prune(tmp_path)
    assert before - files_in(tmp_path) == {unused} and not unused.parent.exists()


def test_no_copy_goes_while_a_recipe_cannot_be_read(tmp_path, copy):
    path = copy("unused")
    (tmp_path / "a.toml").mkdir()
    prune(tmp_path)
    assert path.exists()


def test_a_cached_picture_goes_once_its_version_has_changed(tmp_path):
    version, cache = written(tmp_path / "versions/a.toml", "a"), tmp_path / "versions/.cache"
    outdated = written(cache / f"{cache_name(version)}.jpg", "")
    present = written(cache / f"{cache_name(written(version, 'b'))}.jpg", "")
    prune(tmp_path)
    assert present.exists() and not outdated.exists()
