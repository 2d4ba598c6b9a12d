/* Your own rules, and your bot. README.md explains the rules. */
#include "kalah_io.h"

/* Plays one of my pits by changing the position. Returns whether I move again. */
static bool sow(Position *position, int pit) {
    int stones = position->my_pits[pit - 1];
    position->my_pits[pit - 1] = 0;
    printf("%d stones are waiting to be sown\n", stones);
    return false;
}

/* Returns the pit to play in a game. To try a move first, sow it on a copy of the position. */
static int choose_move(Position position) {
    int pit = 1;
    while (position.my_pits[pit - 1] == 0) pit++;
    return pit;
}

int main(int argc, char **argv) { return kalah_run(argc, argv, sow, choose_move); }
