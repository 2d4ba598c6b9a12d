//! Your bot. README.md lists all that a board can tell you.

mod kalah;

use kalah::Board;

/// Returns the pit to play. Pit 1 is the furthest from your store.
fn choose_move(board: &Board) -> i32 {
    let moves = board.legal_moves();
    for &chosen in &moves {
        let after = board.play(chosen);
        if after.my_turn {
            kalah::note("an extra turn");
            return chosen;
        }
    }
    kalah::pick(&moves)
}

fn main() -> std::io::Result<()> {
    kalah::run(choose_move)
}
