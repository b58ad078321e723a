//! How this process was run, for the foot of a report.

use report::{Checksum, Provenance};

pub(crate) fn provenance(seed: Option<u64>, inputs: Vec<Checksum>) -> Provenance {
    let arguments = std::env::args_os()
        .skip(1)
        .map(|argument| format!(" {}", quoted(&argument.to_string_lossy())));
    let command = format!("bifocal{}", arguments.collect::<String>());
    Provenance {
        command,
        seed,
        version: concat!("bifocal ", env!("CARGO_PKG_VERSION")).into(),
        inputs,
    }
}

/// `word` as a POSIX shell would read it back.
fn quoted(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./,:=+@%".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_quoted_only_where_a_shell_needs_it() {
        assert_eq!(
            ["a/b.csv", "y ~ x", "it's", ""].map(quoted),
            ["a/b.csv", "'y ~ x'", r"'it'\''s'", "''"]
        );
    }
}
