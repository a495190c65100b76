//! PCLFS that gives up a little F1 for fewer features.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::search::{TIE, best};
use super::{Pclfs, Selector, Strategy};
use crate::Invalid;
use crate::method::{Parameters, Spec};

/// As `pclfs`, but keeps the smallest local maximum of the F1 curve that is nearly as good as the
/// best size.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "selector": "pclfs-ext", "model": "logit" });
/// let split = sim_core::example::holdout(methods)?;
/// assert!(split.selection.kept.iter().any(|&feature| feature < 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PclfsExt {
    /// The F1 that may be lost for each feature saved, times the number of features.
    #[schemars(range(min = 0))]
    pub tolerance: f64,
    /// The curve to choose from.
    #[serde(flatten)]
    pub pclfs: Pclfs,
}

impl Default for PclfsExt {
    fn default() -> Self {
        Self { tolerance: 0.05, pclfs: Pclfs::default() }
    }
}

impl Parameters for PclfsExt {
    const NAME: &str = "pclfs-ext";
    const VERSION: u32 = 2;
    const SOURCE: &str =
        "Matharaarachchi, Domaratzki and Muthukumarana (2022), PeerJ Computer Science 8, e1081";

    fn resolve(self) -> Result<Self, Invalid> {
        Ok(Self { pclfs: self.pclfs.resolve()?, ..self })
    }

    fn children(&self) -> Vec<Arc<Spec>> {
        self.pclfs.children()
    }
}

impl Selector for PclfsExt {
    fn strategy(&self) -> Strategy<'_> {
        self.pclfs.strategy()
    }

    fn choose(&self, sizes: &[usize], merits: &[f64], features: usize) -> usize {
        let top = best(merits);
        let nearly_as_good = |&peak: &usize| {
            let loss = (merits[top] - merits[peak]) / (sizes[top] - sizes[peak]) as f64;
            loss <= self.tolerance / features as f64 + TIE
        };
        local_maxima(merits)
            .into_iter()
            .take_while(|&peak| peak < top)
            .find(nearly_as_good)
            .unwrap_or(top)
    }
}

/// The positions after which the curve falls, having risen or begun. A flat peak counts at its
/// middle, rounded down.
fn local_maxima(curve: &[f64]) -> Vec<usize> {
    let mut peaks = Vec::new();
    let mut plateau_start = Some(0);
    for (position, pair) in curve.windows(2).enumerate() {
        let rise = pair[1] - pair[0];
        if rise > TIE {
            plateau_start = Some(position + 1);
        } else if rise < -TIE {
            peaks.extend(plateau_start.take().map(|start| (start + position) / 2));
        }
    }
    peaks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen_size(f1: &[f64]) -> usize {
        PclfsExt::default().choose(&Vec::from_iter(1..=f1.len()), f1, f1.len()) + 1
    }

    #[test]
    fn the_first_size_and_flat_peaks_are_maxima_but_shoulders_are_not() {
        let f1 = [0.5, 0.4, 0.6, 0.6, 0.6, 0.6, 0.3, 0.3, 0.2, 0.4, 0.4, 0.7];
        assert_eq!(local_maxima(&f1), [0, 3]);
    }

    #[test]
    fn the_smallest_peak_within_the_tolerance_wins() {
        // With 5 features, each one saved may cost 0.01.
        assert_eq!(chosen_size(&[0.5, 0.78, 0.7, 0.75, 0.8]), 2);
        assert_eq!(chosen_size(&[0.5, 0.77, 0.7, 0.75, 0.8]), 2);
        assert_eq!(chosen_size(&[0.5, 0.76, 0.7, 0.75, 0.8]), 5);
        assert_eq!(chosen_size(&[0.77, 0.5, 0.79, 0.7, 0.8]), 1);
    }

    #[test]
    fn a_flat_best_keeps_its_first_size() {
        assert_eq!(chosen_size(&[0.1, 0.8, 0.8, 0.8, 0.2]), 2);
    }
}
