//! Figures of the table itself.

use bifocal::results::{Features, TargetSummary};

use super::{curve, half, wide};
use crate::document::{Document, Medium};
use crate::plot::{self, Band, Bars};

const MOST_CLASSES: usize = 40;

/// The size of each class, or the density of a numeric target.
pub(crate) fn target(document: &mut Document, target: &TargetSummary) {
    if let (Some(density), Medium::Page) = (&target.density, document.medium) {
        document.heading(format!("Distribution of {}", target.name));
        document.figure("", || {
            vec![plot::density(&wide("").x(&target.name).y("density"), &curve(density), &[])]
        });
    } else if (1..=MOST_CLASSES).contains(&target.classes.len()) {
        document.figure("", || {
            let (labels, values): (Vec<_>, _) =
                target.classes.iter().map(|class| (class.level.clone(), class.count)).unzip();
            vec![plot::bars(&half("").x("count"), &labels, &[Bars { name: String::new(), values }])]
        });
    }
}

/// The presence matrix, and how often the predictors are present `among` the positive rows.
pub(crate) fn features(document: &mut Document, among: &str, features: &Features) {
    document.figure("Which rows have which 0/1 predictors. Darker cells are fuller.", || {
        let presence = &features.presence;
        let [rows, others] = presence.rows_by_outcome();
        let bands =
            [Band { name: among.into(), rows }, Band { name: "other rows".into(), rows: others }];
        vec![plot::presence(
            &wide("").x("predictor, in the table's order"),
            presence.present.len(),
            &bands,
        )]
    });
    if let Some(density) = &features.density {
        let frame = half("").x(format!("rows with the predictor, where {among}")).y("density");
        document.figure("How common the predictors are among the positive rows.", || {
            vec![plot::density(&frame, &curve(density), &[])]
        });
    }
}
