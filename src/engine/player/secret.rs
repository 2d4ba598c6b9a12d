//! Blotting out a secret in a bot's output, however that is cut into reads.

/// Hides the rest of each line that holds a word.
#[derive(Clone)]
pub struct SecretFilter {
    word: &'static [u8],
    /// The last bytes of the current line, until they are the word.
    recent: Vec<u8>,
}

impl SecretFilter {
    pub fn after(word: &'static str) -> SecretFilter {
        SecretFilter { word: word.as_bytes(), recent: Vec::new() }
    }

    pub fn apply(&mut self, bytes: &mut [u8]) {
        for byte in bytes {
            if *byte == b'\n' {
                self.recent.clear();
            } else if self.recent != self.word {
                self.recent.drain(..(self.recent.len() + 1).saturating_sub(self.word.len()));
                self.recent.push(*byte);
            } else if !byte.is_ascii_whitespace() {
                *byte = b'*';
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_secret_is_hidden_wherever_a_read_ends() {
        for size in 1..30 {
            let mut output = *b"1 set tot token \"a b\"\r\nmove 1\n";
            let mut filter = SecretFilter::after("token");
            output.chunks_mut(size).for_each(|read| filter.apply(read));
            assert_eq!(&output, b"1 set tot token ** **\r\nmove 1\n");
        }
    }
}
