#!/usr/bin/env python3
"""Times the solver and the review of two builds side by side, for docs/measurements.md.

Usage: compare.py OLD_KALAH NEW_KALAH [solve|review|jobs|scale ...]

Every command starts from an empty cache, unless its line says otherwise. It needs Linux.
"""

from __future__ import annotations

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BOTS = ["house:random", "house:greedy", *(f"house:minimax:{depth}" for depth in (2, 4, 8))]
# With these too, 100 games a pairing make 10,500.
MORE_BOTS = [
    "house:first",
    *(f"house:minimax:{depth}" for depth in (1, 3, 5, 6, 7, 9)),
    *(f"random-{number}=house:random" for number in range(3)),
]
ROUNDS = 5


@dataclass
class Cost:
    wall: float
    cpu: float
    mebibytes: int

    def __str__(self) -> str:
        return f"{self.cpu:.2f} s of CPU, {self.wall:.2f} s in all, {self.mebibytes} MiB"


def measure(*command: str, cold: bool = True) -> Cost:
    if cold:
        shutil.rmtree("cache", ignore_errors=True)
    began = time.monotonic()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10)


def review_copy(kalah: str, run: str, copy: str, flags: str, cold: bool = True) -> Cost:
    shutil.copytree(run, copy)
    cost = measure(kalah, "review", copy, *flags.split(), cold=cold)
    print(f"{copy}, {flags}: {cost}", flush=True)
    return cost


def exact_values(run: str) -> dict[tuple[str, int], int]:
    games = map(json.loads, Path(run, "review.jsonl").read_text().splitlines()[1:])
    return {
        (game["id"], turn): value
        for game in games
        for turn, value in enumerate(game["values"], 1)
        if turn >= game["exact_from_turn"]
    }


def solve(old: str, new: str) -> None:
    for rules in ("standard", "empty-capture"):
        command = ("solve", "--value-only", "--rules", rules)
        rounds = [(measure(old, *command), measure(new, *command)) for _ in range(ROUNDS)]
        before, after = sorted(rounds, key=lambda pair: pair[1].cpu / pair[0].cpu)[ROUNDS // 2]
        print(f"{rules}, the median round: old {before}; new {after}")
        wall = statistics.median(after.wall / before.wall for before, after in rounds)
        print(f"  new / old: {after.cpu / before.cpu:.2f} in CPU, {wall:.2f} in all", flush=True)


def review(old: str, new: str) -> None:
    measure(old, "tournament", *BOTS, "--games", "100", "--out", "run")
    before = review_copy(old, "run", "old", "--jobs 2")
    large = review_copy(new, "run", "large", "--jobs 2 --memory 4GiB")
    review_copy(new, "run", "one", "--jobs 1")
    two = review_copy(new, "run", "two", "--jobs 2")
    review_copy(new, "run", "warm", "--jobs 2", cold=False)
    print(f"  new / old: {two.cpu / before.cpu:.3f}, or {large.cpu / before.cpu:.3f} with 4 GiB")
    files = {Path(run, "review.jsonl").read_bytes() for run in ("large", "one", "two", "warm")}
    known, found = exact_values("old"), exact_values("two")
    wrong = sum(found.get(move) != value for move, value in known.items())
    print(f"  {wrong} of the old build's {len(known)} exact values differ, of {len(found)} in all")
    if wrong or len(files) > 1:
        sys.exit("the reviews differ")


def jobs(_old: str, new: str) -> None:
    measure(new, "tournament", *BOTS, "--games", "100", "--out", "run")
    command = (new, "review", "run", "--anew", "--jobs")
    gains = sorted(measure(*command, "1").wall / measure(*command, "2").wall for _ in range(ROUNDS))
    print("two jobs are this many times as fast as one:", *(f"{gain:.2f}" for gain in gains))


def scale(_old: str, new: str) -> None:
    measure(new, "tournament", *BOTS, "--games", "100", "--out", "base")
    openings = json.loads(Path("base/run.json").read_text())["openings"]
    Path("openings.txt").write_text("\n".join(openings))
    same = ("tournament", "--openings", "openings.txt", *BOTS)
    measure(new, *same, "--games", "1000", "--out", "more-games")
    measure(new, *same, *MORE_BOTS, "--games", "100", "--out", "more-bots")
    for memory in ("2GiB", "4GiB"):
        base, *larger = (
            review_copy(new, run, f"{run}-{memory}", f"--memory {memory}")
            for run in ("base", "more-games", "more-bots")
        )
        print("  larger / base:", *(f"{cost.cpu / base.cpu:.2f}" for cost in larger), flush=True)


def main() -> None:
    parts = {"solve": solve, "review": review, "jobs": jobs, "scale": scale}
    if len(sys.argv) < 3 or not parts.keys() >= set(sys.argv[3:]):
        sys.exit(__doc__)
    old, new = (str(Path(path).resolve()) for path in sys.argv[1:3])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["KALAH_CACHE"] = str(Path(folder, "cache"))
        for name in sys.argv[3:] or parts:
            parts[name](old, new)


if __name__ == "__main__":
    main()
