"""Cuttings: children that are planted on the board, and do not sprout from a seed."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxelife.engines.sproutlife.genomes import Founder
from voxelife.engines.sproutlife.kernels import tables as k
from voxelife.engines.sproutlife.kernels.plain import orient
from voxelife.engines.sproutlife.options import SproutLifeOptions
from voxelife.engines.sproutlife.state import State
from voxelife.engines.sproutlife.world import World

EARLY_TICKS = 32  # of growth, which are simulated to choose a cutting's orientation


class Parent(NamedTuple):
    """What a cutting inherits. The organism itself may have died since."""

    organism: k.Record  # a SAVED_ORGANISM
    genes: k.Records


class Cutting(NamedTuple):
    parent: Parent
    origin: tuple[int, int]  # x, y
    orientation: int
    cells: NDArray[np.int64]  # (n, 2) as x, y, all on empty sites


def with_cuttings(state: State, cuttings: Sequence[Cutting]) -> State:
    """Return `state` with a newborn organism for each cutting."""
    clock, children = state.clock.copy(), np.zeros(len(cuttings), k.SAVED_ORGANISM)
    for child, ((parent, genes), (x, y), orientation, cells) in zip(
        children, cuttings, strict=True
    ):
        clock["last_id"] += 1
        values = {"id": clock["last_id"][0], "born": state.tick, "x": x, "y": y}
        values |= {"orientation": orientation, "cells": len(cells), "genes": len(genes)}
        values |= {name: parent[name] for name in ("lifespan", "colony")}
        values |= {f"parent_{name}": parent[name] for name in ("id", "points", "score", "children")}
        for name, value in (values | {"grandparent_id": parent["parent_id"]}).items():
            child[name] = value
    return state._replace(
        clock=clock,
        organisms=np.concatenate([state.organisms, children]),
        cells=np.concatenate([state.cells, *(one.cells for one in cuttings)]),
        genes=np.concatenate([state.genes, *(one.parent.genes for one in cuttings)]),
        tile_counts=np.pad(state.tile_counts, (0, len(cuttings))),
    )


@cache
def early_cells(seed_type: str) -> NDArray[np.int64]:
    """Return the cells of a lone organism while it is young: `[orientation, cell]` as age, y, x."""
    founder = Founder(origin=(0, 0), lifespan=EARLY_TICKS)
    engine = SproutLifeOptions(seed_type=seed_type, founders=(founder,), max_children=0)
    world, cells = World.from_engine(engine, 0), []
    for age in range(EARLY_TICKS):
        cells += [(age, x, y) for x, y in world.state.cells.tolist()]
        world.run(1)
    return np.array(
        [[(age, *orient(turn, x, y)[::-1]) for age, x, y in cells] for turn in range(8)]
    )
