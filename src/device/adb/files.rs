//! Copying files to and from the device with adb's `sync:` service.

use super::{Adb, PROMPT};
use crate::base::{Code, Error, Result};
use crate::wire::{Stream, sync};
use std::io::{Read, Write};
use tokio::io::AsyncWriteExt;

impl Adb {
    /// The deadline is for each chunk, so a large file may take as long as it needs.
    pub async fn push(&self, mut source: impl Read + Send, path: &str, mode: u32) -> Result<()> {
        const REGULAR_FILE: u32 = 0o100_000;
        let mut stream = self.open("sync:").await?;
        self.send(&mut stream, &sync::message(b"SEND", format!("{path},{}", REGULAR_FILE | mode).as_bytes())).await?;
        let mut chunk = vec![0; sync::LARGEST_CHUNK];
        loop {
            match source.read(&mut chunk).map_err(|cause| local_fault(path, &cause))? {
                0 => break,
                length => self.send(&mut stream, &sync::message(b"DATA", &chunk[..length])).await?,
            }
        }
        self.send(&mut stream, &sync::header(b"DONE", chrono::Utc::now().timestamp() as u32)).await?;
        self.receive(&mut stream, path).await.map(drop)
    }

    pub async fn pull(&self, path: &str, mut sink: impl Write + Send) -> Result<()> {
        let mut stream = self.open("sync:").await?;
        self.send(&mut stream, &sync::message(b"RECV", path.as_bytes())).await?;
        while let Some(chunk) = self.receive(&mut stream, path).await? {
            sink.write_all(&chunk).map_err(|cause| local_fault(path, &cause))?;
        }
        Ok(())
    }

    async fn send(&self, stream: &mut Stream, bytes: &[u8]) -> Result<()> {
        self.within(PROMPT, async { stream.write_all(bytes).await.map_err(|cause| self.lost(&cause)) }).await
    }

    /// The next chunk, or `None` at the end.
    async fn receive(&self, stream: &mut Stream, path: &str) -> Result<Option<Vec<u8>>> {
        let message = async { sync::read_message(stream).await.map_err(|cause| self.lost(&cause)) };
        let (tag, bytes) = self.within(PROMPT, message).await?;
        match &tag {
            b"DATA" => Ok(Some(bytes)),
            b"DONE" | b"OKAY" => Ok(None),
            _ => Err(Error::failed(format!("The device could not copy {path}: {}", String::from_utf8_lossy(&bytes)))),
        }
    }
}

fn local_fault(path: &str, cause: &std::io::Error) -> Error {
    Error::new(Code::Io, format!("Could not copy {path}: {cause}"))
}
