//! A heat map with named rows and columns.

use super::font;
use super::scene::{Anchor, Scene};
use super::style::{GREY, LEADING, Pen, SMALL_TEXT, TEXT, WHITE, WIDTH, shade};

const NAME_WIDTH: f64 = 190.0;

/// A table of shades.
#[derive(Clone, Debug)]
pub struct HeatMap {
    /// The columns' names.
    pub columns: Vec<String>,
    /// Each row's name and values. NaN leaves a tile empty.
    pub rows: Vec<(String, Vec<f64>)>,
    /// A last row, set apart.
    pub total: Option<(String, Vec<f64>)>,
    /// The values of the lightest and of the darkest shade.
    pub range: [f64; 2],
    /// What the shades measure.
    pub label: String,
    /// Whether each tile shows its value.
    pub numbered: bool,
}

impl HeatMap {
    /// Lays it out at a journal's full width, or wider if its columns need that.
    pub fn draw(&self) -> Scene {
        let rows = || self.rows.iter().chain(&self.total);
        let names: Vec<_> = rows().map(|row| font::wrap(&row.0, SMALL_TEXT, NAME_WIDTH)).collect();
        let margin = font::widest(names.iter().flatten(), SMALL_TEXT) + 4.0;
        let narrowest = if self.numbered { 19.0 } else { 7.6 };
        let width = ((WIDTH - margin) / self.columns.len() as f64).clamp(narrowest, 30.0);

        let mut scene = Scene::default();
        let mut top = 0.0;
        for (index, ((_, values), name)) in rows().zip(&names).enumerate() {
            let is_total = index == self.rows.len();
            top += if is_total { 4.0 } else { 0.0 };
            let height = 2.5 + LEADING * name.len().max(1) as f64;
            scene.lines(name, [-4.0, top + height / 2.0], SMALL_TEXT, Anchor::End);
            for (column, &value) in values.iter().enumerate().filter(|(_, it)| !it.is_nan()) {
                let share = (value - self.range[0]) / (self.range[1] - self.range[0]);
                let left = column as f64 * width;
                let corners =
                    ([left + 0.25, top + 0.25], [left + width - 0.25, top + height - 0.25]);
                scene.rectangle(corners.0, corners.1, Some(shade(share)), None);
                if self.numbered {
                    let label =
                        format!("{value:.*}", usize::from(is_total || value.fract() != 0.0));
                    let middle = [left + width / 2.0, top + height / 2.0];
                    let text = scene.text(&label, middle, SMALL_TEXT, Anchor::Middle);
                    text.colour = if share > 0.68 { WHITE } else { text.colour };
                }
            }
            top += height;
        }
        self.name_columns(&mut scene, width, top);
        self.draw_key(&mut scene, width * self.columns.len() as f64);
        scene
    }

    fn name_columns(&self, scene: &mut Scene, width: f64, top: f64) {
        let level = font::widest(&self.columns, SMALL_TEXT) < width - 3.0;
        for (column, name) in self.columns.iter().enumerate() {
            let x = (column as f64 + 0.5) * width;
            if level {
                scene.text(name, [x, top + 7.0], SMALL_TEXT, Anchor::Middle);
            } else {
                let angle = if width > 14.0 { 45.0 } else { 90.0 };
                let name = font::shorten(name, SMALL_TEXT, NAME_WIDTH);
                scene.turned_text(&name, [x, top + 4.0], SMALL_TEXT, Anchor::End, angle);
            }
        }
    }

    /// A strip of the shades, above the map's right end, with the lower value first.
    fn draw_key(&self, scene: &mut Scene, right: f64) {
        const STEPS: u32 = 20;
        let (left, right, top, bottom) = (right - 92.0, right - 12.0, -14.0, -7.0);
        let reversed = self.range[0] > self.range[1];
        for step in 0..STEPS {
            let share = f64::from(step) / f64::from(STEPS - 1);
            let from = left + (right - left) * f64::from(step) / f64::from(STEPS);
            let colour = shade(if reversed { 1.0 - share } else { share });
            scene.rectangle([from, top], [right, bottom], Some(colour), None);
        }
        scene.rectangle([left, top], [right, bottom], None, Some(Pen::solid(GREY, 0.4)));
        let [low, high] =
            [f64::min, f64::max].map(|pick| pick(self.range[0], self.range[1]).to_string());
        let middle = (top + bottom) / 2.0;
        scene.text(&low, [left - 3.0, middle], SMALL_TEXT, Anchor::End);
        scene.text(&high, [right + 3.0, middle], SMALL_TEXT, Anchor::Start);
        let end = left - 11.0 - font::width(&low, SMALL_TEXT);
        scene.text(&self.label, [end, middle], TEXT, Anchor::End);
    }
}
