// Your own rules, and your bot. README.md explains the rules.
#include "kalah_io.hpp"

// Plays one of my pits by changing the position. Returns whether I move again.
bool sow(kalah_io::Position &position, int pit) {
    int stones = position.my_pits[pit - 1];
    position.my_pits[pit - 1] = 0;
    std::cout << stones << " stones are waiting to be sown\n";
    return false;
}

// Returns the pit to play in a game. To try a move first, sow it on a copy of the position.
int choose_move(kalah_io::Position position) {
    int pit = 1;
    while (position.my_pits[pit - 1] == 0) pit++;
    return pit;
}

int main(int argc, char **argv) { return kalah_io::run(argc, argv, sow, choose_move); }
