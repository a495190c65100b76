//! Figures. Each kind is drawn once onto a [`Scene`], which is written as SVG or as PDF.

pub mod axis;
pub mod chart;
pub mod critical;
pub mod heat;
pub mod layer;

mod font;
mod pdf;
mod scene;
mod style;
mod svg;

pub use scene::Scene;
