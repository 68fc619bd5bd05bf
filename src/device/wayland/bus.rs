//! The accessibility bus. Questions go out in batches, because a tree takes hundreds.

use super::promptly;
use crate::base::{Error, Result};
use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::time::Duration;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use zbus::message::Type as Kind;
use zbus::zvariant::{DynamicType, OwnedObjectPath, Type};
use zbus::{Connection, Message, MessageStream};

const NAME: &str = "The accessibility bus";
const REGISTRY: &str = "org.a11y.atspi.Registry";
/// Far below the 50,000 at which the bus refuses, and enough to keep an app busy.
const MOST_IN_FLIGHT: usize = 1024;
const PATIENCE: Duration = Duration::from_secs(3);

/// An accessible object: its app's name on the bus, and its path.
pub type Object = (String, OwnedObjectPath);

pub struct Bus {
    connection: Connection,
    pub changes: watch::Receiver<()>,
    _listening: AbortOnDropHandle<()>,
}

/// `member` is an interface with a method, as in `Accessible.GetState`. One of AT-SPI's needs no prefix.
pub fn question((app, path): &Object, member: &str, body: &(impl Serialize + DynamicType)) -> zbus::Result<Message> {
    let (interface, method) = member.rsplit_once('.').unwrap_or_default();
    let interface = if interface.contains('.') { interface.to_owned() } else { format!("org.a11y.atspi.{interface}") };
    Message::method_call(path.as_ref(), method)?.destination(app.as_str())?.interface(interface)?.build(body)
}

/// `None` for an error, as from an object that has just gone.
pub fn answer<T: DeserializeOwned + Type>(reply: Option<&Message>) -> Option<T> {
    reply.filter(|reply| reply.message_type() == Kind::MethodReturn)?.body().deserialize().ok()
}

fn object(app: &str, path: &str) -> Object {
    (app.to_owned(), path.try_into().expect("the path is well formed"))
}

impl Bus {
    pub async fn connect() -> Result<Self> {
        let connecting = async {
            let address = match std::env::var("AT_SPI_BUS_ADDRESS") {
                Ok(address) => address,
                Err(_) => {
                    let session = Connection::session().await?;
                    session
                        .call_method(Some("org.a11y.Bus"), "/org/a11y/bus", Some("org.a11y.Bus"), "GetAddress", &())
                        .await?
                        .body()
                        .deserialize()?
                }
            };
            let connection = zbus::connection::Builder::address(address.as_str())?.build().await?;
            let events = MessageStream::for_match_rule(
                "type='signal',interface='org.a11y.atspi.Event.Object'",
                &connection,
                None,
            )
            .await?;
            zbus::Result::Ok((connection, events))
        };
        let (connection, mut events) =
            promptly(NAME, connecting).await.map_err(|error| error.hint("Install at-spi2-core."))?;
        let (changed, changes) = watch::channel(());
        let listening = tokio::spawn(async move {
            while events.next().await.is_some() {
                changed.send_replace(());
            }
        });
        let bus = Self { connection, changes, _listening: AbortOnDropHandle::new(listening) };
        // GTK 3 sends only the events that somebody has asked for.
        let wish = |event| {
            question(
                &object(REGISTRY, "/org/a11y/atspi/registry"),
                "Registry.RegisterEvent",
                &format!("object:{event}"),
            )
        };
        bus.ask(["state-changed", "text-changed", "children-changed", "property-change"].map(wish)).await?;
        Ok(bus)
    }

    /// The replies, in the order of the questions.
    pub async fn ask(&self, questions: impl IntoIterator<Item = zbus::Result<Message>>) -> Result<Vec<Message>> {
        let questions = questions.into_iter().collect::<zbus::Result<Vec<_>>>();
        let questions =
            questions.map_err(|cause| Error::unreadable(format!("The app's tree is malformed: {cause}")))?;
        let lost = || Error::device(format!("{NAME} is gone"));
        let mut all = Vec::new();
        for batch in questions.chunks(MOST_IN_FLIGHT) {
            let mut incoming = MessageStream::from(&self.connection);
            let mut open: HashMap<_, _> =
                batch.iter().map(|question| question.primary_header().serial_num()).zip(0..).collect();
            let mut replies = vec![None; batch.len()];
            let send = async {
                for question in batch {
                    self.connection.send(question).await.map_err(|_| lost())?;
                }
                Ok(())
            };
            let receive = async {
                while !open.is_empty() {
                    let reply = incoming.next().await.and_then(Result::ok).ok_or_else(lost)?;
                    if let Some(place) = reply.header().reply_serial().and_then(|serial| open.remove(&serial)) {
                        replies[place] = Some(reply);
                    }
                }
                Result::<()>::Ok(())
            };
            let both = tokio::time::timeout(PATIENCE, async { tokio::try_join!(send, receive) }).await;
            both.map_err(|_| Error::unreadable("The app does not answer"))??;
            all.extend(replies.into_iter().flatten());
        }
        Ok(all)
    }

    /// The root of each app, with its process.
    pub async fn apps(&self) -> Result<Vec<(i32, Object)>> {
        let listed = self
            .ask([question(&object(REGISTRY, "/org/a11y/atspi/accessible/root"), "Accessible.GetChildren", &())])
            .await?;
        let (apps, daemon) = (
            answer::<Vec<Object>>(listed.first()).unwrap_or_default(),
            object("org.freedesktop.DBus", "/org/freedesktop/DBus"),
        );
        let pids = self
            .ask(apps.iter().map(|(app, _)| question(&daemon, "org.freedesktop.DBus.GetConnectionUnixProcessID", app)))
            .await?;
        Ok(pids.iter().zip(apps).filter_map(|(pid, app)| Some((answer::<u32>(Some(pid))? as i32, app))).collect())
    }
}
