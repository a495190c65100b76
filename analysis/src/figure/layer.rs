//! What is drawn inside a panel, in the units of its axes.

use super::scene::{Mark, Point, Scene};
use super::style::{
    BLUE, BOX_FILL, GREY, INK, Marker, Pen, REFERENCE, RULE, SERIES, SILVER, VERMILION, WHITE,
};
use crate::stats::Spread;

/// The most lines that one panel can tell apart.
pub const MAX_LINES: usize = SERIES.len();
/// About how many markers a long line gets.
const MARKERS: usize = 6;
const LINE: f64 = 1.0;
const MARKER: f64 = 1.8;

/// A point of a line, with the band around it.
#[derive(Clone, Copy, Debug)]
pub struct Banded {
    /// Its position.
    pub at: Point,
    /// The bottom and top of the band; NaN for none.
    pub band: [f64; 2],
}

/// The part that a row plays in a scatter plot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Of the commoner class.
    Majority,
    /// Made or repeated by a resampler.
    Added,
    /// Of the rarer class.
    Minority,
}

/// One series of a panel.
#[derive(Clone, Debug)]
pub enum Layer {
    /// A line in the look numbered `look`, below [`MAX_LINES`]. It breaks at NaN.
    Line {
        /// Its colour, dash and marker.
        look: usize,
        /// From left to right.
        points: Vec<Banded>,
    },
    /// A dotted line to judge the others by.
    Reference(Vec<Point>),
    /// A dotted line of the panel's height, at this x.
    Threshold(f64),
    /// A horizontal box plot.
    Box {
        /// Its height on the axis of names.
        row: f64,
        /// The box and whiskers.
        spread: Spread,
        /// Marked with a diamond.
        mean: f64,
    },
    /// An estimate on a horizontal interval.
    Interval {
        /// The estimate, and its height on the axis of names.
        at: Point,
        /// The interval's ends; NaN for none.
        ends: [f64; 2],
        /// Whether the marker is filled.
        filled: bool,
    },
    /// A cloud of points.
    Scatter(Role, Vec<Point>),
}

impl Layer {
    /// Every value that the x (0) or y (1) axis must take in.
    pub fn values(&self, axis: usize) -> Vec<f64> {
        match (self, axis) {
            (Self::Line { points, .. }, 0) => points.iter().map(|point| point.at[0]).collect(),
            (Self::Line { points, .. }, _) => {
                points.iter().flat_map(|it| [it.at[1], it.band[0], it.band[1]]).collect()
            }
            (Self::Reference(points) | Self::Scatter(_, points), _) => {
                points.iter().map(|point| point[axis]).collect()
            }
            (Self::Threshold(x), 0) => vec![*x],
            (Self::Box { spread, .. }, 0) => [&spread.whiskers[..], &spread.outliers].concat(),
            (Self::Interval { at, ends, .. }, 0) => vec![at[0], ends[0], ends[1]],
            _ => Vec::new(),
        }
    }

    /// Draws what belongs under every line.
    pub(super) fn draw_band(&self, scene: &mut Scene, place: &dyn Fn(Point) -> Point) {
        let Self::Line { look, points } = self else { return };
        for run in points.split(|point| point.band[0].is_nan()).filter(|run| run.len() > 1) {
            let edge = |side: usize| run.iter().map(move |it| place([it.at[0], it.band[side]]));
            let points = edge(0).chain(edge(1).rev()).collect();
            scene.marks.push(Mark::Wash { points, colour: SERIES[*look].0 });
        }
    }

    /// `place` turns values into positions, and `span` is the panel's top and bottom.
    pub(super) fn draw(&self, scene: &mut Scene, place: &dyn Fn(Point) -> Point, span: [f64; 2]) {
        match self {
            Self::Line { look, points } => draw_line(scene, *look, points, place),
            Self::Reference(points) => {
                scene.line(Vec::from_iter(points.iter().copied().map(place)), REFERENCE);
            }
            Self::Threshold(x) => scene.line(span.map(|y| [place([*x, 0.0])[0], y]), REFERENCE),
            Self::Box { row, spread, mean } => {
                draw_box(scene, spread, *mean, &|x| place([x, *row]))
            }
            Self::Interval { at, ends, filled } => {
                if !ends[0].is_nan() {
                    scene.line(ends.map(|x| place([x, at[1]])), Pen::solid(BLUE, 1.1));
                }
                scene.marker(place(*at), Marker::Circle, 2.3, BLUE);
                if !filled {
                    scene.marker(place(*at), Marker::Circle, 1.5, WHITE);
                }
            }
            Self::Scatter(role, points) => {
                let centres = points.iter().copied().map(place);
                let (radius, colour) = match role {
                    Role::Majority => (0.9, SILVER),
                    Role::Added => (0.85, VERMILION),
                    Role::Minority => {
                        return centres.for_each(|at| scene.marker(at, Marker::Triangle, 1.3, INK));
                    }
                };
                scene.marks.push(Mark::Dots { centres: centres.collect(), radius, colour });
            }
        }
    }

    /// Draws a small example of its kind for a legend, from x = 0 to 1 at y = 0.
    pub(super) fn draw_key(&self, scene: &mut Scene, place: &dyn Fn(Point) -> Point) {
        let across = [[0.0, 0.0], [1.0, 0.0]];
        let example = match *self {
            Self::Line { look, .. } => {
                let (colour, dash, marker) = SERIES[look];
                scene.line(across.map(place), Pen { colour, width: LINE, dash });
                return scene.marker(place([0.5, 0.0]), marker, MARKER, colour);
            }
            Self::Interval { filled, .. } => {
                Self::Interval { at: [0.5, 0.0], ends: [0.0, 1.0], filled }
            }
            Self::Scatter(role, _) => {
                Self::Scatter(role, vec![[0.5, 0.4], [0.7, -0.5], [0.9, 0.4]])
            }
            _ => Self::Reference(across.into()),
        };
        example.draw(scene, place, [0.0; 2]);
    }
}

fn draw_line(scene: &mut Scene, look: usize, points: &[Banded], place: &dyn Fn(Point) -> Point) {
    let (colour, dash, marker) = SERIES[look];
    // Staggered, so that lines that coincide still show each one's markers.
    let every = points.len().div_ceil(MARKERS);
    let marked = |index: usize| points.len() <= 2 * MARKERS || index % every == look % every;
    for run in points.split(|point| point.at[1].is_nan()).filter(|run| !run.is_empty()) {
        let placed: Vec<Point> = run.iter().map(|point| place(point.at)).collect();
        scene.line(placed.clone(), Pen { colour, width: LINE, dash });
        for (index, &at) in placed.iter().enumerate() {
            if marked(index) || run.len() == 1 {
                scene.marker(at, marker, MARKER, colour);
            }
        }
    }
}

fn draw_box(scene: &mut Scene, spread: &Spread, mean: f64, place: &dyn Fn(f64) -> Point) {
    const HALF_HEIGHT: f64 = 3.8;
    let edges = |x: f64| [-HALF_HEIGHT, HALF_HEIGHT].map(|up| [place(x)[0], place(x)[1] + up]);
    let [lower, median, upper] = spread.quartiles;
    scene.line(spread.whiskers.map(place), RULE);
    scene.rectangle(edges(lower)[0], edges(upper)[1], Some(BOX_FILL), Some(RULE));
    scene.line(edges(median), Pen::solid(INK, 1.3));
    let mut centres: Vec<Point> = spread.outliers.iter().copied().map(place).collect();
    centres.dedup_by(|next, kept| next[0] - kept[0] < 0.5);
    if !centres.is_empty() {
        scene.marks.push(Mark::Dots { centres, radius: 0.9, colour: GREY });
    }
    scene.marker(place(mean), Marker::Diamond, 1.7, VERMILION);
}
