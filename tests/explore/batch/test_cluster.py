import socket
from contextlib import contextmanager
from pathlib import Path

import pytest

import voxelife as vl
from loopback import HOST, cluster
from voxelife.explore.batch import cluster as dask_workers
from voxelife_exporters.runtime.progress import listening


def contents(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return {file.relative_to(folder): file.read_bytes() for file in files}


def test_a_cluster_that_loses_a_worker_gives_what_one_machine_gives(tmp_path):
    (seed := tmp_path / "seed.rle").write_text("b2o$2o$bo!")
    recipe = vl.Recipe(seed={"pattern": seed}, form={"detail": 1})
    vary = {"engine.layers": "3..8", "engine.rule": "B3/S23,B36/S23,B/S"}
    here = vl.batch(recipe, tmp_path / "here", vary=vary, jobs=1)
    assert len(here.failed) == 6

    with cluster(tmp_path) as (address, workers):

        @contextmanager
        def meddle(name, total):
            seed.unlink(missing_ok=True)  # so that no worker can read it from the disk
            yield lambda steps: workers[0].kill()

        with listening(meddle):
            there = vl.batch(recipe, tmp_path / "there", vary=vary, scheduler=address)
        assert workers[0].wait(10) != 0
    assert there.rows == here.rows
    found, wanted = contents(tmp_path / "there"), contents(tmp_path / "here")
    assert found == wanted


def test_an_absent_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(dask_workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as held:
        held.bind((HOST, 0))
        address = f"tcp://{HOST}:{held.getsockname()[1]}"
        with pytest.raises(vl.InputError, match="cannot reach a Dask scheduler"):
            vl.batch(vl.Recipe(), tmp_path / "out", scheduler=address)
    assert not (tmp_path / "out").exists()
