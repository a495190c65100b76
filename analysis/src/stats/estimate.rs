//! Means with their standard errors, and Student's intervals and tests on them.

use statrs::distribution::{Continuous, ContinuousCDF, StudentsT};

use super::describe::{Moments, for_ties};

/// A mean and its uncertainty.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The mean.
    pub value: f64,
    /// Its standard error.
    pub error: f64,
    /// The degrees of freedom of that error.
    pub df: f64,
}

/// One value a replicate.
#[derive(Clone, Copy, Debug)]
pub struct Series<'a> {
    /// The replicates' numbers, ascending.
    pub replicates: &'a [u32],
    /// Their values.
    pub values: &'a [f64],
}

impl Estimate {
    /// The mean of independent values.
    pub fn independent(moments: Moments) -> Self {
        let count = moments.count() as f64;
        Self { value: moments.mean(), error: (moments.variance() / count).sqrt(), df: count - 1.0 }
    }

    /// The mean over splits of one data set, whose training rows overlap (Nadeau and Bengio 2003).
    pub fn corrected(moments: Moments, test_over_train: f64) -> Self {
        let inflation = 1.0 / moments.count() as f64 + test_over_train;
        Self { error: (moments.variance() * inflation).sqrt(), ..Self::independent(moments) }
    }

    /// The plain mean of every series' own mean. Samples are independent of each other; the series
    /// of one sample saw the same data in a replicate, so they vary together.
    ///
    /// With no value missing, a sample's variance is that of its replicates' averages. With
    /// some, each series keeps its weight and its residuals are summed by replicate. The degrees
    /// of freedom are Satterthwaite's.
    pub fn stratified<'a>(
        samples: impl IntoIterator<Item = impl IntoIterator<Item = Series<'a>>>,
    ) -> Self {
        let (mut means, mut variance, mut spread) = (Moments::default(), 0.0, 0.0);
        let mut residuals: Vec<Option<f64>> = Vec::new();
        for sample in samples {
            residuals.clear();
            for Series { replicates, values } in sample {
                let moments = Moments::of(values.iter().copied());
                let (mean, count) = (moments.mean(), moments.count() as f64);
                means.push(mean);
                let scale = (count * (count - 1.0)).sqrt();
                let reach = replicates.last().map_or(0, |&last| last as usize + 1);
                residuals.resize(residuals.len().max(reach), None);
                for (&replicate, value) in replicates.iter().zip(values) {
                    if !value.is_nan() {
                        *residuals[replicate as usize].get_or_insert(0.0) += (value - mean) / scale;
                    }
                }
            }
            let count = residuals.iter().flatten().count();
            if count > 0 {
                let own: f64 = residuals.iter().flatten().map(|sum| sum * sum).sum();
                variance += own;
                spread += own * own / (count - 1) as f64;
            }
        }
        Self {
            value: means.mean(),
            error: variance.sqrt() / means.count() as f64,
            df: variance * variance / spread,
        }
    }

    /// The two-sided confidence interval, at a level such as 0.95.
    pub fn interval(&self, level: f64) -> [f64; 2] {
        let reach = match self.student() {
            Some(student) => self.error * upper_quantile(&student, (1.0 - level) / 2.0),
            None if self.is_constant() => 0.0,
            None => f64::NAN,
        };
        [self.value - reach, self.value + reach]
    }

    /// The two-sided p-value of a true mean of zero. Constant values give the test nothing to go
    /// on, so it is then undefined, unless they are all zero.
    pub fn p_value(&self) -> f64 {
        match self.student() {
            Some(student) => 2.0 * student.sf((self.value / self.error).abs()) + f64::MIN_POSITIVE,
            None if self.is_constant() && for_ties(self.value) == 0.0 => 1.0,
            None => f64::NAN,
        }
    }

    fn is_constant(&self) -> bool {
        for_ties(self.error) == 0.0
    }

    fn student(&self) -> Option<StudentsT> {
        let varies = for_ties(self.error) > 0.0;
        StudentsT::new(0.0, 1.0, self.df).ok().filter(|_| varies)
    }
}

/// The value with `tail` above it. The library's own inverse goes astray at millions of degrees of
/// freedom. The tail is convex, so Newton's steps from zero only ever approach the answer.
fn upper_quantile(student: &StudentsT, tail: f64) -> f64 {
    let mut value = 0.0;
    loop {
        let step = (student.sf(value) - tail) / student.pdf(value);
        value += step;
        if step.is_nan() || step <= 1e-7 * value {
            return value;
        }
    }
}
