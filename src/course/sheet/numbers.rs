//! Points as sheets write them.

/// Reads `53.75`, `53,75` or `1.000,00`: as in Canvas, the last mark is the decimal one.
/// A date such as `01.05.2026` is no number.
pub fn parse_number(text: &str) -> Option<f64> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !digits.chars().all(|character| character.is_ascii_digit() || ",.".contains(character)) {
        return None;
    }
    let (whole, decimals) = text.rsplit_once([',', '.']).unwrap_or((text, ""));
    let mark = text[whole.len()..].chars().next();
    if whole.split([',', '.']).skip(1).any(|group| group.len() != 3)
        || mark.is_some_and(|mark| whole.contains(mark))
    {
        return None;
    }
    let number: f64 = format!("{}.{decimals}", whole.replace([',', '.'], "")).parse().ok()?;
    number.is_finite().then_some(number)
}

/// Rounds to two decimals, halves away from zero, even where binary arithmetic just missed one.
pub fn round_cents(points: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (points * 100.0 + 1e-7_f64.copysign(points)).round() / 100.0 + 0.0
}

/// `25`, `2.5` or `53.75`.
pub fn format_number(points: f64) -> String {
    round_cents(points).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_with_either_decimal_mark() {
        for (text, number) in [("53,75", 53.75), ("1,000.50", 1000.5), ("-2", -2.0), (".5", 0.5)] {
            assert_eq!(parse_number(text), Some(number), "{text}");
        }
        for text in ["", "EX", "N/A", "inf", "1e3", "-", ".", "01.05.2026", "1.5.", "1,5.26", "85%"]
        {
            assert_eq!(parse_number(text), None, "{text}");
        }
    }

    #[test]
    fn halves_round_up_and_zero_has_no_sign() {
        assert_eq!([1.005, 25.0, 0.1 + 0.2, -0.001].map(format_number), ["1.01", "25", "0.3", "0"]);
    }
}
