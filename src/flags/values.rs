//! Times, sizes and counts, as the command line takes them.

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    // Anything longer is for ever, and must still fit into a deadline.
    const LONGEST: f64 = 1e9;
    if let Ok(seconds) = text.strip_suffix('s').unwrap_or(text).parse::<f64>()
        && let Ok(duration) = Duration::try_from_secs_f64(seconds.clamp(0.0, LONGEST))
        && !duration.is_zero()
    {
        return Ok(duration);
    }
    Err(format!("`{text}` is not a number of seconds above 0"))
}

/// Reads `500M`, `2G` or `1.5GiB`.
pub fn parse_byte_size(text: &str) -> Result<u64, &'static str> {
    const ADVICE: &str = "write a size such as 500M or 2G";
    let text = text.to_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number: f64 = number.trim().parse().map_err(|_| ADVICE)?;

    let prefix = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit);
    let power = ["", "K", "M", "G", "T"].iter().position(|&known| known == prefix).ok_or(ADVICE)?;
    match (number * 1024f64.powi(power as i32)) as u64 {
        0 => Err(ADVICE),
        bytes => Ok(bytes),
    }
}

/// Reads `7`, `10..19` or `10..`. Both ends are included.
pub fn parse_numbers(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    const ADVICE: &str = "write a number, or a rising range such as 10..19";
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let first = first.parse().map_err(|_| ADVICE)?;
    let last = if last.is_empty() { u64::MAX } else { last.parse().map_err(|_| ADVICE)? };
    if first > last {
        return Err(ADVICE);
    }
    Ok(first..=last)
}

pub fn parse_named_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    Ok((name.trim().into(), value.into()))
}

/// Work sizes: `16,16` or `16x16`. `auto` is empty.
#[derive(Debug, Clone, PartialEq)]
pub struct Sizes(pub Vec<u64>);

impl FromStr for Sizes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "auto" {
            return Ok(Self(Vec::new()));
        }
        let sizes: Result<Vec<u64>, _> = text.split([',', 'x']).map(|size| size.trim().parse()).collect();
        match sizes {
            Ok(sizes) if sizes.len() <= 3 => Ok(Self(sizes)),
            _ => Err("write one to three sizes, such as 64 or 16,16"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seconds_must_be_above_zero() {
        assert_eq!(parse_seconds("1.5s"), Ok(Duration::from_millis(1500)));
        assert_eq!(parse_seconds("inf"), Ok(Duration::from_secs(1_000_000_000)));
        for text in ["0", "-1", "nan", "soon"] {
            assert!(parse_seconds(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_are_binary_however_they_are_spelt() {
        for text in ["2048", "2k", "2 KB", "2KiB"] {
            assert_eq!(parse_byte_size(text), Ok(2048), "{text}");
        }
        for text in ["0", "-1M", "2X", "G"] {
            assert!(parse_byte_size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_range_may_be_open_at_its_end_only() {
        assert_eq!(["7", "1..2", "3.."].map(parse_numbers), [Ok(7..=7), Ok(1..=2), Ok(3..=u64::MAX)]);
        for text in ["", "..3", "2..1"] {
            assert!(parse_numbers(text).is_err(), "{text}");
        }
    }
}
