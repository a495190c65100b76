//! Sizes, in points, and colours. Series differ in dash and marker too, so they read in grey.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour(pub [u8; 3]);

#[derive(Clone, Copy, Debug)]
pub struct Pen {
    pub colour: Colour,
    pub width: f64,
    pub dash: &'static [f64],
}

impl Pen {
    pub const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dash: &[] }
    }
}

/// A journal's two columns: 7 inches, with the margins.
pub const WIDTH: f64 = 496.0;
pub const TEXT: f64 = 8.0;
pub const SMALL_TEXT: f64 = 7.0;
/// From one line of text to the next.
pub const LEADING: f64 = 9.5;

pub const INK: Colour = Colour([0x1a, 0x1a, 0x1a]);
pub const GREY: Colour = Colour([0x66, 0x66, 0x66]);
pub const SILVER: Colour = Colour([0xbb, 0xbb, 0xbb]);
pub const PALE: Colour = Colour([0xe9, 0xe9, 0xe9]);
pub const WHITE: Colour = Colour([0xff, 0xff, 0xff]);
pub const BOX_FILL: Colour = Colour([0xc6, 0xdb, 0xef]);
pub const BLUE: Colour = Colour([0x00, 0x72, 0xb2]);
pub const VERMILION: Colour = Colour([0xd5, 0x5e, 0x00]);

pub const RULE: Pen = Pen::solid(INK, 0.6);
pub const GRID: Pen = Pen::solid(PALE, 0.5);
pub const REFERENCE: Pen = Pen { colour: GREY, width: 0.9, dash: &[1.0, 1.8] };

/// The outline of a marker.
#[derive(Clone, Copy, Debug)]
pub enum Marker {
    Circle,
    Square,
    Triangle,
    Diamond,
    Wedge,
}

/// Okabe and Ito's colours, which stay apart under colour blindness.
pub const SERIES: [(Colour, &[f64], Marker); 6] = [
    (INK, &[], Marker::Circle),
    (VERMILION, &[4.5, 1.8], Marker::Square),
    (BLUE, &[1.9, 1.1], Marker::Triangle),
    (Colour([0x00, 0x9e, 0x73]), &[5.5, 1.5, 1.2, 1.5], Marker::Diamond),
    (Colour([0xcc, 0x79, 0xa7]), &[], Marker::Wedge),
    (Colour([0xe6, 0x9f, 0x00]), &[8.0, 2.0], Marker::Circle),
];

/// One hue, from near white at 0 to dark at 1.
pub fn shade(share: f64) -> Colour {
    const STOPS: [[f64; 3]; 4] =
        [[247.0, 251.0, 255.0], [176.0, 210.0, 232.0], [62.0, 142.0, 196.0], [8.0, 48.0, 107.0]];
    let position = share.clamp(0.0, 1.0) * 3.0;
    let stop = (position as usize).min(2);
    let mix = |channel: usize| {
        let (from, to) = (STOPS[stop][channel], STOPS[stop + 1][channel]);
        (from + (to - from) * (position - stop as f64)).round() as u8
    };
    Colour([0, 1, 2].map(mix))
}
