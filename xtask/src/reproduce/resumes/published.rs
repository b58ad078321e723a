//! The figures that the paper prints.

use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Published {
    /// Table 1: each skill, with the share of interviewed applicants who hold it.
    pub(super) top_skills: Vec<(String, f64)>,
    /// Table 3, in the order of `Models::named`.
    pub(super) models: [Scores; 4],
    /// Table 4: the loss and the seconds at each depth.
    pub(super) depths: [(f64, f64); 5],
    /// Appendix B.2: the skills whose intervals exclude zero.
    pub(super) significant: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Scores {
    pub(super) accuracy: f64,
    pub(super) precision: f64,
    pub(super) recall: f64,
    pub(super) f1: f64,
    pub(super) time: String,
}

pub(super) fn published() -> Published {
    let top_skills = [
        ("Baseball", 0.2648402),
        ("Healthcare", 0.2557078),
        ("Interpersonal Skills", 0.2374429),
        ("Oracle Database", 0.2283105),
        ("Public Policy", 0.2237443),
        ("Performance Tuning", 0.2191781),
        ("Volunteering", 0.2191781),
        ("Football", 0.2054795),
        ("Logistics Management", 0.2054795),
        ("Decision Making", 0.2009132),
    ];
    let models = [
        (0.9340, 0.8851, 0.9117, 0.8982, "0.021 s"),
        (0.4955, 0.3639, 0.5000, 0.4212, "269.56 s"),
        (0.9582, 0.9352, 0.9338, 0.9345, "0.156 s"),
        (0.6933, 0.5862, 0.1345, 0.2183, "over 24 h"),
    ];
    Published {
        top_skills: top_skills.map(|(skill, share)| (skill.into(), share)).into(),
        models: models.map(|(accuracy, precision, recall, f1, time)| Scores {
            accuracy,
            precision,
            recall,
            f1,
            time: time.into(),
        }),
        depths: [
            (0.28103, 0.0889),
            (0.36692, 0.0947),
            (0.49509, 0.1334),
            (0.48392, 0.1395),
            (0.68472, 0.1636),
        ],
        significant: ["Baseball", "Digital Marketing", "Marine Corps", "Oracle Database"]
            .map(String::from)
            .into(),
    }
}
