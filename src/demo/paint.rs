//! Drawing the simulated phone's screen, and encoding it as a phone would.

use super::model::{Colour, Icon, Layer, Look, Placed, keyboard};
use super::{Demo, Phone, View};
use crate::base::geometry::{Rect, Size};
use crate::base::lock;
use crate::screen::Flags;
use ab_glyph::{Font, FontRef, OutlineCurve, VariableFont};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, PixmapMut, Stroke, Transform};

const ACCENT: Colour = 0x4f46e5;
const MUTED: Colour = 0x8a8898;

/// One thing to draw. A frame is a list of these, so it can be drawn without holding the phone.
#[derive(Hash)]
struct Shape {
    area: Rect,
    clip: Rect,
    look: Look,
    text: String,
    padding: i32,
    opacity: u8,
}

pub struct Frame {
    size: Size,
    shapes: Vec<Shape>,
}

/// A glyph's outline and advance, in units of the font's size.
type Glyph = (Option<Path>, f32);

#[derive(Default)]
pub struct Painter {
    glyphs: Mutex<HashMap<(char, bool), Arc<Glyph>>>,
    /// The last picture, under the hash of what it shows.
    last: Mutex<(u64, Vec<u8>)>,
}

impl Frame {
    pub fn of(phone: &Phone) -> Self {
        let mut frame = Self { size: phone.size(), shapes: Vec::new() };
        let plain = || View::new("View", [0; 4]);
        if phone.lock.is_some() || phone.front_page().is_some_and(|page| page.secure) {
            frame.add(frame.size.rect(), plain().filled(0, 0));
            return frame;
        }
        phone.placed(Layer::Page).iter().for_each(|placed| frame.add_placed(placed));
        let is_dark = frame.shapes.first().and_then(|root| root.look.fill).is_some_and(|fill| fill >> 16 < 0x80);
        let ink = if is_dark { 0xffffff } else { 0x1c1b22 };
        if phone.has_dialog() {
            frame.add(frame.size.rect(), plain().filled(0x14122b, 0)).opacity = 130;
            phone.placed(Layer::Top).iter().for_each(|placed| frame.add_placed(placed));
        }
        if let Some(area) = phone.keyboard() {
            frame.add(area, plain().filled(0xe4e2ee, 0));
            for (letter, key) in keyboard::keys(area) {
                frame.add(key.inset(8, 14), plain().text(&letter.to_string()).filled(0xffffff, 18).sized(56).centred());
            }
        }
        let ([status, navigation], middle) = (phone.bars(), frame.size.width / 2);
        if let Some(toast) = phone.showing_toast() {
            let half = toast.chars().count() as i32 * 11 + 50;
            let area = Rect::new(middle - half, navigation.top - 330, middle + half, navigation.top - 220);
            frame.add(area, plain().text(toast).filled(0x2e2c3a, 55).ink(0xffffff).sized(38).centred());
        }
        frame.add(status.inset(64, 0), plain().text("9:41").sized(38).bold().ink(ink));
        frame.add(Rect::new(status.right - 128, 34, status.right - 64, 64), plain().filled(ink, 9));
        for bar in 0..4 {
            let left = status.right - 206 + bar * 14;
            frame.add(Rect::new(left, 54 - bar * 7, left + 9, 64), plain().filled(ink, 3));
        }
        frame.add(navigation.inset(middle - 140, 24), plain().filled(ink, 6));
        frame
    }

    fn add(&mut self, area: Rect, view: View) -> &mut Shape {
        self.shapes.push(Shape {
            area,
            clip: self.size.rect(),
            look: view.look,
            text: view.text,
            padding: 0,
            opacity: 255,
        });
        self.shapes.last_mut().expect("a shape was just added")
    }

    fn add_placed(&mut self, Placed { view, area, clip, .. }: &Placed) {
        let mut shape = Shape {
            area: *area,
            clip: *clip,
            look: view.look.clone(),
            text: view.shown_text(),
            padding: 0,
            opacity: 255,
        };
        if !view.is(Flags::ENABLED) {
            shape.opacity = 110;
        }
        if view.is(Flags::EDITABLE) {
            shape.padding = 40;
            shape.look.outline = if view.is(Flags::FOCUSED) { Some(ACCENT) } else { shape.look.outline };
            if view.text.is_empty() {
                (shape.text, shape.look.ink) = (view.hint.clone(), MUTED);
            }
        }
        if !view.is(Flags::CHECKABLE) {
            return self.shapes.push(shape);
        }
        let (on, middle) = (view.is(Flags::CHECKED), area.centre().y);
        let track = Rect::new(area.right - 130, middle - 38, area.right, middle + 38);
        let knob = if on { Rect { left: track.right - 76, ..track } } else { Rect { right: track.left + 76, ..track } };
        self.shapes.push(shape);
        self.add(track, View::new("View", [0; 4]).filled(if on { ACCENT } else { 0xcfcddb }, 38)).clip = *clip;
        self.add(knob.inset(9, 9), View::new("View", [0; 4]).filled(0xffffff, 38)).clip = *clip;
    }
}

impl Demo {
    /// A PNG, or with a `quality` above 0 a JPEG. A `longest_side` of 0 keeps the size.
    pub(super) async fn encode(&self, frame: Frame, longest_side: i32, quality: i32) -> Vec<u8> {
        let demo = self.clone();
        tokio::task::spawn_blocking(move || demo.0.painter.encode(&frame, longest_side, quality))
            .await
            .unwrap_or_default()
    }
}

impl Painter {
    fn encode(&self, frame: &Frame, longest_side: i32, quality: i32) -> Vec<u8> {
        let mut hasher = DefaultHasher::new();
        (&frame.shapes, frame.size, longest_side, quality).hash(&mut hasher);
        let mut last = lock(&self.last);
        if last.0 != hasher.finish() {
            let longest = frame.size.width.max(frame.size.height);
            let scale = if longest_side > 0 { (longest_side as f32 / longest as f32).min(1.0) } else { 1.0 };
            *last = (
                hasher.finish(),
                self.draw(frame, scale).and_then(|pixmap| compress(&pixmap, quality)).unwrap_or_default(),
            );
        }
        last.1.clone()
    }

    fn draw(&self, frame: &Frame, scale: f32) -> Option<Pixmap> {
        let scaled = |length: i32| (length as f32 * scale).round() as usize;
        let (width, height) = (scaled(frame.size.width), scaled(frame.size.height));
        let mut pixmap = Pixmap::new(width as u32, height as u32)?;
        for shape in frame.shapes.iter().filter(|shape| shape.area.overlaps(shape.clip)) {
            // Drawing into a band of rows clips for free, and pages leave the sides of the display by themselves.
            let (top, bottom) = (scaled(shape.clip.top), scaled(shape.clip.bottom).min(height));
            let rows = pixmap.data_mut().get_mut(top * width * 4..bottom * width * 4);
            if let Some(mut band) =
                rows.and_then(|rows| PixmapMut::from_bytes(rows, width as u32, (bottom - top) as u32))
            {
                self.draw_shape(
                    &mut band,
                    shape,
                    Transform::from_scale(scale, scale).post_translate(0.0, -(top as f32)),
                );
            }
        }
        Some(pixmap)
    }

    fn draw_shape(&self, canvas: &mut PixmapMut, shape: &Shape, view: Transform) {
        let Shape { area, look, .. } = shape;
        let paint = |colour: Colour| {
            let [_, red, green, blue] = colour.to_be_bytes();
            let mut paint = Paint::default();
            paint.set_color_rgba8(red, green, blue, shape.opacity);
            paint
        };
        let pen = |width| Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        if let Some(outline) = rounded(*area, look.radius) {
            look.fill.inspect(|fill| canvas.fill_path(&outline, &paint(*fill), FillRule::Winding, view, None));
            look.outline.inspect(|line| canvas.stroke_path(&outline, &paint(*line), &pen(3.5), view, None));
        }
        let centre = area.centre();
        if let Some(path) = look.icon.and_then(icon_path) {
            let unit = area.width().min(area.height()) as f32 / 40.0;
            let place = view.pre_translate(centre.x as f32, centre.y as f32).pre_scale(unit, unit);
            canvas.stroke_path(&path, &paint(look.ink), &pen(2.0), place, None);
        }
        let size = look.text_size as f32;
        let glyphs: Vec<_> = shape.text.chars().take(200).map(|letter| self.glyph(letter, look.bold)).collect();
        let width: f32 = glyphs.iter().map(|glyph| glyph.1 * size).sum();
        let start = (area.left + shape.padding) as f32;
        let mut x = if look.centred { (centre.x as f32 - width / 2.0).max(start) } else { start };
        for glyph in glyphs {
            let (path, advance) = &*glyph;
            if let Some(path) = path.as_ref().filter(|_| x + advance * size <= (area.right - shape.padding + 8) as f32)
            {
                let place = view.pre_translate(x, centre.y as f32 + size * 0.36).pre_scale(size, -size);
                canvas.fill_path(path, &paint(look.ink), FillRule::Winding, place, None);
            }
            x += advance * size;
        }
    }

    fn glyph(&self, letter: char, bold: bool) -> Arc<Glyph> {
        lock(&self.glyphs)
            .entry((letter, bold))
            .or_insert_with(|| Arc::new(load_glyph(letter, bold).unwrap_or_default()))
            .clone()
    }
}

fn load_glyph(letter: char, bold: bool) -> Option<Glyph> {
    let mut font = FontRef::try_from_slice(damascene_fonts_inter::INTER_VARIABLE).ok()?;
    font.set_variation(b"wght", if bold { 640.0 } else { 420.0 });
    let (id, em) = (font.glyph_id(if letter.is_whitespace() { ' ' } else { letter }), font.units_per_em()?);
    let mut path = PathBuilder::new();
    let mut pen = None;
    for curve in font.outline(id).map(|outline| outline.curves).unwrap_or_default() {
        let (OutlineCurve::Line(from, to) | OutlineCurve::Quad(from, _, to) | OutlineCurve::Cubic(from, _, _, to)) =
            curve;
        if pen.replace(to) != Some(from) {
            path.move_to(from.x, from.y);
        }
        match curve {
            OutlineCurve::Line(..) => path.line_to(to.x, to.y),
            OutlineCurve::Quad(_, via, _) => path.quad_to(via.x, via.y, to.x, to.y),
            OutlineCurve::Cubic(_, a, b, _) => path.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y),
        }
    }
    Some((
        path.finish().and_then(|path| path.transform(Transform::from_scale(1.0 / em, 1.0 / em))),
        font.h_advance_unscaled(id) / em,
    ))
}

fn rounded(area: Rect, radius: i32) -> Option<Path> {
    let r = radius.min(area.width() / 2).min(area.height() / 2) as f32;
    let [left, top, right, bottom] = <[i32; 4]>::from(area).map(|side| side as f32);
    // How far a cubic's handles stop short of the corner when it draws a quarter circle.
    let k = r * 0.448;
    let mut path = PathBuilder::new();
    path.move_to(left, top + r);
    path.cubic_to(left, top + k, left + k, top, left + r, top);
    path.line_to(right - r, top);
    path.cubic_to(right - k, top, right, top + k, right, top + r);
    path.line_to(right, bottom - r);
    path.cubic_to(right, bottom - k, right - k, bottom, right - r, bottom);
    path.line_to(left + r, bottom);
    path.cubic_to(left + k, bottom, left, bottom - k, left, bottom - r);
    path.close();
    path.finish()
}

/// Strokes on a grid from -10 to 10.
fn icon_path(icon: Icon) -> Option<Path> {
    let lines: &[&[(i8, i8)]] = match icon {
        Icon::Back => &[&[(8, 0), (-8, 0)], &[(-1, -7), (-8, 0), (-1, 7)]],
        Icon::Chevron => &[&[(-3, -6), (3, 0), (-3, 6)]],
        Icon::Home => &[&[(-9, -1), (0, -9), (9, -1), (9, 9), (3, 9), (3, 2), (-3, 2), (-3, 9), (-9, 9), (-9, -1)]],
        Icon::Bag => &[
            &[(-8, -4), (8, -4), (9, 10), (-9, 10), (-8, -4)],
            &[(-4, 0), (-4, -7), (-2, -10), (2, -10), (4, -7), (4, 0)],
        ],
        Icon::Person => &[&[(-9, 10), (-8, 6), (-4, 3), (4, 3), (8, 6), (9, 10)]],
        Icon::Play => &[&[(-6, -9), (9, 0), (-6, 9), (-6, -9)]],
        Icon::Check => &[&[(-8, 1), (-3, 6), (8, -6)]],
        Icon::Cup => {
            &[&[(-9, -7), (5, -7), (5, 5), (2, 8), (-6, 8), (-9, 5), (-9, -7)], &[(5, -4), (10, -4), (10, 1), (5, 3)]]
        }
        Icon::Parcel => &[
            &[(0, -10), (9, -5), (9, 5), (0, 10), (-9, 5), (-9, -5), (0, -10)],
            &[(-9, -5), (0, 0), (9, -5)],
            &[(0, 0), (0, 10)],
        ],
    };
    let mut path = PathBuilder::new();
    for line in lines {
        path.move_to(line[0].0.into(), line[0].1.into());
        line[1..].iter().for_each(|(x, y)| path.line_to((*x).into(), (*y).into()));
    }
    if icon == Icon::Person {
        path.push_circle(0.0, -5.0, 4.5);
    }
    path.finish()
}

fn compress(pixmap: &Pixmap, quality: i32) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    if quality > 0 {
        let encoder = jpeg_encoder::Encoder::new(&mut bytes, quality.min(100) as u8);
        encoder
            .encode(pixmap.data(), pixmap.width() as u16, pixmap.height() as u16, jpeg_encoder::ColorType::Rgba)
            .ok()?;
    } else {
        let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fastest);
        encoder.write_header().ok()?.write_image_data(pixmap.data()).ok()?;
    }
    Some(bytes)
}
