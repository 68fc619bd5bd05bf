//! The packets of adb's `shell,v2` service.

use std::io;
use tokio::io::{AsyncRead, AsyncReadExt};

pub const STDIN: u8 = 0;
pub const STDOUT: u8 = 1;
pub const STDERR: u8 = 2;
pub const EXIT: u8 = 3;
pub const CLOSE_STDIN: u8 = 4;

const LARGEST_PACKET: usize = 16 << 20;

/// What a finished command left behind.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub code: u8,
}

impl Output {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    /// Both streams, for a message.
    pub fn said(&self) -> String {
        String::from_utf8_lossy(&[&self.stdout[..], &self.stderr].concat()).trim().to_owned()
    }
}

pub fn packet(kind: u8, payload: &[u8]) -> Vec<u8> {
    [&[kind], &(payload.len() as u32).to_le_bytes()[..], payload].concat()
}

pub async fn read_packet(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<(u8, Vec<u8>)> {
    let kind = stream.read_u8().await?;
    let length = stream.read_u32_le().await?;
    Ok((kind, super::read_bytes(stream, length as usize, LARGEST_PACKET).await?))
}
