//! A scene as a one-page PDF, with the glyphs that it uses embedded, as journals ask.

use std::sync::LazyLock;

use krilla::Document;
use krilla::color::rgb;
use krilla::geom::{self, PathBuilder, Transform};
use krilla::num::NormalizedF32;
use krilla::page::PageSettings;
use krilla::paint::{Fill, LineCap, LineJoin, Stroke, StrokeDash};
use krilla::surface::Surface;
use krilla::text::{Font, GlyphId, KrillaGlyph};

use super::font::{self, FACE};
use super::scene::{Mark, Point, Scene, Text, WASH};
use super::style::{Colour, Pen};

static FONT: LazyLock<Font> =
    LazyLock::new(|| Font::new(font::file().into(), 0).expect("the bundled font is sound"));

impl Scene {
    /// The bytes of a PDF file.
    pub fn pdf(&self) -> Vec<u8> {
        let ([left, top], [width, height]) = self.page();
        let mut document = Document::new();
        let size = PageSettings::from_wh(width as f32, height as f32).expect("it has margins");
        let mut page = document.start_page_with(size);
        let mut surface = page.surface();
        surface.push_transform(&Transform::from_translate(-left as f32, -top as f32));
        self.marks.iter().for_each(|mark| paint(&mut surface, mark));
        surface.pop();
        surface.finish();
        page.finish();
        document.finish().expect("only a PDF/A or PDF/UA check can fail, and none is asked for")
    }
}

fn paint(surface: &mut Surface, mark: &Mark) {
    match mark {
        Mark::Line { points, pen } => path(surface, points, false, None, Some(stroke(pen))),
        Mark::Polygon { points, fill: colour, pen } => {
            path(surface, points, true, colour.map(fill), pen.as_ref().map(stroke));
        }
        Mark::Wash { points, colour } => {
            let opacity = NormalizedF32::new(WASH as f32).expect("a share");
            path(surface, points, true, Some(Fill { opacity, ..fill(*colour) }), None);
        }
        // A round cap on a very short line is a dot, in fewer bytes than a circle.
        Mark::Dots { centres, radius, colour } => {
            let pen = stroke(&Pen::solid(*colour, 2.0 * radius));
            let pen = Stroke { line_cap: LineCap::Round, ..pen };
            for &[x, y] in centres {
                path(surface, &[[x, y], [x + 0.02, y]], false, None, Some(pen.clone()));
            }
        }
        Mark::Text(text) => write(surface, text),
    }
}

fn path(
    surface: &mut Surface,
    points: &[Point],
    closed: bool,
    fill: Option<Fill>,
    stroke: Option<Stroke>,
) {
    let mut builder = PathBuilder::new();
    for (index, point) in points.iter().enumerate() {
        // A hundredth of a point is finer than print, and keeps a scatter plot's file small.
        let [x, y] = point.map(|it| ((it * 100.0).round() / 100.0) as f32);
        match index {
            0 => builder.move_to(x, y),
            _ => builder.line_to(x, y),
        }
    }
    if closed {
        builder.close();
    }
    if let Some(path) = builder.finish() {
        surface.set_fill(fill);
        surface.set_stroke(stroke);
        surface.draw_path(&path);
    }
}

fn write(surface: &mut Surface, text: &Text) {
    let glyph = |(at, character): (usize, char)| {
        let glyph = FACE.glyph_index(character).unwrap_or_default();
        let (id, advance) = (GlyphId::new(glyph.0.into()), font::advance(glyph) as f32);
        KrillaGlyph::new(id, advance, 0.0, 0.0, 0.0, at..at + character.len_utf8(), None)
    };
    let glyphs: Vec<_> = text.text.char_indices().map(glyph).collect();
    let [x, y] = text.offset(0.0, 0.0).map(|it| it as f32);
    let (sin, cos) = libm::sincosf(text.angle.to_radians() as f32);
    surface.set_fill(Some(fill(text.colour)));
    surface.set_stroke(None);
    surface.push_transform(&Transform::from_row(cos, -sin, sin, cos, x, y));
    let origin = geom::Point::from_xy(0.0, 0.0);
    surface.draw_glyphs(origin, &glyphs, FONT.clone(), &text.text, text.size as f32, false);
    surface.pop();
}

fn fill(Colour([red, green, blue]): Colour) -> Fill {
    Fill { paint: rgb::Color::new(red, green, blue).into(), ..Fill::default() }
}

fn stroke(pen: &Pen) -> Stroke {
    let array: Vec<f32> = pen.dash.iter().map(|&it| it as f32).collect();
    Stroke {
        paint: fill(pen.colour).paint,
        width: pen.width as f32,
        line_join: LineJoin::Round,
        dash: (!array.is_empty()).then_some(StrokeDash { array, offset: 0.0 }),
        ..Stroke::default()
    }
}
