//! The findings, set into the page that explains them.

use std::time::Duration;

use super::{FALSE_ALARM, Finding, Findings, ranks, world};

/// The findings as the rows of a Markdown table, each ending in its p-value and verdict.
fn rows(findings: &Findings, planted: bool) -> String {
    let row = |finding: &Finding| {
        let verdict = match (finding.planted, findings.is_sound(finding)) {
            (false, true) => "passes",
            (false, false) => "**fails**",
            (true, true) => "caught",
            (true, false) => "**missed**",
        };
        format!("| {} | {} | {verdict} |", finding.cells.join(" | "), probability(finding.p_value))
    };
    let chosen = findings.0.iter().filter(|finding| finding.planted == planted);
    chosen.map(row).collect::<Vec<_>>().join("\n")
}

fn probability(p: f64) -> String {
    match p {
        ..1e-15 => "< 1e-15".into(),
        1e-15..0.001 => format!("{p:.1e}"),
        _ => format!("{p:.3}"),
    }
}

pub(super) fn render(ranks: &Findings, rates: &Findings, seed: u64, time: Duration) -> String {
    let verdict = match ranks.failures() + rates.failures() {
        0 => "Every check passes, and every planted fault is caught.".into(),
        failures => format!("**Failed checks: {failures}.** They are in bold below."),
    };
    let threads = rayon::current_num_threads();
    let machine = format!("{threads} {} cores", std::env::consts::ARCH);
    let values = [
        ("verdict", verdict),
        ("seed", seed.to_string()),
        ("seconds", time.as_secs().to_string()),
        ("machine", machine),
        ("false_alarm", FALSE_ALARM.to_string()),
        ("rows", world::ROWS.to_string()),
        ("hidden_units", world::HIDDEN_UNITS.to_string()),
        ("draws", ranks::DRAWS.to_string()),
        ("rank_tests", ranks.tests().to_string()),
        ("rank_threshold", probability(ranks.threshold())),
        ("ranks", rows(ranks, false)),
        ("rank_faults", rows(ranks, true)),
        ("rate_tests", rates.tests().to_string()),
        ("rate_threshold", probability(rates.threshold())),
        ("rates", rows(rates, false)),
        ("rate_faults", rows(rates, true)),
    ];
    let fill =
        |page: String, (name, value): &(&str, String)| page.replace(&format!("{{{name}}}"), value);
    values.iter().fold(include_str!("page.md").to_owned(), fill)
}
