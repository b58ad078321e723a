//! Parsers for flags' values. Each error says what was expected.

use std::error::Error;
use std::str::FromStr;

use bifocal::spec::{Activation, Missing, TermPrior};
use bifocal::table::Decimal;
use clap::builder::{PossibleValuesParser, TypedValueParser};

/// One of `names`, which help and completions then list.
pub(super) fn choice<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: Into<Box<dyn Error + Send + Sync>>> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names.iter().copied()).try_map(|name| name.parse::<T>())
}

/// As [`choice`], for a type that does not know its names.
fn named<T: Copy + Send + Sync>(values: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().map(|&(name, _)| name)).try_map(|given| {
        let found = values.iter().find(|(name, _)| *name == given);
        found.map(|&(_, value)| value).ok_or("no such value")
    })
}

pub(super) fn activation() -> impl TypedValueParser<Value = Activation> {
    named(&[
        ("sigmoid", Activation::Sigmoid),
        ("tanh", Activation::Tanh),
        ("relu", Activation::Relu),
    ])
}

pub(super) fn missing() -> impl TypedValueParser<Value = Missing> {
    named(&[("drop", Missing::Drop), ("impute", Missing::Impute)])
}

/// Column names, written as one line of CSV.
#[derive(Clone, Debug)]
pub(super) struct Names(Vec<String>);

impl Names {
    pub(super) fn flatten(lists: Vec<Self>) -> Vec<String> {
        lists.into_iter().flat_map(|names| names.0).collect()
    }
}

impl FromStr for Names {
    type Err = csv::Error;

    fn from_str(text: &str) -> Result<Self, csv::Error> {
        let mut reader =
            csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(text.as_bytes());
        Ok(Self(
            reader.headers()?.iter().filter(|name| !name.is_empty()).map(String::from).collect(),
        ))
    }
}

/// The widths of a network's hidden layers.
#[derive(Clone, Debug)]
pub(super) struct Widths(pub(super) Vec<usize>);

impl FromStr for Widths {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let widths = text.split(',').map(|width| width.trim().parse()).collect::<Result<_, _>>();
        widths.map(Self).map_err(|_| "give a whole number for each layer, such as 12 or 12,12")
    }
}

/// `TERM=MEAN,SD`, where the term may itself hold `=` and commas.
pub(super) fn term_prior(text: &str) -> Result<TermPrior, &'static str> {
    let parse = || {
        let (term, numbers) = text.rsplit_once('=')?;
        let (mean, sd) = numbers.split_once(',')?;
        Some(TermPrior {
            term: term.trim().into(),
            mean: mean.trim().parse().ok()?,
            sd: sd.trim().parse().ok()?,
        })
    };
    parse().ok_or("give a term, its mean and its standard deviation, such as age=0,0.1")
}

pub(super) fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        b"tab" | br"\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err(
            "give one ASCII character other than a quote, or one of comma, semicolon, tab and space",
        ),
    }
}

pub(super) fn decimal(text: &str) -> Result<Decimal, &'static str> {
    match text {
        "." | "point" => Ok(Decimal::Point),
        "," | "comma" => Ok(Decimal::Comma),
        _ => Err("give point or comma"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_name_keeps_its_comma() {
        assert_eq!(r#""weight, kg", age,"#.parse::<Names>().unwrap().0, ["weight, kg", "age"]);
    }

    #[test]
    fn a_terms_prior_splits_at_the_last_equals_sign() {
        assert_eq!(
            term_prior("plan=a,b=-1, 0.5"),
            Ok(TermPrior { term: "plan=a,b".into(), mean: -1.0, sd: 0.5 })
        );
        assert!(term_prior("plan=pro").is_err());
    }

    #[test]
    fn a_separator_is_one_byte_or_its_name() {
        assert_eq!(["|", r"\t", "space"].map(separator), [Ok(b'|'), Ok(b'\t'), Ok(b' ')]);
        assert!(["", ";;", "\"", "§"].map(separator).iter().all(Result::is_err));
    }
}
