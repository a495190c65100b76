//! What the trees of one selection path remember of their searches for cuts.
//!
//! Each fit breaks its ties anew, so it cannot copy the tree before it. But fewer features never
//! give a node a better cut, so a node that is met again needs only the few features that were
//! best there, for as long as one of them is left.

/// A node, by the cuts that lead to it from the root.
#[derive(Clone, Copy)]
pub(super) struct NodeId(u32);

#[derive(Default)]
struct Searched {
    /// That of the best cut.
    score: f32,
    /// Every feature with a cut of that score, among some that have none. Empty before a search.
    contenders: Vec<usize>,
    /// Each feature that has split the node, with its left child. The right child is the next.
    splits: Vec<(usize, u32)>,
}

/// The nodes of every tree so far. All those trees are grown on the same rows.
pub(in crate::model) struct Searches(Vec<Searched>);

impl Default for Searches {
    fn default() -> Self {
        Self(vec![Searched::default()])
    }
}

impl Searches {
    pub(super) const ROOT: NodeId = NodeId(0);

    /// The score of the node's best cut, and the features that may reach it.
    pub(super) fn best(&self, node: NodeId) -> Option<(f32, &[usize])> {
        let Searched { score, contenders, .. } = &self.0[node.0 as usize];
        (!contenders.is_empty()).then_some((*score, contenders))
    }

    pub(super) fn record(
        &mut self,
        node: NodeId,
        score: f32,
        contenders: impl Iterator<Item = usize>,
    ) {
        let searched = &mut self.0[node.0 as usize];
        searched.score = score;
        searched.contenders.clear();
        searched.contenders.extend(contenders);
    }

    /// The two sides of the best cut of `node` in `feature`.
    pub(super) fn children(&mut self, node: NodeId, feature: usize) -> [NodeId; 2] {
        let next = self.0.len() as u32;
        let splits = &mut self.0[node.0 as usize].splits;
        if let Some(&(_, left)) = splits.iter().find(|split| split.0 == feature) {
            return [NodeId(left), NodeId(left + 1)];
        }
        splits.push((feature, next));
        self.0.resize_with(next as usize + 2, Searched::default);
        [NodeId(next), NodeId(next + 1)]
    }
}
