//! Gaussian clusters on the vertices of a hypercube.

use std::collections::BTreeSet;

use ndarray::{Array2, ArrayView2, Axis, Zip, s};
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generator, ImbalanceRatio, MAX_FEATURES, MAX_ROWS, MAX_VALUES, check_shape};
use crate::kernel::{Real, add_product};
use crate::method::Parameters;
use crate::random::{Stream, normal, permutation};
use crate::{Context, Dataset, Failure, Feature, Invalid, Shape};

/// Gaussian clusters on the vertices of a hypercube, each with its own random covariance, beside
/// columns of noise.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hypercube {
    /// The number of rows.
    #[schemars(range(min = 4, max = MAX_ROWS))]
    pub n: usize,
    /// The number of features.
    #[schemars(range(min = 1, max = MAX_FEATURES))]
    pub features: usize,
    /// How many of the features carry the signal.
    #[schemars(range(min = 1, max = 20_000))]
    pub informative: usize,
    /// Majority over minority, as 9 or "90:10".
    #[serde(default = "balanced")]
    pub ir: ImbalanceRatio,
    /// How many features are random linear combinations of the informative ones.
    #[serde(default)]
    #[schemars(range(max = MAX_FEATURES))]
    pub redundant: usize,
    /// The number of clusters in each class.
    #[serde(default = "one::<usize>")]
    #[schemars(range(min = 1, max = 1000))]
    pub clusters: usize,
    /// Half the side of the hypercube.
    #[serde(default = "one::<f64>")]
    #[schemars(range(min = 0, max = 1_000_000))]
    pub separation: f64,
    /// The share of labels that are redrawn at random.
    #[serde(default = "usual_flip")]
    #[schemars(range(min = 0, max = 1))]
    pub flip: f64,
    /// The correlation between any two noise features.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1))]
    pub noise_correlation: f64,
}

fn one<T: From<u8>>() -> T {
    T::from(1)
}

fn balanced() -> ImbalanceRatio {
    ImbalanceRatio(1.0)
}

fn usual_flip() -> f64 {
    0.01
}

impl Parameters for Hypercube {
    const NAME: &str = "hypercube";
    const VERSION: u32 = 2;
    const SOURCE: &str = "Guyon (2003), as scikit-learn's make_classification";

    fn resolve(self) -> Result<Self, Invalid> {
        let Self { features, informative, redundant, clusters, .. } = self;
        if informative + redundant > features {
            let asked = match redundant {
                0 => format!("`informative` ({informative})"),
                _ => format!("`informative` ({informative}) plus `redundant` ({redundant})"),
            };
            let message = format!("{asked} must be at most `features` ({features})");
            return Err(Invalid::at("informative", message));
        }
        if 2 * clusters > 1 << informative.min(20) {
            let message = format!(
                "{clusters} clusters a class need {} vertices, and {informative} informative features give {}",
                2 * clusters,
                1 << informative
            );
            return Err(Invalid::at("clusters", message));
        }
        if informative * redundant > MAX_VALUES {
            let message = format!("`informative` times `redundant` must be at most {MAX_VALUES}");
            return Err(Invalid::at("redundant", message));
        }
        check_shape(self.shape())?;
        Ok(self)
    }
}

impl Generator for Hypercube {
    fn shape(&self) -> Shape {
        Shape {
            rows: self.n,
            features: self.features,
            informative: Some(self.informative),
            positives: self.ir.minority(self.n),
            ir: self.ir.0,
        }
    }

    fn generate(&self, context: &Context) -> Result<Dataset, Failure> {
        let stream = &mut context.seed.stream();
        let (signal, labels) = self.draw_clusters(stream);
        let redundant = mix(signal.view(), self.redundant, stream);

        // Unshuffled, ties between columns would go to the informative ones.
        let columns = permutation(self.features, stream);
        let mut values = Vec::with_capacity(self.n * self.features);
        let mut y = Vec::with_capacity(self.n);
        let mut unshuffled = Vec::with_capacity(self.features);
        let (common, own) = (self.noise_correlation.sqrt(), (1.0 - self.noise_correlation).sqrt());
        for row in permutation(self.n, stream) {
            unshuffled.clear();
            for part in [&signal, &redundant] {
                unshuffled.extend_from_slice(part.row(row).to_slice().expect("row-major"));
            }
            let shared = common * normal(stream);
            unshuffled.resize_with(self.features, || shared + own * normal(stream));
            values.extend(columns.iter().map(|&column| unshuffled[column]));
            y.push(if stream.random::<f64>() < self.flip { stream.random() } else { labels[row] });
        }
        let features = columns.iter().map(|&column| Feature {
            informative: Some(column < self.informative),
            ..Feature::numeric(format!("x{}", column + 1))
        });
        let x = Array2::from_shape_vec((self.n, self.features), values).expect("whole rows");
        Ok(Dataset { x, y, features: features.collect() })
    }

    fn working_bytes(&self) -> usize {
        // The informative columns are drawn and mixed in single precision first.
        self.n * (16 * self.informative + 8 * self.redundant + 16)
    }
}

impl Hypercube {
    /// The informative columns and the true labels, cluster by cluster.
    fn draw_clusters(&self, stream: &mut Stream) -> (Array2<f64>, Vec<bool>) {
        let minority = self.ir.minority(self.n);
        let mut signal = Array2::zeros((self.n, self.informative));
        let mut labels = Vec::with_capacity(self.n);
        let mut taken = BTreeSet::new();
        for (class, class_rows) in [(false, self.n - minority), (true, minority)] {
            for cluster in 0..self.clusters {
                let vertex = loop {
                    let vertex: Vec<bool> =
                        (0..self.informative).map(|_| stream.random()).collect();
                    if taken.insert(vertex.clone()) {
                        break vertex;
                    }
                };
                let rows = (class_rows + cluster) / self.clusters;
                let round = Array2::from_shape_simple_fn((rows, self.informative), || {
                    normal(stream) as f32
                });
                // Single precision halves the time, and holds all 24 bits of a draw.
                let points = mix(round.view(), self.informative, stream);
                let centre: Vec<f64> = (vertex.iter())
                    .map(|&high| if high { self.separation } else { -self.separation })
                    .collect();
                Zip::from(signal.slice_mut(s![labels.len()..labels.len() + rows, ..]))
                    .and(&points)
                    .and_broadcast(&centre)
                    .for_each(|value, &point, centre| *value = f64::from(point) + centre);
                labels.resize(labels.len() + rows, class);
            }
        }
        (signal, labels)
    }
}

/// `points` times a matrix of U(-1, 1) with `columns` columns, which is drawn a band at a time.
fn mix<T: Real + From<f32>>(
    points: ArrayView2<T>,
    columns: usize,
    stream: &mut Stream,
) -> Array2<T> {
    const BAND: usize = 256;
    let mut mixed = Array2::from_elem((points.nrows(), columns), T::default());
    let mut draws = Vec::new();
    for band in points.axis_chunks_iter(Axis(1), BAND) {
        draws.resize(band.ncols() * columns, 0_i32);
        stream.fill(&mut draws[..]);
        let uniform = draws.iter().map(|&draw| T::from(draw as f32 / -(i32::MIN as f32)));
        let mixing = Array2::from_shape_vec((band.ncols(), columns), uniform.collect());
        add_product(mixed.view_mut(), band, mixing.expect("whole rows").view());
    }
    mixed
}
