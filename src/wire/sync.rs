//! The messages of adb's `sync:` service: four letters, a number, and for most of them that many bytes.

use std::io;
use tokio::io::{AsyncRead, AsyncReadExt};

pub const LARGEST_CHUNK: usize = 64 << 10;

pub type Tag = [u8; 4];

pub fn header(tag: &Tag, number: u32) -> Vec<u8> {
    [*tag, number.to_le_bytes()].concat()
}

pub fn message(tag: &Tag, payload: &[u8]) -> Vec<u8> {
    [&header(tag, payload.len() as u32), payload].concat()
}

pub async fn read_message(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<(Tag, Vec<u8>)> {
    let mut tag = [0; 4];
    stream.read_exact(&mut tag).await?;
    let number = stream.read_u32_le().await?;
    // The number of `DONE` is a time.
    let length = if &tag == b"DONE" { 0 } else { number as usize };
    Ok((tag, super::read_bytes(stream, length, LARGEST_CHUNK).await?))
}
