"""How fast the Python kit's board searches, beside release 1's.

Run it as `python3 benches/kits/python_board.py`.

Both boards run the same searches in turn, in one process. Times are CPU times, and each is the
least of several rounds.
"""

from __future__ import annotations

import json
import math
import platform
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
ROUNDS = 7
RULES = {"pits": 6, "stones": 4, "capture": "needs-opposite", "leftovers": "owner", "pie": "off"}
# The start, the middle of a game, and its end.
POSITIONS = [
    ([4, 4, 4, 4, 4, 4], 0, [4, 4, 4, 4, 4, 4], 0),
    ([1, 7, 0, 3, 8, 2], 6, [6, 0, 2, 7, 1, 0], 5),
    ([2, 0, 3, 1, 0, 4], 15, [1, 3, 0, 2, 1, 2], 14),
]


def boards(source: str) -> list[Any]:
    """The positions, as the kit with this source hands them to a bot."""
    kit: dict[str, Any] = {"__name__": __name__}
    exec(source, kit)
    kit["_send"] = lambda reply: None
    messages = [{"type": "start", "seed": 1, "end_at_majority": False, **RULES}]
    for position in POSITIONS:
        turn = dict(zip(["my_pits", "my_store", "their_pits", "their_store"], position))
        rest = {"side": "south", "their_moves": [], "can_swap": False, "time_ms": 1000}
        messages.append({"type": "turn", "turn_id": 1, **turn, **rest})
    given: list[Any] = []
    kit["_answer"](map(json.dumps, messages), given.append)
    return given


def count(board: Any, depth: int) -> int:
    positions = 1
    if depth > 0:
        for move in board.legal_moves():
            positions += count(board.play(move), depth - 1)
    return positions


def minimax(board: Any, depth: int) -> int:
    if depth == 0 or board.is_over():
        return int(board.lead())
    values = [minimax(board.play(move), depth - 1) for move in board.legal_moves()]
    return max(values) if board.my_turn else min(values)


def measure(search: Callable[[Any, int], int], kits: dict[str, list[Any]]) -> None:
    positions = sum(count(board, 6) for board in kits["now"])
    least = dict.fromkeys(kits, math.inf)
    answers = set()
    for _ in range(ROUNDS):
        for name, starts in kits.items():
            began = time.process_time()
            answers.add(tuple(search(board, 6) for board in starts))
            least[name] = min(least[name], time.process_time() - began)
    assert len(answers) == 1, f"the boards disagree: {answers}"
    rates = ", ".join(f"{name} {positions / seconds:,.0f}" for name, seconds in least.items())
    ratio = least["release 1"] / least["now"]
    print(f"{search.__name__}: {ratio:.1f} times as fast (positions a second: {rates})")


if __name__ == "__main__":
    released = zipfile.ZipFile(ROOT / "src/course/kits/release-1.zip")
    kits = {
        "release 1": boards(released.read("python/library/kalah.py").decode()),
        "now": boards((ROOT / "agents/python/kalah.py").read_text()),
    }
    print(f"Python {platform.python_version()}")
    measure(count, kits)
    measure(minimax, kits)
