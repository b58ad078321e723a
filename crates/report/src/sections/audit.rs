//! How a model's decisions treat the groups of a column.

use bifocal::results::{Audit, AuditGroup, Estimate, FitSummary, GroupAudit};

use super::coverage;
use crate::document::Document;
use crate::figures;
use crate::grid::{Rows, whole, with_interval};
use crate::plot::{self, Interval, Intervals};

const MOST_STAND_INS: usize = 10;
const MOST_GROUPS_DRAWN: usize = 30;

/// A figure that each audited group has.
pub(crate) struct AuditFigure {
    /// Its key in JSON and CSV.
    pub(crate) name: &'static str,
    pub(crate) of: fn(&GroupAudit) -> Option<Estimate>,
}

/// Outcomes and selections, then errors.
pub(crate) const AUDIT_FIGURES: [AuditFigure; 7] = [
    AuditFigure { name: "observed_rate", of: |group| group.observed_rate },
    AuditFigure { name: "selection_rate", of: |group| group.selection_rate },
    AuditFigure { name: "observed_ratio", of: |group| group.observed_ratio },
    AuditFigure { name: "selection_ratio", of: |group| group.selection_ratio },
    AuditFigure { name: "false_positive_rate", of: |group| group.false_positive_rate },
    AuditFigure { name: "false_negative_rate", of: |group| group.false_negative_rate },
    AuditFigure { name: "calibration_gap", of: |group| group.calibration_gap },
];

impl AuditFigure {
    fn label(&self) -> String {
        self.name.replace('_', " ")
    }
}

/// Every audit of `fit`. `owner` ends each heading, to name the model in a comparison.
pub(super) fn audits(document: &mut Document, fit: &FitSummary, owner: &str) {
    for audit in &fit.audit {
        let rows = if audit.rows == "train" { "training" } else { "held-out" };
        document.heading(format!("Audit by {}, on the {rows} rows{owner}", audit.column));
        document.text(format!(
            "A row is selected when it is predicted to be '{}'. Ratios divide by group '{}'. Intervals cover {}.",
            fit.positive.as_deref().unwrap_or_default(),
            audit.reference,
            coverage(fit.level)
        ));
        document.figure("", || vec![rates(audit)]);
        tables(document, audit);
        stand_ins(document, audit);
    }
}

fn tables(document: &mut Document, audit: &Audit) {
    let share = |part: f64, group: &AuditGroup| {
        format!("{} of {}", whole(part), whole(group.figures.observations))
    };
    let groups =
        || Rows::of(&audit.groups).text(audit.column.as_str(), |group| group.group.clone());
    let [observed, selection, observed_ratio, selection_ratio, errors @ ..] = &AUDIT_FIGURES;
    let outcomes = groups().figures("positive", |group| share(group.figures.positives, group));
    document.table([observed, observed_ratio].into_iter().fold(outcomes, with_figure));
    let selections = groups().figures("selected", |group| share(group.figures.selected, group));
    document.table([selection, selection_ratio].into_iter().fold(selections, with_figure));
    document.table(errors.iter().fold(groups(), with_figure));
    document.text(
        "The calibration gap is the mean prediction less the observed rate. \
         There is no figure (-) for the reference group's ratios, or with nothing to divide by.",
    );
}

fn with_figure<'a>(rows: Rows<'a, AuditGroup>, figure: &AuditFigure) -> Rows<'a, AuditGroup> {
    rows.figures(figure.label(), |group| {
        (figure.of)(&group.figures)
            .map(|Estimate { value, lower, upper }| with_interval(value, Some((lower, upper))))
    })
}

fn rates(audit: &Audit) -> String {
    let groups = &audit.groups[..audit.groups.len().min(MOST_GROUPS_DRAWN)];
    let labels: Vec<_> =
        groups.iter().map(|group| format!("{}={}", audit.column, group.group)).collect();
    let interval = |Estimate { value, lower, upper }| Interval {
        estimate: value,
        bounds: Some([lower, upper]),
    };
    let series =
        AUDIT_FIGURES.iter().filter(|figure| figure.name.ends_with("_rate")).map(|figure| {
            Intervals {
                name: figure.label(),
                rows: groups
                    .iter()
                    .map(|group| (figure.of)(&group.figures).map(interval))
                    .collect(),
            }
        });
    plot::forest(&figures::wide("").x("rate"), &labels, &series.collect::<Vec<_>>(), Some(0.0))
}

fn stand_ins(document: &mut Document, audit: &Audit) {
    let (found, column) = (audit.proxies.len(), &audit.column);
    if found == 0 {
        return document.text(format!(
            "No single predictor stands in for {column}, though several together still may."
        ));
    }
    let shown = &audit.proxies[..found.min(MOST_STAND_INS)];
    let extent = if found > shown.len() {
        format!(" (the strongest {} of {found})", shown.len())
    } else {
        String::new()
    };
    document.text(format!(
        "{column} is not in the model, but these predictors stand in for it{extent}:"
    ));
    document.table(
        Rows::of(shown)
            .text("predictor", |proxy| proxy.term.clone())
            .text("group", |proxy| proxy.group.clone())
            .numbers("correlation", |proxy| proxy.correlation)
            .numbers("mean in group", |proxy| proxy.mean_in_group)
            .numbers("mean elsewhere", |proxy| proxy.mean_elsewhere),
    );
}
