//! An external method as a ranking.

use super::call::{run, training_offers};
use super::check;
use super::method::External;
use crate::rank::Ranking;
use crate::{Context, Failure, Training};

impl Ranking for External {
    fn scores(&self, training: &Training, context: &Context) -> Result<Vec<f64>, Failure> {
        let offers = training_offers(training, &Vec::from_iter(0..training.x.ncols()));
        run::<dyn Ranking, _>(self, Some(training), offers, context, |returned| {
            let [scores] = &returned[..] else {
                return Err(check::wrong_count("its scores", &returned));
            };
            let scores = check::vector(scores, training.x.ncols(), "scores", "features")?;
            // A constant column says nothing, and many statistics are 0/0 there.
            let is_constant = |column| training.column(column).windows(2).all(|it| it[0] == it[1]);
            let known = |(column, score): (usize, f64)| match score.is_nan() {
                false => Ok(score),
                true if is_constant(column) => Ok(f64::NEG_INFINITY),
                true => Err(Failure(format!("it returned NaN for feature {}", column + 1))),
            };
            let scores: Vec<f64> =
                scores.into_iter().enumerate().map(known).collect::<Result<_, _>>()?;
            // Its scores may be on any scale, so a feature takes that of its best column.
            let best = |feature| {
                scores[training.columns_of(feature)]
                    .iter()
                    .copied()
                    .fold(f64::NEG_INFINITY, f64::max)
            };
            Ok((0..training.features()).map(best).collect())
        })
    }
}
