//! Gaussian clusters on the vertices of a hypercube.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis, Zip, s};
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Generator, ImbalanceRatio, Population, check_shape};
use crate::data::{MAX_FEATURES, MAX_ROWS, MAX_VALUES};
use crate::kernel::{Real, add_product};
use crate::method::Parameters;
use crate::random::{Stream, normal, permutation};
use crate::{Context, Dataset, Failure, Feature, Invalid, Shape};

/// Gaussian clusters on the vertices of a hypercube, each with its own random covariance, beside
/// columns of noise.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, generate::Generator};
/// let settings = json!({ "kind": "hypercube", "n": 200, "features": 30, "informative": 10, "ir": 9 });
/// let data = Method::<dyn Generator>::from_value(&settings)?.generate(&example::context())?;
/// assert_eq!(data.x.dim(), (200, 30));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
        Ok(self.draw(&mut context.seed.stream()).1)
    }

    fn population(&self, context: &Context) -> Result<Box<dyn Population>, Failure> {
        Ok(Box::new(self.draw(&mut context.seed.stream()).0))
    }

    fn working_bytes(&self) -> usize {
        // The informative columns are drawn and mixed in single precision first.
        self.n * (16 * self.informative + 8 * self.redundant + 16)
    }
}

/// One draw of the vertices, the mixing matrices and the order of the columns. A matrix can be
/// large, so it is kept as the state of the stream that gives it.
struct Clusters {
    settings: Hypercube,
    /// The centre and the mixing of each cluster: the majority's, then the minority's.
    clusters: Vec<(Vec<f64>, Stream)>,
    redundant_mixing: Stream,
    columns: Vec<usize>,
    features: Arc<[Feature]>,
}

impl Hypercube {
    /// A population and its training sample, which come from one stream in turns.
    fn draw(&self, stream: &mut Stream) -> (Clusters, Dataset) {
        let (mut signal, mut clusters, mut taken) =
            (Signal::new(self.n, self), Vec::new(), BTreeSet::new());
        for (class, rows) in self.cluster_sizes(&(0..self.n)) {
            let vertex = loop {
                let vertex: Vec<bool> = (0..self.informative).map(|_| stream.random()).collect();
                if taken.insert(vertex.clone()) {
                    break vertex;
                }
            };
            let centre: Vec<f64> = vertex
                .iter()
                .map(|&high| if high { self.separation } else { -self.separation })
                .collect();
            let round = self.round_cluster(rows, stream);
            let mixing = stream.clone();
            signal.push(class, &round, &centre, stream);
            clusters.push((centre, mixing));
        }
        let redundant_mixing = stream.clone();
        let redundant = mix(signal.x.view(), self.redundant, stream);
        // Unshuffled, a method that favours early columns would find the informative ones.
        let columns = permutation(self.features, stream);
        let features = columns.iter().map(|&column| Feature {
            informative: Some(column < self.informative),
            ..Feature::numeric(format!("x{}", column + 1))
        });
        let population = Clusters {
            settings: self.clone(),
            clusters,
            redundant_mixing,
            features: features.collect(),
            columns,
        };
        let sample = population.with_noise(&signal, &redundant, stream);
        (population, sample)
    }

    /// The class of each cluster, and how many of a block of rows fall to it.
    fn cluster_sizes(&self, block: &Range<usize>) -> impl Iterator<Item = (bool, usize)> {
        let clusters = self.clusters;
        [false, true].into_iter().zip(self.ir.in_block(block)).flat_map(move |(class, rows)| {
            (0..clusters)
                .map(move |at| (class, (rows.end + at) / clusters - (rows.start + at) / clusters))
        })
    }

    /// Single precision halves the time of mixing, and holds all 24 bits of a draw.
    fn round_cluster(&self, rows: usize, stream: &mut Stream) -> Array2<f32> {
        Array2::from_shape_simple_fn((rows, self.informative), || normal(stream) as f32)
    }
}

impl Population for Clusters {
    fn sample(&self, rows: Range<usize>, context: &Context) -> Result<Dataset, Failure> {
        let (settings, stream) = (&self.settings, &mut context.seed.stream());
        let mut signal = Signal::new(rows.len(), settings);
        for ((class, rows), (centre, mixing)) in settings.cluster_sizes(&rows).zip(&self.clusters) {
            signal.push(class, &settings.round_cluster(rows, stream), centre, &mut mixing.clone());
        }
        let redundant =
            mix(signal.x.view(), settings.redundant, &mut self.redundant_mixing.clone());
        Ok(self.with_noise(&signal, &redundant, stream))
    }
}

impl Clusters {
    /// The rows in random order, with the noise columns and the flipped labels.
    fn with_noise(&self, signal: &Signal, redundant: &Array2<f64>, stream: &mut Stream) -> Dataset {
        let (Hypercube { features, noise_correlation, flip, .. }, rows) =
            (self.settings.clone(), signal.y.len());
        let (mut values, mut y) = (Vec::with_capacity(rows * features), Vec::with_capacity(rows));
        let mut unshuffled = Vec::with_capacity(features);
        let (common, own) = (noise_correlation.sqrt(), (1.0 - noise_correlation).sqrt());
        for row in permutation(rows, stream) {
            unshuffled.clear();
            for part in [&signal.x, redundant] {
                unshuffled.extend_from_slice(part.row(row).to_slice().expect("row-major"));
            }
            let shared = common * normal(stream);
            unshuffled.resize_with(features, || shared + own * normal(stream));
            values.extend(self.columns.iter().map(|&column| unshuffled[column]));
            y.push(if stream.random::<f64>() < flip { stream.random() } else { signal.y[row] });
        }
        let x = Array2::from_shape_vec((rows, features), values).expect("whole rows");
        Dataset::unchecked(x, y, Arc::clone(&self.features))
    }
}

/// The informative columns and the true labels, cluster by cluster.
struct Signal {
    x: Array2<f64>,
    y: Vec<bool>,
}

impl Signal {
    fn new(rows: usize, settings: &Hypercube) -> Self {
        Self { x: Array2::zeros((rows, settings.informative)), y: Vec::with_capacity(rows) }
    }

    fn push(&mut self, class: bool, round: &Array2<f32>, centre: &[f64], mixing: &mut Stream) {
        let (start, end) = (self.y.len(), self.y.len() + round.nrows());
        Zip::from(self.x.slice_mut(s![start..end, ..]))
            .and(&mix(round.view(), centre.len(), mixing))
            .and_broadcast(centre)
            .for_each(|value, &point, centre| *value = f64::from(point) + centre);
        self.y.resize(end, class);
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
