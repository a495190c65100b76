//! The commands, as users run them.

mod admission;
mod analysis;
mod damage;
mod data_files;
mod determinism;
mod evaluations;
mod formats;
mod keys;
mod lab;
mod outputs;
mod planning;
mod predictions;
mod results;
mod resume;
mod signals;
mod stages;
mod study_files;
mod submit;
mod table_scores;
mod tables;
mod workers;
