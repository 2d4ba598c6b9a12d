//! Text that people and bots supply: reading it as it was saved, and escaping it.

mod cause;
mod escape;
mod files;
mod rules;
mod suggest;
mod units;

pub use cause::cause_of;
pub use escape::{
    escape_json, file_name, is_windows_device, printable, printable_lines, shell_word,
    spreadsheet_cell,
};
pub use files::{decode_text, parse_toml, read_start, read_text, serialize_path, to_csv};
pub use rules::{rule_flags, rules_in_words, rules_sentence};
pub use suggest::{did_you_mean, missing_path};
pub use units::{
    counted, format_duration, format_size, parse_duration_ms, parse_size, with_commas,
};
