"""Your bot. README.md lists all that a board can tell you."""

import random

import kalah


def choose_move(board: kalah.Board) -> int:
    """Returns the pit to play. Pit 1 is the furthest from your store."""
    moves = board.legal_moves()
    for move in moves:
        after = board.play(move)
        if after.my_turn:
            kalah.note("an extra turn")
            return move
    return random.choice(moves)


if __name__ == "__main__":
    kalah.run(choose_move)
