//! The commands, as users run them.

mod analysis;
mod tables;
