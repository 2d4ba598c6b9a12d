/* Your bot. README.md lists all that a board can tell you. */
#include <stdio.h>
#include <stdlib.h>

#include "kalah.h"

/* Returns the pit to play. Pit 1 is the furthest from your store. */
static int choose_move(const Board *board) {
    int moves[MAX_MOVES];
    int count = legal_moves(board, moves);
    for (int at = 0; at < count; at++) {
        Board after = play(board, moves[at]);
        if (after.my_turn) {
            note("an extra turn");
            return moves[at];
        }
    }
    return moves[rand() % count];
}

int main(int argc, char **argv) { return kalah_run(argc, argv, choose_move); }
