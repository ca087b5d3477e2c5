"""Search against its peers: `uv run benchmarks/search.py [sampling | exhaustive]`."""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from measure import baseline, measure, voxelife

import voxelife as vl
from voxelife.explore.batch.workers import local_workers
from voxelife.explore.search.objectives import meets_limits
from voxelife.explore.search.run import SearchTask, screen_all
from voxelife.explore.search.screening import Screener
from voxelife.explore.search.space import SearchSpace
from voxelife.explore.search.trials import Trials

EVERY_RULE = Path(__file__).resolve().parents[1] / "examples" / "searches" / "every-rule.toml"
TOWER = vl.Recipe(seed={"soup": {"size": 16}}, engine={"size": 24, "layers": 32})
TABLE = vl.Search(
    vary={
        "engine.rule": "life-like",
        "random_seed": "0..999999",
        "seed.soup.symmetry": "none,mirror,quarter-turn,eightfold",
    },
    limits={"pieces": 1, "alive": True, "porosity": "0.65..0.85", "variety": "0.25.."},
    goals={"continuity": "max"},
    budget=1000,
    keep=20,
)
SEEDS = range(5)


def outcome(met: Trials, space: SearchSpace, brief: SearchTask) -> tuple[float, ...]:
    """Candidates that pass; the best goal; and the finalists' mean goal and distance apart."""
    kept = met[brief.best(met, space, TABLE.keep)]
    gaps = np.linalg.norm(kept.appearance - kept.appearance[:, None], axis=2)
    np.fill_diagonal(gaps, np.inf)
    goal = kept.numbers("continuity")
    return len(met), goal.max(), goal.mean(), gaps.min(axis=1).mean()


def sampling() -> None:
    """Both get the same budget, and their finalists are picked in the same way."""
    brief, bred, drawn = SearchTask.of(TABLE), [], []
    with local_workers(None) as workers:
        for seed in SEEDS:
            screener = Screener(
                space := SearchSpace.of(TOWER.replace(random_seed=seed), TABLE.vary), workers
            )
            bred.append(outcome(screen_all(screener, brief).met, space, brief))
            picks = space.sample(np.random.default_rng(seed), TABLE.budget)
            sample = screener.trials(picks, brief.names, lambda steps: None)
            drawn.append(outcome(sample[meets_limits(brief.limits, sample)], space, brief))
    print("| | Search | Random | Ratio | Runs won |\n|---|---|---|---|---|")
    labels = (
        "Met the limits",
        "Best goal",
        "Finalists' mean goal",
        "Distance to the nearest finalist",
    )
    for label, ours, theirs in zip(labels, np.transpose(bred), np.transpose(drawn), strict=True):
        a, b, won = median(ours), median(theirs), (ours > theirs).sum()
        print(f"| {label} | {a:.3g} | {b:.3g} | {a / b:.2f} | {won} of {len(SEEDS)} |")


def exhaustive() -> None:
    """The whole command, with its finalists. A soup with no symmetry leaves the most pieces."""
    with TemporaryDirectory() as folder:
        search = voxelife("search", EVERY_RULE, "--set", "seed.soup.symmetry=none", "-o", "out")
        ours, peer = measure([search, baseline(128, 128, "x.stl")], Path(folder), repeats=1)
    print(f"Every rule: {ours}. Baseline: {peer}. CPU ratio: {ours.cpu / peer.cpu:.1f}")


if __name__ == "__main__":
    parts = {"sampling": sampling, "exhaustive": exhaustive}
    if set(sys.argv[1:]) - set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:] or parts:
        parts[name]()
