//! Numbers and users' text, made fit to show.

use std::borrow::Cow;

/// `text` with every character that could move a cursor or reorder a line shown as its escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers_display) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if steers_display(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    Cow::Owned(shown)
}

/// Control codes, line separators, direction overrides and the two characters that XML forbids.
fn steers_display(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `value` to `digits` significant digits, in scientific notation when very large or small.
pub fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 {
        return "0".into();
    }
    let scientific = format!("{value:.*e}", digits.saturating_sub(1));
    // The exponent is read after rounding, so that 9.9996 counts as 10.
    let exponent =
        scientific.split_once('e').and_then(|(_, exponent)| exponent.parse::<i64>().ok());
    match exponent {
        Some(exponent @ -4..=6) => {
            format!("{value:.*}", (digits as i64 - 1 - exponent).max(0) as usize)
        }
        _ => scientific,
    }
}

/// `value` to at most `digits` significant digits, without trailing zeros.
pub(crate) fn shortest(value: f64, digits: usize) -> String {
    let text = significant(value, digits);
    let (mantissa, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    if !mantissa.contains('.') {
        return text;
    }
    format!("{}{exponent}", mantissa.trim_end_matches('0').trim_end_matches('.'))
}

/// A whole number with its thousands separated.
pub fn count(value: usize) -> String {
    separated(&value.to_string())
}

/// A written number with its thousands separated.
pub(crate) fn separated(number: &str) -> String {
    let (sign, rest) = number.split_at(usize::from(number.starts_with('-')));
    let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{sign}{}{rest}", groups.join(","))
}

/// A count and its noun: "1 row", "1,200 rows".
pub(crate) fn counted(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c"; a long list ends with a count of the rest.
pub fn listed<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    const SHOWN: usize = 20;
    let mut items: Vec<String> = items.into_iter().map(|item| item.as_ref().into()).collect();
    if items.len() > SHOWN + 1 {
        let rest = items.split_off(SHOWN).len();
        items.push(format!("{rest} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// A share between 0 and 1 as a percentage.
pub(crate) fn percent(share: f64) -> String {
    // Nearly all must not read as all.
    format!("{}%", shortest(100.0 * share, if share > 0.999 { 7 } else { 3 }))
}

/// `text` cut to `limit` characters. The middle goes, since related terms differ at their ends.
pub(crate) fn shortened(text: &str, limit: usize) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= limit {
        return text.into();
    }
    let head = limit.saturating_sub(1) / 2;
    let tail = characters.len() - limit.saturating_sub(1 + head);
    characters[..head].iter().chain(&['…']).chain(&characters[tail..]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn numbers_keep_their_significant_digits() {
        let shown = [5.8e-8, 0.00123456, -1.5, 9.99996, 123456.7, 4.475e10, -0.0, f64::INFINITY];
        let expected =
            ["5.800e-8", "0.001235", "-1.500", "10.00", "123457", "4.475e10", "0", "inf"];
        assert_eq!(shown.map(|value| significant(value, 4)), expected);
        assert_eq!([100.0, 0.25, 2e-9].map(|value| shortest(value, 4)), ["100", "0.25", "2e-9"]);
        assert_eq!([0, 999, 1000, 1234567].map(count), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!(
            ["-12345.678", "4.5e10", "inf"].map(separated),
            ["-12,345.678", "4.5e10", "inf"]
        );
    }

    #[test]
    fn control_characters_are_shown_as_escapes() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), r"a\u{1b}[2J\n\u{202e}é");
    }

    #[test]
    fn long_text_loses_its_middle() {
        assert_eq!(shortened("country=Netherlands", 10), "coun…lands");
        assert_eq!(shortened("short", 10), "short");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_shown_number_reads_back_to_four_digits(mantissa in -10.0..10.0f64, exponent in -300..300) {
            let value = mantissa * 10f64.powi(exponent);
            let read: f64 = significant(value, 4).parse().unwrap();
            prop_assert!((read - value).abs() <= 5.001e-4 * value.abs());
        }
    }
}
