//! Writing to streams that may close or fill up.

use std::io::{self, BufWriter, ErrorKind, Write};

use report::Report;

use crate::args::Format;
use crate::error::Error;

/// Prints a result. A reader that has gone away, as `head` does, is no error.
pub(crate) fn print(report: Report, format: Format) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = match format {
        Format::Table => out.write_all(report.text().as_bytes()),
        Format::Json => serde_json::to_writer_pretty(&mut out, &report)
            .map_err(io::Error::from)
            .and_then(|()| writeln!(out)),
        Format::Csv => {
            to_stderr(&report.remarks());
            report.write_csv(&mut out)
        }
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::Stdout(error)),
        _ => Ok(()),
    }
}

/// Unlike `eprint!`, this does not panic when standard error is closed or full.
pub(crate) fn to_stderr(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}
