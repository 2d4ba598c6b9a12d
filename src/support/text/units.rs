//! Durations, sizes and counts as people write and read them.

use std::time::Duration;

const MAX_DURATION_MS: f64 = 1000.0 * 3_600_000.0;

/// Reads `250ms`, `1.5s`, `2m` or `8h` as milliseconds, and `none` as no limit.
pub fn parse_duration_ms(text: &str) -> Result<Option<u64>, String> {
    const FORMS: &str = "write a duration such as 250ms, 1.5s, 2m or 8h, or none";
    let Some((number, unit)) = number_and_unit(text, FORMS)? else {
        return Ok(None);
    };
    let scale = match unit.as_str() {
        "ms" | "msec" | "millisecond" | "milliseconds" => 1.0,
        "s" | "sec" | "secs" | "second" | "seconds" => 1_000.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60_000.0,
        "h" | "hr" | "hour" | "hours" => 3_600_000.0,
        "" if number == 0.0 => 0.0,
        "" => return Err(format!("it needs a unit: did you mean {number}ms or {number}s?")),
        _ => return Err(format!("`{unit}` is not a unit of time; {FORMS}")),
    };
    match number * scale {
        ms if ms > MAX_DURATION_MS => {
            Err("the longest duration is 1000h; for no limit, write none".into())
        }
        ms if ms > 0.0 && ms < 1.0 => Err("the shortest duration is 1ms".into()),
        ms => Ok(Some(ms.round() as u64)),
    }
}

/// Reads `512MiB` or `2GB` as bytes, and `none` as no limit. `M` and `G` alone are binary units.
pub fn parse_size(text: &str) -> Result<Option<u64>, String> {
    const FORMS: &str = "write a size such as 256MiB or 2GiB, or none";
    let Some((number, unit)) = number_and_unit(text, FORMS)? else {
        return Ok(None);
    };
    let scale: u64 = match unit.as_str() {
        "b" => 1,
        "k" | "kib" => 1 << 10,
        "m" | "mib" => 1 << 20,
        "g" | "gib" => 1 << 30,
        "kb" => 1_000,
        "mb" => 1_000_000,
        "gb" => 1_000_000_000,
        "" => return Err(format!("it needs a unit: did you mean {number}MiB?")),
        _ => return Err(format!("`{unit}` is not a unit of size; {FORMS}")),
    };
    match number * scale as f64 {
        bytes if bytes > (1_u64 << 50) as f64 => {
            Err("that is too large; for no limit, write none".into())
        }
        bytes => Ok(Some(bytes.round() as u64)),
    }
}

fn number_and_unit(text: &str, forms: &str) -> Result<Option<(f64, String)>, String> {
    let text = text.trim().to_lowercase();
    if text == "none" {
        return Ok(None);
    }
    let (number, unit) =
        text.split_at(text.find(|c: char| !matches!(c, '0'..='9' | '.')).unwrap_or(text.len()));
    if unit.starts_with(',') {
        return Err(format!("use a point for decimals, and no separator for thousands; {forms}"));
    }
    let number = number.parse().map_err(|_| forms.to_owned())?;
    Ok(Some((number, unit.trim().to_owned())))
}

/// `340µs`, `12.5ms`, `1.5s`, `2m 5s` or `3h 20m`.
pub fn format_duration(duration: Duration) -> String {
    let two_units = |large: u64, large_unit, small: u64, small_unit| match small {
        0 => format!("{large}{large_unit}"),
        _ => format!("{large}{large_unit} {small}{small_unit}"),
    };
    match (duration.as_micros(), duration.as_secs()) {
        (0, _) => "0s".into(),
        (micros @ ..1_000, _) => format!("{micros}µs"),
        (micros, 0) => format!("{}ms", (micros / 100) as f64 / 10.0),
        (micros, ..60) => format!("{}s", (micros / 1_000) as f64 / 1_000.0),
        (_, seconds @ ..3_600) => two_units(seconds / 60, "m", seconds % 60, "s"),
        (_, seconds) => two_units(seconds / 3_600, "h", seconds / 60 % 60, "m"),
    }
}

/// `512 B`, `64 KiB` or `1.5 GiB`.
pub fn format_size(bytes: u64) -> String {
    let (unit, shift) = [("GiB", 30), ("MiB", 20), ("KiB", 10)]
        .into_iter()
        .find(|&(_, shift)| bytes >> shift > 0)
        .unwrap_or(("B", 0));
    format!("{} {unit}", (bytes as f64 / (1_u64 << shift) as f64 * 10.0).round() / 10.0)
}

/// `49,500`.
pub fn with_commas(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", with_commas(count / 1000), count % 1000),
    }
}

/// `1 game` or `49,500 games`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", with_commas(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_set_apart() {
        assert_eq!([999, 1000, 12_000_034].map(with_commas), ["999", "1,000", "12,000,034"]);
    }

    #[test]
    fn durations_read_as_people_write_them() {
        for (text, ms) in
            [("250ms", 250), ("1.5s", 1_500), ("2m", 120_000), (" 3 Sec ", 3_000), ("0", 0)]
        {
            assert_eq!(parse_duration_ms(text), Ok(Some(ms)), "{text}");
        }
        assert_eq!(parse_duration_ms("None"), Ok(None));
        for text in ["5", "1,5s", "-1s", "fast", "1e9s", "", "0.1ms", "9999h"] {
            assert!(parse_duration_ms(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_tell_binary_from_decimal_units() {
        assert_eq!(parse_size("1GiB"), Ok(Some(1 << 30)));
        assert_eq!(parse_size("256m"), Ok(Some(256 << 20)));
        assert_eq!(parse_size("5 MB"), Ok(Some(5_000_000)));
        assert!(parse_size("512").is_err());
    }

    #[test]
    fn durations_print_in_their_natural_unit() {
        let shown = [340, 12_540, 1_000_000, 1_004_200, 125_000_000, 12_000_000_000]
            .map(|micros| format_duration(Duration::from_micros(micros)));
        assert_eq!(shown, ["340µs", "12.5ms", "1s", "1.004s", "2m 5s", "3h 20m"]);
    }
}
