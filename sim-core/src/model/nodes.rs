//! Fitted trees, whichever way they were grown.

use ndarray::ArrayView2;

/// A leaf sends every row back to itself, so that rows of any depth can walk in step.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Node {
    threshold: f64,
    feature: u32,
    /// The child for values up to the threshold. The other child is the next node.
    left: u32,
}

/// The nodes of any number of trees, whose leaves' values are summed.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Trees {
    roots: Vec<u32>,
    nodes: Vec<Node>,
    values: Vec<f64>,
}

impl Trees {
    /// Starts a tree, and gives its root.
    #[inline]
    pub fn plant(&mut self) -> u32 {
        let root = self.push_leaf();
        self.roots.push(root);
        root
    }

    /// Turns a leaf into a split, and gives its left and right children.
    #[inline]
    pub fn split(&mut self, leaf: u32, feature: usize, threshold: f64) -> [u32; 2] {
        let children = [self.push_leaf(), self.push_leaf()];
        self.nodes[leaf as usize] = Node { threshold, feature: feature as u32, left: children[0] };
        children
    }

    #[inline]
    pub fn set_value(&mut self, leaf: u32, value: f64) {
        self.values[leaf as usize] = value;
    }

    #[inline]
    fn push_leaf(&mut self) -> u32 {
        let leaf = self.nodes.len() as u32;
        self.nodes.push(Node { threshold: f64::INFINITY, feature: 0, left: leaf });
        self.values.push(0.0);
        leaf
    }

    pub fn len(&self) -> usize {
        self.roots.len()
    }

    /// The feature of every split.
    pub fn split_features(&self) -> impl Iterator<Item = usize> {
        let splits = self.nodes.iter().zip(0..).filter(|&(node, index)| node.left != index);
        splits.map(|(node, _)| node.feature as usize)
    }

    /// For each row, the sum over the trees of the value of its leaf.
    pub fn sums(&self, x: ArrayView2<f64>) -> Vec<f64> {
        // Rows walk together, without branches, to hide the wait for each node.
        const ABREAST: usize = 8;
        // Few enough rows to stay in cache while every tree sees them.
        const BAND: usize = 1024;
        let (x, width) = (x.as_standard_layout(), x.ncols());
        let mut sums = vec![0.0; x.nrows()];
        let bands = x.as_slice().expect("standard layout").chunks(BAND * width);
        for (band, sums) in bands.zip(sums.chunks_mut(BAND)) {
            for &root in &self.roots {
                for (rows, sums) in band.chunks(ABREAST * width).zip(sums.chunks_mut(ABREAST)) {
                    let starts: [usize; ABREAST] =
                        std::array::from_fn(|row| row.min(sums.len() - 1) * width);
                    let mut at = [root; ABREAST];
                    loop {
                        let mut moved = 0;
                        for (at, start) in at.iter_mut().zip(starts) {
                            let node = self.nodes[*at as usize];
                            let right = rows[start + node.feature as usize] > node.threshold;
                            let next = node.left + u32::from(right);
                            moved |= next ^ *at;
                            *at = next;
                        }
                        if moved == 0 {
                            break;
                        }
                    }
                    sums.iter_mut()
                        .zip(at)
                        .for_each(|(sum, leaf)| *sum += self.values[leaf as usize]);
                }
            }
        }
        sums
    }
}
