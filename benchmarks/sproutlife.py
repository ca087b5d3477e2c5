"""SproutLife's speed and memory, beside the baseline script: `uv run benchmarks/sproutlife.py`."""

import os
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory

from measure import Cost, baseline, measure, voxelife

TICKS = 25_000
RANDOM_SEEDS = range(5)


def evolve(ticks: int, random_seed: int = 0) -> tuple[Cost, Cost]:
    """The cost of the baseline and of a whole `evolve`, in a new folder so that nothing resumes."""
    run = voxelife("evolve", "--ticks", ticks, "--set", f"random_seed={random_seed}")
    with TemporaryDirectory() as folder:
        peer, ours = measure([baseline(128, 128, "x.stl"), run], Path(folder), repeats=1)
    return peer, ours


def report(name: str, ticks: int, costs: list[tuple[Cost, Cost]]) -> None:
    rates = [ticks * peer.cpu / ours.cpu for peer, ours in costs]
    spread = f" ({min(rates):,.0f} to {max(rates):,.0f})" if len(rates) > 1 else ""
    peer, ours = costs[rates.index(median_low(rates))]
    print(f"| {name} | {ours} | {peer} | {median_low(rates):,.0f}{spread} |")


def main() -> None:
    print("| `voxelife evolve` | Cost | Baseline | Ticks in the baseline's CPU time |")
    print("|---|---|---|---|")
    with TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache
        report(f"{TICKS:,} ticks, compiling first", TICKS, [evolve(TICKS)])
        report(f"{TICKS:,} ticks", TICKS, [evolve(TICKS, seed) for seed in RANDOM_SEEDS])
        report(f"{20 * TICKS:,} ticks", 20 * TICKS, [evolve(20 * TICKS)])


if __name__ == "__main__":
    main()
