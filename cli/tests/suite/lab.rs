//! A folder in which tests run the binary as a user would.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// Generous, since tests share the machine.
const PATIENCE: Duration = Duration::from_secs(180);

/// 2 scenarios x 4 pipelines x 3 replicates.
pub const SMALL: &str = r#"
seed = 7
replicates = 3

[[data]]
kind = "hypercube"
n = [60, 80]
features = 5
informative = 2
ir = 2

[[methods]]
selector = ["none", "rfe"]
model = ["logit", "tree"]
"#;

/// Never ends, so that a test can interrupt it at leisure. Two rows a replicate.
pub const ENDLESS: &str = r#"
seed = 7
replicates = 1_000_000

[[data]]
kind = "hypercube"
n = 600
features = 10
informative = 3

[[methods]]
model = ["forest", "logit"]
"#;

/// 60 rows of CSV: `a` of 11 values, `b` of 5, and the class `y`. Each `shift` gives another `b`.
pub fn table(shift: usize) -> String {
    let rows =
        (0..60).map(|row| format!("{},{},{}\n", row * 7 % 11, (row + shift) % 5, row % 3 / 2));
    format!("a,b,y\n{}", String::from_iter(rows))
}

pub struct Lab(TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Ended {
    /// `None` after a fatal signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        assert!(!self.stderr.contains("panicked at"), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "`{text}` is not in:\n{}", self.stderr);
        self
    }
}

/// A command in the background, in a process group of its own. Dropping it kills it.
pub struct Running {
    child: Child,
    logs: [PathBuf; 2],
}

impl Running {
    /// Signals the process alone.
    pub fn signal(&mut self, name: &str) {
        self.send(name, "");
    }

    /// Signals its children too, as a terminal or Slurm does.
    pub fn signal_all(&mut self, name: &str) {
        self.send(name, "-");
    }

    fn send(&mut self, name: &str, group: &str) {
        // Once it has been waited for, its id may be another's.
        if !self.has_ended() {
            let kill = format!("kill -s {name} -- {group}{}", self.child.id());
            Command::new("sh").args(["-c", &kill]).status().unwrap();
        }
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn stdout(&self) -> String {
        fs::read_to_string(&self.logs[0]).unwrap()
    }

    pub fn stderr(&self) -> String {
        fs::read_to_string(&self.logs[1]).unwrap()
    }

    pub fn wait_for(&self, text: &str) {
        until(text, || self.stderr().contains(text));
    }

    pub fn wait(mut self) -> Ended {
        let start = Instant::now();
        while !self.has_ended() {
            assert!(start.elapsed() < PATIENCE, "it does not end:\n{}", self.stderr());
            std::thread::sleep(Duration::from_millis(5));
        }
        let [stdout, stderr] = self.logs.each_ref().map(|log| fs::read_to_string(log).unwrap());
        Ended { code: self.child.wait().unwrap().code(), stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.signal_all("KILL");
        self.child.wait().unwrap();
    }
}

#[track_caller]
pub fn until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

impl Lab {
    /// A new folder, with `study` in `study.toml`.
    pub fn with(study: &str) -> Self {
        let lab = Self(TempDir::new().unwrap());
        lab.write("study.toml", study);
        lab
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Puts an edited `study.json` in a directory, with the checksum that another release would give it.
    pub fn forge_study(&self, directory: &str, edited: &str) {
        let (members, _) = edited.rsplit_once(r#","checksum":"#).unwrap();
        let with = |checksum: &str| format!(r#"{members},"checksum":"{checksum}"}}"#);
        let checksum = blake3::hash(with(&"0".repeat(32)).as_bytes()).to_hex();
        self.write(&format!("{directory}/study.json"), with(&checksum[..32]));
    }

    /// Starts `skewlab` with `arguments`, after the shell commands `setup`.
    pub fn start_after(&self, setup: &str, arguments: &str) -> Running {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        let logs = ["out", "err"].map(|stream| self.path(&format!("{number}.{stream}")));
        let [stdout, stderr] = logs.each_ref().map(|log| File::create(log).unwrap());
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            &format!("{setup}\nexec \"$0\" {arguments}"),
            env!("CARGO_BIN_EXE_skewlab"),
        ]);
        shell.current_dir(self.0.path()).stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        Running { child: shell.process_group(0).spawn().unwrap(), logs }
    }

    pub fn start(&self, arguments: &str) -> Running {
        self.start_after("", arguments)
    }

    pub fn skewlab(&self, arguments: &str) -> Ended {
        self.start(arguments).wait()
    }

    /// Runs `study.toml` to its end.
    #[track_caller]
    pub fn run(&self, options: &str) -> Ended {
        self.skewlab(&format!("run study.toml {options}")).exits(0)
    }

    /// The digest of a directory that passes `verify`.
    #[track_caller]
    pub fn digest(&self, directory: &str) -> String {
        self.skewlab(&format!("verify {directory} --sample 0")).exits(0).stdout
    }

    /// The digest of an unbroken run of `study.toml` on one thread.
    pub fn serial_digest(&self, options: &str) -> String {
        self.run(&format!("--out serial --threads 1 {options}"));
        self.digest("serial")
    }

    pub fn status(&self, directory: &str) -> Value {
        let status = self.skewlab(&format!("status {directory} --json")).exits(0);
        serde_json::from_str(&status.stdout).unwrap()
    }

    pub fn rows_done(&self, directory: &str) -> u64 {
        self.status(directory)["rows_done"].as_u64().unwrap()
    }

    pub fn parts(&self, directory: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path(directory).join("parts")).into_iter().flatten();
        let paths = entries.map(|entry| entry.unwrap().path());
        paths.filter(|path| path.extension().is_some_and(|it| it == "parquet")).collect()
    }

    /// The given columns of each exported row, joined by spaces.
    pub fn exported(&self, directory: &str, columns: &[&str]) -> Vec<String> {
        self.skewlab(&format!("export {directory} -o export.csv")).exits(0);
        columns_of(&self.read("export.csv"), columns)
    }
}

/// The given columns of each line of a CSV text, joined by spaces.
pub fn columns_of(csv: &str, columns: &[&str]) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let header = reader.headers().unwrap().clone();
    let position = |name: &&str| header.iter().position(|it| it == *name).unwrap();
    let rows = reader.records().map(|record| {
        let record = record.unwrap();
        columns.iter().map(|name| &record[position(name)]).collect::<Vec<_>>().join(" ")
    });
    rows.collect()
}
