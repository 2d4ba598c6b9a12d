//! What a file's first bytes say about it. The run bit is never asked, since archives lose it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// It begins with `#!`.
    Script,
    /// A program for Linux, macOS or Windows.
    Executable(&'static str),
    /// An object file, a library or a Java class.
    Compiled,
    Other,
}

/// How much of a file [`Format::of`] wants.
pub const HEAD: u64 = 1024;

impl Format {
    pub fn of(head: &[u8]) -> Format {
        match head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head) {
            [b'#', b'!', b'[', ..] => Format::Other,
            [b'#', b'!', ..] => Format::Script,
            [0x7f, b'E', b'L', b'F', ..] if head.get(16) == Some(&1) => Format::Compiled,
            [0x7f, b'E', b'L', b'F', ..] => Format::Executable("Linux"),
            [0xcf, 0xfa, 0xed, 0xfe, ..] if head.get(12) == Some(&2) => Format::Executable("macOS"),
            // Universal binaries share this mark with Java classes, whose version is at least 45.
            [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, ..45, ..] => Format::Executable("macOS"),
            [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] => Format::Compiled,
            [b'M', b'Z', rest @ ..] if rest.contains(&0) => Format::Executable("Windows"),
            _ if head.starts_with(b"!<arch>") => Format::Compiled,
            _ => Format::Other,
        }
    }

    pub fn is_compiled(self) -> bool {
        matches!(self, Format::Executable(_) | Format::Compiled)
    }
}
