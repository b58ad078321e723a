//! How a model's decisions treat the groups of a column that it never saw.

use encode::Groups;
use evaluate::Proxy;

use super::Judged;
use crate::results::{Audit, AuditGroup, StandIn};
use crate::sample::Rows;
use crate::{Error, Spec};

const MAX_GROUPS: usize = 200;

pub(super) fn groups(rows: &Rows, held_out: bool, column: &str) -> Result<Groups, Error> {
    let groups = rows
        .groups(column)
        .map_err(|cause| if held_out { Error::InTest { cause } } else { cause.into() })?;
    Error::check_limit(format!("groups to audit in '{column}'"), groups.names.len(), MAX_GROUPS)?;
    Ok(groups)
}

pub(super) fn audit(
    column: &str,
    judged: &Judged,
    terms: &[String],
    spec: &Spec,
) -> Result<Audit, Error> {
    let Groups { codes, names } = groups(judged.rows, judged.held_out, column)?;
    let (data, level) = (judged.rows.data(), spec.inference.level);
    let audit =
        judged.scored.predictions()?.with_threshold(spec.threshold()).audit(&codes, level)?;
    let stand_in = |proxy: Proxy| StandIn {
        term: terms[proxy.column].clone(),
        group: names[proxy.group].clone(),
        correlation: proxy.correlation,
        mean_in_group: proxy.mean_in_group,
        mean_elsewhere: proxy.mean_elsewhere,
    };
    Ok(Audit {
        column: column.to_owned(),
        rows: if judged.held_out { "test" } else { "train" },
        reference: names.get(audit.reference).cloned().unwrap_or_default(),
        proxies: evaluate::proxies(&data.x, &codes, data.weights.as_deref(), level)?
            .into_iter()
            .map(stand_in)
            .collect(),
        groups: names
            .into_iter()
            .zip(audit.groups)
            .map(|(group, figures)| AuditGroup { group, figures })
            .collect(),
    })
}
