//! What is measured: the list of sections, and the choice among them.

mod compare;
mod features;
mod hardware;
mod learners;
mod library;
mod paper;
mod point;
mod samplers;
mod scale;

use anyhow::{Result, ensure};

use super::Bench;
use super::figure::Row;

/// The column of how many times faster bifocal is.
pub(super) const RATIO: &str = "ratio";

/// One table of the page.
pub(super) struct Section {
    /// What `--only` calls it.
    pub(super) name: &'static str,
    pub(super) title: &'static str,
    pub(super) target: &'static str,
    /// The text above the table.
    pub(super) method: &'static str,
    pub(super) workloads: &'static [&'static str],
    pub(super) measure: fn(&mut Bench, &str) -> Result<Row>,
}

pub(super) const SECTIONS: &[&Section] = &[
    &samplers::SAMPLERS,
    &samplers::PROCESS,
    &point::MAP,
    &point::MLE,
    &point::FIRTH,
    &learners::NETWORK,
    &learners::FOREST,
    &learners::LASSO,
    &learners::BOOSTER,
    &hardware::THREADS,
    &hardware::AVX2,
    &paper::PAPER,
    &compare::COMPARE,
    &scale::MILLION,
    &scale::GROWTH,
    &scale::LEVELS,
    &features::FEATURES,
    &library::LIBRARY,
];

type Selection = Vec<(&'static Section, Vec<&'static str>)>;

/// The workloads that match a pattern of `only`, if it has any, and none of `skip`.
pub(super) fn select(only: &[String], skip: &[String]) -> Result<Selection> {
    for pattern in only.iter().chain(skip) {
        let is_known = |section: &&Section| {
            section.workloads.iter().any(|name| matches(pattern, section, name))
        };
        ensure!(
            SECTIONS.iter().any(is_known),
            "'{pattern}' matches nothing; --list shows the names"
        );
    }
    let chosen = |&section: &&'static Section| {
        let any = |patterns: &[String], name| {
            patterns.iter().any(|pattern| matches(pattern, section, name))
        };
        let is_wanted =
            |&name: &&'static str| (only.is_empty() || any(only, name)) && !any(skip, name);
        let workloads: Vec<_> = section.workloads.iter().copied().filter(is_wanted).collect();
        (!workloads.is_empty()).then_some((section, workloads))
    };
    Ok(SECTIONS.iter().filter_map(chosen).collect())
}

fn matches(pattern: &str, section: &Section, workload: &str) -> bool {
    match pattern.split_once(':') {
        Some((name, wanted)) => (name.is_empty() || name == section.name) && wanted == workload,
        None => pattern == section.name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selected(only: &str, skip: &str) -> Result<Vec<String>> {
        let list = |text: &str| text.split_terminator(',').map(String::from).collect::<Vec<_>>();
        let line =
            |(section, names): (&Section, Vec<_>)| format!("{} {}", section.name, names.join(" "));
        Ok(select(&list(only), &list(skip))?.into_iter().map(line).collect())
    }

    #[test]
    fn patterns_choose_sections_and_workloads() -> Result<()> {
        assert_eq!(selected("paper,map:bank", ":network")?, ["map bank", "paper logistic"]);
        assert_eq!(selected("", "")?.len(), SECTIONS.len());
        assert!(selected("map:glass", "").is_err());
        Ok(())
    }
}
