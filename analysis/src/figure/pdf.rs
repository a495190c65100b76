//! A scene as a one-page PDF, with the glyphs that it uses embedded, as journals ask.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::types::{
    CidFontType, FontFlags, LineCapStyle, LineJoinStyle, SystemInfo, UnicodeCmap,
};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str};
use subsetter::GlyphRemapper;
use ttf_parser::GlyphId;

use super::font::{self, FACE};
use super::scene::{Colour, Mark, Pen, Point, Scene, Text, WASH};

const FONT: Name = Name(b"F");
const WASHED: Name = Name(b"W");
const IDENTITY: SystemInfo =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

impl Scene {
    /// The bytes of a PDF file.
    pub fn pdf(&self) -> Vec<u8> {
        let ([left, top], [width, height]) = self.page();
        let mut painter = Painter {
            content: Content::new(),
            glyphs: GlyphRemapper::new(),
            characters: BTreeMap::new(),
        };
        painter.content.transform([1.0, 0.0, 0.0, -1.0, -left, top + height].map(short));
        painter.content.set_line_join(LineJoinStyle::RoundJoin);
        self.marks.iter().for_each(|mark| painter.paint(mark));

        let mut next = Ref::new(1);
        let [catalog, pages, page_id, contents, font] = std::array::from_fn(|_| next.bump());
        let mut pdf = Pdf::new();
        pdf.catalog(catalog).pages(pages);
        pdf.pages(pages).kids([page_id]).count(1);
        let mut page = pdf.page(page_id);
        page.parent(pages).contents(contents);
        page.media_box(Rect::new(0.0, 0.0, short(width), short(height)));
        let mut resources = page.resources();
        resources.fonts().pair(FONT, font);
        resources.ext_g_states().insert(WASHED).dict().pair(Name(b"ca"), WASH as f32);
        resources.finish();
        page.finish();
        painter.embed_font(&mut pdf, font, next);
        pdf.stream(contents, &deflate(&painter.content.finish())).filter(Filter::FlateDecode);
        pdf.finish()
    }
}

struct Painter {
    content: Content,
    glyphs: GlyphRemapper,
    /// What each glyph of the subset means, for searching and copying.
    characters: BTreeMap<u16, char>,
}

impl Painter {
    fn paint(&mut self, mark: &Mark) {
        self.content.save_state();
        match mark {
            Mark::Line { points, pen } => {
                self.pen(pen);
                self.outline(points).stroke();
            }
            Mark::Polygon { points, fill, pen } => {
                if let Some(fill) = fill {
                    self.fill(*fill);
                    self.outline(points).fill_nonzero();
                }
                if let Some(pen) = pen {
                    self.pen(pen);
                    self.outline(points).close_and_stroke();
                }
            }
            Mark::Wash { points, colour } => {
                self.fill(*colour).set_parameters(WASHED);
                self.outline(points).fill_nonzero();
            }
            Mark::Dots { centres, radius, colour } => {
                self.pen(&Pen::solid(*colour, 2.0 * radius)).set_line_cap(LineCapStyle::RoundCap);
                for &[x, y] in centres {
                    self.outline(&[[x, y], [x + 0.02, y]]).stroke();
                }
            }
            Mark::Text(text) => self.text(text),
        }
        self.content.restore_state();
    }

    fn outline(&mut self, points: &[Point]) -> &mut Content {
        for (index, &[x, y]) in points.iter().enumerate() {
            match index {
                0 => self.content.move_to(short(x), short(y)),
                _ => self.content.line_to(short(x), short(y)),
            };
        }
        &mut self.content
    }

    fn pen(&mut self, pen: &Pen) -> &mut Content {
        let [red, green, blue] = channels(pen.colour);
        self.content.set_stroke_rgb(red, green, blue).set_line_width(short(pen.width));
        self.content.set_dash_pattern(pen.dash.iter().copied().map(short), 0.0)
    }

    fn fill(&mut self, colour: Colour) -> &mut Content {
        let [red, green, blue] = channels(colour);
        self.content.set_fill_rgb(red, green, blue)
    }

    fn text(&mut self, text: &Text) {
        let mut codes = Vec::new();
        for character in text.text.chars() {
            let code = self.glyphs.remap(FACE.glyph_index(character).unwrap_or_default().0);
            self.characters.insert(code, character);
            codes.extend(code.to_be_bytes());
        }
        let [x, y] = text.offset(0.0, 0.0);
        let (sin, cos) = libm::sincos(text.angle.to_radians());
        self.fill(text.colour).begin_text().set_font(FONT, short(text.size));
        self.content.set_text_matrix([cos, -sin, -sin, -cos, x, y].map(short));
        self.content.show(Str(&codes)).end_text();
    }

    fn embed_font(&self, pdf: &mut Pdf, font: Ref, mut next: Ref) {
        let [descendant, descriptor, file, meanings] = std::array::from_fn(|_| next.bump());
        // Subsets with one name would be taken for one font when figures are joined in a paper.
        let hash = self.glyphs.remapped_gids().fold(0_u32, |hash, glyph| {
            hash.wrapping_mul(16_777_619).wrapping_add(u32::from(glyph))
        });
        let tag = (0..6).map(|place| b'A' + (hash / 26_u32.pow(place) % 26) as u8);
        let name: Vec<u8> = tag.chain(*b"+DejaVuSans").collect();
        let name = Name(&name);

        (pdf.type0_font(font).base_font(name).encoding_predefined(Name(b"Identity-H")))
            .descendant_font(descendant)
            .to_unicode(meanings);
        let widths =
            self.glyphs.remapped_gids().map(|it| short(1000.0 * font::advance(GlyphId(it))));
        (pdf.cid_font(descendant).subtype(CidFontType::Type2).base_font(name))
            .system_info(IDENTITY)
            .font_descriptor(descriptor)
            .cid_to_gid_map_predefined(Name(b"Identity"))
            .widths()
            .consecutive(0, widths);

        let units = |length: i16| f32::from(length) * 1000.0 / f32::from(FACE.units_per_em());
        let bounds = FACE.global_bounding_box();
        let [left, bottom, right, top] =
            [bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max].map(units);
        (pdf.font_descriptor(descriptor).name(name).flags(FontFlags::SYMBOLIC))
            .bbox(Rect::new(left, bottom, right, top))
            .italic_angle(0.0)
            .ascent(units(FACE.ascender()))
            .descent(units(FACE.descender()))
            .cap_height(729.0)
            .stem_v(90.0)
            .font_file2(file);

        let subset = subsetter::subset(font::file(), 0, &self.glyphs);
        let subset = subset.expect("the bundled font is sound");
        (pdf.stream(file, &deflate(&subset)).filter(Filter::FlateDecode))
            .pair(Name(b"Length1"), subset.len() as i32);
        let mut map = UnicodeCmap::new(Name(b"Custom"), IDENTITY);
        self.characters.iter().for_each(|(&code, &character)| map.pair(code, character));
        pdf.cmap(meanings, &map.finish());
    }
}

fn short(value: f64) -> f32 {
    ((value * 1000.0).round() / 1000.0) as f32
}

fn channels(colour: Colour) -> [f32; 3] {
    colour.0.map(|channel| short(f64::from(channel) / 255.0))
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("it is written to memory")
}
