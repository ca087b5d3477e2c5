"""Build random recipes. Each must end in a valid solid or a clear refusal.

uv run tests/run_soak.py 1000 --first 5000     # recipes 5000 to 5999
uv run tests/run_soak.py --replay 5123 DIR     # one recipe, with its files kept in DIR
"""

import argparse
import faulthandler
import re
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import tomli_w

from soak.trial import trial

SLOW = 8  # seconds of CPU
STUCK = 600  # seconds; the soak then ends, and shows where it stood


def soak(numbers):
    """Print each failure as it comes, and then the refusals by kind. It gives the failures."""
    ends, refusals, seconds = defaultdict(int), defaultdict(list), 0
    for number in numbers:
        print(number, end="\r", file=sys.stderr)
        faulthandler.dump_traceback_later(STUCK, exit=True)
        with TemporaryDirectory() as folder:
            outcome = trial(number, Path(folder))
        ends[outcome.end] += 1
        seconds += outcome.seconds
        if outcome.end == "failed" or outcome.seconds > SLOW:
            print(_line(outcome), flush=True)
        if outcome.end != "failed" and outcome.message:
            refusals[outcome.end, re.sub(r"\d[\d.,e+-]*", "", outcome.message)[:45]].append(outcome)
    faulthandler.cancel_dump_traceback_later()
    for (end, _), alike in sorted(refusals.items(), key=lambda pair: -len(pair[1])):
        what = "designs" if end == "refused" else "other formats"
        print(f"{len(alike)} {what} refused, as in", *(outcome.number for outcome in alike[:6]))
        print(f"    {alike[0].message}")
    counts = ", ".join(f"{ends[end]:,} {end}" for end in ("built", "refused", "failed"))
    print(f"{len(numbers):,} recipes in {seconds:,.0f} s of CPU: {counts}")
    return ends["failed"]


def replay(number, folder):
    folder.mkdir(parents=True, exist_ok=True)
    outcome = trial(number, folder.resolve())
    (folder / "drawn.toml").write_text(tomli_w.dumps(outcome.keys), "utf-8")
    print(_line(outcome), f"Its recipe is {folder / 'drawn.toml'}", sep="\n")
    return outcome.end == "failed"


def _line(outcome):
    kinds = (outcome.keys[part]["kind"] for part in ("engine", "form", "placement"))
    about = f"{outcome.number} ({', '.join(kinds)}) {outcome.end} in {outcome.seconds:.1f} s"
    return f"{about}: {outcome.message}" if outcome.message else about


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("count", type=int, nargs="?", default=1000)
    parser.add_argument("--first", type=int, default=0, help="the number of the first recipe")
    parser.add_argument("--replay", nargs=2, metavar=("NUMBER", "DIR"))
    given = parser.parse_args()
    if given.replay:
        sys.exit(replay(int(given.replay[0]), Path(given.replay[1])))
    sys.exit(soak(range(given.first, given.first + given.count)) > 0)
