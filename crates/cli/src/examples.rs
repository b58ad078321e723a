//! The tables built into the binary. `data/README.md` credits them.

use bifocal::spec::DataSpec;
use clap::ValueEnum;
use clap::builder::PossibleValue;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Example {
    pub(crate) name: &'static str,
    pub(crate) csv: &'static str,
    target: &'static str,
    /// Only where the target's values do not show it.
    family: Option<&'static str>,
}

const EXAMPLES: &[Example] = &[
    Example {
        name: "titanic",
        csv: include_str!("../../../data/titanic.csv"),
        target: "survived",
        family: None,
    },
    Example {
        name: "iris",
        csv: include_str!("../../../data/iris.csv"),
        target: "species",
        family: None,
    },
    Example {
        name: "diabetes",
        csv: include_str!("../../../data/diabetes.csv"),
        target: "progression",
        family: None,
    },
    Example {
        name: "warpbreaks",
        csv: include_str!("../../../data/warpbreaks.csv"),
        target: "breaks",
        family: Some("poisson"),
    },
];

impl Example {
    /// Fills in the usual target and its family, unless the flags ask to predict something else.
    pub(crate) fn complete(self, data: &mut DataSpec) {
        let left_side = data
            .formula
            .as_deref()
            .and_then(|formula| formula.split_once('~'))
            .map_or("", |sides| sides.0);
        if [data.target.as_deref().unwrap_or_default(), left_side.trim()]
            .iter()
            .all(|named| named.is_empty() || *named == self.target)
        {
            data.target = Some(self.target.into());
            data.family = data.family.take().or(self.family.map(String::from));
        }
    }
}

impl ValueEnum for Example {
    fn value_variants<'a>() -> &'a [Self] {
        EXAMPLES
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name))
    }
}
