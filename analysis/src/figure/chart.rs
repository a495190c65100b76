//! A grid of panels under one legend. What a panel shares with its neighbour is drawn once.

use super::axis::{Axis, Scale};
use super::font;
use super::layer::Layer;
use super::scene::{Anchor, Point, Scene};
use super::style::{GREY, GRID, LEADING, PALE, Pen, SMALL_TEXT, TEXT, WIDTH};

const GAP: f64 = 8.0;
const TICK: f64 = 2.5;
/// The widest that a name on an axis gets before it is wrapped.
const NAME_WIDTH: f64 = 180.0;
/// So that a lone panel does not fill the page.
const MAX_PANEL_WIDTH: f64 = 260.0;
const MIN_PANEL_HEIGHT: f64 = 74.0;
/// So that a figure and its caption fit on a page.
const PANELS_HEIGHT: f64 = 500.0;
const FRAME: Pen = Pen::solid(GREY, 0.5);

/// One plot.
#[derive(Clone, Debug)]
pub struct Panel {
    /// In a strip above it; empty for none.
    pub title: String,
    /// Along the bottom.
    pub x: Axis,
    /// Along the left.
    pub y: Axis,
    /// From back to front.
    pub layers: Vec<Layer>,
}

/// Panels, row by row.
#[derive(Clone, Debug)]
pub struct Chart {
    /// At least one.
    pub panels: Vec<Panel>,
    /// How many stand in a row.
    pub columns: usize,
    /// A panel's height over its width, unless it has names down its side.
    pub aspect: f64,
    /// A layer of each kind, with its name.
    pub legend: Vec<(Layer, String)>,
}

impl Panel {
    fn names(&self) -> Option<Vec<Vec<String>>> {
        let Scale::Names(names) = &self.y.scale else { return None };
        Some(names.iter().map(|name| font::wrap(name, SMALL_TEXT, NAME_WIDTH)).collect())
    }

    fn height(&self, otherwise: f64) -> f64 {
        self.names().map_or(otherwise, |names| {
            let lines = names.iter().map(Vec::len).max().unwrap_or(1);
            (names.len() as f64 + 0.4) * (2.5 + LEADING * lines as f64)
        })
    }

    /// The room that its y axis needs, at any height.
    fn y_margin(&self) -> f64 {
        match self.names() {
            Some(names) => font::widest(names.iter().flatten(), SMALL_TEXT) + TICK + 2.0,
            None => {
                let labels = self.y.ticks(f64::INFINITY, false).into_iter().map(|(_, label)| label);
                font::widest(labels, SMALL_TEXT) + TICK + 6.0 + LEADING
            }
        }
    }
}

impl Chart {
    /// Lays it out at a journal's full width.
    pub fn draw(&self) -> Scene {
        let columns = self.columns.min(self.panels.len());
        let shows_y =
            |at: usize| at.is_multiple_of(columns) || self.panels[at - 1].y != self.panels[at].y;
        let margins: Vec<f64> = (0..columns)
            .map(|column| {
                let shown = (column..self.panels.len()).step_by(columns).filter(|&at| shows_y(at));
                let margin = shown.map(|at| self.panels[at].y_margin()).fold(0.0, f64::max);
                margin + if column > 0 { GAP } else { 0.0 }
            })
            .collect();
        let width = ((WIDTH - margins.iter().sum::<f64>()) / columns as f64).min(MAX_PANEL_WIDTH);

        let rows = self.panels.len().div_ceil(columns) as f64;
        let usual_height = (width * self.aspect).min(PANELS_HEIGHT / rows).max(MIN_PANEL_HEIGHT);

        let mut scene = Scene::default();
        let mut top = 0.0;
        for (row, panels) in self.panels.chunks(columns).enumerate() {
            let first = row * columns;
            let repeats = row > 0
                && panels
                    .iter()
                    .zip(&self.panels[first - columns..])
                    .all(|(it, above)| it.title == above.title);
            let title = |panel: &Panel| font::wrap(&panel.title, SMALL_TEXT, width - 6.0);
            let lines = panels.iter().map(|panel| title(panel).len()).max().unwrap_or(0);
            let strip = if repeats || lines == 0 { 0.0 } else { 3.5 + LEADING * lines as f64 };
            let height = panels.iter().map(|it| it.height(usual_height)).fold(0.0, f64::max);
            let (mut left, mut below) = (0.0, 0.0_f64);
            for (column, panel) in panels.iter().enumerate() {
                left += margins[column];
                let corner = [left, top + strip];
                if strip > 0.0 {
                    scene.rectangle(
                        [left, top],
                        [left + width, corner[1]],
                        Some(PALE),
                        Some(FRAME),
                    );
                    let middle = [left + width / 2.0, top + strip / 2.0];
                    scene.lines(&title(panel), middle, SMALL_TEXT, Anchor::Middle);
                }
                let placed = Placed { panel, corner, size: [width, height] };
                placed.draw(&mut scene);
                if shows_y(first + column) {
                    placed
                        .label_y(&mut scene, margins[column] - if column > 0 { GAP } else { 0.0 });
                }
                let under = self.panels.get(first + column + columns);
                if under.is_none_or(|under| under.x != panel.x) {
                    let labelled = under.is_none_or(|under| under.x.label != panel.x.label);
                    let room = placed.label_x(&mut scene, labelled);
                    below = below.max(if under.is_some() { room } else { 0.0 });
                }
                left += width;
            }
            top += strip + height + below + GAP;
        }
        self.draw_legend(&mut scene);
        scene
    }

    /// Centred under the panels, in as many rows as it needs.
    fn draw_legend(&self, scene: &mut Scene) {
        const KEY: f64 = 26.0;
        let ([left, _], [right, mut top]) = scene.extent();
        let mut entries = (self.legend.iter())
            .map(|(layer, name)| {
                let lines = font::wrap(name, TEXT, right - left - KEY - 16.0);
                (layer, KEY + 16.0 + font::widest(&lines, TEXT), lines)
            })
            .peekable();
        top += 6.0;
        while let Some(first) = entries.next() {
            let (mut used, mut row) = (first.1, vec![first]);
            while let Some(next) = entries.next_if(|next| used + next.1 <= right - left) {
                used += next.1;
                row.push(next);
            }
            let height = 2.0 + LEADING * row.iter().map(|it| it.2.len()).max().unwrap_or(1) as f64;
            let (mut start, middle) = ((left + right - used) / 2.0 + 6.0, top + height / 2.0);
            for (layer, width, lines) in row {
                let place = |[x, y]: Point| [start + x * KEY, middle + 4.0 * y];
                layer.draw_key(scene, &place);
                scene.lines(&lines, [start + KEY + 4.0, middle], TEXT, Anchor::Start);
                start += width;
            }
            top += height;
        }
    }
}

/// A panel with its place on the scene.
struct Placed<'a> {
    panel: &'a Panel,
    corner: Point,
    size: Point,
}

impl Placed<'_> {
    fn x(&self, value: f64) -> f64 {
        self.corner[0] + self.size[0] * self.panel.x.share(value)
    }

    fn y(&self, value: f64) -> f64 {
        self.corner[1] + self.size[1] * (1.0 - self.panel.y.share(value))
    }

    fn draw(&self, scene: &mut Scene) {
        let [left, top] = self.corner;
        let (right, bottom) = (left + self.size[0], top + self.size[1]);
        for (value, _) in self.panel.x.ticks(self.size[0], true) {
            scene.line([[self.x(value), top], [self.x(value), bottom]], GRID);
        }
        for (value, _) in self.panel.y.ticks(self.size[1], false) {
            scene.line([[left, self.y(value)], [right, self.y(value)]], GRID);
        }
        let place = |[x, y]: Point| [self.x(x), self.y(y)];
        self.panel.layers.iter().for_each(|layer| layer.draw_band(scene, &place));
        self.panel.layers.iter().for_each(|layer| layer.draw(scene, &place, [top, bottom]));
        scene.rectangle(self.corner, [right, bottom], None, Some(FRAME));
    }

    /// Gives the height that it took.
    fn label_x(&self, scene: &mut Scene, labelled: bool) -> f64 {
        let ([left, _], bottom) = (self.corner, self.corner[1] + self.size[1]);
        for (value, label) in self.panel.x.ticks(self.size[0], true) {
            let (x, half) = (self.x(value), font::width(&label, SMALL_TEXT) / 2.0);
            scene.line([[x, bottom], [x, bottom + TICK]], FRAME);
            // A label that reached past the gap would meet the next panel's.
            let overhang = (left - (x - half)).max(x + half - (left + self.size[0]));
            if overhang < GAP / 2.0 - 1.0 {
                scene.text(&label, [x, bottom + TICK + 5.5], SMALL_TEXT, Anchor::Middle);
            }
        }
        let label = if labelled { self.panel.x.label.as_str() } else { "" };
        let lines = font::wrap(label, TEXT, self.size[0]);
        let (start, height) = (TICK + 12.0, LEADING * lines.len() as f64);
        let middle = [left + self.size[0] / 2.0, bottom + start + height / 2.0];
        scene.lines(&lines, middle, TEXT, Anchor::Middle);
        start + height - 3.0
    }

    fn label_y(&self, scene: &mut Scene, margin: f64) {
        let [left, top] = self.corner;
        for (value, label) in self.panel.y.ticks(self.size[1], false) {
            let y = self.y(value);
            scene.line([[left - TICK, y], [left, y]], FRAME);
            let lines = font::wrap(&label, SMALL_TEXT, NAME_WIDTH);
            scene.lines(&lines, [left - TICK - 2.0, y], SMALL_TEXT, Anchor::End);
        }
        if !self.panel.y.label.is_empty() {
            let label = font::shorten(&self.panel.y.label, TEXT, self.size[1] + GAP / 2.0);
            let middle = [left - margin + LEADING / 2.0, top + self.size[1] / 2.0];
            scene.turned_text(&label, middle, TEXT, Anchor::Middle, 90.0);
        }
    }
}
