"""Reads the referee's lines and writes your answers. It knows no rules. Leave it as it is."""

from __future__ import annotations

import copy
import json
import random
import sys
from collections.abc import Callable, Iterable
from typing import Any

_BOARD = ("my_pits", "my_store", "their_pits", "their_store")


class Position:
    """The stones, as the side to move sees them, and the rules in force."""

    def __init__(self, start: dict[str, Any], message: dict[str, Any]) -> None:
        self.my_pits: list[int] = message["my_pits"]
        self.my_store: int = message["my_store"]
        self.their_pits: list[int] = message["their_pits"]
        self.their_store: int = message["their_store"]
        self.capture: str = start["capture"]
        self.leftovers: str = start["leftovers"]
        self.end_at_majority: bool = start["end_at_majority"]
        self.time_ms: int = message.get("time_ms", 0)

    def copy(self) -> Position:
        other = copy.copy(self)
        other.my_pits, other.their_pits = list(self.my_pits), list(self.their_pits)
        return other


def run(sow: Callable[[Position, int], bool], choose_move: Callable[[Position], int]) -> None:
    """Answers the referee, or saved input if an argument names such a file."""
    for line in filter(str.strip, _input()):
        message = json.loads(line)
        reply: dict[str, Any] = {"turn_id": message.get("turn_id")}
        if message["type"] == "start":
            start, reply = message, {"type": "ready"}
            random.seed(start["seed"])
        elif message["type"] == "sow":
            position = Position(start, message)
            reply.update(type="board", again=bool(sow(position, message["pit"])))
            reply.update({name: getattr(position, name) for name in _BOARD})
        elif message["type"] == "turn":
            reply.update(type="move", pit=choose_move(Position(start, message)))
        else:
            continue
        print(json.dumps(reply, default=int), flush=True)


def _input() -> Iterable[str]:
    for path in sys.argv[1:]:
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                if '"type":"start"' in file.read(32):
                    file.seek(0)
                    return file.readlines()
        except OSError:
            pass
    return sys.stdin
