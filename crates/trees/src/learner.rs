//! Grows one tree, by least squares on weighted targets.
//!
//! With counts for weights this is the variance criterion, and on class indicators it is Gini's.
//! With the curvature of a loss for weights it is a Newton step.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::bins::Binned;
use crate::histogram::Histogram;
use crate::sample::{Sample, make_sums_exact, partition};
use crate::search::{Search, Split};
use crate::tree::Tree;

/// The deepest tree allowed, which also bounds the recursion.
pub(crate) const MOST_DEPTH: usize = 1000;
/// The fewest rows, on the smaller side of a split, worth handing to another thread.
const SHARED_FROM: usize = 512;

/// What sets a forest's trees apart from a booster's.
pub(crate) struct Rules {
    /// The number of outputs.
    pub slots: usize,
    pub depth: usize,
    /// The share of the features drawn for each split.
    pub column_share: f64,
    /// Added to the weight of each leaf, which shrinks light leaves towards zero.
    pub ridge: f64,
    /// The least weight of a leaf; positive.
    pub least_weight: f64,
    /// Whether one tree may use several threads.
    pub parallel: bool,
}

/// A tree, or a branch of one, with the rows that reached each leaf.
#[derive(Default)]
pub(crate) struct Grown<'s> {
    pub tree: Tree,
    /// For each value in the tree's leaves, in order, the samples of its leaf.
    pub members: Vec<&'s [Sample]>,
}

/// Grows a tree on at least one sample. `spare` is working space.
pub(crate) fn grow<'s>(
    binned: &Binned,
    rules: &Rules,
    samples: &'s mut [Sample],
    spare: &'s mut Vec<Sample>,
    seed: u64,
) -> Grown<'s> {
    let learner = Learner { binned, rules, unit: make_sums_exact(samples) };
    spare.resize(samples.len(), Sample::default());
    let histogram = learner.wants_histogram(samples, 0).then(|| learner.histogram(samples));
    learner.branch(Pending { samples, spare, histogram, depth: 0, seed })
}

/// A node that has its rows but is not yet a split or a leaf.
struct Pending<'s> {
    samples: &'s mut [Sample],
    spare: &'s mut [Sample],
    histogram: Option<Histogram>,
    depth: usize,
    /// Each node has its own stream, so the order in which nodes are grown does not matter.
    seed: u64,
}

struct Learner<'a> {
    binned: &'a Binned,
    rules: &'a Rules,
    /// What a score of 1 stands for.
    unit: f64,
}

impl Learner<'_> {
    fn branch<'s>(&self, node: Pending<'s>) -> Grown<'s> {
        let mut grown = Grown::default();
        self.extend(&mut grown, node, &mut Search::new(self.binned, self.rules));
        grown
    }

    fn extend<'s>(&self, grown: &mut Grown<'s>, node: Pending<'s>, search: &mut Search) {
        let mut rng = Pcg64Mcg::seed_from_u64(node.seed);
        let weight = search.enter(node.samples);
        let may_split = node.depth < self.rules.depth
            && weight >= 2.0 * self.rules.least_weight
            && !node.samples.iter().all(|sample| sample.agrees_with(&node.samples[0]));
        let split = may_split.then(|| search.best(node.samples, node.histogram.as_ref(), &mut rng));
        let Some(split) = split.flatten() else {
            let per_score = self.unit / (weight + self.rules.ridge);
            let count = grown.tree.push_leaf(search.scores().iter().map(|sum| sum * per_score));
            grown.members.extend(std::iter::repeat_n(&*node.samples, count));
            return;
        };
        let feature = &self.binned.features[split.feature];
        let at = grown.tree.push_split(feature.column, feature.threshold(split.below, split.above));
        let [left, right] = self.children(node, split, &mut rng);
        if self.rules.parallel && left.samples.len().min(right.samples.len()) >= SHARED_FROM {
            let ((), right) =
                design::join(|| self.extend(grown, left, search), || self.branch(right));
            grown.tree.start_right_branch(at);
            grown.tree.append(right.tree);
            grown.members.extend(right.members);
        } else {
            self.extend(grown, left, search);
            grown.tree.start_right_branch(at);
            self.extend(grown, right, search);
        }
    }

    #[inline(never)]
    fn children<'s>(
        &self,
        node: Pending<'s>,
        split: Split,
        rng: &mut impl Rng,
    ) -> [Pending<'s>; 2] {
        let Pending { samples, spare, histogram, .. } = node;
        let feature = &self.binned.features[split.feature];
        let on_left = if split.feature < self.binned.sparse {
            partition(samples, spare, |row| self.binned.sparse_bin(feature, row) <= split.below)
        } else {
            partition(samples, spare, |row| usize::from(feature.codes[row as usize]) <= split.below)
        };
        // The rows now lie in the spare buffer, so the two buffers change roles.
        let (left, right) = spare.split_at_mut(on_left);
        let (left_spare, right_spare) = samples.split_at_mut(on_left);
        let depth = node.depth + 1;
        let mut children = [(left, left_spare), (right, right_spare)].map(|(samples, spare)| {
            Pending { samples, spare, histogram: None, depth, seed: rng.next_u64() }
        });
        if let Some(parent) = histogram {
            self.inherit(parent, &mut children);
        }
        children
    }

    /// Sums the smaller child only: the larger one's histogram is the rest of its parent's.
    fn inherit(&self, parent: Histogram, [left, right]: &mut [Pending; 2]) {
        let (small, large) =
            if left.samples.len() <= right.samples.len() { (left, right) } else { (right, left) };
        if self.wants_histogram(large.samples, large.depth) {
            let histogram = self.histogram(small.samples);
            large.histogram = Some(parent.plus(-1.0, &histogram));
            small.histogram = self.wants_histogram(small.samples, small.depth).then_some(histogram);
        }
    }

    /// A whole histogram pays when most features are tried and the rows outnumber the bins.
    fn wants_histogram(&self, samples: &[Sample], depth: usize) -> bool {
        self.rules.slots == 1
            && self.rules.column_share > 0.25
            && depth < self.rules.depth
            && samples.len() * self.binned.cells_per_row() > 2 * self.binned.cells()
    }

    fn histogram(&self, samples: &[Sample]) -> Histogram {
        Histogram::new(self.binned, samples, self.rules.parallel)
    }
}
