"""A new form or format is one new file and one line, tried on a copy of the source."""

import os
import shutil
import subprocess
import sys

from reference import ROOT

FORM = '''
from typing import Literal

import numpy as np

from voxelife.forms.shape import Shape
from voxelife.options import Options
from voxelife_exporters.curves import Curves
from voxelife_exporters.model import ModelLayer


class Pins(Options):
    """An upright line at each cell."""

    kind: Literal["pins"] = "pins"
    height: float = 0.5

    def resolved(self, site):
        return self

    def shape(self, commission):
        cells = commission.site.stack.cells
        ends = commission.site.to_world(np.vstack([cells, cells + [self.height, 0, 0]]))
        lines = Curves.of_segments(ends, np.arange(len(ends)).reshape(2, -1).T, None)
        return Shape((ModelLayer("pins", commission.painter.overall, lines),), len(cells))
'''
FORMAT = """
def write_xyz(model, path):
    rows = (point for layer in model.layers for part in layer.parts() for point in part.vertices)
    path.write_text("".join(f"{x} {y} {z}\\n" for x, y, z in rows))
"""


def add_line(path, after, line):
    path.write_text(path.read_text("utf-8").replace(after, f"{after}\n{line}", 1), "utf-8")


def test_a_new_form_is_written_in_a_new_format(tmp_path):
    for package in ROOT / "voxelife", ROOT / "exporters" / "voxelife_exporters":
        shutil.copytree(package, tmp_path / package.name, ignore=shutil.ignore_patterns("__py*"))
    forms, exporters = tmp_path / "voxelife" / "forms", tmp_path / "voxelife_exporters"
    (forms / "pins.py").write_text(FORM)
    add_line(forms / "kinds.py", "FORMS = {", '"pins": "voxelife.forms.pins:Pins",')
    (exporters / "xyz.py").write_text(FORMAT)
    add_line(exporters / "formats.py", "Writer] = {", '".xyz": _on_use("xyz:write_xyz"),')

    def voxelife(line):
        command = [sys.executable, "-m", "voxelife", *line.split()]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, encoding="utf-8")

    assert {"pins,", ".xyz,"} <= set(voxelife("build --help").split())
    settings = "--set form.height=0.25 --set placement.cell=4"
    voxelife(f"build --pattern block --layers 1 --form pins {settings} -o a.xyz -o a.toml")
    heights = [float(line.split()[2]) for line in (tmp_path / "a.xyz").read_text().splitlines()]
    assert heights == [0] * 4 + [1] * 4
    assert 'kind = "pins"' in (tmp_path / "a.toml").read_text("utf-8")
