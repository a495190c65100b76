//! A scene as SVG, with its text as text. It has no ids or styles, so many can share one page.

use std::fmt::{self, Display, Formatter};

use maud::{Markup, html};

use super::font;
use super::scene::{Anchor, Mark, Point, Scene, WASH};
use super::style::{Colour, INK, Pen};
use crate::table::printable;

impl Scene {
    /// An `svg` element, which is also a whole file. `title` is for screen readers.
    pub fn svg(&self, title: &str) -> String {
        let ([left, top], [width, height]) = self.page();
        let [left, top, width, height] = [left, top, width, height].map(Length);
        let element = html! {
            svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label=(printable(title))
                width={ (width) "pt" } height={ (height) "pt" }
                viewBox={ (left) " " (top) " " (width) " " (height) }
                font-family=(font::FAMILIES) text-rendering="geometricPrecision"
                fill=(INK) stroke-linejoin="round" {
                rect x=(left) y=(top) width=(width) height=(height) fill="#fff" {}
                @for mark in &self.marks { (element(mark)) }
            }
        };
        element.into_string()
    }
}

fn element(mark: &Mark) -> Markup {
    match mark {
        Mark::Line { points, pen } => path(&Outline(points, ""), None, Some(pen)),
        Mark::Polygon { points, fill, pen } => path(&Outline(points, "z"), *fill, pen.as_ref()),
        Mark::Wash { points, colour } => {
            html! { path d=(Outline(points, "z")) fill=(colour) fill-opacity=(WASH) {} }
        }
        // A round cap on a line of no length is a dot, in a fifth of a circle element's bytes.
        Mark::Dots { centres, radius, colour } => html! {
            path d={ @for [x, y] in centres { "M" (Length(*x)) " " (Length(*y)) "h.01" } }
                stroke=(colour) stroke-width=(Length(2.0 * radius)) stroke-linecap="round" {}
        },
        Mark::Text(text) => {
            let [x, y] = text.at.map(Length);
            let anchor = match text.anchor {
                Anchor::Start => None,
                Anchor::Middle => Some("middle"),
                Anchor::End => Some("end"),
            };
            let turn = (text.angle != 0.0).then(|| format!("rotate({} {x} {y})", -text.angle));
            html! {
                text x=(x) y=(y) font-size=(text.size) text-anchor=[anchor] transform=[turn]
                    fill=[(text.colour != INK).then_some(text.colour)] { (text.text) }
            }
        }
    }
}

fn path(outline: &Outline, fill: Option<Colour>, pen: Option<&Pen>) -> Markup {
    let dash = pen.filter(|pen| !pen.dash.is_empty());
    let dash = dash.map(|pen| Vec::from_iter(pen.dash.iter().map(f64::to_string)).join(" "));
    html! {
        path d=(outline) fill={ @if let Some(fill) = fill { (fill) } @else { "none" } }
            stroke=[pen.map(|pen| pen.colour)] stroke-width=[pen.map(|pen| pen.width)]
            stroke-dasharray=[dash] {}
    }
}

/// Points, and the command that ends them.
struct Outline<'a>(&'a [Point], &'a str);

impl Display for Outline<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for (index, [x, y]) in self.0.iter().enumerate() {
            write!(out, "{}{} {}", if index == 0 { 'M' } else { ' ' }, Length(*x), Length(*y))?;
        }
        out.write_str(self.1)
    }
}

/// Written to a tenth of a point, which is finer than print.
#[derive(Clone, Copy)]
struct Length(f64);

impl Display for Length {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        ((self.0 * 10.0).round() / 10.0).fmt(out)
    }
}

impl Display for Colour {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(out, "#{red:02x}{green:02x}{blue:02x}")
    }
}
