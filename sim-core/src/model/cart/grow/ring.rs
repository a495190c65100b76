//! The order in which a node tries every feature, which decides its ties.

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::random::Stream;

/// A tree's features in a shuffled ring. Each node goes round it from a random start in a random
/// direction, which gives either of two tied features an even chance for the price of one draw.
#[derive(Default)]
pub(super) struct Ring {
    /// Positions in the fit's features.
    pub columns: Vec<u32>,
    /// Where each of them is in the ring.
    places: Vec<usize>,
    start: usize,
    backwards: bool,
    /// The columns that the current node tries. The earliest wins a tie.
    pub order: Vec<u32>,
}

impl Ring {
    pub fn shuffle(&mut self, columns: usize, stream: &mut Stream) {
        self.columns = (0..columns as u32).collect();
        self.columns.shuffle(stream);
        self.places.resize(columns, 0);
        for (place, &column) in self.columns.iter().enumerate() {
            self.places[column as usize] = place;
        }
    }

    pub fn turn(&mut self, stream: &mut Stream) {
        let draw = stream.random_range(0..2 * self.columns.len() as u32) as usize;
        (self.start, self.backwards) = (draw / 2, draw % 2 == 1);
    }

    pub fn order_all(&mut self) {
        self.order.clear();
        self.order.extend_from_slice(&self.columns[self.start..]);
        self.order.extend_from_slice(&self.columns[..self.start]);
        if self.backwards {
            self.order.reverse();
        }
    }

    /// The order of [`Self::order_all`], for only these columns.
    pub fn order_some(&mut self, columns: impl Iterator<Item = usize>) {
        self.order.clear();
        self.order.extend(columns.map(|column| column as u32));
        self.order.sort_unstable_by_key(|&it| self.places[it as usize].wrapping_sub(self.start));
        if self.backwards {
            self.order.reverse();
        }
    }
}
