//! The `sync:` service, on files kept in memory.

use super::Demo;
use crate::wire::sync::{self, LARGEST_CHUNK};
use std::io;
use tokio::io::{AsyncWriteExt, DuplexStream};

const LARGEST_FILE: usize = 256 << 20;

pub async fn serve(demo: Demo, mut stream: DuplexStream) -> io::Result<()> {
    loop {
        let (tag, argument) = sync::read_message(&mut stream).await?;
        let path = String::from_utf8_lossy(&argument).into_owned();
        let file = demo.with(|phone| phone.files.get(&path).cloned());
        let reply = match (&tag, file) {
            (b"STAT", file) => {
                let is_folder = ["/sdcard", "/data/local/tmp"].contains(&path.trim_end_matches('/'));
                let (mode, size) =
                    file.map_or((if is_folder { 0o40_771 } else { 0 }, 0), |file| (0o100_644, file.len() as u32));
                [sync::header(b"STAT", mode), [size, 0].map(u32::to_le_bytes).concat()].concat()
            }
            (b"RECV", Some(file)) => {
                let chunks = file.chunks(LARGEST_CHUNK).map(|chunk| sync::message(b"DATA", chunk));
                chunks.chain([sync::header(b"DONE", 0)]).collect::<Vec<_>>().concat()
            }
            (b"RECV", None) => sync::message(b"FAIL", b"open failed: No such file or directory"),
            (b"SEND", _) => {
                receive(&demo, &mut stream, path.rsplit_once(',').map_or(&path, |(path, _mode)| path)).await?
            }
            _ => return Ok(()),
        };
        stream.write_all(&reply).await?;
    }
}

async fn receive(demo: &Demo, stream: &mut DuplexStream, path: &str) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    while let ([b'D', b'A', b'T', b'A'], chunk) = sync::read_message(stream).await? {
        file.extend(chunk);
        if file.len() > LARGEST_FILE {
            return Ok(sync::message(b"FAIL", b"write failed: No space left on device"));
        }
    }
    demo.with(|phone| phone.files.insert(path.to_owned(), file));
    Ok(sync::header(b"OKAY", 0))
}
