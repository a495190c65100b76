//! `skewlab methods`.

use sim_core::method::{hint, same_name};
use study::file::catalogue;

use crate::error::{Error, Result};
use crate::output::print;
use crate::reference;

/// List the methods, with their parameters, defaults and sources
#[derive(clap::Args)]
pub struct Arguments {
    /// A method to describe in full, such as `pclfs`, or a stage, such as `resampler`
    name: Option<String>,
    /// Print the whole reference as Markdown
    #[arg(long, conflicts_with = "name")]
    markdown: bool,
}

impl Arguments {
    pub fn run(self) -> Result {
        let catalogue = catalogue();
        let Some(name) = &self.name else {
            let write = if self.markdown { reference::markdown } else { reference::overview };
            return print(write(&catalogue));
        };
        let all = catalogue.iter().flat_map(|(stage, all)| all.iter().map(move |it| (*stage, it)));
        let is_stage = |stage| same_name(stage, name.strip_suffix('s').unwrap_or(name));
        let asked = all.clone().filter(|&(stage, it)| is_stage(stage) || same_name(it.name, name));
        let details: Vec<_> = asked.map(|(stage, it)| reference::details(stage, it)).collect();
        if details.is_empty() {
            let names: std::collections::BTreeSet<_> = all.map(|(_, it)| it.name).collect();
            let hint = hint(name, names.into_iter().collect());
            return Err(Error::input(format!("there is no method called `{name}`; {hint}")));
        }
        print(details.join("\n\n"))
    }
}
