//! The option by which a user trusts the code in a results directory.

use study::Snapshot;
use worker::StoredCode;

#[derive(clap::Args)]
pub struct RunCode {
    /// Run the Python and R that the directory holds, with the interpreter that it names; only for
    /// a directory that you trust
    #[arg(long)]
    run_code: bool,
}

impl RunCode {
    pub fn choice(&self) -> StoredCode {
        if self.run_code { StoredCode::Run } else { StoredCode::LeaveOut }
    }
}

/// A sentence on what the option would run.
pub fn advice(snapshot: &Snapshot) -> String {
    let programs = snapshot.externals().into_iter().map(|(_, method)| method.language);
    let programs = programs.map(|language| snapshot.interpreters.program(language));
    let programs = Vec::from_iter(std::collections::BTreeSet::from_iter(programs)).join("` and `");
    let advice = format!("If you trust this directory, --run-code runs its code with `{programs}`");
    analysis::table::printable(&advice).to_string()
}
