//! The user's own options for `sbatch`.

use super::SlurmError;

/// Options that would break the script or slip past the limits, and what to do in their place.
const RESERVED: [(&[&str], &str); 7] = [
    (&["--time", "-t"], "give --time before the `--`"),
    (&["--ntasks", "-n"], "use --workers"),
    (&["--cpus-per-task", "-c"], "use --cpus"),
    (&["--array", "-a"], "use --shards and --workers"),
    (&["--no-kill", "-k"], "a job that lost its first node would stay idle until its time limit"),
    (&["--wrap"], "edit the script that --dry-run prints"),
    (&["--test-only"], "pipe --dry-run into `sbatch --test-only`"),
];

/// Options for `sbatch`, as the words that were typed.
#[derive(Clone, Debug, Default)]
pub struct Extra {
    words: Vec<String>,
}

impl Extra {
    /// Refuses options that `submit` itself must set.
    pub fn new(words: Vec<String>) -> Result<Self, SlurmError> {
        let refuse = |text| Err(SlurmError::Request(text));
        if let Some(first) = words.first().filter(|word| !word.starts_with('-')) {
            return refuse(format!("`{first}` is not an option for sbatch; those start with -"));
        }
        let extra = Self { words };
        match RESERVED.iter().find(|(names, _)| extra.value(names).is_some()) {
            Some((names, advice)) => refuse(format!("cannot pass {} on: {advice}", names[0])),
            None => Ok(extra),
        }
    }

    /// Whether they say how much memory a job gets.
    pub fn sets_memory(&self) -> bool {
        self.value(&["--mem", "--mem-per-cpu"]).is_some()
    }

    pub(super) fn dependency(&self) -> Option<&str> {
        self.value(&["--dependency", "-d"])
    }

    /// Each option, with the words that follow it.
    pub(super) fn options(&self) -> impl Iterator<Item = &[String]> {
        self.words.chunk_by(|_, next| !next.starts_with('-'))
    }

    /// The last value of an option, in any of the ways of writing one.
    fn value(&self, names: &[&str]) -> Option<&str> {
        let values = self.options().filter_map(|words| {
            names.iter().find_map(|name| match words[0].strip_prefix(name)? {
                "" => Some(words.get(1).map_or("", String::as_str)),
                rest if name.starts_with("--") => rest.strip_prefix('='),
                rest => Some(rest),
            })
        });
        values.last()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extra(line: &str) -> Result<Extra, SlurmError> {
        Extra::new(line.split(' ').map(str::to_owned).collect())
    }

    #[test]
    fn an_option_is_known_however_it_is_written() {
        for line in ["--dependency=after:1", "--dependency after:1", "-dafter:1", "-H -d after:1"] {
            assert_eq!(extra(line).unwrap().dependency(), Some("after:1"));
        }
        for line in ["--time=5", "-t 5", "-n4", "--hold --array 1-3", "--test-only", "-k", "job.sh"]
        {
            assert!(extra(line).is_err(), "{line}");
        }
        assert!(!extra("--time-min=5 --mem-bind=none --ntasks-per-node=1").unwrap().sets_memory());
    }
}
