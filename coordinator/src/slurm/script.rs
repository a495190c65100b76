//! The batch script. It is meant to be read and edited.

use std::path::{Path, PathBuf};

use study::Id;

use super::{Megabytes, Request, SlurmError};

/// What starts skewlab on a compute node.
pub struct Program {
    /// Its file.
    pub path: PathBuf,
    /// The Apptainer image that holds that file, if any.
    pub image: Option<PathBuf>,
}

/// A study that the job itself must put in the directory, since printing a script changes nothing.
pub struct Adoption {
    /// The study file.
    pub file: PathBuf,
    /// The count that replaces the file's.
    pub replicates: Option<usize>,
    /// The id of its snapshot.
    pub wanted: Id,
    /// The id of the only snapshot that it may replace.
    pub replaces: Option<Id>,
}

/// One job of a chain. Every path is absolute.
pub struct Script<'a> {
    /// What it asks for.
    pub request: &'a Request,
    /// The results directory.
    pub directory: &'a Path,
    /// What it runs.
    pub program: Program,
    /// The folder for its logs, which must exist; otherwise Slurm chooses.
    pub logs: Option<PathBuf>,
    /// What it does first.
    pub adoption: Option<Adoption>,
}

/// How a job asks for memory, and the variable in which Slurm then gives the amount.
struct MemoryRequest {
    option: &'static str,
    variable: &'static str,
    amount: Megabytes,
}

const COORDINATED: &str = r#"
if [[ $("${skewlab[@]}" status "$results" --json) == *'"complete":true'* ]]; then
    echo "the study is complete"
    exit
fi

# The workers start once the coordinator has said where it listens. If they all fail, it stops.
if grep -qs '^authority = ' "$results/join.toml"; then rm "$results/join.toml"; fi
(
    until [[ -e $results/join.toml ]]; do
        sleep 0.5
        kill -0 $$ 2>/dev/null || exit
    done
    srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --export=ALL --kill-on-bad-exit=0 --wait=0 \
        "${skewlab[@]}" work "$results/join.toml" --wait 300 || kill -TERM $$ 2>/dev/null
) &

# With exec, Slurm's warning reaches skewlab, which saves its rows and exits with 3.
exec "${skewlab[@]}" serve "$results" --bind 0.0.0.0 --threads 0
"#;

const SHARDED: &str = r#"
# With exec, Slurm's warning reaches skewlab, which saves its rows and exits with 3.
# The last shard to finish writes results.parquet.
exec "${skewlab[@]}" run "$results" --shard "$SLURM_ARRAY_TASK_ID/$shards"
"#;

impl Script<'_> {
    /// Its text.
    pub fn text(&self) -> Result<String, SlurmError> {
        let mut lines = vec!["#!/bin/bash".to_owned()];
        for option in self.options()? {
            let words: Result<Vec<_>, _> = option.iter().map(|word| directive(word)).collect();
            lines.push(format!("#SBATCH {}", words?.join(" ")));
        }
        let image = self.program.image.as_deref().map(path).transpose()?;
        let container = image.map_or(String::new(), |image| format!("apptainer exec {image} "));
        lines.extend([
            String::new(),
            "# Computes the rows that are missing, so it is safe to requeue or to submit again."
                .to_owned(),
            "set -euo pipefail".to_owned(),
            format!("skewlab=({container}{})", path(&self.program.path)?),
            format!("results={}", path(self.directory)?),
        ]);
        if self.request.shards {
            lines.push(format!("shards={} # as many as --array has", self.request.workers));
        }
        lines.push(r#"echo "job $SLURM_JOB_ID starts on $HOSTNAME, $(date)""#.to_owned());
        lines.push(self.clean_environment());
        if let Some(Adoption { file, replicates, wanted, replaces }) = &self.adoption {
            let replicates = replicates.map_or(String::new(), |it| format!(" --replicates {it}"));
            let replaces = replaces.map_or(String::new(), |id| format!(" --replaces {id}"));
            lines.push(format!(
                "\n# Stores the study as it was when this script was printed, never over a later one.\n\
                 \"${{skewlab[@]}}\" adopt {} --out \"$results\"{replicates} \\\n    \
                 --wanted {wanted}{replaces}",
                path(file)?
            ));
        }
        lines.push(if self.request.shards { SHARDED } else { COORDINATED }.to_owned());
        Ok(lines.join("\n"))
    }

    /// The lines that unset Slurm's variables, but for those that it sets anew for this job.
    fn clean_environment(&self) -> String {
        let memory = self.memory().map(|it| format!(" | {}={}", it.variable, it.amount.0));
        let memory = memory.unwrap_or_default();
        format!(
            r#"
# A job inherits the submitting shell's variables. Those of an interactive job would mislead srun.
for name in "${{!SLURM_@}}" "${{!SRUN_@}}"; do
    case $name=${{!name}} in
    SLURM_CONF* | SLURM_JOB_* | SLURM_ARRAY_* | SLURM_TMPDIR=*) ;;
    SLURM_NTASKS=* | SLURM_CPUS_PER_TASK=*{memory}) ;;
    *) unset "$name" ;;
    esac
done"#
        )
    }

    fn memory(&self) -> Option<MemoryRequest> {
        let amount = self.request.memory?;
        Some(match self.request.tasks() {
            1 => MemoryRequest { option: "--mem", variable: "SLURM_MEM_PER_NODE", amount },
            // Slurm's --mem is for a node, which may hold any number of workers.
            _ => MemoryRequest {
                option: "--mem-per-cpu",
                variable: "SLURM_MEM_PER_CPU",
                amount: Megabytes(amount.0.div_ceil(self.request.cpus)),
            },
        })
    }

    /// Each option for `sbatch`, as words. The user's come last, and so win.
    pub(super) fn options(&self) -> Result<Vec<Vec<String>>, SlurmError> {
        let Request { cluster, time, workers, cpus, account, shards, extra, .. } = self.request;
        let name = self.directory.file_name().unwrap_or_default().to_string_lossy();
        let name = name.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
        let tasks = self.request.tasks();
        let mut own = vec![format!("--job-name=skewlab-{name}"), format!("--time={time}")];
        own.extend(account.iter().map(|account| format!("--account={account}")));
        own.extend(shards.then(|| format!("--array=0-{}", workers - 1)));
        own.extend(cluster.whole_nodes.then(|| format!("--nodes={tasks}")));
        own.extend([format!("--ntasks={tasks}"), format!("--cpus-per-task={cpus}")]);
        own.extend(self.memory().map(|memory| format!("{}={}", memory.option, memory.amount)));
        own.push(format!("--signal=B:USR1@{}", time.warning_seconds()));
        // Never --no-kill: a job that lost its first node would hold the others idle, not requeue.
        own.extend(["--requeue", "--open-mode=append"].map(str::to_owned));
        if let Some(logs) = &self.logs {
            let file = if *shards { "shard-%a.log" } else { "job.log" };
            own.push(format!("--output={}/{file}", text_of(logs)?.replace('%', "%%")));
        }
        let own = own.into_iter().map(|option| vec![option]);
        Ok(own.chain(extra.options().map(<[_]>::to_vec)).collect())
    }
}

/// One word for a shell, to show in a command.
pub fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).unwrap_or_default().into_owned()
}

/// Slurm drops backslashes from the name of a log.
fn text_of(path: &Path) -> Result<&str, SlurmError> {
    path.to_str().filter(|text| !text.contains('\\')).ok_or_else(|| {
        let reason = "a path must be UTF-8 with no backslash";
        SlurmError::Request(format!("Slurm cannot use {}: {reason}", path.display()))
    })
}

fn path(path: &Path) -> Result<String, SlurmError> {
    word(text_of(path)?)
}

/// `sbatch` reads quotes in a directive as a shell does, but a line break ends it.
fn word(text: &str) -> Result<String, SlurmError> {
    let quoted = shlex::try_quote(text).ok().filter(|_| !text.contains(char::is_control));
    quoted.map(Into::into).ok_or_else(|| {
        SlurmError::Request(format!("a batch script cannot hold the control character in {text:?}"))
    })
}

fn directive(text: &str) -> Result<String, SlurmError> {
    match text.split_once('=') {
        Some((name, value)) => Ok(format!("{}={}", word(name)?, word(value)?)),
        None => word(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::slurm::{Cluster, Extra};

    fn text(request: &Request, directory: &str) -> Result<String, SlurmError> {
        let (directory, program) = (Path::new(directory), "/opt/skewlab".into());
        let (program, logs) = (Program { path: program, image: None }, directory.join("slurm"));
        Script { request, directory, program, logs: Some(logs), adoption: None }.text()
    }

    fn directives(request: &Request) -> String {
        let text = text(request, "/scratch/a").unwrap();
        Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("#SBATCH "))).join(" ")
    }

    #[test]
    fn memory_is_for_each_worker_in_both_modes() {
        let usual = Request::example(Cluster::USUAL, "3h", 4, 16);
        let request = Request { memory: Some(Megabytes(8192)), ..usual };
        assert!(directives(&request).contains("--ntasks=4 --cpus-per-task=16 --mem-per-cpu=512M"));
        let shards = directives(&Request { shards: true, ..request });
        assert!(shards.contains("--array=0-3 --ntasks=1 --cpus-per-task=16 --mem=8G"), "{shards}");
    }

    #[test]
    fn trillium_is_asked_for_nodes() {
        let said = directives(&Request::example("trillium".parse().unwrap(), "3h", 2, 192));
        assert!(said.contains("--nodes=2 --ntasks=2 --cpus-per-task=192 --signal=B:USR1@120"));
    }

    #[test]
    fn a_job_that_loses_a_node_is_requeued() {
        let said = directives(&Request::example(Cluster::USUAL, "3h", 4, 16));
        assert!(said.contains("--requeue") && !said.contains("--no-kill"), "{said}");
    }

    #[test]
    fn only_the_jobs_own_variables_reach_srun() {
        let usual = Request::example(Cluster::USUAL, "3h", 4, 16);
        let script = text(&Request { memory: Some(Megabytes(8192)), ..usual }, "/a").unwrap();
        let start = script.strip_suffix(COORDINATED).unwrap();
        let own = [("SLURM_JOB_ID", "1"), ("SLURM_MEM_PER_CPU", "512"), ("SLURM_NTASKS", "4")];
        let inherited = ["SLURM_MEM_PER_NODE", "SLURM_NTASKS_PER_NODE", "SRUN_CPUS_PER_TASK"];
        let mut bash = std::process::Command::new("bash");
        bash.env_clear().envs(own).envs(inherited.map(|name| (name, "9")));
        let list = format!(r#"{start} echo "${{!SLURM_@}}" "${{!SRUN_@}}""#);
        let listed = String::from_utf8(bash.args(["-c", &list]).output().unwrap().stdout).unwrap();
        assert_eq!(listed.lines().last(), Some("SLURM_JOB_ID SLURM_MEM_PER_CPU SLURM_NTASKS"));
    }

    #[test]
    fn a_users_text_stays_text() {
        let usual = Request::example(Cluster::USUAL, "3h", 1, 1);
        let directory = "/a/it's \"$(true)\" `b` #1 100%";
        let script = text(&usual, directory).unwrap();
        let assignment = script.lines().find(|line| line.starts_with("results=")).unwrap();
        let echo = format!("{assignment}; printf %s \"$results\"");
        let echoed = std::process::Command::new("sh").args(["-c", &echo]).output().unwrap();
        assert_eq!(String::from_utf8(echoed.stdout).unwrap(), directory);

        assert!(text(&usual, "/a\nb").is_err());
        let extra = Extra::new(vec!["--comment=a\nb".to_owned()]).unwrap();
        assert!(text(&Request { extra, ..usual }, "/a").is_err());
    }
}
