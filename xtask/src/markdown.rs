//! Tables in Markdown.

/// A table under `header`. A short row ends in empty cells.
pub(crate) fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |mut cells: Vec<String>| {
        cells.resize(header.len(), String::new());
        format!("| {} |\n", cells.join(" | "))
    };
    let top = [header.iter().map(|&name| name.into()).collect(), vec!["---".into(); header.len()]];
    top.into_iter().chain(rows).map(line).collect()
}
