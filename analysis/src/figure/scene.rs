//! Shapes and text at positions in points, with y downwards. A scene is as large as what is on it,
//! so nothing is ever clipped.

use super::font;
use super::style::{Colour, INK, LEADING, Marker, Pen, SMALL_TEXT, TEXT, WIDTH};
use crate::table::printable;

/// A position: x, then y.
pub type Point = [f64; 2];

const MARGIN: f64 = 4.0;
/// The opacity of a wash.
pub(super) const WASH: f64 = 0.14;

/// The point of a line of text that stands at its position.
#[derive(Clone, Copy, Debug)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Text {
    pub text: String,
    /// On the baseline.
    pub at: Point,
    pub size: f64,
    pub anchor: Anchor,
    /// Anticlockwise, in degrees.
    pub angle: f64,
    pub colour: Colour,
}

impl Text {
    /// The point `along` the baseline from the text's start, and `above` it.
    pub fn offset(&self, along: f64, above: f64) -> Point {
        let share = match self.anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => 0.5,
            Anchor::End => 1.0,
        };
        let along = along - share * font::width(&self.text, self.size);
        let (sin, cos) = libm::sincos(self.angle.to_radians());
        [self.at[0] + along * cos - above * sin, self.at[1] - along * sin - above * cos]
    }

    fn corners(&self) -> [Point; 4] {
        let (width, top, bottom) =
            (font::width(&self.text, self.size), 0.8 * self.size, -0.25 * self.size);
        [(0.0, top), (width, top), (width, bottom), (0.0, bottom)].map(|(x, y)| self.offset(x, y))
    }
}

#[derive(Clone, Debug)]
pub(super) enum Mark {
    Line {
        points: Vec<Point>,
        pen: Pen,
    },
    Polygon {
        points: Vec<Point>,
        fill: Option<Colour>,
        pen: Option<Pen>,
    },
    /// A polygon that lets what is under it show.
    Wash {
        points: Vec<Point>,
        colour: Colour,
    },
    Dots {
        centres: Vec<Point>,
        radius: f64,
        colour: Colour,
    },
    Text(Text),
}

/// A drawn figure.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(super) marks: Vec<Mark>,
}

impl Scene {
    pub(super) fn line(&mut self, points: impl Into<Vec<Point>>, pen: Pen) {
        self.marks.push(Mark::Line { points: points.into(), pen });
    }

    pub(super) fn rectangle(
        &mut self,
        from: Point,
        to: Point,
        fill: Option<Colour>,
        pen: Option<Pen>,
    ) {
        let points = vec![from, [to[0], from[1]], to, [from[0], to[1]]];
        self.marks.push(Mark::Polygon { points, fill, pen });
    }

    pub(super) fn marker(&mut self, at: Point, marker: Marker, radius: f64, colour: Colour) {
        let corners: &[Point] = match marker {
            Marker::Circle => {
                return self.marks.push(Mark::Dots { centres: vec![at], radius, colour });
            }
            Marker::Square => &[[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
            Marker::Triangle => &[[0.0, -1.4], [1.25, 0.85], [-1.25, 0.85]],
            Marker::Diamond => &[[0.0, -1.3], [1.3, 0.0], [0.0, 1.3], [-1.3, 0.0]],
            Marker::Wedge => &[[0.0, 1.4], [1.25, -0.85], [-1.25, -0.85]],
        };
        let points =
            corners.iter().map(|[x, y]| [at[0] + radius * x, at[1] + radius * y]).collect();
        self.marks.push(Mark::Polygon { points, fill: Some(colour), pen: None });
    }

    /// One line of text, whose capitals are centred on the height of `at`.
    pub(super) fn text(&mut self, text: &str, at: Point, size: f64, anchor: Anchor) -> &mut Text {
        self.turned_text(text, at, size, anchor, 0.0)
    }

    pub(super) fn turned_text(
        &mut self,
        text: &str,
        at: Point,
        size: f64,
        anchor: Anchor,
        angle: f64,
    ) -> &mut Text {
        let (sin, cos) = libm::sincos(angle.to_radians());
        let at = [at[0] + 0.36 * size * sin, at[1] + 0.36 * size * cos];
        let text = printable(text).into_owned();
        self.marks.push(Mark::Text(Text { text, at, size, anchor, angle, colour: INK }));
        let Some(Mark::Text(text)) = self.marks.last_mut() else { unreachable!("just pushed") };
        text
    }

    /// Lines of text, together centred on the height of `at`.
    pub(super) fn lines(&mut self, lines: &[String], at: Point, size: f64, anchor: Anchor) {
        let first = at[1] - LEADING * (lines.len() as f64 - 1.0) / 2.0;
        for (index, line) in lines.iter().enumerate() {
            self.text(line, [at[0], first + LEADING * index as f64], size, anchor);
        }
    }

    /// Whether any of its labels has this mark, such as a dagger.
    pub fn has_symbol(&self, symbol: char) -> bool {
        self.marks.iter().any(|mark| matches!(mark, Mark::Text(it) if it.text.contains(symbol)))
    }

    /// Adds a heading above everything, and a footnote below. Either may be empty.
    pub fn framed(mut self, heading: &str, footnote: &str) -> Self {
        let ([left, top], [right, bottom]) = self.extent();
        let limit = (right - left).max(WIDTH / 2.0);
        let height = |lines: &[String]| 4.0 + LEADING * lines.len() as f64 / 2.0;
        let heading = font::wrap(heading, TEXT, limit);
        self.lines(&heading, [left, top - height(&heading)], TEXT, Anchor::Start);
        let footnote = font::wrap(footnote, SMALL_TEXT, limit);
        self.lines(&footnote, [left, bottom + height(&footnote)], SMALL_TEXT, Anchor::Start);
        self
    }

    /// The top left and bottom right corners of what is drawn.
    pub(super) fn extent(&self) -> (Point, Point) {
        let (mut low, mut high) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
        let mut cover = |points: &[Point]| {
            for point in points {
                low = [low[0].min(point[0]), low[1].min(point[1])];
                high = [high[0].max(point[0]), high[1].max(point[1])];
            }
        };
        for mark in &self.marks {
            match mark {
                Mark::Line { points, .. }
                | Mark::Polygon { points, .. }
                | Mark::Wash { points, .. }
                | Mark::Dots { centres: points, .. } => cover(points),
                Mark::Text(text) => cover(&text.corners()),
            }
        }
        (low, high)
    }

    /// The top left corner of its page, and the page's width and height.
    pub(super) fn page(&self) -> (Point, Point) {
        let (low, high) = self.extent();
        (low.map(|it| it - MARGIN), [0, 1].map(|axis| high[axis] - low[axis] + 2.0 * MARGIN))
    }
}
