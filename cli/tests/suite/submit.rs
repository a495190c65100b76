//! `submit` beside stand-ins for Slurm's commands. `.ci/checks/slurm` uses the real ones.

use std::fs;
use std::path::PathBuf;

use assert_cmd::assert::Assert;
use assert_cmd::cargo::cargo_bin_cmd;
use tempfile::TempDir;

const STUDY: &str = "seed = 1\nreplicates = 2\n[[data]]\nkind = 'hypercube'\nn = 60\nfeatures = 4\n\
                     informative = 2\nir = 2\n[[methods]]\nmodel = 'knn'\n";
const SUBMIT: &str = "submit study.toml --out out --time 1h --workers 2 --cpus 1";
/// Notes its arguments, and counts ids up from 1.
const SBATCH: &str = "#!/bin/sh\necho \"$*\" >>calls\necho \"$(grep -c '' calls);fir\"\n";

struct Login(TempDir);

impl Login {
    fn new(sbatch: &str, squeue: &str) -> Self {
        let login = Self(TempDir::new().unwrap());
        fs::write(login.path("study.toml"), STUDY).unwrap();
        for (name, script) in [("sbatch", sbatch), ("squeue", squeue)] {
            login.shell(&format!("cat >{name}; chmod +x {name}"), script).success();
        }
        login
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn shell(&self, line: &str, input: &str) -> Assert {
        let mut shell = assert_cmd::Command::new("bash");
        shell.current_dir(self.0.path()).args(["-c", line]).write_stdin(input).assert()
    }

    fn skewlab(&self, line: &str) -> Assert {
        let path = format!("{}:{}", self.0.path().display(), std::env::var("PATH").unwrap());
        let mut command = cargo_bin_cmd!("skewlab");
        command.current_dir(self.0.path()).env("PATH", path).env_remove("CC_CLUSTER");
        command.args(line.split(' ')).assert()
    }

    fn calls(&self) -> Vec<String> {
        let calls = fs::read_to_string(self.path("calls")).unwrap_or_default();
        calls.lines().map(str::to_owned).collect()
    }
}

fn said(outcome: Assert) -> String {
    String::from_utf8_lossy(&outcome.get_output().stderr).into_owned()
}

#[test]
fn a_chain_follows_earlier_jobs_and_the_users_own_dependency() {
    let login = Login::new(SBATCH, "#!/bin/sh\necho \"70 $(pwd -P)/out/slurm/job.sh\"\n");
    login.skewlab(&format!("{SUBMIT} --chain 2 -- -d afterok:9")).success().stdout("1\n2\n");
    let calls = login.calls();
    assert!(calls[0].contains("--dependency=afterany:70,afterok:9 /"), "{}", calls[0]);
    assert!(calls[1].contains("--dependency=afterany:1 /"), "{}", calls[1]);
}

#[test]
fn sbatch_is_not_repeated_after_a_timeout() {
    let failing = format!("{SBATCH}echo 'Socket timed out on send/recv operation' >&2\nexit 1\n");
    let login = Login::new(&failing, "#!/bin/sh\n");
    assert!(said(login.skewlab(&format!("{SUBMIT} --chain 3")).code(1)).contains("squeue --me"));
    assert_eq!(login.calls().len(), 1);
}

#[test]
fn a_request_past_a_limit_changes_nothing() {
    let login = Login::new(SBATCH, "#!/bin/sh\nyes '5 other.sh' | head -n 999\n");
    for (options, cause) in [
        ("--shards", "you have 999, and this would add 2"),
        ("--limits trillium", "whole nodes"),
        ("-- --array=1-5", "use --shards"),
        ("--account a\nb", "control character"),
    ] {
        let said = said(login.skewlab(&format!("{SUBMIT} {options}")).code(2));
        assert!(said.contains(cause), "{said}");
    }
    assert!(login.calls().is_empty() && !login.path("out").exists());
}

#[test]
fn a_printed_script_refuses_a_study_that_has_changed_since() {
    let login = Login::new(SBATCH, "#!/bin/sh\n");
    let printed = login.skewlab(&format!("{SUBMIT} --shards --chain 1 --dry-run")).success();
    let script = String::from_utf8_lossy(&printed.get_output().stdout);
    let job = || login.shell("SLURM_JOB_ID=1 SLURM_ARRAY_TASK_ID=0 bash", &script);

    fs::write(login.path("study.toml"), STUDY.replace("seed = 1", "seed = 2")).unwrap();
    assert!(said(job().code(2)).contains("has changed since this script was printed"));
    fs::write(login.path("study.toml"), STUDY).unwrap();
    assert!(said(job().success()).contains("holds 1 of 2 rows"));
}

#[test]
fn shards_refuse_a_study_that_runs_to_a_precision() {
    let login = Login::new(SBATCH, "#!/bin/sh\n");
    let precise = STUDY.replace("replicates = 2", "replicates = { max = 40, mcse = 0.1 }");
    fs::write(login.path("study.toml"), precise).unwrap();
    for options in ["--shards", "--shards --dry-run"] {
        let said = said(login.skewlab(&format!("{SUBMIT} {options}")).code(2).stdout(""));
        assert!(said.contains("run it without shards"), "{said}");
    }
    assert!(login.calls().is_empty() && !login.path("out").exists());
    login.skewlab(&format!("{SUBMIT} --chain 1")).success().stdout("1\n");
}
