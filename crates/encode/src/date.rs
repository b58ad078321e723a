//! The usual spellings of dates, as days since 1970.

use serde::{Deserialize, Serialize};

use crate::{Error, Text};

/// How to read a date such as `01/02/2024`. Other spellings read the same either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}

const ORDERS: [DateOrder; 2] = [DateOrder::DayFirst, DateOrder::MonthFirst];
const MONTHS: &str =
    "january february march april may june july august september october november december";

/// Whether the text is a date, with or without a time, in either order of day and month.
pub fn is_date(text: &str) -> bool {
    ORDERS.iter().any(|&order| parse(text, order).is_some())
}

/// Each level as days since 1970, or NaN.
pub(crate) fn days(text: &Text, order: DateOrder) -> Vec<f64> {
    text.levels().iter().map(|level| parse(level, order).unwrap_or(f64::NAN)).collect()
}

/// The order under which more of the levels are dates, if they show one.
pub(crate) fn shown_order(text: &Text) -> Option<DateOrder> {
    let [day, month] =
        ORDERS.map(|order| text.levels().iter().filter_map(|level| parse(level, order)).count());
    (day != month).then_some(if day > month { DateOrder::DayFirst } else { DateOrder::MonthFirst })
}

/// The order of a column's dates, or an error if it matters and they do not show it.
pub(crate) fn order(column: &str, text: &Text) -> Result<DateOrder, Error> {
    let differs = |level: &&String| matches!(ORDERS.map(|order| parse(level, order)), [Some(a), Some(b)] if a != b);
    match (shown_order(text), text.levels().iter().find(differs)) {
        (None, Some(value)) => {
            Err(Error::AmbiguousDates { column: column.to_owned(), value: value.clone() })
        }
        (order, _) => Ok(order.unwrap_or(DateOrder::DayFirst)),
    }
}

fn parse(text: &str, order: DateOrder) -> Option<f64> {
    if let Some((date, time)) =
        text.split_once('T').filter(|(date, _)| date.len() == 8 && digits(date).is_some())
    {
        let clock = format!("{}:{}:{}", time.get(..2)?, time.get(2..4)?, time.get(4..)?);
        return Some(compact(digits(date)?)? + time_of_day(&clock)?);
    }
    let Some(colon) = text.find(':') else { return calendar(text, order) };
    let start = text[..colon].rfind([' ', 'T'])?;
    Some(calendar(&text[..start], order)? + time_of_day(&text[start + 1..])?)
}

/// A date written as one number, such as 20240131.
pub(crate) fn compact(number: u32) -> Option<f64> {
    civil(number / 10_000, number / 100 % 100, number % 100)
        .filter(|_| (19_000_000..21_000_000).contains(&number))
}

fn calendar(text: &str, order: DateOrder) -> Option<f64> {
    let parts: Vec<&str> =
        text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty()).take(4).collect();
    let quarter = |year: &str, quarter: &str| {
        civil(long_year(year)?, (digits(quarter)?.min(5) * 3).checked_sub(2)?, 1)
    };
    match *parts.as_slice() {
        [only] => only.split_once('Q').and_then(|(year, number)| quarter(year, number)),
        [year, part] if part.starts_with('Q') => quarter(year, &part[1..]),
        [name, year] if month_name(name).is_some() => civil(long_year(year)?, month_name(name)?, 1),
        [year, month] if month.len() == 2 && text.contains(['-', '/']) => {
            civil(long_year(year)?, digits(month)?, 1)
        }
        [year, month, day] if long_year(year).is_some() => {
            civil(long_year(year)?, digits(month).or_else(|| month_name(month))?, digits(day)?)
        }
        [day, name, year] | [name, day, year] if month_name(name).is_some() => civil(
            any_year(year)?,
            month_name(name)?,
            digits(day.trim_end_matches(char::is_alphabetic))?,
        ),
        // "1.2.10" is a version number, and "1 2 10" a list.
        [_, _, year] if year.len() == 2 && !text.contains('/') && text.len() != 8 => None,
        // Nobody puts the month first with dots.
        [day, month, year] if order == DateOrder::DayFirst || text.contains('.') => {
            civil(any_year(year)?, digits(month)?, digits(day)?)
        }
        [month, day, year] => civil(any_year(year)?, digits(month)?, digits(day)?),
        _ => None,
    }
}

/// The part of a day that has passed in UTC, from a time such as `9:30 PM` or `21:30:05.2+05:30`.
fn time_of_day(text: &str) -> Option<f64> {
    let (clock, rest) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit() && c != ':' && c != '.').unwrap_or(text.len()),
    );
    let mut parts = clock.splitn(3, ':');
    let (hour, minute) = (digits(parts.next()?)?, digits(parts.next()?)?);
    let second: f64 = parts.next().map_or(Some(0.0), |second| second.parse().ok())?;
    if hour > 24 || minute > 59 || second >= 61.0 {
        return None;
    }
    let (hour, minutes_ahead) = match rest.trim().to_ascii_uppercase().as_str() {
        "" | "Z" | "UTC" | "GMT" => (hour, 0.0),
        "AM" => (hour % 12, 0.0),
        "PM" => (hour % 12 + 12, 0.0),
        zone => (hour, zone_minutes(zone)?),
    };
    Some(((f64::from(hour * 60 + minute) - minutes_ahead) * 60.0 + second) / 86_400.0)
}

fn zone_minutes(zone: &str) -> Option<f64> {
    let figures = zone.strip_prefix(['+', '-'])?.replace(':', "");
    let number = digits(&figures).filter(|_| figures.len() <= 4)?;
    let minutes =
        f64::from(if figures.len() <= 2 { number * 60 } else { number / 100 * 60 + number % 100 });
    Some(if zone.starts_with('-') { -minutes } else { minutes })
}

fn digits(text: &str) -> Option<u32> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

fn long_year(text: &str) -> Option<u32> {
    digits(text).filter(|year| text.len() == 4 && (*year == 9999 || (1500..2300).contains(year)))
}

/// Two digits mean 1969 to 2068, as in POSIX.
fn any_year(text: &str) -> Option<u32> {
    long_year(text)
        .or_else(|| digits(text).filter(|_| text.len() == 2).map(|year| 1969 + (year + 31) % 100))
}

fn month_name(text: &str) -> Option<u32> {
    let matches =
        |month: &str| month.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text));
    (text.len() >= 3).then(|| MONTHS.split(' ').position(matches))?.map(|month| month as u32 + 1)
}

/// Days from 1970-01-01 to a Gregorian date, if it exists.
fn civil(year: u32, month: u32, day: u32) -> Option<f64> {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    let lengths = [31, 28 + u32::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let month = month.checked_sub(1)? as usize;
    let before_year = |year: u32| {
        year.checked_sub(1).map(|past| f64::from(past * 365 + past / 4 - past / 100 + past / 400))
    };
    (1..=*lengths.get(month)?).contains(&day).then_some(())?;
    Some(
        before_year(year)? - before_year(1970)?
            + f64::from(lengths[..month].iter().sum::<u32>() + day - 1),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// R: `as.numeric(as.Date("2024-03-15"))`.
    const IDES: f64 = 19_797.0;

    #[test]
    fn spellings_agree() {
        let dates = "2024-03-15|2024/3/15|15/03/2024|15.03.2024|15-03-24|15 Mar 2024|March 15th, 2024|15-MAR-24";
        for text in dates.split('|') {
            assert_eq!(parse(text, DateOrder::DayFirst), Some(IDES), "{text}");
        }
        let evenings = "2024-03-15T18:00:00Z|20240315T180000|3/15/24 6:00 PM|2024-03-15 23:30:00.0+05:30|2024-03-15T13:00-0500";
        for text in evenings.split('|') {
            assert_eq!(parse(text, DateOrder::MonthFirst), Some(IDES + 0.75), "{text}");
        }
        for text in ["2024-03", "Mar 2024"] {
            assert_eq!(parse(text, DateOrder::DayFirst), Some(IDES - 14.0), "{text}");
        }
        assert_eq!(parse("2024Q2", DateOrder::DayFirst), Some(IDES + 17.0));
    }

    #[test]
    fn lookalikes_are_not_dates() {
        for text in [
            "1.2.10",
            "2023-02-29",
            "10-20",
            "may",
            "12:30",
            "2024",
            "13/13/2024",
            "1/2",
            "2024Q5",
            "é:",
        ] {
            assert!(!is_date(text), "{text}");
        }
    }
}
