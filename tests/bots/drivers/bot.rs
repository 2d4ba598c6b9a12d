//! Walks the kit's board for `boards.rs`.

mod kalah;

use std::collections::HashSet;

use kalah::Board;

fn walk(board: &Board, depth: i32, checksum: &mut i32, seen: &mut HashSet<Board>) -> u32 {
    seen.insert(*board);
    let (pits, over) = (board.rules.pits, board.is_over());
    let stores = [board.my_store, board.their_store];
    let flags = [board.my_turn && !over, board.can_swap, over].map(i32::from);
    for number in [&board.my_pits[..pits], &board.their_pits[..pits], &stores, &flags].concat() {
        *checksum = (*checksum * 31 + number) % 1_000_003;
    }
    let after = |chosen| walk(&board.play(chosen), depth - 1, checksum, seen);
    if depth == 0 { 1 } else { board.legal_moves().into_iter().map(after).sum() }
}

fn main() -> std::io::Result<()> {
    kalah::run(|board| {
        if board.time_ms == 0 {
            return -1;
        }
        let (mut checksum, mut seen) = (0, HashSet::new());
        let leaves = walk(board, board.time_ms, &mut checksum, &mut seen);
        let chosen = board.legal_moves().pop().unwrap();
        let is_start = u8::from(*board == Board::start(board.rules));
        let is_same = u8::from(*board == Board::from_text(&board.to_string(), board.rules));
        let after = Board::from_text(&board.play(chosen).to_string(), board.rules);
        let distinct = seen.len();
        kalah::note(format!("\"é\\ {leaves} {checksum} {distinct} {is_start} {is_same} {after}"));
        print!("a stray {{");
        chosen
    })
}
