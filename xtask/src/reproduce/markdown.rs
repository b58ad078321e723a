//! Pages, tables and figures in Markdown.

use report::text::{count, significant};

use super::publish::{Claim, Document};
use super::run::Run;

/// What stands in a table for a figure that does not exist.
pub(super) const NONE: &str = "–";

/// A study's page, built block by block.
pub(super) struct Page {
    name: &'static str,
    blocks: Vec<String>,
}

impl Page {
    pub(super) fn new(name: &'static str, title: &str) -> Self {
        let warning = "<!-- Written by `cargo xtask reproduce`. Edits are overwritten. -->";
        Self { name, blocks: vec![warning.into(), format!("# {title}")] }
    }

    pub(super) fn text(&mut self, text: impl AsRef<str>) {
        self.blocks.push(text.as_ref().trim().to_owned());
    }

    pub(super) fn heading(&mut self, heading: &str) {
        self.text(format!("## {heading}"));
    }

    pub(super) fn subheading(&mut self, heading: &str) {
        self.text(format!("### {heading}"));
    }

    /// A table under `header`, whose cells are separated by ` | `.
    pub(super) fn table(&mut self, header: &str, rows: impl IntoIterator<Item = Vec<String>>) {
        self.text(crate::markdown::table(&Vec::from_iter(header.split(" | ")), rows));
    }

    pub(super) fn figure(&mut self, stem: &str, description: &str) {
        self.text(format!("![{description}]({})", figure_path(self.name, stem)));
    }

    /// One row for each sampled run, under the labels that `heading` names.
    pub(super) fn diagnostics<'a>(
        &mut self,
        heading: &str,
        runs: impl IntoIterator<Item = (String, &'a Run)>,
    ) {
        let header = "sampler | chains | draws kept | largest R-hat | bulk ESS | tail ESS | divergences | converged | seconds";
        let row = |(label, run): (String, &Run)| {
            let fallback = if run.has_note("sampler_fallback") { " (NUTS failed)" } else { "" };
            Some(vec![
                label,
                format!("{}{fallback}", run.sampler.as_ref()?),
                shown(run.chains, count),
                shown(run.draws, count),
                shown(run.max_rhat, |rhat| format!("{rhat:.3}")),
                shown(run.min_ess_bulk, whole),
                shown(run.min_ess_tail, whole),
                shown(run.divergences, count),
                verdict(run.converged),
                significant(run.seconds, 2),
            ])
        };
        self.table(&format!("{heading} | {header}"), runs.into_iter().filter_map(row));
    }

    pub(super) fn claims(&mut self, claims: Vec<Claim>) {
        let row = |claim: Claim| vec![claim.statement, claim.found, verdict(claim.holds)];
        self.table("expected | found | holds", claims.into_iter().map(row));
    }

    pub(super) fn finish(self) -> Document {
        Document { path: format!("{}.md", self.name), text: self.blocks.join("\n\n") + "\n" }
    }
}

/// The SVG that [`Page::figure`] links to.
pub(super) fn figure(study: &str, stem: &str, svg: String) -> Document {
    Document { path: figure_path(study, stem), text: svg }
}

fn figure_path(study: &str, stem: &str) -> String {
    format!("{study}/{stem}.svg")
}

pub(super) fn shown<T>(value: Option<T>, show: impl Fn(T) -> String) -> String {
    value.map_or(NONE.into(), show)
}

/// A share as a percentage.
pub(super) fn percent(share: Option<f64>) -> String {
    shown(share, |share| format!("{:.2}%", 100.0 * share))
}

/// A figure to four significant digits.
pub(super) fn precise(value: Option<f64>) -> String {
    shown(value, |value| significant(value, 4))
}

pub(super) fn whole(value: f64) -> String {
    count(value.round() as usize)
}

fn verdict(passed: bool) -> String {
    if passed { "yes" } else { "**no**" }.into()
}

/// `a`, `a and b`, `a, b and c`, or `none`.
pub(super) fn listed<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    Some(report::text::listed(items)).filter(|list| !list.is_empty()).unwrap_or("none".into())
}
