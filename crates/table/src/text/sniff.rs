//! The separator and the quote of a file.

use csv_nose::{Quote, Sniffer};

use super::scanner::Dialect;

const SEPARATORS: &[u8] = b",;\t| ";

pub(super) fn dialect(text: &str, separator: Option<u8>) -> Dialect {
    let lines: Vec<&str> =
        text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(50).collect();
    let sample = lines.join("\n");
    let found = Sniffer::new().sniff_bytes(sample.as_bytes()).ok().map(|metadata| metadata.dialect);
    let sniffed = found
        .as_ref()
        .map(|found| found.delimiter)
        .filter(|delimiter| SEPARATORS.contains(delimiter));
    let is_single =
        found.is_some_and(|found| found.quote == Quote::Some(b'\'')) && !sample.contains('"');
    Dialect {
        separator: separator.or(sniffed).unwrap_or(b','),
        quote: if is_single { b'\'' } else { b'"' },
    }
}
