//! Identical rows as one row with a count, which has the same likelihood for less work.

use std::collections::HashMap;

use crate::{Column, Dataset};

/// Weighted rows cost more to score, so merging must leave at most this share of them.
const WORTHWHILE_SHARE: f64 = 0.75;

impl Dataset {
    /// The distinct rows, weighted by how often each occurs. `None` if too few repeat to matter.
    pub fn merged(&self) -> Option<Self> {
        let most = (WORTHWHILE_SHARE * self.x.rows as f64) as usize;
        let outcomes = [Some(&self.y), self.offset.as_ref()]
            .into_iter()
            .flatten()
            .map(|values| Column::dense(values.clone()));
        // Each column splits the groups so far by its values. A zero stays in its old group.
        let (mut groups, mut sizes, mut occupied) =
            (vec![0_u32; self.x.rows], vec![self.x.rows], 1);
        for column in outcomes.chain(self.x.columns.iter().cloned()) {
            let mut splits = HashMap::new();
            column.for_each(|row, x| {
                if x != 0.0 {
                    let old = groups[row] as usize;
                    groups[row] = *splits.entry((old, x.to_bits())).or_insert_with(|| {
                        occupied += 1;
                        sizes.push(0);
                        (sizes.len() - 1) as u32
                    });
                    sizes[groups[row] as usize] += 1;
                    sizes[old] -= 1;
                    occupied -= usize::from(sizes[old] == 0);
                }
            });
            if occupied > most {
                return None;
            }
        }
        let (mut places, mut firsts, mut weights) =
            (vec![None; sizes.len()], Vec::new(), Vec::new());
        for (row, &group) in groups.iter().enumerate() {
            let place = *places[group as usize].get_or_insert_with(|| {
                firsts.push(row);
                weights.push(0.0);
                firsts.len() - 1
            });
            weights[place] += self.weight(row);
        }
        Some(Self { weights: Some(weights), ..self.take(&firsts) })
    }
}

#[cfg(test)]
mod tests {
    use crate::{Column, Columns, Dataset};

    #[test]
    fn only_rows_equal_in_every_column_and_outcome_merge() {
        let columns = vec![
            Column::dense(vec![2.0, 0.0, 2.0, 2.0, 0.0, 2.0, 2.0, 0.0]),
            Column::indicator(vec![0, 2, 5, 6]),
        ];
        let data = Dataset::new(
            Columns { rows: 8, columns },
            vec![1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0],
        );
        assert_eq!(
            data.merged(),
            Some(Dataset { weights: Some(vec![3.0, 3.0, 1.0, 1.0]), ..data.take(&[0, 1, 3, 5]) })
        );
        assert_eq!(
            Dataset { offset: Some((0..8).map(f64::from).collect()), ..data }.merged(),
            None
        );
    }
}
