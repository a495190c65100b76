//! `skewlab completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::error::Result;
use crate::output::print;

/// Print a script that completes commands and options in a shell
#[derive(clap::Args)]
pub struct Arguments {
    /// Which shell
    shell: Shell,
}

impl Arguments {
    pub fn run(self) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut crate::Arguments::command(),
            "skewlab",
            &mut script,
        );
        print(String::from_utf8_lossy(&script))
    }
}
