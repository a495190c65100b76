//! What every column holds, counted in one pass that follows the rows in memory.

use crate::grid::Grid;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub numbers: usize,
    pub words: usize,
    pub least: f64,
    pub most: f64,
}

impl Summary {
    /// One for each column, over `rows`.
    pub fn all(grid: &Grid, rows: &[usize]) -> Vec<Self> {
        let width = grid.columns.len();
        // One array a count, so that the loop below is vectorised.
        let (mut others, mut words) = (vec![0; width], vec![0; width]);
        let (mut least, mut most) = (vec![f64::INFINITY; width], vec![f64::NEG_INFINITY; width]);
        for &row in rows {
            let (cells, mut all_numbers) = (&grid.cells[row * width..][..width], true);
            for ((least, most), cell) in least.iter_mut().zip(&mut most).zip(cells) {
                *least = if cell.value() < *least { cell.value() } else { *least };
                *most = if cell.value() > *most { cell.value() } else { *most };
                all_numbers &= cell.is_number();
            }
            if !all_numbers {
                for ((others, words), cell) in others.iter_mut().zip(&mut words).zip(cells) {
                    *others += usize::from(!cell.is_number());
                    *words += usize::from(cell.is_word());
                }
            }
        }
        let summary = |it: usize| Self {
            numbers: rows.len() - others[it],
            words: words[it],
            least: least[it],
            most: most[it],
        };
        (0..width).map(summary).collect()
    }

    /// The number of values that are not missing.
    pub fn present(self) -> usize {
        self.numbers + self.words
    }
}
