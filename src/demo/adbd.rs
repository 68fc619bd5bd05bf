//! The device's side of adb's own protocol, so that a real adb server can connect to the demo phone.

use super::Demo;
use crate::wire::{self, Stream};
use std::collections::HashMap;
use std::io;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_util::task::AbortOnDropHandle;

const VERSION: u32 = 0x0100_0001;
const LARGEST_PAYLOAD: usize = 1 << 20;
const BANNER: &str =
    "device::ro.product.name=demo;ro.product.model=Demo_phone;ro.product.device=demo;features=shell_v2,cmd";

struct Packet {
    command: [u8; 4],
    /// Mostly the sender's number for the stream, then the receiver's.
    arguments: (u32, u32),
    payload: Vec<u8>,
}

impl Packet {
    fn new(command: &[u8; 4], first: u32, second: u32, payload: &[u8]) -> Self {
        Self { command: *command, arguments: (first, second), payload: payload.to_vec() }
    }

    async fn read(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Self> {
        let mut words = [0; 6];
        for word in &mut words {
            *word = stream.read_u32_le().await?;
        }
        let [command, first, second, length, _checksum, magic] = words;
        if magic != !command {
            return Err(wire::garbage("no adb packet"));
        }
        let payload = wire::read_bytes(stream, length as usize, LARGEST_PAYLOAD).await?;
        Ok(Self { command: command.to_le_bytes(), arguments: (first, second), payload })
    }

    fn to_bytes(&self) -> Vec<u8> {
        let command = u32::from_le_bytes(self.command);
        let checksum = self.payload.iter().map(|byte| u32::from(*byte)).sum();
        let words = [command, self.arguments.0, self.arguments.1, self.payload.len() as u32, checksum, !command];
        [words.map(u32::to_le_bytes).as_flattened(), &self.payload].concat()
    }
}

/// Serves until the listener fails.
pub async fn serve(demo: Demo, listener: TcpListener) -> io::Result<()> {
    loop {
        let (socket, _) = listener.accept().await?;
        tokio::spawn(connection(demo.clone(), socket));
    }
}

struct Channel {
    input: UnboundedSender<Vec<u8>>,
    acknowledged: UnboundedSender<()>,
    task: AbortOnDropHandle<()>,
}

async fn connection(demo: Demo, socket: TcpStream) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let (reader, mut writer) = socket.into_split();
    let mut reader = BufReader::new(reader);
    let (outbox, mut outgoing) = unbounded_channel::<Packet>();
    let _writing = AbortOnDropHandle::new(tokio::spawn(async move {
        while let Some(packet) = outgoing.recv().await {
            writer.write_all(&packet.to_bytes()).await?;
        }
        io::Result::Ok(())
    }));
    let mut channels = HashMap::<u32, Channel>::new();
    let (mut last_id, mut chunk) = (0, LARGEST_PAYLOAD);
    loop {
        let Packet { command, arguments: (theirs, ours), payload } = Packet::read(&mut reader).await?;
        match (&command, channels.get(&ours)) {
            (b"CNXN", _) => {
                chunk = (ours as usize).clamp(1, 128 << 10);
                _ = outbox.send(Packet::new(b"CNXN", VERSION, LARGEST_PAYLOAD as u32, BANNER.as_bytes()));
            }
            (b"OPEN", _) => match demo.open_service(String::from_utf8_lossy(&payload).trim_end_matches('\0')) {
                Some(stream) => {
                    last_id += 1;
                    _ = outbox.send(Packet::new(b"OKAY", last_id, theirs, &[]));
                    let ((input, inputs), (acknowledged, acknowledgements)) =
                        (unbounded_channel(), unbounded_channel());
                    let pump = Pump { ours: last_id, theirs, chunk, outbox: outbox.clone() };
                    let task = AbortOnDropHandle::new(tokio::spawn(pump.run(stream, inputs, acknowledgements)));
                    channels.retain(|_, channel| !channel.task.is_finished());
                    channels.insert(last_id, Channel { input, acknowledged, task });
                }
                None => _ = outbox.send(Packet::new(b"CLSE", 0, theirs, &[])),
            },
            (b"WRTE", Some(channel)) => _ = channel.input.send(payload),
            (b"OKAY", Some(channel)) => _ = channel.acknowledged.send(()),
            (b"CLSE", _) => _ = channels.remove(&ours),
            _ => {}
        }
    }
}

/// Carries one service's bytes. Each side sends its next chunk only when the last was acknowledged.
struct Pump {
    ours: u32,
    theirs: u32,
    chunk: usize,
    outbox: UnboundedSender<Packet>,
}

impl Pump {
    async fn run(
        self,
        stream: Stream,
        mut inputs: UnboundedReceiver<Vec<u8>>,
        mut acknowledgements: UnboundedReceiver<()>,
    ) {
        let send =
            |command, payload: &[u8]| _ = self.outbox.send(Packet::new(command, self.ours, self.theirs, payload));
        let (mut reader, mut writer) = tokio::io::split(stream);
        let inward = async {
            while let Some(bytes) = inputs.recv().await {
                _ = writer.write_all(&bytes).await;
                send(b"OKAY", &[]);
            }
        };
        let outward = async {
            let mut buffer = Vec::with_capacity(self.chunk);
            while let Ok(1..) = reader.read_buf(&mut buffer).await {
                send(b"WRTE", &buffer);
                buffer.clear();
                acknowledgements.recv().await;
            }
        };
        tokio::select! {
            () = inward => {}
            () = outward => {}
        }
        send(b"CLSE", &[]);
    }
}
