//! Your own rules, and your bot. README.md explains the rules.

mod kalah_io;

use kalah_io::Position;

/// Plays one of my pits by changing the position. Returns whether I move again.
fn sow(position: &mut Position, pit: usize) -> bool {
    let stones = position.my_pits[pit - 1];
    position.my_pits[pit - 1] = 0;
    println!("{stones} stones are waiting to be sown");
    false
}

/// Returns the pit to play in a game. To try a move first, sow it on `position.clone()`.
fn choose_move(position: &Position) -> usize {
    let mut pit = 1;
    while position.my_pits[pit - 1] == 0 {
        pit += 1;
    }
    pit
}

fn main() -> std::io::Result<()> {
    kalah_io::run(sow, choose_move)
}
