//! `docs/helper-protocol.md`, held against the Java helper and against the demo phone's imitation of it.
//!
//! All other tests of the helper's path use the imitation, so they are worth as much as the two agree.

mod subject;

use crate::support::PATIENCE;
use image::ImageFormat;
use std::time::Duration;
use subject::{BUILD, Kind, PACKAGE, Subject};
use tapline::base::geometry::{Point, Rect, Size};
use tapline::device::android::helper::{Link, Reply, Signals};
use tapline::screen::{Flags, Node};
use tapline::wire::Stream;
use tapline::wire::helper::{self, Frame, Layer, Reader, Request, Sample, ScreenRead, Stroke, Writer};
use tokio::io::AsyncWriteExt;

const NAME: (i32, i32) = (1000, 270);
const PRESS: (i32, i32) = (540, 470);
const BACKSPACE: i32 = 67;
const PASTE: i32 = 279;

macro_rules! on_every_subject {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use super::Kind;

            #[tokio::test]
            async fn demo() {
                super::$test(Kind::Demo).await;
            }

            on_every_subject!(@java $test: java_24 = 24, java_30 = 30, java_35 = 35);
        }
    )*};
    (@java $test:ident: $($name:ident = $api_level:literal),*) => {$(
        #[tokio::test]
        #[ignore = "needs a JDK"]
        async fn $name() {
            super::$test(Kind::Java { api_level: $api_level }).await;
        }
    )*};
}

on_every_subject!(
    hello_names_the_build_and_the_api_level,
    a_read_gives_the_windows_and_what_shows_in_them,
    a_picture_is_grabbed_first_and_comes_at_the_size_asked_for,
    a_node_is_located_again_until_its_text_changes,
    strokes_land_where_they_are_sent,
    every_client_hears_of_changes_and_toasts,
    set_text_takes_any_text_that_fits_a_focused_field,
    typing_is_whole_or_refused,
    the_clipboard_is_kept_and_pasted,
    bad_requests_are_refused_before_anything_is_done,
    a_frame_with_an_events_id_ends_that_connection_only,
    requests_run_in_order_and_pictures_overtake_them,
    two_clients_strokes_do_not_interleave,
    quit_spares_other_clients_unless_forced,
    the_only_client_may_ask_it_to_quit,
    it_ends_when_idle_and_not_while_it_has_a_client,
);

struct Client {
    link: Link,
    signals: Signals,
}

impl Client {
    /// Returns once the helper has counted it.
    async fn of(subject: &Subject) -> Self {
        let signals = Signals::default();
        let client = Self { link: Link::new(subject.connect().await.unwrap(), &signals), signals };
        client.done(Request::Hello).await;
        client
    }

    async fn done(&self, request: Request) -> Vec<u8> {
        match self.link.call(&request, &mut None).await {
            Reply::Done(body) => body,
            reply => panic!("{request:?} was answered with {reply:?}"),
        }
    }

    async fn refused(&self, request: Request) {
        let reply = self.link.call(&request, &mut None).await;
        assert!(matches!(&reply, Reply::Refused(reason) if !reason.is_empty()), "{request:?} got {reply:?}");
    }

    async fn tap(&self, at: (i32, i32)) {
        self.done(Request::Touch(vec![stroke(&[(0, &[at]), (20, &[at])])])).await;
    }

    async fn read(&self) -> ScreenRead {
        ScreenRead::from_bytes(&self.done(Request::Read).await).unwrap()
    }

    async fn node(&self, id: &str) -> Node {
        let mut nodes = self.read().await.windows.into_iter().flat_map(|window| window.nodes);
        nodes.find(|node| node.id == format!("{PACKAGE}:id/{id}")).unwrap()
    }

    async fn last_stroke(&self, subject: &Subject) -> String {
        subject.show_last_stroke();
        self.node("last").await.text
    }
}

fn stroke(samples: &[(i32, &[(i32, i32)])]) -> Stroke {
    let points = |fingers: &[(i32, i32)]| fingers.iter().map(|(x, y)| Point::new(*x, *y)).collect();
    samples.iter().map(|(ms, fingers)| Sample { ms: *ms, fingers: points(fingers) }).collect()
}

async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    let polling = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(PATIENCE, polling).await.unwrap();
}

/// The id and kind of the next reply that ends a request, or `None` when the helper hangs up.
async fn next_reply(stream: &mut Stream) -> Option<(i32, u8)> {
    loop {
        let frame = tokio::time::timeout(PATIENCE, Frame::read(stream)).await.unwrap().ok()?;
        if frame.kind != helper::GRABBED && (frame.id != helper::EVENT_ID || frame.kind == helper::DONE) {
            return Some((frame.id, frame.kind));
        }
    }
}

async fn hello_names_the_build_and_the_api_level(kind: Kind) {
    let subject = kind.start().await;
    let body = Client::of(&subject).await.done(Request::Hello).await;
    let mut body = Reader(&body);
    assert_eq!(body.text().unwrap(), BUILD);
    assert!(body.int().unwrap() > 0);
    assert_eq!((body.int().unwrap(), body.0.len()), (kind.api_level(), 0));
}

async fn a_read_gives_the_windows_and_what_shows_in_them(kind: Kind) {
    let subject = kind.start().await;
    let screen = Client::of(&subject).await.read().await;
    assert_eq!((screen.rotation, screen.size), (0, Size::new(1080, 2400)));
    let [bar, .., app] = &screen.windows[..] else { panic!("{screen:?}") };
    assert_eq!((bar.layer, bar.active, bar.bounds), (Layer::System, false, Rect::new(0, 0, 1080, 96)));
    assert_eq!((app.layer, app.active, app.partial, app.bounds), (Layer::App, true, false, screen.size.rect()));
    assert!(app.nodes.iter().all(|node| node.package == PACKAGE));
    let [root, name, press, last] = &app.nodes[..] else { panic!("{:?}", app.nodes) };
    assert_eq!([root, name, press, last].map(|node| node.depth), [0, 1, 1, 1]);
    assert_eq!((&*press.class, &*press.text), ("android.widget.Button", "Press"));
    assert_eq!(press.bounds, Rect::new(40, 400, 1040, 540));
    let tappable = Flags::ENABLED | Flags::CLICKABLE;
    assert_eq!([name.flags, press.flags, last.flags], [tappable | Flags::EDITABLE, tappable, Flags::ENABLED]);
    assert_eq!((&*name.text, &*name.hint), if kind.api_level() < 26 { ("Name", "") } else { ("", "Name") });
}

async fn a_picture_is_grabbed_first_and_comes_at_the_size_asked_for(kind: Kind) {
    let subject = kind.start().await;
    let client = Client::of(&subject).await;
    let asked = [(0, 0, ImageFormat::Png, 1), (600, 80, ImageFormat::Jpeg, 4), (600, 0, ImageFormat::Png, 4)];
    for (longest_side, quality, format, divisor) in asked.into_iter().chain([(9000, 80, ImageFormat::Jpeg, 1)]) {
        let mut grabbed = Some(tokio::sync::oneshot::channel().0);
        let reply = client.link.call(&Request::Picture { longest_side, quality }, &mut grabbed).await;
        let Reply::Done(body) = reply else { panic!("{reply:?}") };
        assert!(grabbed.is_none());
        let picture = image::load_from_memory_with_format(Reader(&body).bytes().unwrap(), format).unwrap().to_rgb8();
        assert_eq!(picture.dimensions(), (1080 / divisor, 2400 / divisor));
        let [red, green, blue] = picture.get_pixel(200 / divisor, 470 / divisor).0;
        assert!(red < 40 && green < 40 && blue > 215, "the button is {red}, {green}, {blue}");
    }
}

async fn a_node_is_located_again_until_its_text_changes(kind: Kind) {
    let subject = kind.start().await;
    let client = Client::of(&subject).await;
    let locate = |node: usize| Request::Locate { node: node as i32, gap_ms: 18 };
    client.refused(locate(0)).await;
    let nodes: Vec<_> = client.read().await.windows.into_iter().flat_map(|window| window.nodes).collect();
    for (index, node) in nodes.iter().enumerate() {
        assert_eq!(Reader(&client.done(locate(index)).await).rect().unwrap(), node.bounds);
    }
    client.refused(locate(nodes.len())).await;
    client.refused(Request::Locate { node: 0, gap_ms: 1001 }).await;
    client.tap(NAME).await;
    client.done(Request::SetText("Ada".into())).await;
    client.refused(locate(nodes.iter().position(|node| node.id.ends_with("/name")).unwrap())).await;
}

async fn strokes_land_where_they_are_sent(kind: Kind) {
    let subject = kind.start().await;
    let client = Client::of(&subject).await;
    let drag = stroke(&[(0, &[(100, 1000)]), (10, &[(150, 1100)]), (20, &[(200, 1300)])]);
    let pinch = stroke(&[(0, &[(400, 1000), (600, 1000)]), (20, &[(300, 1000), (700, 1000)])]);
    let taps = vec![stroke(&[(0, &[(5, 900)])]), stroke(&[(10, &[(6, 901)]), (20, &[(6, 901)])])];
    for (strokes, seen) in
        [(vec![drag], "1:100,1000>200,1300"), (vec![pinch], "2:400,1000>300,1000"), (taps, "1:6,901>6,901")]
    {
        client.done(Request::Touch(strokes)).await;
        assert_eq!(client.last_stroke(&subject).await, seen);
    }
}

async fn every_client_hears_of_changes_and_toasts(kind: Kind) {
    let subject = kind.start().await;
    let (actor, bystander) = (Client::of(&subject).await, Client::of(&subject).await);
    let changes = [&actor, &bystander].map(|client| client.signals.changes());
    actor.tap(NAME).await;
    eventually(async || changes.iter().all(|changes| changes.has_changed().unwrap())).await;
    actor.tap(PRESS).await;
    for client in [actor, bystander] {
        eventually(async || !client.signals.toasts().is_empty()).await;
        assert_eq!(client.signals.toasts().into_iter().map(|toast| toast.text).collect::<Vec<_>>(), ["Pressed ✓"]);
    }
}

async fn set_text_takes_any_text_that_fits_a_focused_field(kind: Kind) {
    let subject = kind.start().await;
    let client = Client::of(&subject).await;
    client.refused(Request::SetText("nothing has the focus".into())).await;
    client.tap(NAME).await;
    assert!(client.node("name").await.flags.contains(Flags::FOCUSED));
    for text in ["x".repeat(40), "订单 👩‍💻 'é' %s".to_owned()] {
        client.done(Request::SetText(text.clone())).await;
        client.refused(Request::SetText("y".repeat(41))).await;
        assert_eq!(client.node("name").await.text, text);
    }
}

async fn typing_is_whole_or_refused(kind: Kind) {
    let subject = kind.start().await;
    let client = Client::of(&subject).await;
    client.tap(NAME).await;
    client.done(Request::Type("Ada+1@x 'y' %s!".into())).await;
    client.done(Request::Key { code: BACKSPACE, meta: 0 }).await;
    client.refused(Request::Type("ab订".into())).await;
    client.refused(Request::Type("ab\u{7}".into())).await;
    // These are the tab and enter keys, which add nothing to a field of one line.
    client.done(Request::Type("\t\n".into())).await;
    assert_eq!(client.node("name").await.text, "Ada+1@x 'y' %s");
}

async fn the_clipboard_is_kept_and_pasted(kind: Kind) {
    let subject = kind.start().await;
    let client = Client::of(&subject).await;
    let clipboard = async || Reader(&client.done(Request::GetClipboard).await).text().unwrap();
    assert_eq!(clipboard().await, "");
    client.done(Request::SetClipboard("订单 😀".into())).await;
    assert_eq!(clipboard().await, "订单 😀");
    client.tap(NAME).await;
    client.done(Request::Key { code: PASTE, meta: 0 }).await;
    assert_eq!(client.node("name").await.text, "订单 😀");
}

async fn bad_requests_are_refused_before_anything_is_done(kind: Kind) {
    let subject = kind.start().await;
    let good = || stroke(&[(10, &[PRESS]), (20, &[PRESS])]);
    let after_a_good_stroke = |bad| Request::Touch(vec![good(), bad]).to_frame(1);
    let raw = |kind, body: &mut Writer| Frame { id: 1, kind, body: body.finish() };
    let bad = [
        raw(99, &mut Writer::default()),
        raw(5, Writer::default().int(BACKSPACE)),
        raw(4, Writer::default().int(i32::MAX)),
        raw(9, Writer::default().int(-1)),
        raw(9, Writer::default().bytes(b"\xff")),
        Request::Key { code: 0, meta: 0 }.to_frame(1),
        Request::Picture { longest_side: -1, quality: 0 }.to_frame(1),
        Request::Picture { longest_side: 0, quality: 101 }.to_frame(1),
        after_a_good_stroke(Vec::new()),
        after_a_good_stroke(stroke(&[(19, &[PRESS])])),
        after_a_good_stroke(stroke(&[(30, &[PRESS; 17])])),
    ];
    let mut stream = subject.connect().await.unwrap();
    for frame in bad {
        stream.write_all(&frame.to_bytes()).await.unwrap();
        assert_eq!(next_reply(&mut stream).await, Some((1, helper::REFUSED)), "{frame:?}");
    }
    assert_eq!(Client::of(&subject).await.last_stroke(&subject).await, "");
}

async fn a_frame_with_an_events_id_ends_that_connection_only(kind: Kind) {
    let subject = kind.start().await;
    let (other, mut stream) = (Client::of(&subject).await, subject.connect().await.unwrap());
    stream.write_all(&Request::Hello.to_frame(helper::EVENT_ID).to_bytes()).await.unwrap();
    assert_eq!(next_reply(&mut stream).await, None);
    other.read().await;
}

async fn requests_run_in_order_and_pictures_overtake_them(kind: Kind) {
    let subject = kind.start().await;
    let mut stream = subject.connect().await.unwrap();
    let hold = |ms| Request::Touch(vec![stroke(&[(0, &[(5, 900)]), (ms, &[(5, 900)])])]);
    let endless = hold(PATIENCE.as_millis() as i32 * 2);
    let mut exchange = async |requests: &[Request], replies| {
        for (id, request) in (1..).zip(requests) {
            stream.write_all(&request.to_frame(id).to_bytes()).await.unwrap();
        }
        let mut ids = Vec::new();
        while ids.len() < replies {
            ids.push(next_reply(&mut stream).await.filter(|(_, kind)| *kind == helper::DONE).unwrap().0);
        }
        ids
    };
    assert_eq!(exchange(&[hold(100), Request::Read, Request::Hello], 3).await, [1, 2, 3]);
    assert_eq!(exchange(&[endless, Request::Hello, Request::Picture { longest_side: 100, quality: 50 }], 1).await, [3]);
    // A client that goes away in mid-stroke must not keep the screen from the next one.
    drop(stream);
    let next = Client::of(&subject).await;
    next.tap(PRESS).await;
    assert_eq!(next.last_stroke(&subject).await, "1:540,470>540,470");
}

async fn two_clients_strokes_do_not_interleave(kind: Kind) {
    let subject = kind.start().await;
    let (left, right) = (Client::of(&subject).await, Client::of(&subject).await);
    let drag = |x| Request::Touch(vec![stroke(&[(0, &[(x, 900)]), (100, &[(x, 1000)]), (200, &[(x, 1100)])])]);
    tokio::join!(left.done(drag(100)), right.done(drag(900)));
    let last = left.last_stroke(&subject).await;
    assert!(["1:100,900>100,1100", "1:900,900>900,1100"].contains(&last.as_str()), "{last}");
}

async fn quit_spares_other_clients_unless_forced(kind: Kind) {
    let mut subject = kind.start().await;
    let (asker, other) = (Client::of(&subject).await, Client::of(&subject).await);
    asker.refused(Request::Quit { force: false }).await;
    other.read().await;
    asker.done(Request::Quit { force: true }).await;
    eventually(async || subject.has_ended().await && other.link.fault().is_some()).await;
}

async fn the_only_client_may_ask_it_to_quit(kind: Kind) {
    let mut subject = kind.start().await;
    let client = Client::of(&subject).await;
    client.done(Request::Quit { force: false }).await;
    eventually(async || subject.has_ended().await).await;
}

async fn it_ends_when_idle_and_not_while_it_has_a_client(kind: Kind) {
    let idle = Duration::from_secs(3);
    let mut subject = kind.start_with_idle_time(idle).await;
    let client = Client::of(&subject).await;
    tokio::time::sleep(idle + Duration::from_millis(500)).await;
    client.read().await;
    assert!(!subject.has_ended().await);
    drop(client);
    eventually(async || subject.has_ended().await).await;
}
