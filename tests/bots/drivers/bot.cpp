// Walks the kit's board for `boards.rs`.
#include <unordered_set>

#include "kalah.hpp"

int checksum;
std::unordered_set<kalah::Board> seen;

void add(int number) { checksum = (checksum * 31 + number) % 1000003; }

int walk(const kalah::Board &board, int depth) {
    seen.insert(board);
    for (int at = 0; at < board.rules.pits; at++) add(board.my_pits[at]);
    for (int at = 0; at < board.rules.pits; at++) add(board.their_pits[at]);
    add(board.my_store);
    add(board.their_store);
    add(board.my_turn && !board.is_over());
    add(board.can_swap);
    add(board.is_over());
    if (depth == 0) return 1;
    int leaves = 0;
    for (int move : board.legal_moves()) leaves += walk(board.play(move), depth - 1);
    return leaves;
}

int choose_move(const kalah::Board &board) {
    using kalah::Board;
    if (board.time_ms == 0) return -1;
    checksum = 0;
    seen.clear();
    int leaves = walk(board, board.time_ms), move = board.legal_moves().back();
    std::ostringstream note;
    note << "\"é\\ " << leaves << ' ' << checksum << ' ' << seen.size() << ' '
         << (board == Board::start(board.rules)) << ' '
         << (board == Board::from_text(board.to_text(), board.rules)) << ' '
         << Board::from_text(board.play(move).to_text(), board.rules);
    kalah::note(note.str());
    std::cout << "a stray {";
    return move;
}

int main(int argc, char **argv) { return kalah::run(argc, argv, choose_move); }
