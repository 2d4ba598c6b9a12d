/* The board, and the talk with the referee. There is no need to change this file. */
#ifndef KALAH_H
#define KALAH_H

#include <stdbool.h>

/* The move that changes seats. It exists only under a pie rule. */
#define SWAP (-1)
#define MAX_PITS 16
#define MAX_MOVES (MAX_PITS + 1)
#define MAX_BOARD_TEXT 256

/* The rules in force. */
typedef struct {
    int pits;
    int stones;
    enum { CAPTURE_NEEDS_OPPOSITE, CAPTURE_ALWAYS, CAPTURE_NEVER } capture;
    enum { LEFTOVERS_OWNER, LEFTOVERS_FINISHER } leftovers;
    enum { PIE_OFF, PIE_AFTER_TURN, PIE_AFTER_MOVE } pie;
    bool end_at_majority;
} Rules;

/* A position. "My" always means your bot, whoever is to move.
   Pits are numbered from 1, so the stones in pit 1 are my_pits[0].
   Assigning a board copies all of it, so a change to one board never reaches another. */
typedef struct {
    const Rules *rules;
    short my_pits[MAX_PITS];
    short their_pits[MAX_PITS];
    int my_store;
    int their_store;
    int time_ms; /* the most milliseconds that this move may take */
    bool my_turn;
    bool can_swap;
    bool before_swap;
    bool is_south;
} Board;

/* The board on which a game begins, with you to move. For the standard rules, pass NULL. */
Board board_start(const Rules *rules);

/* The board for a text such as "4,4,4/0/4,4,4/0/s". You are the side that is to move.
   For the standard rules, on a board of any size, pass NULL. */
Board board_from_text(const char *text, const Rules *rules);

/* Writes and returns the text that `kalah solve` takes: South's pits and store, North's, and the
   mover. */
char *board_to_text(const Board *board, char text[MAX_BOARD_TEXT]);

/* Whether two boards are the same position, whatever their time_ms. */
bool board_equals(const Board *a, const Board *b);

/* A number for a hash table, which equal boards share. */
unsigned long long board_hash(const Board *board);

/* Lists the pits that the side to move may play, and then SWAP if it is on offer.
   Returns how many there are. */
int legal_moves(const Board *board, int moves[MAX_MOVES]);

/* The board after a move by the side to move. The given board stays as it is. */
Board play(const Board *board, int move);

/* Whether the game has ended. The stores are then the final score. */
bool is_over(const Board *board);

/* How many more stones my store holds than theirs. */
int lead(const Board *board);

/* Adds a short remark, written as for printf, to the move that you are about to return. */
void note(const char *format, ...);

/* Plays a game with the referee, or from saved input if an argument names such a file.
   It seeds rand(), so that a game goes the same way whenever it is played again. */
int kalah_run(int argc, char **argv, int (*choose_move)(const Board *board));

#endif
