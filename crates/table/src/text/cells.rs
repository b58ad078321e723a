//! One column's fields, gathered as numbers or labels.

use std::collections::HashMap;
use std::sync::Arc;

use encode::{Decimal, Text, Values, cell};
use foldhash::fast::RandomState;

use crate::typing;

/// One column, of a block or of the whole file.
pub(super) enum Cells {
    Numbers(Vec<f64>),
    Labels(Vec<u32>, HashMap<String, u32, RandomState>),
    NotNumbers,
}

impl Cells {
    pub(super) fn with_capacity(is_text: bool, rows: usize) -> Self {
        match is_text {
            true => Self::Labels(Vec::with_capacity(rows), HashMap::default()),
            false => Self::Numbers(Vec::with_capacity(rows)),
        }
    }

    #[inline]
    pub(super) fn push(&mut self, field: &str, decimal: Option<Decimal>) {
        match self {
            Self::Numbers(numbers) => {
                let plain = decimal.and_then(|decimal| plain_number(field.as_bytes(), decimal));
                match plain.or_else(|| typing::measurement(field.trim(), decimal)) {
                    Some(number) => numbers.push(number),
                    None => *self = Self::NotNumbers,
                }
            }
            Self::Labels(codes, known) => codes.push(match field.trim() {
                label if cell::is_gap(label) => Text::GAP,
                label => code(known, label),
            }),
            Self::NotNumbers => {}
        }
    }

    /// A column too short for `rows` grows straight to the `expected` rows, since each growth copies it to fresh memory.
    pub(super) fn make_room(&mut self, rows: usize, expected: usize) {
        fn grow<T>(values: &mut Vec<T>, rows: usize, expected: usize) {
            if values.capacity() < rows {
                // Appending finds its own room if a wild estimate is refused.
                _ = values.try_reserve(expected.max(rows) - values.len());
            }
        }
        match self {
            Self::Numbers(numbers) => grow(numbers, rows, expected),
            Self::Labels(codes, _) => grow(codes, rows, expected),
            Self::NotNumbers => {}
        }
    }

    pub(super) fn append(&mut self, piece: &Cells) {
        match (&mut *self, piece) {
            (Self::Numbers(numbers), Cells::Numbers(more)) => numbers.extend_from_slice(more),
            (Self::Labels(codes, known), Cells::Labels(more, labels)) => {
                let mut recode = vec![0; labels.len()];
                labels.iter().for_each(|(label, &old)| recode[old as usize] = code(known, label));
                codes.extend(
                    more.iter()
                        .map(|&code| recode.get(code as usize).copied().unwrap_or(Text::GAP)),
                );
            }
            _ => *self = Self::NotNumbers,
        }
    }

    pub(super) fn finish(self) -> Option<Values> {
        match self {
            Self::Numbers(mut numbers) => {
                numbers.shrink_to_fit();
                Some(Values::Numbers(Arc::new(numbers)))
            }
            Self::Labels(codes, known) => {
                let mut levels = vec![String::new(); known.len()];
                known.into_iter().for_each(|(label, code)| levels[code as usize] = label);
                Some(Values::Text(Text::new(codes, levels)))
            }
            Self::NotNumbers => None,
        }
    }
}

/// The code of a label, which is the next one if it is new.
fn code(known: &mut HashMap<String, u32, RandomState>, label: &str) -> u32 {
    let next = known.len() as u32;
    known.get(label).copied().unwrap_or_else(|| *known.entry(label.to_owned()).or_insert(next))
}

/// The quick way for a finite number with no padding, unit or thousands separator.
#[inline]
fn plain_number(field: &[u8], decimal: Decimal) -> Option<f64> {
    if let &[digit @ b'0'..=b'9'] = field {
        return Some(f64::from(digit - b'0'));
    }
    let value: f64 = match decimal {
        Decimal::Point => fast_float2::parse(field).ok()?,
        Decimal::Comma => {
            let mut buffer = [0; 32];
            let swapped = buffer.get_mut(..field.len())?;
            for (swapped, &byte) in swapped.iter_mut().zip(field) {
                *swapped = match byte {
                    b',' => b'.',
                    b'.' => b',',
                    other => other,
                };
            }
            fast_float2::parse(swapped).ok()?
        }
    };
    (value.is_finite() && !typing::is_code(field, value)).then_some(value)
}
