//! What a specification asks of the encoding, and whether a learnt encoding can serve it.

use encode::{Encoding, Options};

use super::validate::conflict;
use super::{Candidate, Method, ModelKind, Spec, SpecError};
use crate::{Error, Model};

impl Spec {
    /// The settings that decide the encoding.
    pub(crate) fn options(&self) -> Options {
        Options {
            data: self.data.clone(),
            audit: self.extras.audit.clone(),
            cluster: self.inference.cluster.clone(),
            time: self.validation.time.clone(),
        }
    }

    /// An update keeps the earlier model's encoding, so its data settings may only repeat that model's.
    pub(super) fn check_update(&self, earlier: &Model) -> Result<(), SpecError> {
        fn changed<T: Default + PartialEq>(new: &T, old: &T) -> bool {
            *new != T::default() && new != old
        }
        let Candidate { model, method } = earlier.candidate();
        if model != ModelKind::Glm || method == Some(Method::Lasso) {
            let fits = format!("a saved {}", earlier.candidate());
            let needs = "a glm fitted by mle, map or bayes";
            return Err(SpecError::NotHonoured { setting: "--prior-from", fits, needs });
        }
        let (new, old, encoding) = (&self.data, &earlier.options.data, &earlier.encoding);
        let is_predictor =
            |name: &String| encoding.variables().iter().any(|variable| variable.name == *name);
        let changes = [
            ("another --target", changed(&new.target, &encoding.layout().target)),
            ("another --family", changed(&new.family.as_deref(), &Some(encoding.family().name()))),
            ("another --positive", changed(&new.positive.as_ref(), &encoding.classes().get(1))),
            ("--drop of one of its predictors", new.drop.iter().any(is_predictor)),
            ("--audit of one of its predictors", self.extras.audit.iter().any(is_predictor)),
            ("--keep of another column", !new.keep.iter().all(is_predictor)),
            ("another --categorical", changed(&new.categorical, &old.categorical)),
            ("another --missing", changed(&new.missing, &old.missing)),
            ("another --weights", changed(&new.weights, &old.weights)),
            ("another --formula", changed(&new.formula, &old.formula)),
            ("another --screen", changed(&new.screen, &old.screen)),
            ("--no-intercept", new.no_intercept && encoding.intercept()),
        ];
        match changes.into_iter().find(|&(_, is_changed)| is_changed) {
            Some((setting, _)) => {
                Err(conflict("--prior-from", setting, "the earlier model's terms are kept"))
            }
            None => Ok(()),
        }
    }

    /// Refuses what only the encoded table shows to be impossible for all of the candidates.
    pub(crate) fn check_encoding(
        &self,
        encoding: &Encoding,
        candidates: &[Candidate],
    ) -> Result<(), Error> {
        use ModelKind::{Boost, Glm, Mlp, Ovr};
        let family = encoding.family();
        let is_binary = family.classes() == Some(2);
        let for_two_classes =
            [("--threshold", self.threshold.is_some()), ("--audit", !self.extras.audit.is_empty())];
        if let Some((setting, _)) =
            for_two_classes.into_iter().find(|&(_, given)| given && !is_binary)
        {
            let fits = format!("the {} target '{}'", family.name(), encoding.target());
            return Err(SpecError::NotHonoured {
                setting,
                fits,
                needs: "a target with two classes",
            }
            .into());
        }
        let from_formula: [(_, _, &[ModelKind], _); 2] = [
            (
                "a formula without an intercept",
                !encoding.intercept(),
                &[Glm, Ovr],
                "a glm or --model ovr",
            ),
            (
                "an offset",
                encoding.has_offset(),
                &[Glm, Mlp, Ovr, Boost, ModelKind::Constant],
                "a model with a linear output",
            ),
        ];
        for (setting, given, models, needs) in from_formula {
            if given && !candidates.iter().any(|candidate| models.contains(&candidate.model)) {
                return Err(SpecError::not_honoured(setting, candidates, needs).into());
            }
        }
        let mut terms = encoding.terms();
        terms.extend(encoding.intercept().then(|| crate::learn::INTERCEPT.to_owned()));
        match self.prior.terms.iter().find(|prior| !terms.contains(&prior.term)) {
            Some(prior) => Err(Error::unknown_term(&prior.term, &terms)),
            None => Ok(()),
        }
    }
}
