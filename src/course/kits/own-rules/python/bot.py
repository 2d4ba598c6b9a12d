"""Your own rules, and your bot. README.md explains the rules."""

import kalah_io


def sow(position: kalah_io.Position, pit: int) -> bool:
    """Plays one of my pits by changing the position. Returns whether I move again."""
    stones = position.my_pits[pit - 1]
    position.my_pits[pit - 1] = 0
    print(f"{stones} stones are waiting to be sown")
    return False


def choose_move(position: kalah_io.Position) -> int:
    """Returns the pit to play in a game. To try a move first, sow it on position.copy()."""
    pit = 1
    while position.my_pits[pit - 1] == 0:
        pit += 1
    return pit


if __name__ == "__main__":
    kalah_io.run(sow, choose_move)
