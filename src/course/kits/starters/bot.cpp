// Your bot. README.md lists all that a board can tell you.
#include "kalah.hpp"

// Returns the pit to play. Pit 1 is the furthest from your store.
int choose_move(const kalah::Board &board) {
    std::vector<int> moves = board.legal_moves();
    for (int move : moves) {
        kalah::Board after = board.play(move);
        if (after.my_turn) {
            kalah::note("an extra turn");
            return move;
        }
    }
    return moves[std::rand() % moves.size()];
}

int main(int argc, char **argv) { return kalah::run(argc, argv, choose_move); }
