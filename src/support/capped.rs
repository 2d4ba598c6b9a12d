//! Keeping the start and the end of output of any length.

use std::collections::VecDeque;

use crate::support::text::format_size;

#[derive(Debug)]
pub struct Capped {
    head_room: usize,
    tail_room: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    left_out: u64,
}

impl Capped {
    pub fn new(head_room: usize, tail_room: usize) -> Capped {
        Capped { head_room, tail_room, head: Vec::new(), tail: VecDeque::new(), left_out: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(self.head_room - self.head.len()));
        self.head.extend_from_slice(head);
        let kept = &rest[rest.len().saturating_sub(self.tail_room)..];
        let pushed_out = (self.tail.len() + kept.len()).saturating_sub(self.tail_room);
        self.tail.drain(..pushed_out);
        self.tail.extend(kept);
        self.left_out += (pushed_out + rest.len() - kept.len()) as u64;
    }

    pub fn clear(&mut self) {
        self.head.clear();
        self.tail.clear();
        self.left_out = 0;
    }

    /// What was kept, with invalid bytes replaced and a mark at the gap.
    pub fn text(&self) -> String {
        let mut bytes = self.head.clone();
        if self.left_out > 0 && self.head_room > 0 {
            bytes.extend(format!("\n[kalah: {} left out]\n", format_size(self.left_out)).bytes());
        }
        bytes.extend(&self.tail);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_start_and_the_end_are_kept() {
        let mut log = Capped::new(3, 4);
        for piece in ["ab", "cdefghijk", "lm"] {
            log.push(piece.as_bytes());
        }
        assert_eq!(log.text(), "abc\n[kalah: 6 B left out]\njklm");
    }
}
