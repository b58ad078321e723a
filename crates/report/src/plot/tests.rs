//! What every plot promises: text stays text, odd numbers do no harm, and size is bounded.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::chains::rank_counts;
use super::*;

/// One plot of each kind, with `name` wherever users' text can go.
fn every_plot(name: &str, values: &[f64], log: bool) -> Vec<String> {
    let frame = Frame { log, ..Frame::new(name).x(name).y(name) };
    let points: Vec<_> = values.iter().copied().zip(values.iter().copied().rev()).collect();
    let series = [Series::new(name, points.clone())];
    let labels = vec![name.to_string(); values.len()];
    let rows = points
        .iter()
        .map(|&(a, b)| Some(Interval { estimate: a, bounds: Some([a.min(b), a.max(b)]) }));
    vec![
        lines(&frame, &series),
        density(&frame, &series, values),
        roc(&frame, &series),
        roc_corner(&frame, &series, 0.2),
        calibration(&frame, &series, &Vec::from_iter(points.iter().map(|&(a, b)| (a, [a, b])))),
        residuals(&frame, &points),
        trace(&frame, values, 2),
        rank(&frame, values, 2),
        autocorrelation(&frame, values),
        forest(
            &frame,
            &labels,
            &[Intervals { name: name.into(), rows: rows.collect() }],
            Some(1.0),
        ),
        bars(&frame, &labels, &[Bars { name: name.into(), values: values.to_vec() }]),
        presence(
            &frame,
            values.len(),
            &[Band { name: name.into(), rows: vec![vec![0, 2]; values.len()] }],
        ),
    ]
}

#[test]
fn users_text_stays_text() {
    for svg in every_plot("<b>$\\pi$\x07", &[1.0, 2.0], false) {
        assert!(svg.contains(r"&lt;b&gt;$\pi$\u{7}"), "{svg}");
        assert!(!svg.contains("<b>") && !svg.contains('π'), "{svg}");
    }
}

#[test]
fn a_million_points_make_a_small_file() {
    let values: Vec<f64> = (0..1_000_000).map(|i| f64::from(i).sin()).collect();
    let cloud: Vec<_> = values.iter().map(|&v| (v, (1e4 * v).cos())).collect();
    let curve = Series::new("", (0..=1_000_000).map(|i| f64::from(i) / 1e6).map(|x| (x, x.sqrt())));
    let frame = Frame::new("").size(440.0, 320.0);
    assert!(trace(&frame, &values, 8).len() < 40_000);
    assert!(roc(&frame, &[curve]).len() < 20_000);
    assert!(residuals(&frame, &cloud).len() < 800_000);
}

#[test]
fn ranks_separate_chains_that_do_not_overlap() {
    let draws: Vec<f64> = (0..20).map(f64::from).collect();
    let low = [2.0, 2.0, 2.0, 2.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    assert_eq!(rank_counts(&draws, 2), [low, low.map(|count| 2.0 - count)]);
    let tied = rank_counts(&[7.0; 20], 2);
    assert_eq!(tied[0], tied[1]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn odd_numbers_never_reach_the_drawing(
        values in prop::collection::vec(
            prop_oneof![-1e9..1e9, -1e-9..1e-9, Just(0.0), Just(f64::NAN), Just(f64::INFINITY)], 0..6),
        log: bool,
    ) {
        for svg in every_plot("a", &values, log) {
            prop_assert!(svg.starts_with("<svg viewBox=") && !svg.contains("NaN") && !svg.contains("inf"), "{}", svg);
        }
    }
}
