"""Build random recipes. Each must end in a valid solid or a clear refusal.

uv run tests/run_soak.py 1000 --first 5000     # recipes 5000 to 5999; --jobs 2 uses two cores
uv run tests/run_soak.py --replay 5123 DIR     # one recipe, with its files kept in DIR
"""

import argparse
import faulthandler
import json
import os
import re
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import tomli_w

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does; idle threads cost CPU
sys.path.append(str(Path(__file__).parent / "support"))

from soak.features import features_of
from soak.trial import trial

SLOW = 8  # seconds of CPU
STUCK = 600  # seconds; the soak then ends, and shows where it stood


def soak(numbers, jobs):
    """Print each failure as it comes, and then the refusals and features. It gives the failures."""
    ends, drawn, built, refusals, seconds = Counter(), Counter(), Counter(), defaultdict(list), 0
    with ProcessPoolExecutor(jobs) as pool:
        for outcome in pool.map(_in_a_folder, numbers):
            print(outcome.number, end="\r", file=sys.stderr)
            ends[outcome.end] += 1
            drawn.update(features := features_of(outcome.keys))
            built.update(features if outcome.end == "built" else ())
            seconds += outcome.seconds
            if outcome.end == "failed" or outcome.seconds > SLOW:
                print(_line(outcome), flush=True)
            if outcome.end != "failed" and outcome.message:
                kind = re.sub(r"\d[\d.,e+-]*", "", outcome.message)[:45]
                refusals[outcome.end, kind].append(outcome)
    for (end, _), alike in sorted(refusals.items(), key=lambda pair: -len(pair[1])):
        what = "designs" if end == "refused" else "other formats"
        print(f"{len(alike)} {what} refused, as in", *(outcome.number for outcome in alike[:6]))
        print(f"    {alike[0].message}")
    print("Built, of those drawn:")
    for name in sorted(drawn, key=lambda name: name.split()[::-1]):
        print(f"{built[name]:6,} of {drawn[name]:<5,} {name}")
    counts = ", ".join(f"{ends[end]:,} {end}" for end in ("built", "refused", "failed"))
    print(f"{len(numbers):,} recipes in {seconds:,.0f} s of CPU: {counts}")
    return ends["failed"]


def _in_a_folder(number):
    """Try a recipe. If it gets stuck or crashes, the name of the folder that is left says which."""
    faulthandler.enable()
    faulthandler.dump_traceback_later(STUCK, exit=True)
    with TemporaryDirectory(prefix=f"soak-{number}-") as folder:
        outcome = trial(number, Path(folder))
    faulthandler.cancel_dump_traceback_later()
    return outcome


def replay(number, folder):
    folder.mkdir(parents=True, exist_ok=True)
    outcome = trial(number, folder.resolve())
    keys = json.loads(json.dumps(outcome.keys, default=repr))  # a function can only be described
    (folder / "drawn.toml").write_text(tomli_w.dumps(keys), "utf-8")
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
    parser.add_argument("--jobs", type=int, default=1, help="how many to try at once")
    parser.add_argument("--replay", nargs=2, metavar=("NUMBER", "DIR"))
    given = parser.parse_args()
    if given.replay:
        sys.exit(replay(int(given.replay[0]), Path(given.replay[1])))
    sys.exit(soak(range(given.first, given.first + given.count), given.jobs) > 0)
