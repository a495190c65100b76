//! Walks the tree with packets of nearby queries.
//!
//! In few dimensions most of the tree is skipped. In many, none is, and the walk amounts to a
//! matrix product. Either way it only proposes rows: exact distances decide among them.

use fearless_simd::Simd;
use rayon::prelude::*;

use super::Neighbour;
use super::tree::{Node, Tree};
use crate::cost::Tasks;
use crate::kernel::{Packet, level, squared_distance_with};

/// The queries that one thread takes at a time.
const BATCH: usize = 2048;
/// The most rows that a packet holds before they are measured exactly.
const HELD: usize = 8192;

/// Updates `found`, the `k` nearest rows to each query in turn, with those of `pool`, which count
/// from `first`. Both have `width` values a row.
pub(super) fn search(
    (pool, first): (&[f64], usize),
    queries: &[f64],
    width: usize,
    k: usize,
    found: &mut [Neighbour],
) {
    let (rows, count) = (pool.len() / width, queries.len() / width);
    // Small leaves pay only where boxes exclude much, and where many queries share their cost.
    let leaf = (16 * width).clamp(48, 144).max(2 * rows / count.max(1));
    let tree = Tree::new(pool, width, k, leaf);
    let homes = queries.chunks_exact(width).map(|query| tree.home(query));
    let mut order: Vec<(usize, usize)> = homes.zip(0..).collect();
    order.sort_unstable_by_key(|&(home, _)| home);

    let search = Search { tree: &tree, pool, first, queries, k };
    let mut unclaimed: Vec<_> = found.chunks_exact_mut(k).collect();
    let mut tasks: Vec<Task> = (order.into_iter())
        .map(|(home, query)| Task { home, query, nearest: std::mem::take(&mut unclaimed[query]) })
        .collect();
    let run = |batch: &mut [Task]| dispatch!(level(), simd => search.run(simd, batch));
    if count <= BATCH {
        run(&mut tasks);
    } else {
        Tasks::charged(|timed| {
            tasks.par_chunks_mut(BATCH).for_each(|batch| timed.run(|| run(batch)))
        });
    }
}

struct Task<'a> {
    home: usize,
    query: usize,
    /// The nearest rows so far, in order.
    nearest: &'a mut [Neighbour],
}

struct Search<'a> {
    tree: &'a Tree,
    pool: &'a [f64],
    first: usize,
    queries: &'a [f64],
    k: usize,
}

impl Search<'_> {
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, batch: &mut [Task]) {
        let (tree, width, lanes) = (self.tree, self.tree.width, Packet::<S>::LEN);
        let mut packet = Packet::new(simd, width, self.k);
        let mut rounded = vec![0.0; (lanes - 1) * width + tree.rounding.padded_width()];
        let mut norms = vec![None; lanes];
        let (mut homes, mut pending, mut candidates) = (Vec::new(), Vec::new(), Vec::new());
        for tasks in batch.chunks_mut(lanes) {
            // Spare lanes repeat the last query.
            for (lane, norm) in norms.iter_mut().enumerate() {
                let query = &self.queries[tasks[lane.min(tasks.len() - 1)].query * width..];
                *norm = tree.rounding.round(simd, query, &mut rounded[lane * width..]);
            }
            packet.load(&rounded, &norms);
            if self.first > 0 {
                packet.start_from(
                    #[inline(always)]
                    |lane, rank| {
                        tree.rounding
                            .distance(tasks[lane.min(tasks.len() - 1)].nearest[rank].squared)
                    },
                );
            }
            homes.clear();
            homes.extend(tasks.iter().map(|task| task.home));
            homes.dedup();
            // The queries' own leaves come first, to give each a limit that excludes much.
            let (middle, mut unvisited) = (tasks[tasks.len() / 2].home, homes.iter());
            pending.push(0);
            while let Some(node) = unvisited.next().copied().or_else(
                #[inline(always)]
                || self.next_leaf(&packet, &mut pending, &homes, middle),
            ) {
                let Node::Leaf(slots) = &tree.nodes[node] else { unreachable!("a leaf was found") };
                let values = &tree.values[slots.start * width..];
                packet.scan(values, &tree.norms[slots.clone()], slots.start);
                if packet.held() > HELD {
                    self.settle(simd, &mut packet, tasks, &mut candidates);
                }
            }
            self.settle(simd, &mut packet, tasks, &mut candidates);
        }
    }

    /// The next leaf under `pending` that the packet reaches, other than `homes`. Those that share
    /// most ancestors with the leaf `middle` come first.
    #[inline(always)]
    fn next_leaf<S: Simd>(
        &self,
        packet: &Packet<S>,
        pending: &mut Vec<usize>,
        homes: &[usize],
        middle: usize,
    ) -> Option<usize> {
        loop {
            let node = pending.pop()?;
            let (low, high) = self.tree.corners(node);
            if homes.contains(&node) || !packet.reaches(low, high) {
                continue;
            }
            match self.tree.nodes[node] {
                Node::Leaf(_) => return Some(node),
                Node::Split { above, .. } if middle >= above => pending.extend([node + 1, above]),
                Node::Split { above, .. } => pending.extend([above, node + 1]),
            }
        }
    }

    /// Measures the rows that the packet holds exactly, and keeps the nearest.
    #[inline(always)]
    fn settle<S: Simd>(
        &self,
        simd: S,
        packet: &mut Packet<S>,
        tasks: &mut [Task],
        candidates: &mut Vec<(usize, Neighbour)>,
    ) {
        let width = self.tree.width;
        packet.drain(
            tasks.len(),
            #[inline(always)]
            |lane, slot| {
                candidates.push((lane, Neighbour { squared: 0.0, row: self.tree.rows[slot] }));
            },
        );
        // Measuring is apart from the unpredictable branches, so that its cache misses overlap.
        for (lane, near) in candidates.iter_mut() {
            near.squared = squared_distance_with(
                simd,
                self.query(&tasks[*lane]),
                &self.pool[near.row * width..][..width],
            );
        }
        for (lane, near) in candidates.drain(..) {
            insert(tasks[lane].nearest, Neighbour { row: self.first + near.row, ..near });
        }
    }

    #[inline(always)]
    fn query(&self, task: &Task) -> &[f64] {
        &self.queries[task.query * self.tree.width..][..self.tree.width]
    }
}

/// Puts `new` in its place, and drops the farthest.
#[inline(always)]
fn insert(nearest: &mut [Neighbour], new: Neighbour) {
    // Counting the nearer rows, unlike looking for the place, has no branch to mispredict.
    let place = nearest.iter().filter(|near| near.rank() < new.rank()).count();
    for slot in (1..nearest.len()).rev() {
        nearest[slot] = nearest[slot - usize::from(slot > place)];
    }
    if let Some(slot) = nearest.get_mut(place) {
        *slot = new;
    }
}
