"""The board, and the talk with the referee. There is no need to change this file."""

from __future__ import annotations

import copy
import json
import os
import random
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

SWAP = -1
"""The move that changes seats. It exists only under a pie rule."""

# Where a game stands with the pie rule.
_NO_SWAP, _SWAP_AFTER_THIS_TURN, _SWAP_NOW = range(3)

_note = ""


class Rules(NamedTuple):
    """The rules in force. Rules() is the standard game, and Rules(stones=6) has more stones."""

    pits: int = 6
    stones: int = 4
    capture: str = "needs-opposite"
    leftovers: str = "owner"
    pie: str = "off"
    end_at_majority: bool = False


STANDARD = Rules()


class Board:
    """A position, which never changes. "My" always means your bot, whoever is to move.

    Boards can be compared with ==, and used in a set or as the keys of a dict.
    """

    __slots__ = "_rules _pits _ring _my_turn _is_south _is_over _swap _time_ms".split()

    def __init__(self, rules: Rules, turn: dict[str, Any]) -> None:
        """The board of a turn message. To make one yourself, use start or from_text."""
        self._rules, self._pits = rules, rules.pits
        # Every pit and store, in the order of sowing.
        self._ring: list[int] = [*turn["my_pits"], turn["my_store"]]
        self._ring += [*turn["their_pits"], turn["their_store"]]
        self._my_turn = True
        self._is_south: bool = turn["side"] == "south"
        self._swap = _SWAP_NOW if turn.get("can_swap") else _NO_SWAP
        self._time_ms: int = turn.get("time_ms", 1000)
        is_start = self._is_south and self._ring == ([rules.stones] * rules.pits + [0]) * 2
        if is_start and rules.pie != "off":
            self._swap = _SWAP_AFTER_THIS_TURN
        self._is_over = _finish(self._ring, rules)

    @staticmethod
    def start(rules: Rules = STANDARD) -> Board:
        """The board on which a game begins, with you to move."""
        row = ",".join([str(rules.stones)] * rules.pits)
        return Board.from_text(f"{row}/0/{row}/0/s", rules)

    @staticmethod
    def from_text(text: str, rules: Rules = STANDARD) -> Board:
        """The board for a text such as "4,4,4/0/4,4,4/0/s". You are the side that is to move."""
        half = r"(\d+(?:,\d+)*)/(\d+)/"
        found = re.fullmatch(half + half + "([sn])", "".join(text.split()))
        if not found or found[1].count(",") != found[3].count(","):
            raise ValueError(f"{text!r} is not a position such as 4,4,4/0/4,4,4/0/s")
        turn: dict[str, Any] = {"side": "south" if found[5] == "s" else "north"}
        for group, owner in zip((1, 3), ("my", "their") if found[5] == "s" else ("their", "my")):
            turn[f"{owner}_pits"] = [int(stones) for stones in found[group].split(",")]
            turn[f"{owner}_store"] = int(found[group + 1])
        return Board(rules._replace(pits=len(turn["my_pits"])), turn)

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def my_pits(self) -> list[int]:
        """A copy of my row. Pits are numbered from 1, so the stones in pit 1 are my_pits[0]."""
        return self._ring[: self._pits]

    @property
    def my_store(self) -> int:
        return self._ring[self._pits]

    @property
    def their_pits(self) -> list[int]:
        """A copy of the opponent's row, which starts with the opponent's pit 1."""
        return self._ring[self._pits + 1 : -1]

    @property
    def their_store(self) -> int:
        return self._ring[-1]

    @property
    def my_turn(self) -> bool:
        return self._my_turn

    @property
    def can_swap(self) -> bool:
        return self._swap == _SWAP_NOW

    @property
    def time_ms(self) -> int:
        """The most milliseconds that this move may take."""
        return self._time_ms

    def is_over(self) -> bool:
        """Whether the game has ended. The stores are then the final score."""
        return self._is_over

    def lead(self) -> int:
        """How many more stones my store holds than theirs."""
        return self._ring[self._pits] - self._ring[-1]

    def legal_moves(self) -> list[int]:
        """The pits that the side to move may play, and then SWAP if it is on offer."""
        if self._is_over:
            return []
        pits = self._pits
        moves, pit = [], 0
        for stones in self._ring[:pits] if self._my_turn else self._ring[pits + 1 : -1]:
            pit += 1
            if stones:
                moves.append(pit)
        if self._swap == _SWAP_NOW:
            moves.append(SWAP)
        return moves

    def play(self, move: int) -> Board:
        """The board after a move by the side to move. This board stays as it is."""
        # A search spends most of its time here, so the usual move calls no other function.
        rules, pits, ring = self._rules, self._pits, self._ring.copy()
        last = 2 * pits + 1
        if self._my_turn:
            at, store, skipped = move - 1, pits, last
        else:
            at, store, skipped = pits + move, last, pits
        if self._is_over or not 0 < move <= pits or not ring[at]:
            return self._swap_seats(move)

        stones, ring[at] = ring[at], 0
        while stones:
            at = at + 1 if at < last else 0
            if at != skipped:
                ring[at] += 1
                stones -= 1

        # Only a capture, or a move from the last pit, can empty a row.
        may_end = move == pits or rules.end_at_majority
        if ring[at] == 1 and store - pits <= at < store and rules.capture != "never":
            facing = 2 * pits - at
            if ring[facing] or rules.capture == "always":
                ring[store] += 1 + ring[facing]
                ring[at] = ring[facing] = 0
                may_end = True

        after = object.__new__(Board)
        after._rules = rules
        after._pits = pits
        after._ring = ring
        after._my_turn = self._my_turn if at == store else not self._my_turn
        after._is_south = self._is_south
        after._is_over = may_end and _finish(ring, rules)
        after._swap = _NO_SWAP
        after._time_ms = self._time_ms
        if self._swap == _SWAP_AFTER_THIS_TURN:
            after._my_turn &= rules.pie != "after-move"
            if not after._is_over:
                after._swap = _SWAP_AFTER_THIS_TURN if after._my_turn else _SWAP_NOW
        return after

    def _swap_seats(self, move: int) -> Board:
        """Plays a move that sows no pit, which is legal only if it is a swap that is on offer."""
        if move != SWAP or not self.can_swap:
            raise ValueError(f"{move} is not among the legal moves {self.legal_moves()} of {self}")
        after = copy.copy(self)
        after._ring = [*self.their_pits, self.their_store, *self.my_pits, self.my_store]
        after._my_turn, after._is_south = not self._my_turn, not self._is_south
        after._swap = _NO_SWAP
        return after

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[int, ...]:
        return (*self._ring, self._my_turn, self._is_south, self._swap)

    def __repr__(self) -> str:
        """The text that `kalah solve` takes: South's pits and store, North's, and the mover."""
        mine = f"{','.join(map(str, self.my_pits))}/{self.my_store}"
        theirs = f"{','.join(map(str, self.their_pits))}/{self.their_store}"
        south, north = (mine, theirs) if self._is_south else (theirs, mine)
        return f"{south}/{north}/{'s' if self._my_turn == self._is_south else 'n'}"


def _finish(ring: list[int], rules: Rules) -> bool:
    """Says whether the game is over, and banks the leftovers if a row is empty."""
    pits = rules.pits
    mine, theirs = sum(ring[:pits]), sum(ring[pits + 1 : -1])
    if mine and theirs:
        return rules.end_at_majority and abs(ring[pits] - ring[-1]) > mine + theirs
    if rules.leftovers == "finisher":
        mine, theirs = theirs, mine
    ring[:] = [0] * pits + [ring[pits] + mine] + [0] * pits + [ring[-1] + theirs]
    return True


def note(text: object) -> None:
    """Adds a short remark to the move that you are about to return. Replays show it."""
    global _note
    _note = str(text)


def run(choose_move: Callable[[Board], int]) -> None:
    """Plays a game with the referee, or from saved input if an argument names such a file."""
    for argument in filter(_is_saved_input, sys.argv[1:]):
        with open(argument, encoding="utf-8-sig") as file:
            return _answer(file, choose_move)
    if "KALAH_SCRATCH" not in os.environ:
        print("No argument names a saved input file, so the bot reads stdin.", file=sys.stderr)
        print("To see it play, run `kalah play .` in its folder.", file=sys.stderr)
    _answer(sys.stdin, choose_move)


def _is_saved_input(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return b'"type":"start"' in file.read(32)
    except OSError:
        return False


def _answer(lines: Iterable[str], choose_move: Callable[[Board], int]) -> None:
    before_swap = False
    for message in map(json.loads, filter(str.strip, lines)):
        if message["type"] == "start":
            rules = Rules(*(message[name] for name in Rules._fields))
            random.seed(message["seed"])
            _send({"type": "ready"})
        elif message["type"] == "turn":
            board = Board(rules, message)
            # Under a pie rule, the swap is offered after South's first turn from the start.
            if message["turn_id"] == 1:
                before_swap = board._swap == _SWAP_AFTER_THIS_TURN
            before_swap &= board._is_south and not message["their_moves"]
            if before_swap:
                board._swap = _SWAP_AFTER_THIS_TURN

            note("")
            move = choose_move(board)
            reply = {"type": "swap", "turn_id": message["turn_id"]}
            if not (board.can_swap and move == SWAP):
                reply.update(type="move", pit=move)
            _send({**reply, "note": _note} if _note else reply)


def _send(reply: dict[str, Any]) -> None:
    # `default` turns numpy's integers into plain ones.
    print(json.dumps(reply, default=int), flush=True)
