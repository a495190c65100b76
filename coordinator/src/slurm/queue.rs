//! Talks to Slurm: one look at the queue, and one `sbatch` for each job of a chain.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use store::{At, Draft, OutputFile};

use super::{Program, Request, Script, SlurmError};

const FOLDER: &str = "slurm";
const SCRIPT: &str = "job.sh";

/// The user's jobs that are queued or running.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Queue {
    /// How many there are, counting each task of an array.
    pub jobs: usize,
    /// The ids of those that compute one results directory.
    pub earlier: Vec<u64>,
}

impl Queue {
    /// Asks Slurm. `directory` is absolute, with no links in it.
    pub fn read(directory: &Path) -> Result<Self, SlurmError> {
        let mut command = Command::new("squeue");
        // Users set these to filter what they see.
        without(&mut command, &["SQUEUE_"]);
        command.args(["--me", "--all", "--array", "--noheader", "--format=%F %o"]);
        Ok(Self::parse(&output("squeue", command)?, &directory.join(FOLDER).join(SCRIPT)))
    }

    fn parse(listing: &str, script: &Path) -> Self {
        let jobs = listing.lines().filter_map(|line| line.split_once(' '));
        let ours = jobs.clone().filter(|(_, command)| Path::new(command) == script);
        let mut earlier: Vec<u64> = ours.filter_map(|(id, _)| id.parse().ok()).collect();
        earlier.sort_unstable();
        earlier.dedup();
        Self { jobs: jobs.count(), earlier }
    }
}

/// Queues `chain` jobs, one after another and after the jobs `earlier`. They run a copy of
/// `program`, the `skewlab` binary. It calls `queued` with each one's id, and gives the folder of
/// their logs.
pub fn submit(
    request: &Request,
    directory: &Path,
    program: &Path,
    chain: usize,
    earlier: &[u64],
    mut queued: impl FnMut(u64),
) -> Result<PathBuf, SlurmError> {
    let folder = directory.join(FOLDER);
    fs::create_dir_all(&folder).at("create", &folder)?;
    let program = Program { path: keep_program(program, &folder)?, image: None };
    let script = Script { request, directory, program, logs: Some(folder.clone()), adoption: None };
    let path = folder.join(SCRIPT);
    OutputFile::save(&path, script.text()?.as_bytes())?;

    let mut before = earlier.to_vec();
    for _ in 0..chain {
        let mut command = Command::new("sbatch");
        // It would keep a job that has lost its first node from being requeued.
        command.env_remove("SBATCH_NO_KILL");
        // Variables such as SBATCH_ACCOUNT override a script, but not an argument.
        command.arg("--parsable").args(script.options()?.concat());
        if !before.is_empty() {
            let after = before.iter().map(|id| format!("afterany:{id}"));
            let own = request.extra.dependency().filter(|_| before == earlier).map(str::to_owned);
            command.arg(format!("--dependency={}", Vec::from_iter(after.chain(own)).join(",")));
        }
        command.arg(&path);
        // It is never repeated: sbatch can report a timeout and still have taken the job.
        let said = output("sbatch", command)?;
        let id = job_id(&said)
            .ok_or_else(|| SlurmError::Failed("sbatch", format!("no job id in {said:?}")))?;
        queued(id);
        before = vec![id];
    }
    Ok(folder)
}

/// Copies the program, which an upgrade could change or remove while a job waits.
fn keep_program(program: &Path, folder: &Path) -> Result<PathBuf, SlurmError> {
    let bytes = fs::read(program).at("read", program)?;
    let path = folder.join(format!("skewlab-{}", &blake3::hash(&bytes).to_hex()[..12]));
    if !path.exists() {
        let mut draft = Draft::with_mode(&path, 0o777)?;
        draft.write_all(&bytes).at("write", &path)?;
        draft.commit(&path)?;
    }
    Ok(path)
}

/// `sbatch --parsable` prints `id` or `id;cluster`, and a site's wrapper may print more.
fn job_id(said: &str) -> Option<u64> {
    said.lines().rev().find_map(|line| line.split(';').next()?.trim().parse().ok())
}

fn without(command: &mut Command, prefixes: &[&str]) {
    for (name, _) in std::env::vars_os() {
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
}

fn output(name: &'static str, mut command: Command) -> Result<String, SlurmError> {
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|cause| SlurmError::Missing(name, cause))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(SlurmError::Failed(name, said.trim().to_owned()));
    }
    // Sites give their warnings here.
    _ = io::stderr().write_all(&output.stderr);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn earlier_jobs_are_known_by_their_script() {
        let listing = "9 /a b/job.sh\n7 /a b/job.sh\n7 /a b/job.sh\n8 /c/job.sh\n3 (null)\n";
        let queue = Queue::parse(listing, Path::new("/a b/job.sh"));
        assert_eq!(queue, Queue { jobs: 5, earlier: vec![7, 9] });
    }

    #[test]
    fn an_id_may_name_its_cluster() {
        assert_eq!(
            ["12\n", "12;fir\n", "a notice\n12\n", "a notice\n"].map(job_id),
            [Some(12), Some(12), Some(12), None]
        );
    }
}
