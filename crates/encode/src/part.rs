//! The part of an encoding that one column of the table reaches.

use crate::Encoding;
use crate::terms::Terms;

impl Encoding {
    /// The encoding of the offsets and of only those terms that use `variable`, with the number
    /// that each of its columns has in the whole design matrix.
    pub fn involving(&self, variable: &str) -> (Self, Vec<usize>) {
        let (mut terms, mut numbers, mut first) = (Vec::new(), Vec::new(), 0);
        for term in &self.terms.terms {
            if term.variables().any(|name| name == variable) {
                terms.push(term.clone());
                numbers.extend(first..first + term.kept.len());
            }
            first += term.kept.len();
        }
        let terms =
            Terms { intercept: self.terms.intercept, terms, offsets: self.terms.offsets.clone() };
        let used = terms.variables();
        let variables = self.variables.iter().filter(|known| used.contains(known.name.as_str()));
        let part = Self {
            target: self.target.clone(),
            weights: None,
            variables: variables.cloned().collect(),
            constants: Vec::new(),
            layout: Default::default(),
            terms,
        };
        (part, numbers)
    }
}
