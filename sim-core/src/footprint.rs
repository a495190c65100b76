//! The memory that a method needs, which it states before it sees any data.

/// The size of some prepared rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Extent {
    /// The rows of both classes.
    pub rows: usize,
    /// The rows of the rarer class.
    pub minority: usize,
    /// The numeric columns.
    pub columns: usize,
}

impl Extent {
    /// Rows times columns.
    pub fn values(self) -> usize {
        self.rows * self.columns
    }

    /// One copy of the rows.
    pub fn bytes(self) -> usize {
        self.values() * size_of::<f64>()
    }

    /// The dot products of the rows or of the columns, whichever are fewer.
    pub(crate) fn gram_bytes(self) -> usize {
        self.rows.min(self.columns).pow(2) * size_of::<f64>()
    }

    /// A search among these rows for `k` neighbours of each of `queries`.
    pub(crate) fn search_bytes(self, queries: usize, k: usize) -> usize {
        // The pool in single precision with its tree; the queries, and two lists of neighbours.
        let pool = self.values() * 5 + self.rows * 48;
        pool + queries * (self.columns * 8 + 64 + 32 * (k.min(self.rows) + 1))
    }
}

/// The most that one run of a method takes and gives, besides the rows that it is given. `plan`
/// adds these up, and a worker starts no more jobs than they leave room for.
///
/// ```
/// use sim_core::{Extent, Footprint};
///
/// // A method that forms the distance between every two rows.
/// let input = Extent { rows: 1000, minority: 100, columns: 8 };
/// let footprint = Footprint::new(input, input.rows * input.rows * size_of::<f64>());
/// assert_eq!((footprint.working, footprint.output), (8_000_000, input));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Footprint {
    /// The bytes that it holds while it runs, with those of a fitted model.
    pub working: usize,
    /// The bytes that it leaves with the training rows for other fits to share, each under a name.
    /// Methods that use the same view give it the same name, and it counts once.
    pub views: Vec<(&'static str, usize)>,
    /// The rows that the next stage gets.
    pub output: Extent,
}

impl Footprint {
    /// Of a method that holds `working` bytes, and passes on rows of the size that it was given.
    pub fn new(input: Extent, working: usize) -> Self {
        Self { working, views: Vec::new(), output: input }
    }

    /// What is assumed of a method that states nothing: two copies of its rows.
    pub fn usual(input: Extent) -> Self {
        Self::new(input, 2 * input.bytes())
    }

    /// Of a resampler that adds minority rows until they are `ratio` of the majority.
    pub fn oversampling(input: Extent, ratio: f64) -> Self {
        let majority = input.rows - input.minority;
        let minority = input.minority.max((ratio * majority as f64).round() as usize);
        let output = Extent { rows: majority + minority, minority, ..input };
        // The new rows, with a copy of the old minority; and the list of rows that are kept.
        let working = Extent { rows: minority, ..input }.bytes() + 24 * output.rows;
        Self { working, views: Vec::new(), output }
    }

    /// The same, holding `bytes` more while it runs.
    pub fn plus(self, bytes: usize) -> Self {
        Self { working: self.working + bytes, ..self }
    }

    /// The same, leaving one more view.
    pub fn with_view(mut self, name: &'static str, bytes: usize) -> Self {
        self.views.push((name, bytes));
        self
    }
}
