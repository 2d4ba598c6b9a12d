//! Flags that take one of a few names.

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// A parser for these values, so that help, completions and suggestions all know their names.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    values: &'static [T],
    name_of: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().map(|&value| name_of(value))).try_map(move |typed| {
        values
            .iter()
            .copied()
            .find(|&value| name_of(value).eq_ignore_ascii_case(&typed))
            .ok_or("unknown value")
    })
}
