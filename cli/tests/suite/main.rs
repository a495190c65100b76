//! The commands, as users run them.

mod admission;
mod analysis;
mod determinism;
mod lab;
mod results;
mod resume;
mod submit;
mod tables;
mod workers;
