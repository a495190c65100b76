//! `skewlab resample`: one resampler on a user's table.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clap::Args;
use sim_core::data::class_counts;
use sim_core::reduce::Reducer;
use sim_core::{Method, Pipeline};
use store::OutputFile;
use table::{Original, Output, OutputFormat, Resampling};

use crate::error::{Error, Result};
use crate::method_argument;
use crate::output::note;
use crate::table_arguments::TableArguments;

const STDOUT: &str = "-";

/// Balance the classes of a table with one resampler
#[derive(Args)]
pub struct Arguments {
    /// The resampler, such as `smote` or `'dirichlet-extsmote(k=3, ratio=0.5)'`
    #[arg(long, value_parser = method_argument::parse_resampling)]
    method: method_argument::Resampling,
    /// Resample in the latent space of `pca` or `autoencoder`, and decode the new rows
    #[arg(long, value_parser = method_argument::parse::<dyn Reducer>)]
    reducer: Option<Method<dyn Reducer>>,
    /// The file to write: .csv, .tsv, .xlsx or .parquet; `-` for CSV on stdout
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Add a last column, which is 1 in the new rows and 0 in the others
    #[arg(long, value_name = "NAME", num_args = 0..=1, require_equals = true, default_missing_value = "synthetic")]
    mark: Option<String>,
    #[command(flatten)]
    table: TableArguments,
}

impl Arguments {
    pub fn run(self) -> Result {
        let format = self.format()?;
        if self.method.reducer.is_some() && self.reducer.is_some() {
            let name = self.method.name;
            return Err(Error::input(format!(
                "`{name}` brings its own reducer; leave out --reducer"
            )));
        }
        let original = self.table.load(Original::load)?;
        self.table.describe(&original.table.description);
        let data = &original.table.data;
        let Resampling { rows: resampled, notes } = original
            .table
            .resample(&self.pipeline(), self.table.scale(), self.table.seed())
            .map_err(Error::input)?;
        notes.iter().for_each(|text| note(format!("note: {text}")));
        let output = (original.resampled(&resampled, self.mark.as_deref())).map_err(|cause| {
            Error::input(format!("{cause}; choose another name with --mark=NAME"))
        })?;
        self.write(&output, format)?;

        let kept = resampled.kept.iter().map(|&row| data.y[row]);
        let after = class_counts(&Vec::from_iter(kept.chain(resampled.labels.iter().copied())));
        let before = class_counts(&data.y);
        let (name, output) = (self.method.name, self.output.display());
        note(format!(
            "{name}: positive rows {} -> {}, negative rows {} -> {}, written to {output}",
            before[1], after[1], before[0], after[0]
        ));
        Ok(())
    }

    fn pipeline(&self) -> Pipeline {
        let mut pipeline = Pipeline::of(Method::named("none").expect("it is registered"));
        pipeline.resampler = self.method.resampler.clone();
        if let Some(reducer) = self.reducer.as_ref().or(self.method.reducer.as_ref()) {
            pipeline.reducer = reducer.clone();
        }
        pipeline
    }

    fn format(&self) -> Result<OutputFormat> {
        if self.output == Path::new(STDOUT) {
            return Ok(OutputFormat::Csv);
        }
        let output = self.output.display();
        let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
        if identity(&self.output).is_some_and(|file| identity(&self.table.file) == Some(file)) {
            return Err(Error::input(format!(
                "{output} is the table that is read; give `-o` another file"
            )));
        }
        OutputFile::check(&self.output)?;
        OutputFormat::of(&self.output).ok_or_else(|| {
            Error::input(format!("{output} must end in .csv, .tsv, .xlsx or .parquet"))
        })
    }

    fn write(&self, output: &Output, format: OutputFormat) -> Result {
        let describe = |cause: io::Error| {
            let message = format!("cannot write {}: {cause}", self.output.display());
            if cause.kind() == ErrorKind::InvalidInput {
                Error::input(message)
            } else {
                Error::failure(message)
            }
        };
        if self.output == Path::new(STDOUT) {
            let mut out = BufWriter::new(io::stdout());
            return match output.write(format, &mut out).and_then(|()| out.flush()) {
                Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
                result => result.map_err(describe),
            };
        }
        let mut file = OutputFile::create(&self.output).map_err(Error::failure)?;
        output.write(format, &mut file).map_err(describe)?;
        file.commit().map_err(Error::failure)
    }
}
