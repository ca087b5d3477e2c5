"""A truss as `Members`, for the files that go to an engineer."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from voxelife.forms.structure.analysis import Analysis
from voxelife.forms.structure.assembly import MAX_BARS
from voxelife_exporters.model import Columns
from voxelife_exporters.model.members import Members, Profile


def members_of(analysis: Analysis) -> Members:
    """Return the bars with the sections and marks of the cut list."""
    truss, structure, cuts = analysis.truss, analysis.structure, analysis.truss.cut_list()
    sizes = np.column_stack([cuts["diameter"], cuts.get("wall", cuts["diameter"] / 2)])
    sizes, of_marks = np.unique(sizes, axis=0, return_inverse=True)
    profiles = [Profile(*x) for x in sizes.tolist()]
    numbers = of_marks.ravel()[truss.marks.bars - 1]
    material = structure.properties
    return Members(
        nodes=truss.nodes,
        bars=truss.bars,
        profiles=profiles,
        profile_numbers=numbers,
        marks=truss.marks.bars,
        supports=np.flatnonzero(truss.held),
        is_fixed=structure.supports == "fixed",
        material=f"{material.grade}, modified" if structure.is_altered else material.grade,
        category=material.category,
        data=partial(_data, analysis, np.array([x.name for x in profiles])[numbers]),
    )


def _data(analysis: Analysis, sections: NDArray[np.str_]) -> Columns:
    """Return each bar's data. A truss that is too large to analyse gets no utilisation."""
    table = analysis.truss.bar_table()
    names = "bar", "mark", "start", "end", "length", "cut_length", "start_hub", "end_hub"
    data = {name: table[name] for name in names if name in table} | {"section": sections}
    if analysis.bars <= MAX_BARS:
        used = analysis.frame.utilisation
        data["utilisation"] = np.where(np.isnan(used), "falls", used.round(4).astype(object))
    return data
