//! The helper's protocol, as `docs/helper-protocol.md` lays it down.

use super::garbage;
use crate::base::geometry::{Point, Rect, Size};
use crate::screen::{Flags, MAX_NODES, Node};
use std::collections::HashMap;
use std::io;
use tokio::io::{AsyncRead, AsyncReadExt};

const LARGEST_FRAME: usize = 64 << 20;

pub const DONE: u8 = 0;
pub const REFUSED: u8 = 1;
pub const FAILED: u8 = 2;
pub const GRABBED: u8 = 3;

pub const EVENT_ID: i32 = 0;
pub const CHANGED: u8 = 1;
pub const TOAST: u8 = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub id: i32,
    pub kind: u8,
    pub body: Vec<u8>,
}

impl Frame {
    pub fn to_bytes(&self) -> Vec<u8> {
        [&(self.body.len() as i32 + 5).to_be_bytes()[..], &self.id.to_be_bytes(), &[self.kind], &self.body].concat()
    }

    pub async fn read(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Self> {
        let length =
            (stream.read_u32().await? as usize).checked_sub(5).ok_or_else(|| garbage("a frame with no head"))?;
        let (id, kind) = (stream.read_i32().await?, stream.read_u8().await?);
        Ok(Self { id, kind, body: super::read_bytes(stream, length, LARGEST_FRAME).await? })
    }
}

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn byte(&mut self, byte: u8) -> &mut Self {
        self.0.push(byte);
        self
    }

    pub fn int(&mut self, number: i32) -> &mut Self {
        self.0.extend(number.to_be_bytes());
        self
    }

    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.int(bytes.as_ref().len() as i32).0.extend(bytes.as_ref());
        self
    }

    pub fn rect(&mut self, rect: Rect) -> &mut Self {
        self.int(rect.left).int(rect.top).int(rect.right).int(rect.bottom)
    }

    pub fn finish(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.0)
    }
}

pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> io::Result<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| garbage("too few bytes"))
    }

    pub fn byte(&mut self) -> io::Result<u8> {
        Ok(self.take(1)?[0])
    }

    pub fn int(&mut self) -> io::Result<i32> {
        Ok(i32::from_be_bytes([self.byte()?, self.byte()?, self.byte()?, self.byte()?]))
    }

    fn count(&mut self) -> io::Result<usize> {
        usize::try_from(self.int()?).map_err(|_| garbage("a negative count"))
    }

    pub fn bytes(&mut self) -> io::Result<&'a [u8]> {
        let length = self.count()?;
        self.take(length)
    }

    pub fn text(&mut self) -> io::Result<String> {
        Ok(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    pub fn rect(&mut self) -> io::Result<Rect> {
        Ok([self.int()?, self.int()?, self.int()?, self.int()?].into())
    }

    fn many<T>(&mut self, mut one: impl FnMut(&mut Self) -> io::Result<T>) -> io::Result<Vec<T>> {
        match self.count()? {
            count if count > MAX_NODES => Err(garbage("a count past the limit")),
            count => (0..count).map(|_| one(self)).collect(),
        }
    }
}

/// Where the fingers are, `ms` after the request began.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub ms: i32,
    pub fingers: Vec<Point>,
}

/// The fingers go down at the first sample and lift at the last.
pub type Stroke = Vec<Sample>;

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Hello,
    Read,
    Picture { longest_side: i32, quality: i32 },
    Touch(Vec<Stroke>),
    Key { code: i32, meta: i32 },
    Type(String),
    SetText(String),
    GetClipboard,
    SetClipboard(String),
    Quit { force: bool },
    Locate { node: i32, gap_ms: i32 },
}

impl Request {
    pub fn to_frame(&self, id: i32) -> Frame {
        let mut body = Writer::default();
        let (kind, body) = match self {
            Self::Hello => (1, &mut body),
            Self::Read => (2, &mut body),
            Self::Picture { longest_side, quality } => (3, body.int(*longest_side).int(*quality)),
            Self::Touch(strokes) => (4, write_strokes(&mut body, strokes)),
            Self::Key { code, meta } => (5, body.int(*code).int(*meta)),
            Self::Type(text) => (6, body.bytes(text)),
            Self::SetText(text) => (7, body.bytes(text)),
            Self::GetClipboard => (8, &mut body),
            Self::SetClipboard(text) => (9, body.bytes(text)),
            Self::Locate { node, gap_ms } => (11, body.int(*node).int(*gap_ms)),
            Self::Quit { force } => (10, body.byte(u8::from(*force))),
        };
        Frame { id, kind, body: body.finish() }
    }

    pub fn from_frame(frame: &Frame) -> io::Result<Self> {
        let mut body = Reader(&frame.body);
        Ok(match frame.kind {
            1 => Self::Hello,
            2 => Self::Read,
            3 => Self::Picture { longest_side: body.int()?, quality: body.int()? },
            4 => Self::Touch(body.many(read_stroke)?),
            5 => Self::Key { code: body.int()?, meta: body.int()? },
            6 => Self::Type(body.text()?),
            7 => Self::SetText(body.text()?),
            8 => Self::GetClipboard,
            9 => Self::SetClipboard(body.text()?),
            10 => Self::Quit { force: body.byte()? != 0 },
            11 => Self::Locate { node: body.int()?, gap_ms: body.int()? },
            _ => return Err(garbage("an unknown request")),
        })
    }
}

fn write_strokes<'a>(body: &'a mut Writer, strokes: &[Stroke]) -> &'a mut Writer {
    body.int(strokes.len() as i32);
    for stroke in strokes {
        body.int(stroke.first().map_or(0, |sample| sample.fingers.len() as i32)).int(stroke.len() as i32);
        for sample in stroke {
            body.int(sample.ms);
            sample.fingers.iter().for_each(|finger| _ = body.int(finger.x).int(finger.y));
        }
    }
    body
}

fn read_stroke(body: &mut Reader) -> io::Result<Stroke> {
    let fingers = body.count()?;
    let stroke = body.many(|body| {
        let ms = body.int()?;
        let fingers = (0..fingers).map(|_| Ok(Point::new(body.int()?, body.int()?))).collect::<io::Result<_>>()?;
        Ok(Sample { ms, fingers })
    })?;
    if fingers == 0 || stroke.is_empty() { Err(garbage("an empty stroke")) } else { Ok(stroke) }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layer {
    App,
    Keyboard,
    System,
    Overlay,
}

#[derive(Clone, Debug)]
pub struct WindowRead {
    pub layer: Layer,
    pub active: bool,
    pub partial: bool,
    pub bounds: Rect,
    pub nodes: Vec<Node>,
}

/// The reply to [`Request::Read`].
#[derive(Clone, Debug)]
pub struct ScreenRead {
    pub rotation: i32,
    pub size: Size,
    pub windows: Vec<WindowRead>,
}

impl ScreenRead {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut body = Writer::default();
        let mut known = HashMap::from([("", 0)]);
        body.int(self.rotation).int(self.size.width).int(self.size.height).int(self.windows.len() as i32);
        for window in &self.windows {
            let flags = u8::from(window.active) | u8::from(window.partial) << 1;
            body.byte(window.layer as u8).byte(flags).rect(window.bounds).int(window.nodes.len() as i32);
            for node in &window.nodes {
                body.int(node.depth as i32).int(node.flags.bits() as i32).rect(node.bounds);
                for name in [&node.class, &node.package, &node.id, &node.text, &node.description, &node.hint] {
                    let next = known.len() as i32;
                    let index = *known.entry(name.as_str()).or_insert(next);
                    body.int(index);
                    if index == next {
                        body.bytes(name);
                    }
                }
            }
        }
        body.finish()
    }

    pub fn from_bytes(bytes: &[u8]) -> io::Result<Self> {
        let mut body = Reader(bytes);
        let mut names = Names { known: vec![String::new()], room: LARGEST_FRAME };
        let rotation = body.int()?;
        let display = Rect::from([0, 0, body.int()?, body.int()?]);
        if display.is_empty() {
            return Err(garbage("a display with no size"));
        }
        let windows = body.many(|body| {
            let layers = [Layer::App, Layer::Keyboard, Layer::System, Layer::Overlay];
            let layer = *layers.get(usize::from(body.byte()?)).ok_or_else(|| garbage("an unknown kind of window"))?;
            let (flags, bounds) = (body.byte()?, body.rect()?);
            let nodes = body.many(|body| read_node(body, &mut names))?;
            Ok(WindowRead { layer, active: flags & 1 != 0, partial: flags & 2 != 0, bounds, nodes })
        })?;
        Ok(Self { rotation, size: Size::new(display.right, display.bottom), windows })
    }
}

struct Names {
    known: Vec<String>,
    /// One long string used by every node would otherwise fill the memory.
    room: usize,
}

fn read_node(body: &mut Reader, names: &mut Names) -> io::Result<Node> {
    let (depth, flags, bounds) = (body.count()?, Flags::from_bits_truncate(body.int()? as u32), body.rect()?);
    let mut name = || {
        let index = body.count()?;
        if index == names.known.len() {
            names.known.push(body.text()?);
        }
        let name = names.known.get(index).ok_or_else(|| garbage("an unknown string"))?;
        names.room = names.room.checked_sub(name.len()).ok_or_else(|| garbage("too much text"))?;
        io::Result::Ok(name.clone())
    };
    let (class, package, id, text, description, hint) = (name()?, name()?, name()?, name()?, name()?, name()?);
    Ok(Node { depth, flags, bounds, class, package, id, text, description, hint, ..Node::default() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn screen(texts: &[String]) -> ScreenRead {
        let nodes =
            texts.iter().map(|text| Node { text: text.clone(), class: "View".into(), ..Node::default() }).collect();
        let window =
            WindowRead { layer: Layer::App, active: true, partial: false, bounds: Rect::new(0, 0, 9, 9), nodes };
        ScreenRead { rotation: 0, size: Size::new(9, 9), windows: vec![window] }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn repeated_strings_come_back(texts in prop::collection::vec("[a中]{0,2}|View", 0..12)) {
            let read = ScreenRead::from_bytes(&screen(&texts).to_bytes()).unwrap();
            prop_assert_eq!(read.windows[0].nodes.iter().map(|node| node.text.clone()).collect::<Vec<_>>(), texts);
        }

        #[test]
        fn a_reply_cut_anywhere_is_refused(cut in any::<prop::sample::Index>()) {
            let bytes = screen(&["one".into(), "two".into()]).to_bytes();
            prop_assert!(ScreenRead::from_bytes(&bytes[..cut.index(bytes.len())]).is_err());
        }
    }
}
