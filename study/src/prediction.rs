//! What `predictions = true` keeps of each test row, and how much of that a study may keep.

use sim_core::evaluate::SplitOutcome;
use sim_core::split::Design;
use sim_core::{Evaluation, Source};

/// The most predictions in one row of results, which travels as one message.
pub const MAX_PREDICTIONS_A_ROW: usize = 2_000_000;
/// The most predictions in one job, whose rows may all be in memory at once.
pub const MAX_PREDICTIONS_A_JOB: usize = 50_000_000;
/// The most predictions in a study.
pub const MAX_PREDICTIONS: usize = 500_000_000;

/// What a pipeline said of one test row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The split that tested it, from 0.
    pub split: u16,
    /// Its position, as [`SplitOutcome::test_positions`] gives it.
    pub row: u32,
    /// Whether it is positive.
    pub label: bool,
    /// Whether it was predicted positive.
    pub predicted: bool,
    /// A probability or a margin.
    pub score: f64,
}

impl Prediction {
    /// The length of one prediction in [`Self::encode`].
    pub const BYTES: usize = 16;

    /// Those of each split in turn; none unless the evaluation keeps them.
    pub(crate) fn all_of(splits: &[SplitOutcome]) -> Vec<Self> {
        let mut all = Vec::new();
        for (split, outcome) in (0..).zip(splits) {
            if let (Some(rows), Some((labels, scores))) = (&outcome.test_positions, &outcome.scored)
            {
                all.extend(scores.predictions().enumerate().map(|(at, predicted)| Self {
                    split,
                    row: rows[at],
                    label: labels[at],
                    predicted,
                    score: scores.values()[at],
                }));
            }
        }
        all
    }

    /// The bytes in which they are sent and hashed. Stored hashes depend on this layout.
    pub fn encode(all: &[Self]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(all.len() * Self::BYTES);
        for prediction in all {
            bytes.extend(prediction.split.to_le_bytes());
            bytes.extend(prediction.row.to_le_bytes());
            bytes.extend([prediction.label, prediction.predicted].map(u8::from));
            bytes.extend(prediction.score.to_le_bytes());
        }
        bytes
    }

    /// The inverse of [`Self::encode`]; `None` if the last prediction is cut short.
    pub fn decode(bytes: &[u8]) -> Option<Vec<Self>> {
        let (records, rest) = bytes.as_chunks::<{ Self::BYTES }>();
        let decoded =
            records.iter().map(|&[s0, s1, r0, r1, r2, r3, label, predicted, score @ ..]| Self {
                split: u16::from_le_bytes([s0, s1]),
                row: u32::from_le_bytes([r0, r1, r2, r3]),
                label: label != 0,
                predicted: predicted != 0,
                score: f64::from_le_bytes(score),
            });
        rest.is_empty().then(|| decoded.collect())
    }

    /// About how many `evaluation` keeps of one pipeline and replicate on `source`.
    pub fn count(source: &Source, evaluation: &Evaluation) -> usize {
        match source.design(evaluation).ok().filter(|_| evaluation.predictions) {
            None => 0,
            Some(Design::Holdout { share, .. }) => {
                (share * source.shape().rows as f64).ceil() as usize
            }
            Some(Design::Folds { .. }) => source.shape().rows,
            Some(Design::Given { rows } | Design::Independent { rows }) => rows,
        }
    }
}
