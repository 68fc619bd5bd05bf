//! A connection to the compositor: one lasting pointer and keyboard, and copies of monitors.

use crate::base::geometry::{Point, Rect};
use crate::device::desktop::Monitor;
use image::{RgbImage, imageops};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::time::{ClockId, clock_gettime};
use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use wayland_client::globals::{GlobalList, GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};
use wayland_client::protocol::{wl_buffer, wl_output, wl_registry, wl_seat, wl_shm, wl_shm_pool};
use wayland_client::{Connection, Dispatch, EventQueue, QueueHandle, WEnum, delegate_noop};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1;
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1::{self as frame, ZwlrScreencopyFrameV1};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1;

pub type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// X11 programs know no key code past 255.
const MOST_KEYS: usize = 240;
/// What toolkits take for one notch of a wheel.
const NOTCH: f64 = 10.0;

#[derive(Default)]
struct Events {
    outputs: Vec<(String, wl_output::WlOutput)>,
    /// The format, width, height and stride that the compositor wants.
    buffer: Option<(WEnum<wl_shm::Format>, u32, u32, u32)>,
    is_upside_down: bool,
    copied: Option<bool>,
}

fn connect() -> Outcome<(GlobalList, EventQueue<Events>)> {
    Ok(registry_queue_init(&Connection::connect_to_env()?)?)
}

fn shared_file() -> Outcome<File> {
    Ok(memfd_create("tapline", MemfdFlags::CLOEXEC)?.into())
}

/// A seat with no devices has no capabilities, and an app misses what comes before it has heard of new ones.
pub struct Hands {
    queue: EventQueue<Events>,
    pointer: ZwlrVirtualPointerV1,
    keyboard: ZwpVirtualKeyboardV1,
    /// The keysym of each key of our own keymap.
    keys: Vec<String>,
}

impl Hands {
    pub fn new() -> Outcome<Self> {
        let (globals, queue) = connect()?;
        let handle = &queue.handle();
        let seat: wl_seat::WlSeat = globals.bind(handle, 1..=1, ())?;
        let pointer = globals.bind::<ZwlrVirtualPointerManagerV1, _, _>(handle, 1..=1, ())?.create_virtual_pointer(
            Some(&seat),
            handle,
            (),
        );
        let keyboard = globals.bind::<ZwpVirtualKeyboardManagerV1, _, _>(handle, 1..=1, ())?.create_virtual_keyboard(
            &seat,
            handle,
            (),
        );
        let mut hands = Self { queue, pointer, keyboard, keys: Vec::new() };
        hands.learn(&(' '..='~').map(keysym).collect::<Vec<_>>())?;
        hands.flush().map(|()| hands)
    }

    /// By the compositor's own clock. GTK's menus ignore a click whose time is close to 0.
    fn now(&self) -> u32 {
        let now = clock_gettime(ClockId::Monotonic);
        (now.tv_sec * 1000 + now.tv_nsec / 1_000_000) as u32
    }

    /// Returns when the compositor has passed everything on.
    pub fn flush(&mut self) -> Outcome<()> {
        Ok(self.queue.roundtrip(&mut Events::default()).map(drop)?)
    }

    /// To the middle of a pixel, so that rounding cannot take it to the next.
    pub fn point(&self, at: Point, desk: Rect) {
        let [x, y, width, height] =
            [(at.x - desk.left) * 2 + 1, (at.y - desk.top) * 2 + 1, desk.width() * 2, desk.height() * 2]
                .map(|it| it.max(0) as u32);
        self.pointer.motion_absolute(self.now(), x, y, width, height);
        self.pointer.frame();
    }

    pub fn button(&self, code: u32, is_down: bool) {
        self.pointer.button(self.now(), code, if is_down { ButtonState::Pressed } else { ButtonState::Released });
        self.pointer.frame();
    }

    pub fn wheel(&self, right: f64, down: f64) {
        for (axis, notches) in [(Axis::HorizontalScroll, right), (Axis::VerticalScroll, down)]
            .into_iter()
            .filter(|(_, notches)| *notches != 0.0)
        {
            self.pointer.axis(self.now(), axis, notches * NOTCH);
            self.pointer.axis_source(AxisSource::Wheel);
            self.pointer.frame();
        }
    }

    /// Makes sure that the keymap has these, as far as they fit.
    pub fn learn(&mut self, keysyms: &[String]) -> Outcome<()> {
        if keysyms.first().is_some_and(|first| self.keys.contains(first)) {
            return Ok(());
        }
        let mut seen = std::collections::HashSet::new();
        self.keys = keysyms.iter().chain(&self.keys).filter(|key| seen.insert(*key)).take(MOST_KEYS).cloned().collect();
        let each = |line: &dyn Fn(usize, &String) -> String| {
            (9..).zip(&self.keys).map(|(code, key)| line(code, key)).collect::<String>()
        };
        let keymap = format!(
            "xkb_keymap {{ xkb_keycodes {{ minimum = 8; maximum = 255; {} }}; xkb_types {{ include \"complete\" }}; xkb_compatibility {{ include \"complete\" }}; xkb_symbols {{ {} }}; }};\0",
            each(&|code, _| format!("<K{code}> = {code};")),
            each(&|code, key| format!("key <K{code}> {{ [ {key} ] }};")),
        );
        let mut file = shared_file()?;
        file.write_all(keymap.as_bytes())?;
        self.keyboard.keymap(1, file.as_fd(), keymap.len() as u32);
        Ok(())
    }

    /// `modifiers` is X11's mask.
    pub fn press(&mut self, keysym: &String, modifiers: u32) -> Outcome<()> {
        self.learn(std::slice::from_ref(keysym))?;
        let code = self.keys.iter().position(|key| key == keysym).unwrap_or_default() as u32 + 1;
        self.keyboard.modifiers(modifiers, 0, 0, 0);
        [1, 0].into_iter().for_each(|state| self.keyboard.key(self.now(), code, state));
        self.keyboard.modifiers(0, 0, 0, 0);
        Ok(())
    }
}

pub fn keysym(character: char) -> String {
    match character {
        '\n' => "Return".to_owned(),
        '\t' => "Tab".to_owned(),
        _ => format!("U{:04X}", u32::from(character)),
    }
}

/// Part of a monitor in its own pixels, or all of one that is turned, since compositors disagree about parts of those.
pub struct Copy {
    file: File,
    layout: (WEnum<wl_shm::Format>, u32, u32, u32),
    is_upside_down: bool,
}

/// The connection is new each time, so that it knows the monitors of this moment.
pub fn copy(monitor: &Monitor, area: Rect) -> Outcome<Copy> {
    let ((globals, mut queue), mut events) = (connect()?, Events::default());
    let handle = &queue.handle();
    for output in globals.contents().clone_list().iter().filter(|global| global.interface == "wl_output") {
        globals.registry().bind::<wl_output::WlOutput, _, _>(output.name, output.version.min(4), handle, ());
    }
    queue.roundtrip(&mut events)?;
    let (_, output) = events.outputs.iter().find(|(name, _)| *name == monitor.name).ok_or("the monitor is gone")?;
    let (manager, part): (ZwlrScreencopyManagerV1, _) =
        (globals.bind(handle, 1..=1, ())?, area.shifted(-monitor.bounds.left, -monitor.bounds.top));
    let frame = match monitor.transform {
        0 => manager.capture_output_region(0, output, part.left, part.top, part.width(), part.height(), handle, ()),
        _ => manager.capture_output(0, output, handle, ()),
    };
    while events.buffer.is_none() && events.copied.is_none() {
        queue.blocking_dispatch(&mut events)?;
    }
    let layout @ (format, width, height, stride) = events.buffer.ok_or("the monitor cannot be copied")?;
    let (file, size) = (shared_file()?, i32::try_from(u64::from(stride) * u64::from(height))?);
    file.set_len(size as u64)?;
    let pool = globals.bind::<wl_shm::WlShm, _, _>(handle, 1..=1, ())?.create_pool(file.as_fd(), size, handle, ());
    frame.copy(&pool.create_buffer(0, width as i32, height as i32, stride as i32, format.into_result()?, handle, ()));
    while events.copied.is_none() {
        queue.blocking_dispatch(&mut events)?;
    }
    events.copied.filter(|copied| *copied).ok_or("the monitor cannot be copied")?;
    Ok(Copy { file, layout, is_upside_down: events.is_upside_down })
}

impl Copy {
    /// `area` lies on the monitor, in logical pixels.
    pub fn pixels(&self, monitor: &Monitor, area: Rect) -> Outcome<RgbImage> {
        use wl_shm::Format::{
            Abgr8888, Abgr2101010, Argb8888, Argb2101010, Xbgr8888, Xbgr2101010, Xrgb8888, Xrgb2101010,
        };
        let (format, width, height, stride) = self.layout;
        let shifts = match format.into_result()? {
            Argb8888 | Xrgb8888 => [16, 8, 0],
            Abgr8888 | Xbgr8888 => [0, 8, 16],
            Argb2101010 | Xrgb2101010 => [22, 12, 2],
            Abgr2101010 | Xbgr2101010 => [2, 12, 22],
            other => return Err(format!("its pixels are in the format {other:?}").into()),
        };
        let (mut whole, mut row) = (RgbImage::new(width, height), vec![0; width as usize * 4]);
        for (y, pixels) in (0..).zip(whole.chunks_exact_mut((width as usize * 3).max(1))) {
            self.file.read_exact_at(
                &mut row,
                u64::from(stride) * u64::from(if self.is_upside_down { height - 1 - y } else { y }),
            )?;
            for (pixel, bytes) in pixels.as_chunks_mut::<3>().0.iter_mut().zip(row.as_chunks::<4>().0) {
                *pixel = shifts.map(|shift| (u32::from_le_bytes(*bytes) >> shift) as u8);
            }
        }
        if monitor.transform == 0 {
            return Ok(whole);
        }
        let turned = match monitor.transform % 4 {
            1 => imageops::rotate90(&whole),
            2 => imageops::rotate180(&whole),
            3 => imageops::rotate270(&whole),
            _ => whole,
        };
        let upright = if monitor.transform >= 4 { imageops::flip_horizontal(&turned) } else { turned };
        let scale = f64::from(upright.width()) / f64::from(monitor.bounds.width());
        let [left, top, across, down] =
            [area.left - monitor.bounds.left, area.top - monitor.bounds.top, area.width(), area.height()]
                .map(|length| (f64::from(length) * scale).round() as u32);
        Ok(imageops::crop_imm(&upright, left, top, across, down).to_image())
    }
}

impl Dispatch<wl_registry::WlRegistry, GlobalListContents> for Events {
    fn event(
        _: &mut Self,
        _: &wl_registry::WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

impl Dispatch<wl_output::WlOutput, ()> for Events {
    fn event(
        events: &mut Self,
        output: &wl_output::WlOutput,
        event: wl_output::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wl_output::Event::Name { name } = event {
            events.outputs.push((name, output.clone()));
        }
    }
}

impl Dispatch<ZwlrScreencopyFrameV1, ()> for Events {
    fn event(
        events: &mut Self,
        _: &ZwlrScreencopyFrameV1,
        event: frame::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        match event {
            frame::Event::Buffer { format, width, height, stride } => {
                events.buffer = Some((format, width, height, stride))
            }
            frame::Event::Flags { flags } => events.is_upside_down = flags == WEnum::Value(frame::Flags::YInvert),
            frame::Event::Ready { .. } => events.copied = Some(true),
            frame::Event::Failed => events.copied = Some(false),
            _ => {}
        }
    }
}

delegate_noop!(Events: ignore wl_seat::WlSeat);
delegate_noop!(Events: ignore wl_shm::WlShm);
delegate_noop!(Events: ignore wl_buffer::WlBuffer);
delegate_noop!(Events: wl_shm_pool::WlShmPool);
delegate_noop!(Events: ZwlrScreencopyManagerV1);
delegate_noop!(Events: ZwlrVirtualPointerManagerV1);
delegate_noop!(Events: ZwlrVirtualPointerV1);
delegate_noop!(Events: ZwpVirtualKeyboardManagerV1);
delegate_noop!(Events: ZwpVirtualKeyboardV1);
