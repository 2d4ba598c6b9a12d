/* Walks the kit's board for `boards.rs`. */
#include <stdio.h>

#include "kalah.h"

#define SLOTS 16384

static int checksum, turn, distinct;
/* A slot is in use if it was filled on this turn. */
static Board seen[SLOTS];
static int filled_on[SLOTS];

static void remember(const Board *board) {
    int slot = (int)(board_hash(board) % SLOTS);
    for (; filled_on[slot] == turn; slot = (slot + 1) % SLOTS) {
        if (board_equals(&seen[slot], board)) return;
    }
    seen[slot] = *board;
    filled_on[slot] = turn;
    distinct++;
}

static void add(int number) { checksum = (checksum * 31 + number) % 1000003; }

static int walk(const Board *board, int depth) {
    remember(board);
    for (int at = 0; at < board->rules->pits; at++) add(board->my_pits[at]);
    for (int at = 0; at < board->rules->pits; at++) add(board->their_pits[at]);
    add(board->my_store);
    add(board->their_store);
    add(board->my_turn && !is_over(board));
    add(board->can_swap);
    add(is_over(board));
    if (depth == 0) return 1;
    int moves[MAX_MOVES], count = legal_moves(board, moves), leaves = 0;
    for (int at = 0; at < count; at++) {
        Board after = play(board, moves[at]);
        leaves += walk(&after, depth - 1);
    }
    return leaves;
}

static int choose_move(const Board *board) {
    if (board->time_ms == 0) return -1;
    checksum = distinct = 0;
    turn++;
    int leaves = walk(board, board->time_ms), moves[MAX_MOVES];
    int move = moves[legal_moves(board, moves) - 1];
    char text[MAX_BOARD_TEXT];
    Board start = board_start(board->rules), played = play(board, move);
    Board same = board_from_text(board_to_text(board, text), board->rules);
    Board after = board_from_text(board_to_text(&played, text), board->rules);
    note("\"é\\ %d %d %d %d %d %s", leaves, checksum, distinct, board_equals(board, &start),
         board_equals(board, &same), board_to_text(&after, text));
    printf("a stray {");
    return move;
}

int main(int argc, char **argv) { return kalah_run(argc, argv, choose_move); }
