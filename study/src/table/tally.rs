//! What every column holds, counted in one pass that follows the rows in memory.

use super::grid::Grid;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tally {
    pub numbers: usize,
    pub words: usize,
    pub least: f64,
    pub most: f64,
}

impl Tally {
    /// One for each column, over `rows`.
    pub fn all(grid: &Grid, rows: &[usize]) -> Vec<Self> {
        let width = grid.columns.len();
        // One array a count, so that the loop below is vectorised.
        let (mut numbers, mut words) = (vec![0; width], vec![0; width]);
        let (mut least, mut most) = (vec![f64::INFINITY; width], vec![f64::NEG_INFINITY; width]);
        for &row in rows {
            let cells = &grid.cells[row * width..][..width];
            for column in 0..width {
                let (cell, value) = (cells[column], cells[column].value());
                numbers[column] += usize::from(cell.is_number());
                words[column] += usize::from(cell.is_word());
                least[column] = if value < least[column] { value } else { least[column] };
                most[column] = if value > most[column] { value } else { most[column] };
            }
        }
        let tally = |it: usize| Self {
            numbers: numbers[it],
            words: words[it],
            least: least[it],
            most: most[it],
        };
        (0..width).map(tally).collect()
    }

    /// The number of values that are not missing.
    pub fn present(self) -> usize {
        self.numbers + self.words
    }
}
