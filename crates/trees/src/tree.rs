//! A fitted tree, stored flat in depth-first order.

use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

/// Nodes in depth-first order, so that every walk moves forwards and branches can be joined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tree(Vec<Node>);

/// A split, or one value of a leaf. A leaf lists only its slots that are not zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(u32, u32, f64)", into = "(u32, u32, f64)")]
struct Node {
    /// `END` or `MORE` in a leaf. In a split, the distance to the right branch; the left is next.
    jump: u32,
    /// The column that a split tests, or the slot that a leaf adds to.
    index: u32,
    /// The greatest value that goes left, or what a leaf adds.
    value: f64,
}

/// The last value of a leaf.
const END: u32 = 0;
/// A value of a leaf that has another after it.
const MORE: u32 = 1;

// Saved as a tuple, so that no format repeats the field names for every node.
impl From<(u32, u32, f64)> for Node {
    fn from((jump, index, value): (u32, u32, f64)) -> Self {
        Self { jump, index, value }
    }
}

impl From<Node> for (u32, u32, f64) {
    fn from(node: Node) -> Self {
        (node.jump, node.index, node.value)
    }
}

impl Tree {
    /// Adds a split, whose left branch must follow, and returns its position.
    pub(crate) fn push_split(&mut self, column: u32, threshold: f64) -> usize {
        self.0.push(Node { jump: END, index: column, value: threshold });
        self.0.len() - 1
    }

    /// Makes the next node the right branch of the split at `split`.
    pub(crate) fn start_right_branch(&mut self, split: usize) {
        self.0[split].jump = (self.0.len() - split) as u32;
    }

    /// Adds a leaf with a value for each slot, and returns how many values were kept.
    pub(crate) fn push_leaf(&mut self, values: impl Iterator<Item = f64>) -> usize {
        let start = self.0.len();
        let kept = (0..).zip(values).filter(|&(_, value)| value != 0.0);
        self.0.extend(kept.map(|(index, value)| Node { jump: MORE, index, value }));
        match self.0[start..].last_mut() {
            Some(last) => last.jump = END,
            None => self.0.push(Node { jump: END, index: 0, value: 0.0 }),
        }
        self.0.len() - start
    }

    pub(crate) fn append(&mut self, branch: Self) {
        self.0.extend(branch.0);
    }

    /// The slot and value of every part of every leaf, in order.
    pub(crate) fn leaves_mut(&mut self) -> impl Iterator<Item = (&mut u32, &mut f64)> {
        let leaves = self.0.iter_mut().filter(|node| node.jump <= MORE);
        leaves.map(|node| (&mut node.index, &mut node.value))
    }

    /// Adds the leaf that each row reaches to that row's sums. Both are row-major.
    pub(crate) fn add_leaves(&self, x: &[f64], columns: usize, sums: &mut [f64], slots: usize) {
        /// Rows walked side by side, so that one's wait for memory hides another's.
        const ABREAST: usize = 8;
        for (group, sums) in sums.chunks_mut(ABREAST * slots).enumerate() {
            let x = &x[group * ABREAST * columns..];
            let mut positions = [0; ABREAST];
            let positions = &mut positions[..sums.len() / slots];
            while self.descend(positions, x, columns) {}
            for (&position, sums) in positions.iter().zip(sums.chunks_exact_mut(slots)) {
                for node in &self.0[position..] {
                    sums[node.index as usize] += node.value;
                    if node.jump == END {
                        break;
                    }
                }
            }
        }
    }

    /// Moves each row that is at a split one level down, and says whether any was.
    #[inline]
    fn descend(&self, positions: &mut [usize], x: &[f64], columns: usize) -> bool {
        let mut moved = false;
        for (row, position) in positions.iter_mut().enumerate() {
            let node = self.0[*position];
            if node.jump > MORE {
                let goes_left = x[row * columns + node.index as usize] <= node.value;
                *position += select_unpredictable(goes_left, 1, node.jump as usize);
                moved = true;
            }
        }
        moved
    }

    /// Whether every walk stays within the tree, the columns and the slots.
    pub(crate) fn is_consistent(&self, columns: usize, slots: usize) -> bool {
        let is_sound = |(position, node): (usize, &Node)| {
            let next = self.0.get(position + node.jump as usize);
            let fits = match node.jump {
                END | MORE => {
                    (node.index as usize) < slots && next.is_some_and(|next| next.jump <= MORE)
                }
                _ => (node.index as usize) < columns && next.is_some(),
            };
            fits && node.value.is_finite()
        };
        !self.0.is_empty() && self.0.iter().enumerate().all(is_sound)
    }
}
