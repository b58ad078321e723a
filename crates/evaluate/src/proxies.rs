//! The predictors from which a model could tell which group a row is in.

use design::{Column, Columns};
use serde::Serialize;

use crate::error::{check_length, check_weights};
use crate::intervals::student_bound;
use crate::{Error, code_count, ratio, weight};

/// A predictor and the group that it best tells from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Proxy {
    /// The predictor's index.
    pub column: usize,
    /// The group. Of two, the one in which the predictor is higher.
    pub group: usize,
    /// The predictor's correlation with being in that group.
    pub correlation: f64,
    /// Its mean in the group: for an indicator, the share that has it.
    pub mean_in_group: f64,
    /// Its mean in all other groups.
    pub mean_elsewhere: f64,
}

/// The predictors that stand in for a group, strongest first.
///
/// A predictor is listed when its correlation with some group passes a t test at `level`, after
/// Bonferroni's correction for the predictors and groups tried. Each is judged alone, so several
/// weak ones may still reveal a group together.
pub fn proxies(
    x: &Columns,
    groups: &[u32],
    weights: Option<&[f64]>,
    level: f64,
) -> Result<Vec<Proxy>, Error> {
    check_length("group codes", x.rows, groups.len())?;
    check_weights(weights, x.rows)?;
    let mut sizes = vec![0.0; code_count(groups)];
    for (row, &group) in groups.iter().enumerate() {
        sizes[group as usize] += weight(weights, row);
    }
    let occupied = sizes.iter().filter(|&&size| size > 0.0).count();
    let grouping = Grouping { groups, weights, total: sizes.iter().sum(), sizes, occupied };
    let tests = x.columns.len() * if occupied == 2 { 1 } else { occupied };
    let freedom = grouping.total - 2.0;
    let Some(t) = student_bound(1.0 - (1.0 - level) / tests as f64, freedom) else {
        return Ok(Vec::new());
    };
    let chance = t / (t * t + freedom).sqrt();
    let columns = x.columns.iter().enumerate();
    let mut proxies: Vec<Proxy> = columns
        .filter_map(|(column, values)| grouping.strongest(column, values))
        .filter(|proxy| proxy.correlation.abs() > chance)
        .collect();
    proxies.sort_by(|a, b| b.correlation.abs().total_cmp(&a.correlation.abs()));
    Ok(proxies)
}

struct Grouping<'a> {
    groups: &'a [u32],
    weights: Option<&'a [f64]>,
    sizes: Vec<f64>,
    total: f64,
    occupied: usize,
}

impl Grouping<'_> {
    fn strongest(&self, column: usize, values: &Column) -> Option<Proxy> {
        let mut sum = 0.0;
        values.for_each(|row, x| sum += weight(self.weights, row) * x);
        let mean = sum / self.total;
        // Rows that a sparse column leaves out are zeros, and are added in bulk.
        let (mut zeros, mut excess, mut squares) =
            (self.sizes.clone(), vec![0.0; self.sizes.len()], 0.0);
        values.for_each(|row, x| {
            let (group, weight) = (self.groups[row] as usize, weight(self.weights, row));
            zeros[group] -= weight;
            excess[group] += weight * (x - mean);
            squares += weight * (x - mean).powi(2);
        });
        excess.iter_mut().zip(&zeros).for_each(|(excess, zeros)| *excess -= zeros * mean);
        squares += zeros.iter().sum::<f64>() * mean * mean;
        // What rounding left in the mean would make a constant column look like a perfect proxy.
        let rounding = excess.iter().sum::<f64>() / self.total;
        let proxy = |group: usize| {
            let (inside, outside) = (self.sizes[group], self.total - self.sizes[group]);
            let excess = excess[group] - rounding * inside;
            Some(Proxy {
                column,
                group,
                correlation: ratio(excess, (squares * inside * outside / self.total).sqrt())?,
                mean_in_group: mean + excess / inside,
                mean_elsewhere: mean - excess / outside,
            })
        };
        let strength = |proxy: &Proxy| {
            if self.occupied == 2 { proxy.correlation } else { proxy.correlation.abs() }
        };
        (0..self.sizes.len()).filter_map(proxy).max_by(|a, b| strength(a).total_cmp(&strength(b)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, uniforms};

    #[test]
    fn an_indicator_scores_its_phi_coefficient_in_either_storage() {
        // The two-by-two table (30, 10; 5, 55) has φ = (30·55 − 10·5) / √(40·60·35·65).
        let columns = vec![
            Column::dense(vec![0.1; 4]),
            Column::indicator(vec![0, 2]),
            Column::dense(vec![1e9, 1e9 + 1.0, 1e9, 1e9 + 1.0]),
        ];
        let weights = [30.0, 10.0, 5.0, 55.0];
        let x = Columns { rows: 4, columns };
        let mut found = proxies(&x, &[1, 1, 0, 0], Some(&weights), 0.95).unwrap();
        found.sort_by_key(|proxy| proxy.column);
        let named: Vec<_> = found.iter().map(|proxy| (proxy.column, proxy.group)).collect();
        assert_eq!(named, [(1, 1), (2, 0)]);
        found.iter().for_each(|p| assert_close(p.correlation, 1600.0 / 5460000f64.sqrt(), 1e-12));
        assert_close(found[0].mean_in_group, 0.75, 1e-14);
        assert_close(found[0].mean_elsewhere, 5.0 / 60.0, 1e-14);
    }

    #[test]
    fn real_proxies_are_ranked_and_noise_is_left_out() {
        let groups: Vec<u32> = (0..600).map(|row| row % 3).collect();
        let mut noise = uniforms();
        let columns = (0..100).map(|column| {
            let shift = match column {
                7 => 0.3,
                40 => -0.8,
                _ => 0.0,
            };
            groups.iter().map(|&g| noise.next().unwrap() + shift * f64::from(g == 2)).collect()
        });
        let found = proxies(&Columns::dense(600, columns), &groups, None, 0.95).unwrap();
        let named: Vec<_> = found.iter().map(|proxy| (proxy.column, proxy.group)).collect();
        assert_eq!(named, [(40, 2), (7, 2)]);
    }
}
