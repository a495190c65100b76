//! Times resamplers and `knn` on one thread, for `bench/resamplers.py`.
//!
//! `time_neighbours FEATURES METHOD...` reads rows of little-endian doubles from standard input,
//! each ending in its label. For each method it prints the best time in seconds and a count to
//! check: the rows afterwards or, for `knn`, the predicted positives in the last quarter.

use std::error::Error;
use std::io::Read;
use std::time::{Duration, Instant};

use ndarray::{Array2, s};
use sim_core::model::{Fit, Knn, Model, Training};
use sim_core::resample::Resampler;
use sim_core::{Context, Failure, Method, Sample, Seed};

fn main() -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let mut arguments = std::env::args().skip(1);
    let rows = read_rows(arguments.next().ok_or("give the number of features")?.parse()?)?;
    let context = &Context::new(Seed::new(0));
    for name in arguments {
        let (time, count) = if name == "knn" {
            let all: Vec<usize> = (0..rows.y.len()).collect();
            let (train, test) = all.split_at(all.len() * 3 / 4);
            let (training, test) = (&Training::new(rows.take(train)), rows.take(test));
            let features = &Vec::from_iter(0..rows.x.ncols());
            best_time(|| {
                let fitted =
                    Knn::default().fit(&Fit { training, features, previous: None, context })?;
                Ok(fitted.scores(test.x.view())?.predictions().filter(|&it| it).count())
            })?
        } else {
            let resampler = Method::<dyn Resampler>::named(&name)?;
            best_time(|| Ok(resampler.resample(&rows, context)?.apply(&rows).y.len()))?
        };
        println!("{} {count}", time.as_secs_f64());
    }
    Ok(())
}

fn read_rows(features: usize) -> Result<Sample, Box<dyn Error>> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let values: Vec<f64> = bytes.as_chunks().0.iter().map(|&it| f64::from_le_bytes(it)).collect();
    let table = Array2::from_shape_vec((values.len() / (features + 1), features + 1), values)?;
    let y = table.column(features).iter().map(|&label| label == 1.0).collect();
    Ok(Sample::numeric(table.slice(s![.., ..features]).as_standard_layout().into_owned(), y))
}

/// The quickest of the runs that start within a twentieth of a second.
fn best_time(work: impl Fn() -> Result<usize, Failure>) -> Result<(Duration, usize), Failure> {
    let (start, mut best) = (Instant::now(), (Duration::MAX, 0));
    while start.elapsed() < Duration::from_millis(50) {
        let run = Instant::now();
        let count = work()?;
        best = best.min((run.elapsed(), count));
    }
    Ok(best)
}
