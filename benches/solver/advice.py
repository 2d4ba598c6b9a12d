#!/usr/bin/env python3
"""Prints the tables of docs/rule-advice.md, and for `weak` that of docs/measurements.md.

Usage: advice.py KALAH values|pie|weak
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path

BOARDS = [(4, 3), (4, 4), (5, 3), (5, 4), (6, 2), (6, 3), (6, 4)]
CAPTURES = ["needs-opposite", "always", "never"]
LEFTOVERS = ["owner", "finisher"]
WEAK_BOTS = ["random", "greedy", "minimax:2", "minimax:4"]
NODES = "40M"
RANDOM_GAMES = 2000


def run(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def value(kalah: str, pits: int, stones: int, flags: str) -> str:
    board = f"--pits {pits} --stones {stones} {flags}".split()
    budget = ["--time", "none", "--nodes", NODES]
    found = json.loads(run(kalah, "solve", "--value-only", "--json", *budget, *board))
    if found["exact"]:
        return f"{found['value']:+}" if found["value"] else "0"
    return f"{found['lower']:+} to {found['upper']:+}"


def values(kalah: str, settings: list[str]) -> None:
    print("| Board |", " | ".join(settings), "|")
    for pits, stones in BOARDS:
        cells = [value(kalah, pits, stones, flags) for flags in settings]
        print(f"| {pits} x {stones} |", " | ".join(cells), "|", flush=True)


def openings(moves: int) -> list[str]:
    """The positions of 6 x 4 after this many moves, the same under either rule for leftovers."""
    games: set[tuple[tuple[int, ...], int]] = {((4,) * 6 + (0,) + (4,) * 6 + (0,), 0)}
    for _ in range(moves):
        games = {
            sow(board, side, 7 * side + pit)
            for board, side in games
            for pit in range(6)
            if board[7 * side + pit]
        }
    return [written(board, side) for board, side in sorted(games)]


def sow(before: tuple[int, ...], side: int, place: int) -> tuple[tuple[int, ...], int]:
    board, store = list(before), 7 * side + 6
    stones, board[place] = board[place], 0
    for _ in range(stones):
        place = (place + (2 if (place + 1) % 14 == 19 - store else 1)) % 14
        board[place] += 1
    if store - 6 <= place < store and board[place] == 1 and board[12 - place]:
        board[store] += 1 + board[12 - place]
        board[place] = board[12 - place] = 0
    return tuple(board), side if place == store else 1 - side


def written(board: tuple[int, ...], side: int) -> str:
    parts = [board[:6], board[6:7], board[7:13], board[13:]]
    return "/".join([*(",".join(map(str, part)) for part in parts), "sn"[side]])


def south_share(kalah: str, bot: str, leftovers: str) -> str:
    """South's share of the points when a bot plays itself, with a 95% interval."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, book, positions = Path(scratch, "run"), Path(scratch, "book"), openings(4)
        book.write_text("\n".join(positions))
        start, games = ("start", RANDOM_GAMES) if bot == "random" else (book, 2 * len(positions))
        flags = f"--games {games} --leftovers {leftovers} --move-time 1m".split()
        bots = [f"a=house:{bot}", f"b=house:{bot}"]
        run(kalah, "match", *bots, *flags, "--openings", str(start), "--out", str(folder))
        records = [json.loads(line) for line in (folder / "games.jsonl").read_text().splitlines()]
    # A bot with no dice plays the same game from both seats, so each counts once.
    distinct = {(game["start"], str(game["moves"])): game["result"] for game in records}
    points = [{"south": 1, "draw": 0.5, "north": 0}[result] for result in distinct.values()]
    mean = sum(points) / len(points)
    variance = sum((point - mean) ** 2 for point in points) / (len(points) - 1)
    return f"{100 * mean:.1f}% ± {196 * (variance / len(points)) ** 0.5:.1f} of {len(points)}"


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[2] not in ("values", "pie", "weak"):
        sys.exit(__doc__)
    kalah, table = sys.argv[1:]
    if table == "values":
        values(kalah, [f"--capture {c} --leftovers {x}" for c in CAPTURES for x in LEFTOVERS])
    elif table == "pie":
        values(kalah, ["--pie after-turn", "--pie after-move", "--end-at-majority"])
    else:
        for bot in WEAK_BOTS:
            shares = [south_share(kalah, bot, leftovers) for leftovers in LEFTOVERS]
            print(f"| `house:{bot}` |", " | ".join(shares), "|", flush=True)


if __name__ == "__main__":
    main()
