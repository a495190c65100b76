//! A leaf's histograms over all features, and the best cut in them.

use fearless_simd::Simd;

use super::bins::BinnedColumn;
use crate::kernel::histogram::{self, Cell, LINES, Line, Rows, STRETCH, Target, WIDTH, line_of};

/// Every block's lines, one block after another.
pub(super) type Histogram = Vec<Line>;

/// Looks for one leaf's best cut, block by block.
#[derive(Clone, Copy)]
pub(super) struct Finder {
    pub target: Target,
    /// The score of a cut that gains nothing.
    pub floor: f32,
    /// The best score so far.
    pub score: f32,
    /// Its column, and its line in that column's block.
    pub place: Option<(usize, usize)>,
}

impl Finder {
    #[inline(always)]
    fn scan<S: Simd>(
        &mut self,
        simd: S,
        (block, precedence): (usize, &[usize]),
        lines: &mut [Line],
        less: Option<&[Line]>,
    ) {
        // Just below a cut's score, so that a tie with it is found too.
        let to_beat = if self.place.is_some() { self.score.next_down() } else { self.score };
        let Some(cut) = histogram::scan(simd, lines, less, self.target, to_beat) else { return };
        let column = block * WIDTH + cut.lane;
        let precedes = |(best, _): (usize, usize)| precedence[column] < precedence[best];
        if cut.score > self.score || self.place.is_some_and(precedes) {
            (self.score, self.place) = (cut.score, Some((column, cut.line)));
        }
    }
}

struct Block {
    start: usize,
    lines: usize,
    /// The number of features.
    width: usize,
    /// Each row's line in each of the block's features.
    codes: Vec<[u8; WIDTH]>,
}

impl Block {
    #[inline(always)]
    fn lines<'a>(&self, histogram: &'a mut [Line]) -> &'a mut [Line] {
        &mut histogram[self.start..][..self.lines]
    }

    #[inline(always)]
    fn add(&self, histogram: &mut [Line], rows: Rows, sign: Cell) {
        // A full-size window, so that no code can be out of bounds.
        let window = histogram[self.start..].first_chunk_mut().expect("histograms are padded");
        histogram::add_rows(window, (&self.codes, self.width), rows, sign);
    }

    #[inline(always)]
    fn fill(&self, histogram: &mut [Line], rows: Rows) {
        self.lines(histogram).fill(Line::default());
        self.add(histogram, rows, 1);
    }
}

/// The layout of the histograms of one fit, and the ones not in use.
pub(super) struct Histograms<'a> {
    columns: &'a [&'a BinnedColumn],
    /// Of two columns that tie, the one with the lower number here wins. It rises within a block.
    precedence: &'a [usize],
    blocks: Vec<Block>,
    pub spare: Vec<Histogram>,
}

impl<'a> Histograms<'a> {
    pub fn new(columns: &'a [&'a BinnedColumn], precedence: &'a [usize], rows: usize) -> Self {
        let mut start = 0;
        let blocks = columns.chunks(WIDTH).map(|columns| {
            let mut codes = vec![[0; WIDTH]; rows];
            for (lane, column) in columns.iter().enumerate() {
                for (codes, &bin) in codes.iter_mut().zip(&column.bins) {
                    codes[lane] = line_of(bin.into(), column.len()) as u8;
                }
            }
            let lines = columns
                .iter()
                .map(|column| column.len().next_multiple_of(STRETCH))
                .max()
                .unwrap_or(0);
            start += lines;
            Block { start: start - lines, lines, width: columns.len(), codes }
        });
        Self { columns, precedence, blocks: blocks.collect(), spare: Vec::new() }
    }

    fn take(&mut self) -> Histogram {
        let len = self.blocks.last().map_or(0, |block| block.start) + LINES;
        self.spare.pop().unwrap_or_else(|| vec![Line::default(); len])
    }

    /// The histogram of `rows`, with their best cut. If `sibling` is given, it holds the parent's
    /// histogram, and is left with that of the parent's other rows and their best cut.
    #[inline(always)]
    pub fn build<S: Simd>(
        &mut self,
        simd: S,
        rows: Rows,
        finder: &mut Finder,
        mut sibling: Option<(&mut Histogram, &mut Finder)>,
    ) -> Histogram {
        let mut histogram = self.take();
        for (index, block) in self.blocks.iter().enumerate() {
            block.fill(&mut histogram, rows);
            let lines = block.lines(&mut histogram);
            finder.scan(simd, (index, self.precedence), lines, None);
            if let Some((parent, finder)) = &mut sibling {
                finder.scan(simd, (index, self.precedence), block.lines(parent), Some(lines));
            }
        }
        histogram
    }

    /// Takes `rows` out of `histogram`, and finds the best cut of those that remain.
    #[inline(always)]
    pub fn remove<S: Simd>(
        &self,
        simd: S,
        rows: Rows,
        histogram: &mut Histogram,
        finder: &mut Finder,
    ) {
        for (index, block) in self.blocks.iter().enumerate() {
            block.add(histogram, rows, -1);
            finder.scan(simd, (index, self.precedence), block.lines(histogram), None);
        }
    }

    /// The last bin on the lower side of a cut. As in LightGBM, empty bins in the gap go low.
    #[inline(always)]
    pub fn last_lower_bin(&self, histogram: &Histogram, (column, line): (usize, usize)) -> usize {
        let (bins, lines) =
            (self.columns[column].len(), &histogram[self.blocks[column / WIDTH].start..]);
        let first_upper = if line % 2 == 0 { line / 2 + 1 } else { bins - 1 - line / 2 };
        let is_occupied = |&bin: &usize| lines[line_of(bin, bins)].0[column % WIDTH] != 0;
        (first_upper..bins).find(is_occupied).unwrap_or(first_upper) - 1
    }
}
