//! What every column holds, counted in one pass that follows the rows in memory.

use crate::cell::Cell;
use crate::grid::{Counts, Grid};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub numbers: usize,
    pub words: usize,
    pub least: f64,
    pub most: f64,
    /// How many numbers equal `least`, and how many `most`.
    pub at_ends: [usize; 2],
    /// Whether all its numbers are whole.
    pub is_whole: bool,
}

impl Summary {
    /// One for each column, over `rows`.
    pub fn all(grid: &Grid, rows: &[usize]) -> Vec<Self> {
        let (width, least, most) = (grid.columns.len(), f64::INFINITY, f64::NEG_INFINITY);
        let mut all =
            vec![
                Self { numbers: 0, words: 0, least, most, at_ends: [0; 2], is_whole: true };
                width
            ];
        for &row in rows {
            all.iter_mut()
                .zip(&grid.cells[row * width..])
                .for_each(|(summary, &cell)| summary.add(cell));
        }
        all
    }

    fn add(&mut self, cell: Cell) {
        let value = cell.value();
        if value.is_nan() {
            self.words += usize::from(cell.is_word());
            return;
        }
        self.numbers += 1;
        self.is_whole = self.is_whole && value.fract() == 0.0;
        if value < self.least {
            (self.least, self.at_ends[0]) = (value, 0);
        }
        if value > self.most {
            (self.most, self.at_ends[1]) = (value, 0);
        }
        self.at_ends[0] += usize::from(value == self.least);
        self.at_ends[1] += usize::from(value == self.most);
    }

    /// The values of a column of one or two distinct numbers; none for any other.
    pub fn few_values(self) -> Counts {
        let mut ends = vec![
            (Cell::number(self.least), self.at_ends[0]),
            (Cell::number(self.most), self.at_ends[1]),
        ];
        ends.dedup();
        let are_all =
            self.numbers > 0 && ends.iter().map(|end| end.1).sum::<usize>() == self.present();
        if are_all { ends } else { Counts::new() }
    }

    /// The number of values that are not missing.
    pub fn present(self) -> usize {
        self.numbers + self.words
    }
}
